"""A gap built up from its parts, as plain rows and as a waterfall."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fairgraph_core.graph import SCORE
from fairgraph_core.inspection.explanation import Explanation
from fairgraph_core.reporting.charts import style
from fairgraph_core.wording import explanations as words

OWN, NEIGHBOURS, LINKS, TOTAL = "own", "neighbours", "links", "total"

_WHOSE = {OWN: "Own", NEIGHBOURS: "Neighbours'"}
_HEADINGS = {
    OWN: "Own attributes", NEIGHBOURS: "From neighbours", LINKS: "Links alone", TOTAL: "Whole gap",
}  # fmt: skip
_MOST_NAMED = 6
_LEAST_SHARE = 0.04  # Of the largest part.
_NAME_LENGTH = 20


class Bar(NamedTuple):
    """One step of a waterfall, in the explanation's units.

    Attributes:
        label: Users' text as it is, such as "Neighbours' income".
        kind: "own", "neighbours", "links", or "total" for the whole gap, which starts at 0.
        stage: "before" or "after".
        text: Its length as readers see it, such as "+3.2".
    """

    label: str
    start: float
    end: float
    kind: str
    stage: str
    text: str


def waterfall_rows(
    before: Explanation, after: Explanation | None = None, most: int = _MOST_NAMED
) -> list[Bar]:
    """The bars of `before`, then those of `after` under the same labels. `most` parts are named.

    Where the change turned the gap round, the bars of `after` end below zero.
    """
    stages = _stages(before, after)
    explained = [why for why, _ in stages.values()]
    parts = pd.concat([why.named[list(_WHOSE)] for why in explained]).abs()
    unknown = [name for why in explained for name in why.pooled]
    sizes = parts.drop(unknown, errors="ignore").groupby(level=0, sort=False).max().unstack()
    largest = sizes.nlargest(most)
    named = largest.index[largest > _LEAST_SHARE * largest.max()]
    bars = []
    for stage, (why, sign) in stages.items():
        steps = []
        for kind, whose in _WHOSE.items():
            chosen = [name for of, name in named if of == kind]
            names = before.table[kind].reindex(chosen).sort_values(ascending=False).index
            values = why.table[kind].reindex(names, fill_value=0.0)
            steps += [(f"{whose} {name}", value, kind) for name, value in values.items()]
            if any(len(each.table) > len(names) for each in explained):
                label = f"{whose} {'other ' * bool(chosen)}attributes"
                steps.append((label, why.table[kind].sum() - values.sum(), kind))
        end = 0.0
        for label, value, kind in [*steps, ("Links alone", why.links, LINKS)]:
            start, end = end, end + sign * float(value)
            bars.append(Bar(label, start, end, kind, stage, _signed(why, sign * value)))
        text = words.figure(why, sign * why.gap).replace("-", "−")
        bars.append(Bar("Whole gap", 0.0, sign * why.gap, TOTAL, stage, text))
    return bars


def attribute_rows(before: Explanation, after: Explanation | None, most: int) -> list[Bar]:
    """Bars from zero for the attributes that made most of the gap before, and for all the rest."""
    made, bars = before.named["total"].nlargest(most), []
    names = made.index[made > _LEAST_SHARE * made.max()]
    for stage, (why, sign) in _stages(before, after).items():
        totals = why.table["total"].reindex(names, fill_value=0.0)
        rest = "Everything else" if len(names) else "Everything"
        for label, value in [*totals.rename("'{}'".format).items(), (rest, why.gap - totals.sum())]:
            bars.append(
                Bar(str(label), 0.0, sign * value, TOTAL, stage, _signed(why, sign * value))
            )
    return bars


def _stages(before: Explanation, after: Explanation | None) -> dict[str, tuple[Explanation, int]]:
    """Each explanation, with −1 where its gap is the other way round."""
    if after is None:
        return {"before": (before, 1)}
    return {"before": (before, 1), "after": (after, -1 if words.is_reversed(before, after) else 1)}


def _signed(why: Explanation, value: float) -> str:
    text = words.figure(why, value)
    return "+" * bool(value > 0 and text != words.figure(why, 0.0)) + text.replace("-", "−")


def waterfall(
    before: Explanation, after: Explanation | None = None, most: int = _MOST_NAMED
) -> go.Figure:
    """Each part of the gap starts where the last one ended, and the last row is their sum."""
    bars, scale = waterfall_rows(before, after, most), 1 if before.task == SCORE else 100
    stages = {bar.stage: [each for each in bars if each.stage == bar.stage] for bar in bars}
    labels, rows = _row_labels(stages["before"])
    figure = go.Figure()
    if after is not None:
        figure = style.panels(["Before", "After"], shared_yaxes=True, horizontal_spacing=0.22)
    for place, own in enumerate(stages.values()):
        axes = {"xaxis": "x2", "yaxis": "y2"} if place else {}
        figure.add_traces([each.update(axes) for each in _traces(own, rows, scale)])
    style.name_once(figure)
    style.name_rows(figure, labels)
    low, high = (scale * pick(0, *(bar.end for bar in bars)) for pick in (min, max))
    room = 0.03 * (high - low or 1.0)
    figure.update_xaxes(
        range=[low - room, high + 5 * room], zeroline=True, zerolinecolor=style.NEUTRAL,
        showgrid=False, showticklabels=False,
    )  # fmt: skip
    style.finish(figure, 25 * len(labels) + 16, style.plain(words.axis(before, after)))
    return figure.update_layout(barmode="overlay", margin_r=36)


def _row_labels(bars: list[Bar]) -> tuple[list[str], np.ndarray]:
    """The labels, with a heading over the attributes of each kind, and each bar's row."""
    labels, rows = [], []
    for bar in bars:
        heading = f"<b>{_HEADINGS[bar.kind]}</b>"
        if heading not in labels:
            labels.append(heading)
        if bar.kind in _WHOSE and sum(each.kind == bar.kind for each in bars) > 1:
            labels.append(style.short(bar.label.removeprefix(_WHOSE[bar.kind]), _NAME_LENGTH))
        rows.append(len(labels) - 1)
    return labels, np.array(rows)


