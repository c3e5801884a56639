"""Figures of a debiasing run: its training, and what it changed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fairgraph_core.mitigation.result import Result
from fairgraph_core.reporting.charts import style
from fairgraph_core.reporting.charts.audits import KINDS, distance_title

_MOST_CURVE_POINTS = 400
_MOST_GROUPS = 6
_FLOOR = "noise floor"


def training_curves(history: pd.DataFrame) -> go.Figure:
    """One panel per curve, from `Result.history` or from a table of live `Step.figures`."""
    curves = history.drop(columns=["step", _FLOOR], errors="ignore").dropna(axis=1, how="all")
    if curves.empty:
        return style.message("There is no training to show.")
    steps = history["step"].to_numpy() if "step" in history else np.arange(1, len(history) + 1)
    figure = style.panels(
        [style.short(name[:1].upper() + name[1:], 36) for name in curves], horizontal_spacing=0.1
    )
    for column, (_, curve) in enumerate(curves.items(), start=1):
        figure.add_trace(_curve(steps, curve, color=style.AFTER, width=2.5), 1, column)
    if _FLOOR in history:
        floor = _curve(steps, history[_FLOOR], color=style.NEUTRAL, dash="dot")
        figure.add_trace(floor.update(name=style.CHANCE), 1, 1)
    figure.update_xaxes(title="Step", showgrid=False, showline=True)
    return style.finish(figure.update_yaxes(rangemode="tozero"), 200)


def bias_before_after(result: Result) -> go.Figure:
    """Both kinds of bias before and after, each on its own graph's noise floor."""
    before, after = (
        np.array([audit.attribute_bias, audit.structural_bias])
        for audit in (result.before, result.after)
    )
    floors = np.array(
        [[audit.attribute_floor, audit.structural_floor] for audit in (result.before, result.after)]
    )
    figure = go.Figure(_paired_bars(list(KINDS.values()), before, after))
    for (is_after, row), floor in np.ndenumerate(floors):
        edge = row + (0.46 if is_after else -0.46)
        figure.add_shape(
            type="rect", x0=0, x1=floor, y0=row, y1=edge, layer="below",
            fillcolor=style.faded(style.NEUTRAL, 0.28), line_width=0,
            name=style.CHANCE, showlegend=not (row or is_after),
        )  # fmt: skip
    style.name_rows(figure, list(KINDS.values()))
    extent = style.from_zero([before, after, *floors])
    figure.update_xaxes(range=extent, title=distance_title(result.before))
    note = "After is the mean over the attributes that are left." if result.masked else ""
    return style.finish(figure.update_layout(bargap=0.3), style.rows_height(2, 68), note)


def attribute_bias_before_after(result: Result, top: int = style.TOP) -> go.Figure:
    """Both kinds of bias before and after, for the most biased attributes."""
    table = result.attributes.head(top)
    names = [style.plain(name) for name in table["name"]]
    figure = style.panels(list(KINDS.values()), shared_yaxes=True)
    for column, kind in enumerate(KINDS, start=1):
        before, after = (table[f"{kind}_bias_{when}"].to_numpy() for when in ("before", "after"))
        figure.add_traces(_paired_bars(names, before, after), rows=1, cols=column)
    style.name_once(figure)
    style.name_rows(figure, [style.short(name) for name in table["name"]])
    extent = style.from_zero(table.filter(like="_bias_"), 1.25)
    figure.update_xaxes(range=extent).update_traces(textfont_size=12)
    note = style.top_note(len(table), len(result.attributes), "most biased attributes")
    units = f"{distance_title(result.before)}."
    return style.finish(figure, style.rows_height(len(table), 36) - 24, units, note)


def attribute_weights(result: Result, top: int = style.TOP) -> go.Figure:
    """The lowest weights, with the masked attributes marked."""
    table = result.attributes.assign(kept=result.attributes["fate"] != "masked")
    table = table.sort_values(["kept", "weight"], kind="stable").head(top)
    hover = [
        f"{style.plain(row.name)}<br>weight {row.weight:.2f}, {row.fate}"
        for row in table.itertuples()
    ]
    figure = go.Figure()
    for name, kept, colour in (
        ("Masked", False, style.BIASED),
        ("Not masked", True, style.NEUTRAL),
    ):
        weights = table["weight"].where(table["kept"] == kept)
        if weights.notna().any():
            text = [label and label + " · masked" * (not kept) for label in style.figures(weights)]
            figure.add_trace(
                style.row_bars(weights, hover, name=name, marker_color=colour, text=text)
            )
    style.name_rows(figure, [style.short(name) for name in table["name"]])
    figure.update_xaxes(
        range=[0, 1.3], tickvals=[0, 0.25, 0.5, 0.75, 1], title="Weight θ (lower is more biased)"
    )
    note = style.top_note(len(table), len(result.attributes), "lowest-weighted attributes")
    figure.update_layout(barmode="overlay", bargap=0.35)
    return style.finish(figure, style.rows_height(len(table)), note)


