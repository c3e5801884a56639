"""Figures of an audit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fairgraph_core.bias.audit import Audit
from fairgraph_core.bias.mixing import is_weighted
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.reporting.charts import style

KINDS = {"attribute": "Attribute bias", "structural": "Structural bias"}
_MOST_GROUPS = 12
_MOST_RATES = 10


def bias_against_floors(audit: Audit) -> go.Figure:
    """Both kinds of bias, and the part that the edges create, each beside its noise floor."""
    values = np.array([audit.attribute_bias, audit.structural_bias, audit.created_bias])
    floors = np.array([audit.attribute_floor, audit.structural_floor, audit.created_floor])
    labels = [*KINDS.values(), "Created by edges alone"]
    figure = go.Figure(_floor_bars(labels, values, floors, values > floors))
    style.name_rows(figure, labels)
    figure.update_xaxes(range=style.from_zero([values, floors]), title=distance_title(audit))
    only_kept = audit.edges_keep_bias and not audit.edges_create_bias
    note = "The edges create no bias alone, but they keep it from fading." if only_kept else ""
    if len(audit.groups) > 2:
        pairs = (
            " and ".join(map(style.short, each))
            for each in (audit.attribute_pair, audit.structural_pair)
        )
        note += " Attribute bias is between {}, and structural bias between {}.".format(*pairs)
    return style.finish(figure.update_layout(barmode="overlay"), style.rows_height(3, 42), note)


def label_rates(graph: AttributedGraph, audit: Audit) -> go.Figure:
    """Each group's share of the label's class, or its mean score, the lowest first."""
    assert graph.labels is not None
    ranked = audit.groups.dropna(subset="label_rate").sort_values("label_rate", kind="stable")
    half = _MOST_RATES // 2
    shown = pd.concat([ranked[:half], ranked[half:][-half:]])
    outcome, name = shown["label_class"].iloc[0], style.short(graph.labels.name, 18)
    rates, colours = shown["label_rate"].to_numpy(), style.group_colours(graph.group_names)
    text = style.figures(rates, ".0%" if outcome else ",.2f")
    hover = [
        f"{style.plain(group)}: {rate}, of {count:,} with a label"
        for group, rate, count in zip(shown["group"], text, shown["labelled"], strict=True)
    ]
    bars = style.row_bars(
        rates, hover, text=text, marker_color=shown["group"].map(colours).tolist()
    )
    figure = go.Figure(bars).update_layout(bargap=0.4)
    style.name_rows(figure, [style.short(group, 20) for group in shown["group"]])
    room = 0.25 * (np.ptp([0, *rates]) or 1)
    figure.update_xaxes(
        range=[rates.min() - room if rates.min() < 0 else 0, max(rates.max(), 0) + room],
        tickformat=".0%" if outcome else None,
        title=f"Share with {name}: {style.short(outcome, 18)}" if outcome else f"Mean {name}",
    )
    note = style.top_note(len(shown), len(ranked), "lowest and highest groups")
    return style.finish(figure, max(style.rows_height(len(shown)), 216), note)


def attribute_ranking(audit: Audit, top: int = style.TOP) -> go.Figure:
    """The most biased attributes, before and after spreading, each beside its noise floor."""
    table = most_biased(audit, top)
    hidden = table["hidden_in"] != ""
    table = table.assign(
        name=table["name"].mask(hidden, table["name"] + " (" + table["hidden_in"] + ")"),
        attribute_bias=table["attribute_bias"].mask(hidden, table["hidden_bias"]),
        attribute_floor=table["attribute_floor"].mask(hidden, table["hidden_floor"]),
    )
    figure = style.panels(list(KINDS.values()), shared_yaxes=True)
    for column, kind in enumerate(KINDS, start=1):
        rows = zip(table["name"], table[f"{kind}_first"], table[f"{kind}_second"], strict=True)
        bars = _floor_bars(
            [f"{style.plain(name)}, {style.pair_name(*pair)}" for name, *pair in rows],
            *(table[f"{kind}_{part}"].to_numpy() for part in ("bias", "floor", "flagged")),
        )
        figure.add_traces(bars, rows=1, cols=column)
    style.name_once(figure)
    style.name_rows(figure, [style.short(name) for name in table["name"]])
    extent = style.from_zero(table.filter(regex="_(bias|floor)$"), 1.25)
    figure.update_xaxes(range=extent).update_layout(barmode="overlay")
    note = style.top_note(len(table), len(audit.attributes), "most biased attributes")
    unit = distance_title(audit) + ", each for its own worst pair" * (len(audit.groups) > 2)
    return style.finish(figure, style.rows_height(len(table)) - 24, f"{unit}.", note)


def hop_heat_map(audit: Audit, top: int = style.TOP) -> go.Figure:
    """W₁ between the groups for the most biased attributes, at each hop."""
    table = most_biased(audit, top)
    distances = table.filter(regex=r"^hop_").to_numpy()
    form = style.bias_form(distances)
    hover = [
        [f"{style.plain(name)}<br>hop {hop}: W₁ {value:{form}}" for hop, value in enumerate(row)]
        for name, row in zip(table["name"], distances, strict=True)
    ]
    # Scaled to at least twice the noise, so that an unbiased graph looks pale.
    strongest = max(distances.max(), 2 * table["attribute_floor"].max())
    figure = _heat_map(distances, strongest, form, hover, style.BIASED)
    hops = list(range(distances.shape[1]))
    figure.update_xaxes(tickvals=hops, ticktext=[f"Hop {hop}" for hop in hops], side="top")
    style.name_rows(figure, [style.short(name) for name in table["name"]])
    note = style.top_note(len(table), len(audit.attributes), "most biased attributes")
    explained = "W₁ between the groups. Hop 0 is people's own values."
    return style.finish(figure, style.rows_height(len(table)) - 16, explained, note)


def group_mixing(graph: AttributedGraph, audit: Audit) -> go.Figure:
    """Where each group's links lead, above where they would lead if edges ignored the group."""
    sizes = audit.groups.set_index("group")["nodes"]
    shown = np.flatnonzero(sizes.index.isin(sizes.nlargest(_MOST_GROUPS).index))
    edges = audit.mixing.to_numpy()
    ends = edges + np.diag(edges.diagonal())
    if not ends.any():
        return style.message("No edges join nodes of the measured groups.")
    ends = np.vstack([ends, ends.sum(axis=0)])
    totals = ends.sum(axis=1, keepdims=True)
    shares = (ends / np.where(totals > 0, totals, 1))[np.ix_(np.append(shown, -1), shown)]

    names, colours = sizes.index[shown], style.group_colours(graph.group_names)
    rows = [*(style.short(name) for name in names), "<i>By chance</i>"]
    figure = go.Figure()
    for name, column in zip(names, shares.T, strict=True):
        hover = [
            f"{row}: {share:.1%} of links lead to {style.plain(name)}"
            for row, share in zip(rows, column, strict=True)
        ]
        bars = style.row_bars(
            column,
            hover,
            name=style.short(name),
            marker_color=colours[name],
            text=[f"{share:.0%}" if share >= 0.08 else "" for share in column],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            textfont_color="#111",
        )
        figure.add_trace(bars)
    style.name_rows(figure, rows)
    style.name_groups(figure, graph.groups.name)
    figure.update_xaxes(range=[0, 1], tickformat=".0%", title="Where the group's links lead")
    note = style.top_note(len(shown), len(sizes), "largest groups")
    if is_weighted(graph):
        note += " Links count by their weight."
    if "through_others" in audit.groups and audit.groups["through_others"].any():
        note += " People are linked by sharing a neighbour with no group."
    figure.update_layout(barmode="stack", bargap=0.3)
    return style.finish(figure, style.rows_height(len(rows), 44 if len(rows) < 6 else 28), note)


