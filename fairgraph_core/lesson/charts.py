"""The lesson's figures, in type that is large enough for a projector."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fairgraph_core._utils.words import counted
from fairgraph_core.lesson.steps import (
    GROUPS,
    Bells,
    Cures,
    Deletion,
    Estimate,
    Reasons,
    Spreading,
    Tension,
    Thresholds,
)
from fairgraph_core.model.protocol import ORIGINAL
from fairgraph_core.reporting.charts import style
from fairgraph_core.reporting.charts.experiments import VARIANT_NAMES
from fairgraph_core.reporting.charts.explanations import waterfall
from fairgraph_core.reporting.charts.histograms import area_between, outline
from fairgraph_core.reporting.charts.networks import edge_lines, group_dots

_HEIGHT = 380
_COLOURS = style.group_colours(GROUPS)
_BELL_EDGES = np.linspace(-6, 9, 76)
_CURE_PANELS = {
    "attribute_bias": "Bias in attributes",
    "network_bias": "Bias from edges",
    "delta_sp": "GCN's ΔSP",
    "auc": "GCN's AUC",
}
_CURVES = {
    "accuracy": ("Accuracy", {"color": style.NEUTRAL, "dash": "dot"}),
    "delta_sp": ("ΔSP: gap among everyone", {"color": style.BIASED}),
    "delta_eo": ("ΔEO: gap among the truly selected", {"color": style.AFTER, "dash": "dash"}),
}


def spreading(step: Spreading, positions: np.ndarray) -> go.Figure:
    """One graph's attributes, its network (at `positions`), and its attributes after the hops."""
    after = f"After {counted(step.hops, 'hop')}"
    titles = [f"Two traits: gap <b>{step.own.gap:.2f}</b>", "Network"]
    figure = style.panels([*titles, f"{after}: gap <b>{step.spread.gap:.2f}</b>"])
    nodes = np.arange(step.graph.node_count)
    figure.add_trace(edge_lines(positions, step.graph.edges), 1, 2)
    for column, points in enumerate((step.own.values, positions, step.spread.values), start=1):
        figure.add_traces(group_dots(step.graph, nodes, points), 1, column)
        reach = 1.08 * np.quantile(np.abs(points), 0.999 if column != 2 else 1)
        frame = {"range": [-reach, reach], "visible": column != 2, "nticks": 5, "col": column}
        figure.update_xaxes(**frame).update_yaxes(**frame)
    figure.update_traces(
        marker={"size": 5, "opacity": 0.8}, hoverinfo="skip", selector={"mode": "markers"}
    )
    style.name_once(figure)
    figure = _projected(figure, 178).update_layout(margin={"t": 4, "b": 0})
    beside = {"orientation": "v", "x": 1, "xanchor": "right", "y": 0.5, "yanchor": "middle"}
    return figure.update_layout(legend=beside | {"itemsizing": "constant"})


def bells(step: Bells) -> go.Figure:
    """Two distributions, and beside them their cumulative curves with the area between."""
    figure = style.panels(["Two groups", "Their cumulative curves"], horizontal_spacing=0.12)
    for group, values in step.samples.items():
        shares = np.histogram(values, _BELL_EDGES)[0] / len(values)
        figure.add_trace(outline(_BELL_EDGES, shares, _COLOURS[group]), 1, 1)
        figure.add_vline(values.mean(), line={"color": _COLOURS[group], "dash": "dot"}, col=1)
    figure.add_traces(area_between(step.samples, _COLOURS), 1, 2)
    figure.update_xaxes(range=[-5, 7], title="A trait", showgrid=False, showline=True)
    figure.update_yaxes(tickformat=".0%", title="Share of the group", rangemode="tozero")
    figure.update_yaxes(title="Share at or below", range=[0, 1.02], col=2)
    return _projected(figure, _HEIGHT)


def deletion(step: Deletion) -> go.Figure:
    """How well gender is known, and ΔSP, with the gender column and without it."""
    figure = style.panels(
        ["Gender guessed right", "ΔSP: gap in chances of a yes"], shared_yaxes=True
    )
    known = [Estimate(1.0, 1.0, 1.0, above_chance=True), step.guessed]
    figure.add_traces(_with_and_without(known, "{:.0f}%"), 1, 1)
    figure.add_traces(_with_and_without([step.given, step.deleted], "{:.1f}"), 1, 2)
    figure.add_vline(0.5, line={"color": style.NEUTRAL, "dash": "dot"}, col=1, layer="below")
    style.name_rows(figure, ["With the column", "Column deleted"])
    figure.update_xaxes(range=[0, 1.2], showgrid=False, tickvals=[0, 0.5, 1])
    figure.update_xaxes(ticktext=["0%", "50%, a coin", "100%"], col=1)
    figure.update_xaxes(ticktext=["0", "50", "100 points"], col=2)
    return _projected(figure.update_layout(bargap=0.3), 140)


