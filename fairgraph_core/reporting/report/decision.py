"""The decision on one page, which the report and the Review page both open on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core.graph import BINARY, CLASSES, SCORE
from fairgraph_core.reporting import model_tables
from fairgraph_core.reporting.charts.explanations import waterfall_rows
from fairgraph_core.reporting.report import privacy
from fairgraph_core.reporting.summary import Summary
from fairgraph_core.review.record import Record
from fairgraph_core.wording import explanations
from fairgraph_core.wording.figures import amount, points
from fairgraph_core.wording.findings import LEAD, Finding, named, shortened
from fairgraph_core.wording.names import BACKBONES

MOST_GROUPS = 6
_MOST_PARTS = 3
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
        low = min(shown.min(axis=None), 0)
        scale = 100 / (max(shown.max(axis=None), 0) - low or 1)
        label = amount if task == SCORE else lambda rate: f"{points(rate)}%"
        captions = {
            BINARY: f"The share who get {effect.answer}" + f", among {among}" * bool(among),
            CLASSES: f"The share given {named(among)}, the class in which the groups differed most",
            SCORE: "The average prediction",
        }
        some = f", in {len(shown)} of the {len(rates):,} groups" * (len(shown) < len(rates))
        return {
            "caption": f"{captions[task]}{some}.",
            "title": f"Who {'was' if self.run.result else 'is'} worse off" * (task == BINARY)
            or "How the groups differ",
            "rows": [
                (
                    shortened(name),
                    [(scale * (min(of, 0) - low), scale * abs(of), label(of)) for of in row],
                )
                for name, row in shown.iterrows()
            ],
        }

    @cached_property
    def why(self) -> dict[str, Any] | None:
        """The waterfall: for each part of the gap, its bars' places from 0 to 100."""
        both = self.run.explanations
        if both is None or self.run.result is None or self.screen.gap:
            return None
        if self.screen.rates and both.before.measure == "ratio":  # With a gap, it gives the rates.
            return None
        bars = waterfall_rows(both.before, both.after, _MOST_PARTS)
        ends = [0.0, *(bar.end for bar in bars)]
        low, scale = min(ends), 100 / (np.ptp(ends) or 1)
        rows: dict[str, list[tuple[str, float, float, str]]] = {}
        for bar in bars:
            left, width = min(bar.start, bar.end) - low, abs(bar.end - bar.start)
            place = round(scale * left, 1), round(scale * width, 1)
            rows.setdefault(bar.label, []).append((bar.stage, *place, bar.text))
        name = BACKBONES.get(both.before.backbone, both.before.backbone)
        apart = f" A {name} was trained for this picture, so its gap can differ." * bool(
            both.trained
        )
        return {
            "caption": f"Each part starts where the last one ended. "
            f"{explanations.axis(both.before, both.after)}{apart}",
            "rows": [(shortened(label), own) for label, own in rows.items()],
        }
