"""Figures of how the groups are distributed: over an attribute, after each hop, and by degree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fairgraph_core.bias.audit import Audit
from fairgraph_core.bias.distributions import (
    Bins,
    bin_columns,
    bin_numbers,
    cumulative,
    in_own_units,
    spread,
)
from fairgraph_core.charts import style
from fairgraph_core.encoding import is_category
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.mitigation.result import Result

_MOST_GROUPS = 6
_PANEL_HEIGHT = 250


@dataclass(frozen=True)
class _Groups:
    """The groups that a figure shows, and the fewest people that a bar may rest on."""

    names: list[str]
    colours: list[str]
    members: list[np.ndarray]
    fewest: int
    note: str


def attribute_distribution(
    graph: AttributedGraph, name: str, *, private: bool = False
) -> go.Figure:
    """Each group's distribution over one attribute, in the attribute's own units."""
    return _side_by_side({"": graph.attributes[name]}, _choose_groups(graph, private))


def distributions_before_after(result: Result, name: str, *, private: bool = False) -> go.Figure:
    """One attribute in its own units: before and after if it was repaired, and else as it is."""
    if name not in result.repaired:
        return attribute_distribution(result.original, name, private=private)
    columns = {"Before": result.original.attributes[name], "After": result.graph.attributes[name]}
    groups = _choose_groups(result.original, private, _worst_pair(result.before, name))
    return _side_by_side(columns, groups)


def degree_distribution(
    graph: AttributedGraph, after: AttributedGraph | None = None, *, private: bool = False
) -> go.Figure:
    """How many edges each group's nodes have, and beside it the same for `after`."""
    graphs = {"": graph} if after is None else {"Before": graph, "After": after}
    columns = {
        title: pd.Series(each.degrees, name="Edges per node") for title, each in graphs.items()
    }
    return _side_by_side(columns, _choose_groups(graph, private))