def edge_changes(result: Result, top: int = style.TOP) -> go.Figure:
    """Edges removed (to the left) and added (to the right) for each pair of groups."""
    table = result.edge_changes_by_pair
    table = table.assign(changed=table["added"] + table["removed"]).query("changed > 0")
    if table.empty:
        return style.message("No edge was added or removed.")
    shown = table.nlargest(top, "changed").sort_index()
    names = [
        f"{style.short(row.first, 16)} → {style.short(row.second, 16)}"
        if row.directed and row.first != row.second
        else style.pair_name(row.first, row.second)
        for row in shown.itertuples()
    ]
    figure = go.Figure()
    for verb, sign, colour in (("removed", -1, style.BEFORE), ("added", 1, style.AFTER)):
        values = shown[verb]
        text = style.figures(values.where(values > 0), ",.0f")
        hover = [f"{name}: {count:,} {verb}" for name, count in zip(names, values, strict=True)]
        figure.add_trace(
            style.row_bars(
                sign * values, hover, name=f"Edges {verb}", marker_color=colour, text=text
            )
        )
    style.name_rows(figure, names)
    left, right = (shown[verb].max() for verb in ("removed", "added"))
    room = 0.16 * (left + right)
    figure.update_xaxes(
        range=[-left - room, right + room], showticklabels=False, showgrid=False,
        zeroline=True, zerolinecolor=style.NEUTRAL,
    )  # fmt: skip
    note = style.top_note(len(shown), len(table), "most changed pairs")
    figure.update_layout(barmode="overlay", bargap=0.35)
    return style.finish(figure, style.rows_height(len(shown), 34) - 40, note)


def value_changes(result: Result, top: int = 10) -> go.Figure:
    """The share of each group whose value was changed, for the most changed attributes."""
    table = result.value_changes
    if table.empty:
        return style.message("No value was changed.")
    sizes = pd.Series(result.original.group_sizes)
    groups = sizes.nlargest(_MOST_GROUPS).index
    names = table.groupby("name")["changed"].sum().nlargest(top).index
    table = table.assign(share=table["changed"] / table["nodes"])
    figure = go.Figure()
    for group, colour in style.group_colours(sizes.index).items():
        if group in groups:
            rows = table[table["group"] == group].set_index("name").loc[names]
            hover = [_describe_change(group, name, row) for name, row in rows.iterrows()]
            text = style.figures(rows["share"], ".0%")
            figure.add_trace(
                style.row_bars(
                    rows["share"], hover, name=style.short(group), marker_color=colour, text=text
                )
            )
    style.name_rows(figure, [style.short(name) for name in names])
    style.name_groups(figure, result.original.groups.name)
    figure.update_xaxes(
        range=[0, 1.1], tickformat=".0%", title="Share of the group whose value changed"
    )
    return style.finish(
        figure.update_traces(textfont_size=12),
        style.rows_height(len(names), 8 + 15 * len(groups)),
        style.top_note(len(names), len(result.repaired), "most changed attributes"),
        style.top_note(len(groups), len(sizes), "largest groups"),
    )


def _curve(steps: np.ndarray, values: pd.Series, **line: object) -> go.Scatter:
    known = np.flatnonzero(values.notna())
    known = known[:: -(len(known) // _MOST_CURVE_POINTS + 1)][::-1]
    return go.Scatter(
        x=steps[known],
        y=values.to_numpy()[known],
        mode="lines" if len(known) > 1 else "markers",
        line=line,
        hovertemplate="Step %{x}: %{y:.3g}<extra></extra>",
    )


def _describe_change(group: str, name: str, row: pd.Series) -> str:
    shift = "" if np.isnan(row["mean_shift"]) else f", by {row['mean_shift']:+,.4g} on average"
    return f"{style.plain(name)}, {style.plain(group)}<br>{row['changed']:,} values changed{shift}"


def _paired_bars(names: Sequence[str], before: np.ndarray, after: np.ndarray) -> list[go.Bar]:
    """Bars for before and after. A missing value after is that of a masked attribute."""
    form, bars = style.bias_form([before, after]), []
    for when, values, colour in (("Before", before, style.BEFORE), ("After", after, style.AFTER)):
        text = [label or "masked" for label in style.figures(values, form)]
        hover = [f"{name}<br>{when}: {label}" for name, label in zip(names, text, strict=True)]
        bars.append(
            style.row_bars(np.nan_to_num(values), hover, name=when, marker_color=colour, text=text)
        )
    return bars