def distance_title(audit: Audit) -> str:
    return "W₁, in standard deviations" if audit.settings.scaling == "standard" else "W₁"


def most_biased(audit: Audit, top: int | None = None) -> pd.DataFrame:
    table = audit.attributes
    size = table[["attribute_bias", "structural_bias", "hidden_bias"]].max(axis=1)
    flagged = table["attribute_flagged"] | table["structural_flagged"]
    ranked = pd.DataFrame({"flagged": flagged, "size": size})
    return table.loc[ranked.sort_values(["flagged", "size"], ascending=False).index[:top]]


def _floor_bars(
    names: Sequence[str], values: np.ndarray, floors: np.ndarray, flagged: np.ndarray
) -> list[go.Bar | go.Scatter]:
    form = style.bias_form(values)
    hover = [
        f"{name}<br>W₁ {value:{form}}, noise floor {floor:{form}}"
        for name, value, floor in zip(names, values, floors, strict=True)
    ]
    looks = [("Above noise", style.BIASED, flagged), ("Within noise", style.NEUTRAL, ~flagged)]
    bars = [
        style.row_bars(
            np.where(chosen, values, np.nan), hover, name=name, marker_color=colour, width=0.5
        )
        for name, colour, chosen in looks
        if chosen.any()
    ]
    band = style.row_bars(
        floors, hover, name=style.CHANCE, width=0.84, legendrank=1001,
        marker={"color": style.faded(style.NEUTRAL, 0.28), "line_width": 0},
    )  # fmt: skip
    labels = style.row_labels(np.maximum(values, floors), [f" {each:{form}}" for each in values])
    return [band, *bars, labels]


def _heat_map(
    values: np.ndarray, strongest: float, form: str, hover: list[list[str]], colour: str
) -> go.Figure:
    shades = [[0, style.faded(colour, 0.04)], [1, style.faded(colour, 0.85)]]
    cells = go.Heatmap(
        z=values, zmin=0, zmax=strongest or 1, colorscale=shades, showscale=False,
        xgap=2, ygap=2, hovertext=hover, hoverinfo="text",
    )  # fmt: skip
    # A heat map's own labels ignore opacity when they choose between black and white.
    rows, columns = np.indices(values.shape).reshape(2, -1)
    labels = go.Scatter(
        x=columns, y=rows, text=style.figures(values.ravel(), form), mode="text", hoverinfo="skip"
    )
    figure = go.Figure([cells, labels])
    return figure.update_xaxes(showgrid=False, range=[-0.5, values.shape[1] - 0.5])