def hop_distributions(
    graph: AttributedGraph, audit: Audit, name: str, *, private: bool = False
) -> go.Figure:
    """Each group's distribution over one attribute at hop 0 … H, in the attribute's own units."""
    pair = _worst_pair(audit, name)
    groups = _choose_groups(graph, private, pair)
    hops, level = spread(graph, name, audit.settings, _members(graph, pair))
    column = graph.attributes[name]
    if level is not None and (column == level).sum() < groups.fewest:
        return attribute_distribution(graph, name, private=private)
    distances = _row(audit, name).filter(regex=r"^hop_").to_numpy(dtype=float)
    form = style.bias_form(distances)
    titles = [f"Hop {hop} · W₁ {value:{form}}" for hop, value in enumerate(distances)]
    per_row = len(hops) if len(hops) <= 4 else 3
    figure = style.panels(titles, per_row, shared_yaxes=True)
    if not is_category(column):
        hops = in_own_units(hops, column)
    bins, hidden = bin_numbers(hops, groups.fewest, dates=column.dtype.kind == "M"), False
    for hop in range(len(hops)):
        row, col = divmod(hop, per_row)
        as_levels = hop == 0 and is_category(column)
        shown = bin_columns([column], groups.fewest) if as_levels else bins
        hidden |= _draw(figure, shown, hop, groups, row + 1, col + 1)
        title = style.short(name if as_levels or level is None else level, 22)
        figure.update_xaxes(title=title, row=row + 1, col=col + 1)
    figure.update_yaxes(title="Share of the group", col=1)
    height = _PANEL_HEIGHT * -(-len(hops) // per_row) + 40 * is_category(column)
    notes = _level_note(column, level), groups.note, style.private_note(hidden)
    return style.finish(figure, height, *notes)


def cumulative_curves(graph: AttributedGraph, audit: Audit, name: str, hop: int = 0) -> go.Figure:
    """The cumulative curves of the two groups furthest apart. The area between them is W₁."""
    pair = _worst_pair(audit, name, hop)
    members = _members(graph, pair)
    hops, level = spread(graph, name, audit.settings, members)
    colours = style.group_colours(graph.group_names)
    samples = {group: hops[hop][nodes] for group, nodes in zip(pair, members, strict=True)}
    figure = go.Figure(area_between(samples, colours))
    figure.update_yaxes(title="Share of the group at or below", tickformat=".0%", range=[0, 1.02])
    units = "in standard deviations" if audit.settings.scaling == "standard" else "scaled"
    title, note = f"{style.short(name)}, {units}", ""
    if level is not None:
        title = f"{style.short(name)} is ‘{style.short(level)}’ (1) or not (0)"
        note = "This is the most telling level. The attribute's W₁ is the sum over its levels."
    return style.finish(figure.update_xaxes(title=f"{title}, at hop {hop}"), 300, note)


def area_between(samples: dict[str, np.ndarray], colours: dict[str, str]) -> list[go.Scatter]:
    """Two groups' cumulative curves, with the area between them shaded and named."""
    curves = cumulative(*samples.values())
    margin = 0.03 * (np.ptp(curves.values) or 1.0)
    x = np.r_[curves.values[0] - margin, curves.values, curves.values[-1] + margin]
    first, second = (np.r_[0, shares, 1] for shares in (curves.first, curves.second))
    unseen = {"x": x, "mode": "lines", "line": {"width": 0, "shape": "hv"}, "hoverinfo": "skip"}
    area = f"Area between = W₁ = {curves.area:{style.bias_form([curves.area])}}"
    shade = style.faded(style.BIASED, 0.25)
    traces = [
        go.Scatter(y=first, showlegend=False, **unseen),
        go.Scatter(y=second, fill="tonexty", fillcolor=shade, name=area, legendrank=1001, **unseen),
    ]
    for group, shares in zip(samples, (first, second), strict=True):
        line = {"color": colours[group], "width": 2.5, "shape": "hv"}
        hover = f"{style.plain(group)}: %{{y:.0%}} at or below %{{x:.2f}}<extra></extra>"
        name = style.short(group)
        traces.append(
            go.Scatter(x=x, y=shares, mode="lines", line=line, name=name, hovertemplate=hover)
        )
    return traces


def outline(edges: np.ndarray, shares: np.ndarray, colour: str, fill: float = 0.22) -> go.Scatter:
    """A histogram as a filled outline, through which other groups' outlines can be seen."""
    return go.Scatter(
        x=np.repeat(edges, 2),
        y=np.r_[0, np.repeat(np.nan_to_num(shares), 2), 0],
        mode="lines",
        line={"color": colour, "width": 2},
        fill="tozeroy",
        fillcolor=style.faded(colour, fill),
        hoverinfo="skip",
    )


def _side_by_side(columns: dict[str, pd.Series], groups: _Groups) -> go.Figure:
    bins = bin_columns(list(columns.values()), groups.fewest)
    if not bins.labels or not groups.names:
        return style.message("Too few people have a value to show.")
    figure = style.panels(list(columns), shared_yaxes=True)
    hidden = [_draw(figure, bins, at, groups, 1, at + 1) for at in range(len(columns))]
    figure.update_xaxes(title=style.short(next(iter(columns.values())).name, 40))
    figure.update_yaxes(title="Share of the group", col=1)
    tails = "The end bars include the values beyond them." if bins.open_ended else ""
    height = _PANEL_HEIGHT + 40 * (bins.edges is None and len(bins.labels) > 4)
    return style.finish(figure, height, tails, groups.note, style.private_note(hidden))


def _draw(figure: go.Figure, bins: Bins, column: int, groups: _Groups, row: int, col: int) -> bool:
    """Draw every group in one panel, and say whether any bar was left out."""
    counts = bins.counts(column, groups.members)
    hidden = _too_few(counts, groups.fewest)
    shares = np.where(hidden, np.nan, counts / counts.sum(axis=1, keepdims=True).clip(1))
    for place, (name, colour) in enumerate(zip(groups.names, groups.colours, strict=True)):
        hover = [
            f"{style.plain(name)}<br>{style.plain(label)}: {share or 'left out'}"
            for label, share in zip(bins.labels, style.figures(shares[place], ".1%"), strict=True)
        ]
        if bins.edges is None:
            trace = go.Bar(x=np.arange(len(hover)), y=shares[place], marker_color=colour)
        else:
            trace = outline(bins.edges, shares[place], colour, round(0.45 / len(groups.names), 2))
            hover = ["", *np.repeat(hover, 2), ""]
        trace.update(name=style.short(name), legendgroup=str(place), showlegend=column == 0)
        figure.add_trace(trace.update(hovertext=hover, hoverinfo="text"), row, col)
    if bins.edges is None:
        ticks = [style.short(label, 16) for label in bins.labels]
        figure.update_xaxes(tickvals=list(range(len(ticks))), ticktext=ticks, row=row, col=col)
    figure.update_xaxes(showgrid=False, showline=True, row=row, col=col)
    figure.update_yaxes(tickformat=".0%", rangemode="tozero")
    return bool(hidden.any())


def _too_few(counts: np.ndarray, fewest: int) -> np.ndarray:
    """Cells to hide. A group's hidden cells can be added up from the rest, so they hold enough."""
    hidden = (counts > 0) & (counts < fewest)
    for row, cells in zip(hidden, counts, strict=True):
        if 0 < cells[row].sum() < fewest and (cells >= fewest).any():
            row[np.where(cells >= fewest, cells, np.inf).argmin()] = True
    return hidden


def _choose_groups(graph: AttributedGraph, private: bool, first: Sequence[str] = ()) -> _Groups:
    fewest, sizes = style.FEWEST_PEOPLE if private else 1, graph.group_sizes
    ranked = sorted(sizes, key=lambda name: (name not in first, -sizes[name]))
    chosen = [name for name in ranked if sizes[name] >= fewest][:_MOST_GROUPS]
    colours = {
        name: colour for name, colour in style.group_colours(sizes).items() if name in chosen
    }
    names = list(colours)
    note = f"{len(names)} of {len(sizes)} groups are shown." if len(names) < len(sizes) else ""
    return _Groups(names, list(colours.values()), _members(graph, names), fewest, note)


def _members(graph: AttributedGraph, names: Sequence[str]) -> list[np.ndarray]:
    return [np.flatnonzero(graph.groups == name) for name in names]


def _row(audit: Audit, name: str) -> pd.Series:
    return audit.attributes.set_index("name").loc[name]


def _worst_pair(audit: Audit, name: str, hop: int = 0) -> tuple[str, str]:
    row, kind = _row(audit, name), "structural" if hop else "attribute"
    return row[f"{kind}_first"], row[f"{kind}_second"]


def _level_note(column: pd.Series, level: str | None) -> str:
    if level is not None:
        return f"What spreads here is the most telling level: 1 for ‘{style.short(level)}’, else 0."
    if is_category(column):
        higher = style.short(column.cat.categories[-1])
        return f"What spreads is a score that is higher for ‘{higher}’."
    return ""
