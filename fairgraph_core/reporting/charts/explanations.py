"""A gap built up from its parts, as plain rows and as a waterfall."""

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
_MOST_NAMED = 6
_LEAST_SHARE = 0.04  # Of the largest part.
_STAGE_COLOURS = {"before": style.BEFORE, "after": style.AFTER}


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
    stages = {"before": (before, 1)}
    if after is not None:
        stages["after"] = after, -1 if words.is_reversed(before, after) else 1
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
            names = [name for of, name in named if of == kind]
            values = why.table[kind].reindex(names, fill_value=0.0)
            steps += [(f"{whose} {name}", value, kind) for name, value in values.items()]
            if any(len(each.table) > len(names) for each in explained):
                label = f"{whose} {'other ' * bool(names)}attributes"
                steps.append((label, why.table[kind].sum() - values.sum(), kind))
        end = 0.0
        for label, value, kind in [*steps, ("Links alone", why.links, LINKS)]:
            start, end = end, end + sign * float(value)
            text = words.figure(why, sign * value)
            is_gain = end > start and text != words.figure(why, 0.0)
            bars.append(Bar(label, start, end, kind, stage, "+" * is_gain + text.replace("-", "−")))
        text = words.figure(why, sign * why.gap).replace("-", "−")
        bars.append(Bar("Whole gap", 0.0, sign * why.gap, TOTAL, stage, text))
    return bars


def waterfall(before: Explanation, after: Explanation | None = None) -> go.Figure:
    """Each part of the gap starts where the last one ended, and the last row is their sum."""
    bars, figure = waterfall_rows(before, after), go.Figure()
    scale, width = 1 if before.task == SCORE else 100, 0.64 if after is None else 0.38
    offsets = {"before": 0.0} if after is None else {"before": -0.2, "after": 0.2}
    for stage, offset in offsets.items():
        own = [bar for bar in bars if bar.stage == stage]
        starts, ends = (
            scale * np.array(each) for each in zip(*(bar[1:3] for bar in own), strict=True)
        )
        rows = np.arange(len(own)) + offset
        colours = [_colour(bar, after is None) for bar in own]
        figure.add_scatter(
            x=[x for end in ends[:-1] for x in (end, end, None)],
            y=[y for row in rows[:-1] for y in (row, row + 1, None)],
            mode="lines", line={"color": style.faded(_STAGE_COLOURS[stage], 0.55), "width": 1},
            hoverinfo="skip",
        )  # fmt: skip
        figure.add_bar(
            x=ends - starts, base=starts, y=rows, width=width, orientation="h",
            name=None if after is None else f"{stage.title()} the change",
            marker={"color": colours, "line": {"color": colours, "width": 1}},
            hovertext=[f"{style.plain(bar.label)}: {bar.text}" for bar in own], hoverinfo="text",
        )  # fmt: skip
        texts = [f" <b>{bar.text}</b>" if bar.kind == TOTAL else f" {bar.text}" for bar in own]
        labels = style.row_labels(np.maximum(starts, ends), texts)
        figure.add_trace(labels.update(y=rows, textfont_size=14 if after is None else 12))
    names = [style.short(bar.label, 27) for bar in own]
    style.name_rows(figure, [*names[:-1], f"<b>{names[-1]}</b>"])
    for row in range(1, len(own)):
        if own[row].kind != own[row - 1].kind:
            figure.add_hline(
                row - 0.5, line={"color": style.faded(style.NEUTRAL, 0.35), "width": 1}
            )
    low, high = (scale * pick(0, *(bar.end for bar in bars)) for pick in (min, max))
    span = high - low or 1.0
    figure.update_xaxes(
        range=[low - 0.02 * span, high + 0.22 * span], zeroline=True, zerolinecolor=style.NEUTRAL,
        title_text="Part of the gap" + ", in points" * (before.task != SCORE),
    )  # fmt: skip
    figure.update_layout(barmode="overlay")
    height = style.rows_height(len(own), 28 if after is None else 34)
    return style.finish(figure, height, style.plain(words.axis(before, after)))


def _colour(bar: Bar, is_alone: bool) -> str:
    if not is_alone:
        return _STAGE_COLOURS[bar.stage]
    if bar.kind == TOTAL:
        return style.NEUTRAL
    return style.BIASED if bar.end > bar.start else style.GROUP_COLOURS[4]
