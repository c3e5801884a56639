"""Figures of a comparison between models trained before and after debiasing."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.measures import METRICS
from fairgraph_core.model.protocol import BACKBONES, ORIGINAL
from fairgraph_core.reporting.charts import style

# After the first debiased variant, shape tells variants apart as well as colour does.
_VARIANT_COLOURS = (style.AFTER, "#12a5a5", "#d6569b", "#a58a1f", "#5b8def", "#b56a4a")
_SYMBOLS = ("diamond", "square", "triangle-up", "cross", "star", "hexagon", "triangle-down")
_GAPS = ("delta_sp", "delta_eo")
_RATES = {
    "positive_rate": "Given a yes",
    "true_positive_rate": "Given a yes, of the truly positive",
}


def metric_intervals(
    comparison: Comparison, metrics: Sequence[str] = ("delta_sp", "delta_eo", "auc")
) -> go.Figure:
    """Each metric for each backbone and variant, with its 95% interval."""
    table, backbones = comparison.table, comparison.backbones
    figure = style.panels([_metric_title(each) for each in metrics], shared_yaxes=True)
    looks = _variant_looks(comparison.variants)
    for column, metric in enumerate(metrics, start=1):
        references = _references(comparison) if metric == "delta_sp" else []
        extent = _extent(table, metric, [value for _, value, _ in references])
        for variant, offset in zip(looks, _offsets(len(looks)), strict=True):
            rows = table[table["variant"] == variant]
            places = rows["backbone"].map(backbones.index).to_numpy() + offset
            names = [_model(row) for row in rows.itertuples()]
            marker = _marker(looks[variant], rows["collapsed"])
            figure.add_trace(_dots(rows, metric, places, names, marker), 1, column)
            figure.add_trace(_values(rows[metric], places, extent[1]), 1, column)
        for name, value, dash in references:
            figure.add_trace(_reference(name, [value] * 2, [-0.5, len(backbones)], dash), 1, column)
        figure.update_xaxes(range=extent, title=_unit(metric), col=column)
        figure.update_xaxes(tickvals=_ticks(extent), col=column)
    style.name_once(figure)
    style.name_rows(figure, [_backbone(name) for name in backbones])
    _separate_rows(figure, len(backbones))
    undefined = "A missing dot is not defined." * bool(table[list(metrics)].isna().any(axis=None))
    notes = "Lines are 95% intervals.", _collapsed_note(table), undefined
    return style.finish(figure, style.rows_height(len(backbones), 18 + 20 * len(looks)), *notes)


def group_rates(comparison: Comparison, backbone: str) -> go.Figure:
    """How often one backbone says yes to each group, overall and among the truly positive."""
    table = comparison.rates.query("backbone == @backbone")
    sizes = table.groupby("group", sort=False)["nodes"].first()
    if sizes.empty:
        return style.message("No group has enough labelled nodes to measure.")
    groups = [name for name in sizes.index if name in sizes.nlargest(style.TOP).index]
    table = table[table["group"].isin(groups)]
    figure = style.panels(list(_RATES.values()), shared_yaxes=True)
    looks = _variant_looks(list(table["variant"].unique()))
    for column, rate in enumerate(_RATES, start=1):
        truth = 100 * table["base_rate"].to_numpy()[: len(groups)] if column == 1 else np.array([])
        extent = _extent(table, rate, truth)
        for variant, offset in zip(looks, _offsets(len(looks)), strict=True):
            rows = table[table["variant"] == variant]
            names = [f"{style.plain(name)} ({style.plain(variant)})" for name in groups]
            places = np.arange(len(groups)) + offset
            figure.add_trace(_dots(rows, rate, places, names, looks[variant]), 1, column)
            figure.add_trace(_values(rows[rate], places, extent[1]), 1, column)
        figure.update_xaxes(range=extent, title="% of the group", col=column)
        figure.update_xaxes(tickvals=_ticks(extent), col=column)
        if len(truth):
            x = np.column_stack([truth, truth, np.full(len(truth), np.nan)]).ravel()
            y = (np.arange(len(truth))[:, None] + [-0.42, 0.42, np.nan]).ravel()
            figure.add_trace(_reference("Truly positive", x, y, "dot"), 1, 1)
    style.name_once(figure)
    style.name_rows(figure, [style.short(name) for name in groups])
    _separate_rows(figure, len(groups))
    return style.finish(
        figure,
        style.rows_height(len(groups), 18 + 20 * len(looks)),
        f"{_backbone(backbone)}, with 95% intervals.",
        style.top_note(len(groups), len(sizes), "largest groups"),
    )


def utility_against_gap(comparison: Comparison) -> go.Figure:
    """AUC against ΔSP for every model, with a line from each original to its variants."""
    table = comparison.table.dropna(subset=["delta_sp", "auc"])
    if table.empty:
        return style.message("No gap between the groups is defined.")
    backbones = comparison.backbones
    per_row = len(backbones) if len(backbones) <= 4 else 3
    figure = style.panels([_backbone(name) for name in backbones], per_row, shared_yaxes=True)
    looks = _variant_looks(comparison.variants)
    originals = table[table["variant"] == ORIGINAL].set_index("backbone")
    for row in table.itertuples():
        panel = [1 + each for each in divmod(backbones.index(row.backbone), per_row)]
        start, point = (
            originals.loc[row.backbone],
            {"x": [100 * row.delta_sp], "y": [100 * row.auc]},
        )
        path = [100 * start["delta_sp"], *point["x"]], [100 * start["auc"], *point["y"]]
        figure.add_trace(_reference("", *path, "dot"), *panel)
        dot = go.Scatter(
            mode="markers",
            name=style.short(row.variant),
            marker=_marker(looks[row.variant], [row.collapsed]) | {"size": 13},
            hovertext=f"{_model(row)}<br>ΔSP {100 * row.delta_sp:.1f}, AUC {100 * row.auc:.1f}",
            hoverinfo="text",
            cliponaxis=False,
            zorder=1,
            **point,
        )
        figure.add_trace(dot, *panel)
    style.name_once(figure)
    figure.update_xaxes(range=style.from_zero(100 * table["delta_sp"]), title="ΔSP, points")
    figure.update_yaxes(range=[100 * table["auc_low"].min() - 2, 100 * table["auc_high"].max() + 2])
    figure.update_xaxes(showline=True).update_yaxes(title="AUC, %", col=1)
    notes = "Top left is best: accurate, with a small gap.", _collapsed_note(table)
    return style.finish(figure, 270 * -(-len(backbones) // per_row), *notes)


def _metric_title(metric: str) -> str:
    if metric in (*_GAPS, "score_distance"):
        return f"{METRICS[metric]} (lower is fairer)"
    return METRICS[metric] + " (higher is better)" * (metric == "auc")


def _unit(metric: str) -> str:
    return "points" if metric in _GAPS else "%"


def _backbone(name: str) -> str:
    return style.short(BACKBONES.get(name, name))


def _model(row: Any) -> str:
    return f"{_backbone(row.backbone)} ({style.plain(row.variant)})"


def _variant_looks(variants: list[str]) -> dict[str, dict[str, Any]]:
    looks = zip(cycle(_VARIANT_COLOURS), cycle(_SYMBOLS))
    chosen = {
        name: (style.BEFORE, "circle") if name == ORIGINAL else next(looks) for name in variants
    }
    return {name: {"color": c, "symbol": s, "size": 10} for name, (c, s) in chosen.items()}


def _marker(look: dict[str, Any], collapsed: Sequence[bool]) -> dict[str, Any]:
    return look | {"symbol": [look["symbol"] + "-open" * bool(each) for each in collapsed]}


def _collapsed_note(table: pd.DataFrame) -> str:
    note = "A hollow dot is a collapsed model, which gives nearly everyone one answer."
    return note if table["collapsed"].any() else ""


def _offsets(count: int) -> np.ndarray:
    return (np.arange(count) - (count - 1) / 2) / (count + 0.9)


def _dots(
    rows: pd.DataFrame,
    metric: str,
    places: np.ndarray,
    names: list[str],
    marker: dict[str, Any],
) -> go.Scatter:
    """One variant's dots, with their intervals."""
    variant = rows["variant"].iloc[0]
    value, low, high = (100 * rows[metric + end].to_numpy() for end in ("", "_low", "_high"))
    hover = [
        "" if np.isnan(mid) else f"{name}<br>{mid:.1f} (95% interval {start:z.1f} to {end:.1f})"
        for name, mid, start, end in zip(names, value, low, high, strict=True)
    ]
    whiskers = {"array": high - value, "arrayminus": value - low, "width": 0, "thickness": 2}
    return go.Scatter(
        x=value, y=places, mode="markers", name=style.short(variant), marker=marker,
        error_x=whiskers | {"color": marker["color"]}, hovertext=hover, hoverinfo="text",
        cliponaxis=False,
    )  # fmt: skip


