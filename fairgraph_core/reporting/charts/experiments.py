"""Figures of the ablation, of tuning and of a search."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fairgraph_core._utils.settings import Settings
from fairgraph_core.metrics.measures import METRICS
from fairgraph_core.metrics.policy import MET, MISSED, UNCLEAR
from fairgraph_core.model.monitoring import Monitoring
from fairgraph_core.model.protocol import BACKBONES, ORIGINAL
from fairgraph_core.reporting.charts import style
from fairgraph_core.reporting.charts.audits import KINDS
from fairgraph_core.selection.search.found import Search
from fairgraph_core.wording.names import MEASURE_NAMES

VARIANT_NAMES = {"w/o-SD": "Attribute module", "w/o-AD": "Structure module", "full": "Both modules"}
_DOT_SIZE = (0.012, 0.03)  # As shares of the width and the height that the points span.
_OUTCOMES = (
    "attribute_bias structural_bias bias edges_changed values_changed changed on_frontier "
    "recommended auc delta_sp delta_eo"
)


def ablation(table: pd.DataFrame, backbone: str | None = None) -> go.Figure:
    """Bias, ΔSP and AUC with each module alone and with both, from `Ablation.table`."""
    backbone = backbone or table["backbone"].iloc[0]
    rows = table[table["backbone"] == backbone]
    panels = {f"{kind}_bias": title for kind, title in KINDS.items()}
    panels |= {"delta_sp": "ΔSP, points", "auc": f"{METRICS['auc']}, %"}
    panels = {
        key: title for key, title in panels.items() if key in rows and rows[key].notna().any()
    }
    figure = style.panels(list(panels.values()), shared_yaxes=True, horizontal_spacing=0.03)
    names = [style.short(VARIANT_NAMES.get(name, name)) for name in rows["variant"]]
    colours = [style.BEFORE if name == ORIGINAL else style.AFTER for name in rows["variant"]]
    biases = rows[["attribute_bias", "structural_bias"]]
    for column, key in enumerate(panels, start=1):
        values = rows[key] if key in biases else 100 * rows[key]
        text = style.figures(values, style.bias_form(biases) if key in biases else ".1f")
        hover = [f"{name}: {label}" for name, label in zip(names, text, strict=True)]
        figure.add_trace(style.row_bars(values, hover, marker_color=colours, text=text), 1, column)
        figure.update_xaxes(
            range=style.from_zero(biases if key in biases else values, 1.4), col=column
        )
    style.name_rows(figure, names)
    figure.update_xaxes(showticklabels=False, showgrid=False).update_layout(bargap=0.35)
    model = style.short(BACKBONES.get(backbone, backbone))
    note = f"ΔSP and AUC are those of {model}." if "auc" in panels else ""
    return style.finish(figure, style.rows_height(len(rows), 38) - 40, note)


def frontier(table: pd.DataFrame, method: type[Settings] = Settings) -> go.Figure:
    """Bias left against the amount changed, from `Frontier.table`. `method` names settings."""
    steps = table[table["on_frontier"]].sort_values("changed")
    line = {"color": style.faded(style.AFTER, 0.5), "width": 2, "shape": "hv"}
    front = go.Scatter(
        x=steps["changed"], y=steps["bias"], mode="lines", line=line, hoverinfo="skip"
    )
    figure = go.Figure([front, *_trials(table, table["changed"], table["bias"], method)])
    figure.update_xaxes(title="Amount changed, in edges and values", showline=True)
    figure.update_yaxes(title="Bias left", range=style.from_zero(table["bias"], 1.1))
    return style.finish(figure, 320, "Bottom left is best: little bias for little change.")


def frontier_scores(table: pd.DataFrame, method: type[Settings] = Settings) -> go.Figure:
    """AUC against ΔSP, from the table of `score_frontier`."""
    table = table.dropna(subset=["auc", "delta_sp"])
    if table.empty:
        return style.message("No gap between the groups is defined.")
    gap, auc = 100 * table["delta_sp"], 100 * table["auc"]
    figure = go.Figure(_trials(table, gap, auc, method))
    figure.update_xaxes(title="ΔSP, points", range=style.from_zero(gap, 1.1), showline=True)
    figure.update_yaxes(title="AUC, %", range=[auc.min() - 2, auc.max() + 2])
    return style.finish(figure, 320, "Top left is best: accurate, with a small gap.")


def _trials(
    table: pd.DataFrame, x: pd.Series, y: pd.Series, method: type[Settings]
) -> list[go.Scatter]:
    """A point for each trial, with `[its row's label]` as the `customdata` that a click returns."""
    best, chosen = table["on_frontier"], table["recommended"]
    shown = _uncovered(x, y, 2 * chosen + best)
    looks = [
        (
            "Other trials",
            shown & ~best & ~chosen,
            {"color": style.NEUTRAL, "size": 8, "opacity": 0.6},
        ),
        ("Best trade-offs", shown & best & ~chosen, {"color": style.AFTER, "size": 11}),
        ("Recommended", chosen, {"color": style.AFTER, "size": 20, "symbol": "star"}),
    ]
    return [
        go.Scatter(
            x=x[among],
            y=y[among],
            mode="markers",
            name=name,
            marker=marker,
            customdata=[[label] for label in table.index[among].tolist()],
            hovertext=[_describe_trial(row, method) for _, row in table[among].iterrows()],
            hoverinfo="text",
            unselected_marker_opacity=0.45,
            cliponaxis=False,
        )
        for name, among, marker in looks
        if among.any()
    ]


def _uncovered(x: pd.Series, y: pd.Series, rank: pd.Series) -> pd.Series:
    """The points that no point of higher rank covers. A click would pick a covered one unseen."""
    places = np.column_stack([each / (np.ptp(each) or 1) for each in (x, y)])
    shown: list[int] = []
    for place in np.argsort(-rank.to_numpy(), kind="stable"):
        if not (np.abs(places[shown] - places[place]) < _DOT_SIZE).all(axis=1).any():
            shown.append(place)
    return pd.Series(np.isin(np.arange(len(x)), shown), index=x.index)


def _describe_trial(row: pd.Series, method: type[Settings]) -> str:
    labels = {each.name: each.label for each in method.describe()}
    settings = row.drop(_OUTCOMES.split(), errors="ignore")
    lines = [f"{style.plain(labels.get(name, name))} = {value}" for name, value in settings.items()]
    lines.append(f"<b>Bias left {row['bias']:.3f}</b>")
    lines.append(f"{row['edges_changed']:.1%} of edges, {row['values_changed']:.1%} of values")
    if not np.isnan(row.get("auc", np.nan) + row.get("delta_sp", np.nan)):
        lines.append(f"AUC {100 * row['auc']:.1f}, ΔSP {100 * row['delta_sp']:.1f}")
    return "<br>".join(lines)


def trials(found: Search) -> go.Figure:
    """AUC against the policy's figure, for each trial of a search."""
    policy, table = found.policy, found.table.dropna(subset=["figure", "auc"])
    scale, table = 1 if policy.is_ratio else 100, table[~table["collapsed"]]
    name = MEASURE_NAMES[policy.measure].removeprefix("the ")
    others, untouched = ~table["chosen"], table["changed"] == table["changed"].min()
    looks: list[tuple[str, pd.Series, dict[str, object]]] = [
        ("No change", untouched & others, {"color": style.BIASED, "size": 13, "symbol": "x"}),
        ("Beyond the limit", ~table["meets"] & ~untouched & others, {"color": style.NEUTRAL}),
        ("Within the limit", table["meets"] & ~untouched & others, {"color": style.AFTER}),
        ("Chosen", table["chosen"], {"color": style.AFTER, "size": 20, "symbol": "star"}),
    ]
    figure = go.Figure()
    for label, among, marker in (each for each in looks if each[1].any()):
        rows = table[among]
        hover = [
            f"<b>{row.name}</b> {row.settings}<br>{name} {scale * row.figure:.3g}, "
            f"AUC {100 * row.auc:.1f}"
            for row in rows.itertuples()
        ]
        figure.add_scatter(
            x=scale * rows["figure"], y=100 * rows["auc"], mode="markers", name=label,
            marker={"size": 9} | marker, hovertext=hover, hoverinfo="text", cliponaxis=False,
        )  # fmt: skip
    figure.add_vline(scale * policy.limit, line={"color": style.NEUTRAL, "dash": "dash"})
    title = name[0].upper() + name[1:] + ", points" * (not policy.is_ratio)
    figure.update_xaxes(title=title, showline=True).update_yaxes(title="AUC, %")
    best = f"Top {'right' if policy.is_ratio else 'left'} is best. The dashed line is the limit."
    return style.finish(figure, 320, best)


