"""The report's tables about models, with whatever rests on too few people taken out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.reporting import model_tables
from fairgraph_core.reporting.report.privacy import Screen
from fairgraph_core.review.record import Record
from fairgraph_core.wording.effects import Effect


@dataclass(frozen=True, eq=False)
class Models:
    run: Record
    comparison: Comparison
    effects: Sequence[Effect]
    screen: Screen

    def figures(self) -> pd.DataFrame:
        """A gap and a ratio together would give the groups' rates."""
        table, screen = model_tables.leading_figures(self.comparison), self.screen
        gap, other = table.columns[-3:-1]
        return table.drop(columns=[gap] * (screen.rates or screen.gap) + [other] * screen.outcomes)

    def groups(self) -> Iterator[tuple[str, pd.DataFrame]]:
        hidden = [*model_tables.ERRORS, model_tables.FOUND, "Mean error"] * self.screen.errors
        for name, table in model_tables.by_group_for(self.effects, self.screen.counts):
            if not self.screen.rates:
                yield name, table.drop(columns=hidden, errors="ignore")

    def alternatives(self) -> pd.DataFrame | None:
        found = self.run.search
        if found is None or len(found.table) < 2 or self.screen.gap or self.screen.rates:
            return None
        return model_tables.alternatives(found)