def _traces(bars: list[Bar], rows: np.ndarray, scale: int) -> list[go.Bar | go.Scatter]:
    starts, ends = scale * np.array([(bar.start, bar.end) for bar in bars]).T
    joins = go.Scatter(
        x=[x for end in ends[:-1] for x in (end, end, None)],
        y=[y for pair in pairwise(rows) for y in (*pair, None)],
        mode="lines", line={"color": style.faded(style.NEUTRAL, 0.6), "width": 1}, hoverinfo="skip",
    )  # fmt: skip
    texts = [f" <b>{bar.text}</b>" if bar.kind == TOTAL else f" {bar.text}" for bar in bars]
    traces = [
        joins,
        style.row_labels(np.maximum(starts, ends), texts).update(y=rows, textfont_size=13),
    ]
    hover = np.array([f"{style.plain(bar.label)}: {bar.text}" for bar in bars])
    is_part = np.array([bar.kind != TOTAL for bar in bars])
    for name, colour, chosen in (
        ("Adds to the gap", style.BIASED, is_part & (ends >= starts)),
        ("Takes away", style.GROUP_COLOURS[4], is_part & (ends < starts)),
        (None, style.AFTER if bars[0].stage == "after" else style.BEFORE, ~is_part),
    ):
        if chosen.any():
            drawn = style.row_bars((ends - starts)[chosen], hover[chosen], name=name, width=0.68)
            marker = {"color": colour, "line": {"color": colour, "width": 1}}
            traces.append(drawn.update(base=starts[chosen], y=rows[chosen], marker=marker))
    return traces
