"""Figures of how the groups are distributed: over an attribute, after each hop, and by degree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fairgraph_core.bias.audit import Audit
from fairgraph_core.bias.distributions import (
    MOST_LEVELS,
    Bins,
    bin_columns,
    bin_numbers,
    cumulative,
    in_own_units,
    spread,
)
from fairgraph_core.bias.mixing import link_degrees
from fairgraph_core.graph import MIN_GROUP_SIZE, AttributedGraph
from fairgraph_core.graph.encoding import is_category
from fairgraph_core.mitigation.result import Result
from fairgraph_core.reporting.charts import style

_MOST_GROUPS = 6
_PANEL_HEIGHT = 250
_NO_VALUES = "Nobody has a value to show."


@dataclass(frozen=True)
class _Groups:
    """The groups that a figure shows, and a note if that is not all of them."""

    column: object
    names: list[str]
    colours: list[str]
    members: list[np.ndarray]
    note: str


def distributions_before_after(result: Result, name: str) -> go.Figure:
    """One attribute in its own units: before and after if it was repaired, and else as it is."""
    columns = {"": result.original.attributes[name]}
    if name in result.repaired:
        columns = {"Before": columns[""], "After": result.graph.attributes[name]}
    return _side_by_side(columns, _choose_groups(result.original, _worst_pair(result.before, name)))


def degree_preview(degrees: np.ndarray) -> go.Figure:
    """A small histogram of degrees, for edges that are not built yet."""
    bins = bin_numbers([degrees.astype(float)])
    counts = bins.counts(0, [np.arange(len(degrees))])[0]
    assert bins.edges is not None
    bars = go.Bar(
        x=(bins.edges[:-1] + bins.edges[1:]) / 2, y=counts / len(degrees), marker_color=style.AFTER,
        hovertext=bins.labels, hovertemplate="%{hovertext} edges: %{y:.1%}<extra></extra>",
    )  # fmt: skip
    figure = go.Figure(bars).update_layout(bargap=0.08)
    figure.update_xaxes(title="Edges per node", showline=True)
    return style.finish(
        figure.update_yaxes(title="Nodes", tickformat=".0%"), 160, _tails_note(bins)
    )


def degree_distribution(graph: AttributedGraph, after: AttributedGraph | None = None) -> go.Figure:
    """How many edges each group's nodes have, and beside it the same for `after`."""
    graphs = {"": graph} if after is None else {"Before": graph, "After": after}
    columns = {
        title: pd.Series(link_degrees(each), name="Edges per node")
        for title, each in graphs.items()
    }
    return _side_by_side(columns, _choose_groups(graph))


def hop_distributions(graph: AttributedGraph, audit: Audit, name: str) -> go.Figure:
    """Each group's distribution over one attribute at hop 0 … H, in the attribute's own units."""
    column, pair = graph.attributes[name], _worst_pair(audit, name)
    groups, own = _choose_groups(graph, pair), bin_columns([column])
    if not own.labels:
        return style.message(_NO_VALUES)
    hops, level = spread(graph, name, audit.settings, _members(graph, pair))
    distances = _row(audit, name).filter(regex=r"^hop_").to_numpy(dtype=float)
    form = style.bias_form(distances)
    titles = [f"Hop {hop} · W₁ {value:{form}}" for hop, value in enumerate(distances)]
    per_row = len(hops) if len(hops) <= 4 else 3
    figure = style.panels(titles, per_row, shared_yaxes=True)
    if is_category(column):
        bins = bin_numbers(hops, most=MOST_LEVELS)
    else:
        bins = bin_numbers(in_own_units(hops, column), dates=column.dtype.kind == "M")
    for hop in range(len(hops)):
        row, col = divmod(hop, per_row)
        as_levels = hop == 0 and own.edges is None
        shown = own if as_levels else bins
        _draw(figure, shown, hop, groups, row + 1, col + 1)
        title = style.short(name if as_levels or level is None else f"‘{level}’", 16)
        figure.update_xaxes(title=title, row=row + 1, col=col + 1)
    figure.update_yaxes(title="Share of the group", col=1)
    height = _PANEL_HEIGHT * -(-len(hops) // per_row) + 40 * is_category(column)
    notes = _level_note(column, level), _tails_note(bins), groups.note
    return style.finish(figure, height, *notes)


def cumulative_curves(graph: AttributedGraph, audit: Audit, name: str, hop: int = 0) -> go.Figure:
    """The cumulative curves of the two groups furthest apart. The area between them is W₁."""
    pair = _worst_pair(audit, name, hop)
    members = _members(graph, pair)
    hops, level = spread(graph, name, audit.settings, members)
    colours = style.group_colours(graph.group_names)
    samples = {group: hops[hop][nodes] for group, nodes in zip(pair, members, strict=True)}
    figure = go.Figure(area_between(samples, colours))
    style.name_groups(figure, graph.groups.name)
    figure.update_yaxes(title="Share of the group at or below", tickformat=".0%", range=[0, 1.02])
    units = "in standard deviations" if audit.settings.scaling == "standard" else "scaled"
    title, note = f"{style.short(name)}, {units}", ""
    if level is not None:
        title = f"{style.short(name)} is ‘{style.short(level)}’ (1) or not (0)"
        note = "The most telling level. The attribute's W₁ is the sum over all its levels."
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
        y=np.r_[0, np.repeat(shares, 2), 0],
        mode="lines",
        line={"color": colour, "width": 2},
        fill="tozeroy",
        fillcolor=style.faded(colour, fill),
        hoverinfo="skip",
    )


def _side_by_side(columns: dict[str, pd.Series], groups: _Groups) -> go.Figure:
    bins = bin_columns(list(columns.values()))
    if not bins.labels:
        return style.message(_NO_VALUES)
    figure = style.panels(list(columns), shared_yaxes=True)
    for place in range(len(columns)):
        _draw(figure, bins, place, groups, 1, place + 1)
    figure.update_xaxes(title=style.short(next(iter(columns.values())).name, 40))
    figure.update_yaxes(title="Share of the group", col=1)
    height = _PANEL_HEIGHT + 40 * (bins.edges is None and len(bins.labels) > 4)
    return style.finish(figure, height, _tails_note(bins), groups.note)


def _draw(figure: go.Figure, bins: Bins, column: int, groups: _Groups, row: int, col: int) -> None:
    """Draw every group in one panel."""
    counts = bins.counts(column, groups.members)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    for place, (name, colour) in enumerate(zip(groups.names, groups.colours, strict=True)):
        hover = [
            f"{style.plain(name)}<br>{style.plain(label)}: {share:.1%}"
            for label, share in zip(bins.labels, shares[place], strict=True)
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
    style.name_groups(figure, groups.column)


def _choose_groups(graph: AttributedGraph, first: Sequence[str] = ()) -> _Groups:
    """The groups in `first`, and then the largest. A tiny group's spikes would flatten the rest."""
    sizes = graph.group_sizes
    ranked = sorted(sizes, key=lambda name: (name not in first, -sizes[name]))
    large = [name for name in ranked[2:_MOST_GROUPS] if sizes[name] >= MIN_GROUP_SIZE]
    names = [name for name in sizes if name in ranked[:2] + large]
    colours = style.group_colours(sizes)
    note = f"{len(names)} of {len(sizes)} groups are shown." if len(names) < len(sizes) else ""
    return _Groups(
        graph.groups.name, names, [colours[name] for name in names], _members(graph, names), note
    )


def _tails_note(bins: Bins) -> str:
    return "The end bars include the values beyond them." if bins.open_ended else ""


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
