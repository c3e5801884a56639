"""The decision on one page, which the report and the Review page both open on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core.graph import BINARY, CLASSES, SCORE
from fairgraph_core.reporting import model_tables
from fairgraph_core.reporting.report import privacy
from fairgraph_core.reporting.summary import APPENDIX, Summary
from fairgraph_core.review.record import Record
from fairgraph_core.wording.figures import amount, points
from fairgraph_core.wording.findings import LEAD, Finding, named, shortened

MOST_GROUPS = 6
_ON_THE_GAP = ("counted", "held_out", "range", "forecast", "more_people", "model")
_ON_THE_RATES = ("served_worse", "model")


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

    @property
    def parts(self) -> dict[str, list[str]]:
        return {key: each for key, each in self.summary.parts.items() if key not in APPENDIX}

    @property
    def appendix(self) -> dict[str, list[str]]:
        return {key: each for key, each in self.summary.parts.items() if key in APPENDIX}

    @cached_property
    def options(self) -> pd.DataFrame:
        if (effect := self.summary.effect) is None or self.screen.gap or self.screen.rates:
            return pd.DataFrame()
        return model_tables.options(self.run, effect, self.screen.counts)

    @cached_property
    def groups(self) -> dict[str, Any] | None:
        """Each group's bars, before and after: the worst and best served, then the largest."""
        if (effect := self.summary.effect) is None or self.screen.gap or self.screen.rates:
            return None
        among, rates, people = effect.by_group
        if rates.empty:
            return None
        ranked = [*rates.idxmin(), *rates.idxmax(), *people.iloc[:, 0].nlargest(MOST_GROUPS).index]
        shown = rates.loc[list(dict.fromkeys(ranked))[:MOST_GROUPS]]
        shown, task = shown.sort_values(shown.columns[0]), effect.board.task
        start = min(shown.min(axis=None), 0)
        widths = (100 * (shown - start) / (shown.max(axis=None) - start or 1)).round(1)
        label = amount if task == SCORE else lambda rate: f"{points(rate)}%"
        captions = {
            BINARY: f"The share who get {effect.answer}" + f", among {among}" * bool(among),
            CLASSES: f"The share given {named(among)}, the class in which the groups differed most",
            SCORE: "The average prediction",
        }
        some = f", in {len(shown)} of the {len(rates):,} groups" * (len(shown) < len(rates))
        return {
            "caption": f"{captions[task]}{some}.",
            "rows": [
                (shortened(name), list(zip(widths.loc[name], map(label, row), strict=True)))
                for name, row in zip(shown.index, np.asarray(shown), strict=True)
            ],
        }