def batches(watch: Monitoring) -> go.Figure:
    """The policy's figure and its interval for each batch, and for all together."""
    policy, table = watch.policy, watch.table
    if table["figure"].isna().all():
        return style.message("No batch can be checked yet.")
    scale, figure = 1 if policy.is_ratio else 100, go.Figure()
    value, low, high = (scale * table[name].clip(lower=0) for name in ("figure", "low", "high"))
    colours = {MET: style.AFTER, UNCLEAR: style.NEUTRAL, MISSED: style.BIASED}
    for verdict, rows in table.groupby("verdict").groups.items():
        drifted = table["drifted"][rows]
        figure.add_scatter(
            x=rows, y=value[rows], mode="markers", name=verdict.capitalize(), cliponaxis=False,
            marker={"color": colours[verdict], "size": 12},
            marker_symbol=np.where(drifted != "", "diamond", "circle"),
            error_y={"array": (high - value)[rows], "arrayminus": (value - low)[rows], "width": 0},
            hovertext=[
                f"{each:.3g}" + f"<br>Drifted: {style.plain(moved)}" * bool(moved)
                for each, moved in zip(value[rows], drifted, strict=True)
            ],
            hoverinfo="text",
        )  # fmt: skip
    figure.add_hline(scale * policy.limit, line={"color": style.NEUTRAL, "dash": "dash"})
    names = [style.short(each, 14) for each in table["batch"]]
    figure.update_xaxes(tickvals=table.index, ticktext=names, showgrid=False, showline=True)
    figure.update_yaxes(title="Ratio" if policy.is_ratio else "Gap, points", rangemode="tozero")
    drift = "A diamond marks a batch that has drifted." * any(table["drifted"])
    return style.finish(figure, 280, "The dashed line is the limit.", drift)