def cures(step: Cures) -> go.Figure:
    """One graph's bias and its GCN's figures, before and after each module."""
    table = step.table
    figure = style.panels(list(_CURE_PANELS.values()), shared_yaxes=True, horizontal_spacing=0.02)
    for column, key in enumerate(_CURE_PANELS, start=1):
        is_bias = key.endswith("bias")
        text = style.figures(table[key]) if is_bias else style.figures(100 * table[key], ".1f")
        flags = table.get(f"{key}_flagged", [False] * len(table))
        bars = _flagged_bars(table[key], flags, text)
        if key == "auc":
            bars.marker.color = style.faded(style.NEUTRAL, 0.4)
        figure.add_trace(bars, 1, column)
        scale = np.append(table[["attribute_bias", "network_bias"]] if is_bias else table[key], 0.3)
        figure.update_xaxes(range=style.from_zero(scale, 1.45), visible=False, col=column)
    names = VARIANT_NAMES | {ORIGINAL: "Untreated"}
    style.name_rows(figure, [names[variant] for variant in table.index])
    return _projected(figure.update_layout(bargap=0.25), 140)


def thresholds(step: Thresholds) -> go.Figure:
    """Accuracy and both gaps as the model says yes to more people, and as it is pushed."""
    titles = [
        "One threshold for everyone",
        f"A threshold for each group, {step.share:.0%} given a yes",
    ]
    figure = style.panels(titles, shared_yaxes=True, horizontal_spacing=0.08)
    dials = [
        (step.by_share, step.share, "Share given a yes"),
        (step.by_push, step.push, "Push towards parity"),
    ]
    for column, (table, chosen, title) in enumerate(dials, start=1):
        for key, (name, line) in _CURVES.items():
            if table[key].notna().any():
                curve = go.Scatter(
                    x=table.index, y=100 * table[key], name=name, line=line | {"width": 3},
                    mode="lines+markers", marker_size=np.where(table.index == chosen, 14, 0),
                    marker_opacity=1, marker_line_width=0, cliponaxis=False,
                    hovertemplate="%{y:.1f}<extra></extra>",
                )  # fmt: skip
                figure.add_trace(curve, 1, column)
        figure.add_vline(
            chosen, line={"color": style.NEUTRAL, "width": 1}, col=column, layer="below"
        )
        figure.update_xaxes(title=title, range=[-0.03, 1.03], showgrid=False, col=column)
    style.name_once(figure)
    figure.update_xaxes(tickvals=[0, 0.25, 0.5, 0.75, 1], showline=True)
    figure.update_yaxes(range=[-3, 103]).update_yaxes(title="%, or points", col=1)
    return _projected(figure, _HEIGHT)


def tension(step: Tension) -> go.Figure:
    """Each group's chance of a yes, overall and among the qualified, under either rule."""
    rules = ["Equal opportunity", "Parity"]
    figure = style.panels(rules, shared_yaxes=True, horizontal_spacing=0.1)
    for column, rule in enumerate(rules, start=1):
        for group in GROUPS:
            shares = 100 * step.table.loc[(rule, group), ["yes", "found"]]
            bars = go.Bar(
                x=["Everyone", "The qualified"], y=shares, name=group, marker_color=_COLOURS[group],
                text=style.figures(shares, ".1f"), textposition="outside", cliponaxis=False,
                hoverinfo="skip",
            )  # fmt: skip
            figure.add_trace(bars, 1, column)
    style.name_once(figure)
    figure.update_yaxes(range=[0, 108]).update_yaxes(title="Given a yes, %", col=1)
    return _projected(figure.update_xaxes(showline=True), _HEIGHT)


def reasons(steps: Sequence[Reasons]) -> list[go.Figure]:
    """A waterfall for each graph, on one scale."""
    figures = [waterfall(step.why, most=2) for step in steps]
    ends = [end for each in figures for end in each.layout.xaxis.range]
    for figure in figures:
        figure.update_layout(height=_HEIGHT + 60, template_layout_font_size=16)
        figure.update_traces(textfont_size=16, selector={"mode": "text"})
        figure.update_xaxes(range=[min(ends), max(*ends, 20)])
    return figures


def _with_and_without(estimates: list[Estimate], form: str) -> list[go.Bar | go.Scatter]:
    """Two bars with their intervals, each labelled beyond the end of its interval."""
    values, lows, highs = np.array([(each.value, each.low, each.high) for each in estimates]).T
    whiskers = {
        "array": highs - values,
        "arrayminus": values - lows.clip(0),
        "color": style.NEUTRAL,
    }
    colours = [style.faded(style.BEFORE, 0.55), style.AFTER]
    bars = style.row_bars(values, [], marker_color=colours, error_x=whiskers)
    labels = [f" <b>{form.format(100 * value)}</b>" for value in values]
    return [bars.update(hoverinfo="skip"), style.row_labels(highs, labels)]


def _flagged_bars(values: pd.Series, flags: Sequence[bool], text: list[str]) -> go.Bar:
    colours = np.where(flags, style.BIASED, style.NEUTRAL).tolist()
    return style.row_bars(values, text, marker_color=colours, text=text).update(hoverinfo="skip")


def _projected(figure: go.Figure, height: int) -> go.Figure:
    style.finish(figure, height).update_layout(template_layout_font_size=16).update_annotations(
        font_size=17
    )
    return figure.update_xaxes(title_font_size=16).update_yaxes(title_font_size=16)