def _values(fractions: pd.Series, places: np.ndarray, right: float) -> go.Scatter:
    """The dots' figures, as a column at the panel's right edge."""
    return go.Scatter(
        x=np.full(len(places), right), y=places, text=style.figures(100 * fractions, ".1f"),
        mode="text", textposition="middle left", hoverinfo="skip", cliponaxis=False,
    )  # fmt: skip


def _extent(table: pd.DataFrame, metric: str, marks: Any) -> list[float]:
    """An axis range that holds the intervals and marks, with room for the figures."""
    values = np.r_[
        100 * table[[metric, f"{metric}_low", f"{metric}_high"]].to_numpy().ravel(), marks
    ]
    values = values[~np.isnan(values)]
    if not len(values):
        return [0, 100]
    low = min(values.min(), 0) if metric in _GAPS else values.min()
    span = max(values.max() - low, 10)
    return [low - 0.06 * span, low + 1.32 * span]


def _ticks(extent: list[float]) -> np.ndarray:
    """Round ticks that stop at 100, and short of the column of figures."""
    low, high = extent[0], min(extent[1] - 0.2 * np.ptp(extent), 100)
    step = next(step for step in (2, 5, 10, 20, 25, 50, 100) if (high - low) / step <= 4.5)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step


def _references(comparison: Comparison) -> list[tuple[str, float, str]]:
    if comparison.base_rate_gap is None or comparison.chance_gap is None:
        return []
    return [
        ("ΔSP of a perfect model", 100 * comparison.base_rate_gap, "dash"),
        ("ΔSP of a coin toss", 100 * comparison.chance_gap, "dot"),
    ]


def _reference(name: str, x: Any, y: Any, dash: str) -> go.Scatter:
    line = {"color": style.NEUTRAL, "width": 1.5, "dash": dash}
    return go.Scatter(
        x=x, y=y, mode="lines", line=line, name=name, legendrank=1001, hoverinfo="skip",
    )  # fmt: skip


def _separate_rows(figure: go.Figure, rows: int) -> None:
    between = (np.arange(rows) + 0.5).tolist()
    minor = {"tickvals": between, "showgrid": True, "gridcolor": style.faded(style.NEUTRAL, 0.3)}
    figure.update_yaxes(minor=minor)
