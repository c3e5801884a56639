"""The decision on one page, which the report and the Review page both open on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from fairgraph_core.graph import BINARY, CLASSES, SCORE
from fairgraph_core.reporting import model_tables
from fairgraph_core.reporting.charts.explanations import Bar, attribute_rows, waterfall_rows
from fairgraph_core.reporting.report import privacy
from fairgraph_core.reporting.summary import Summary
from fairgraph_core.review.checks.explaining import Explanations
from fairgraph_core.review.record import Record
from fairgraph_core.wording import explanations
from fairgraph_core.wording.figures import amount, points
from fairgraph_core.wording.findings import LEAD, Finding, named

MOST_GROUPS = 6
_MOST_PARTS = 3
_ON_THE_GAP = ("counted", "held_out", "range", "sure", "forecast", "more_people", "model")
_ON_THE_RATES = ("served_worse", "model")


class Picture(NamedTuple):
    """Rows of bars, each with its stage, its left end and width from 0 to 100, and its text."""

    title: str
    caption: str
    rows: dict[str, list[tuple[str, float, float, str]]]
    zero: float

    @classmethod
    def of(cls, title: str, caption: str, bars: list[Bar]) -> "Picture":
        ends = [0.0, *(bar.end for bar in bars)]
        low, scale = min(ends), 100 / (max(ends) - min(ends) or 1)
        rows: dict[str, list[tuple[str, float, float, str]]] = {}
        for bar in bars:
            left, width = min(bar.start, bar.end) - low, abs(bar.end - bar.start)
            place = round(scale * left, 1), round(scale * width, 1)
            rows.setdefault(bar.label, []).append((bar.stage, *place, bar.text))
        return cls(title, caption, rows, round(-scale * low, 1))


@dataclass(frozen=True, eq=False)
class Decision:
    """`screen` says what is withheld. The app, which holds the data itself, has none."""

    run: Record
    found: Summary
    screen: privacy.Screen

    @cached_property
    def summary(self) -> Summary:
        screen, kept = self.screen, self.found.findings
        hidden = _ON_THE_GAP * screen.gap + _ON_THE_RATES * screen.rates
        kept = [each for each in screen.showable(kept) if each.kind not in hidden]
        if screen.gap:
            kept = [*(each for each in kept if each.topic != LEAD), Finding("withheld")]
        return replace(self.found, findings=kept)

    @cached_property
    def options(self) -> pd.DataFrame:
        if (effect := self.summary.effect) is None or self.screen.gap or self.screen.rates:
            return pd.DataFrame()
        return model_tables.options(self.run, effect, self.screen.counts)

    @cached_property
    def groups(self) -> Picture | None:
        """Each group's bars, before and after: the worst and best served, then the largest."""
        if (effect := self.summary.effect) is None or self.screen.gap or self.screen.rates:
            return None
        among, rates, people = effect.by_group
        if rates.empty:
            return None
        ranked = [*rates.idxmin(), *rates.idxmax(), *people.iloc[:, 0].nlargest(MOST_GROUPS).index]
        shown = rates.loc[list(dict.fromkeys(ranked))[:MOST_GROUPS]]
        shown, task = shown.sort_values(shown.columns[0]), effect.board.task
        label = amount if task == SCORE else lambda rate: f"{points(rate)}%"
        captions = {
            BINARY: f"The share who get {effect.answer}" + f", among {among}" * bool(among),
            CLASSES: f"The share given {named(among)}, the class in which the groups "
            + ("differed most before the change" if self.run.result else "differ most"),
            SCORE: "The average prediction",
        }
        some = f", in {len(shown)} of the {len(rates):,} groups" * (len(shown) < len(rates))
        title = f"Who {'was' if self.run.result else 'is'} worse off" * (task == BINARY)
        bars = [
            Bar(str(name), 0.0, rate, "", stage, label(rate))
            for name, row in shown.iterrows()
            for stage, rate in zip(("before", "after"), row, strict=False)
        ]
        return Picture.of(title or "How the groups differ", f"{captions[task]}{some}.", bars)

    @cached_property
    def why(self) -> Picture | None:
        """The attributes that made most of the gap. Its whole is in the headline alone."""
        if (both := self._explanations) is None or (effect := self.summary.effect) is None:
            return None
        bars = attribute_rows(both.before, both.after, _MOST_PARTS)
        return Picture.of("Why there was a gap", explanations.parts(both, effect.gaps), bars)

    @cached_property
    def waterfall(self) -> Picture | None:
        if (both := self._explanations) is None:
            return None
        caption = "Each part starts where the last one ended. "
        caption += f"{explanations.axis(both.before, both.after)} {explanations.source(both)}"
        return Picture.of("What makes up the gap", caption, waterfall_rows(both.before, both.after))

    @property
    def _explanations(self) -> Explanations | None:
        both = self.run.explanations
        if both is None or self.run.result is None or self.screen.gap:
            return None
        # With a gap, a ratio gives the rates.
        return None if self.screen.rates and both.before.measure == "ratio" else both
