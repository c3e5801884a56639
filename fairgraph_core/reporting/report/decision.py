"""The tables and the picture that follow the report's summary, where there is a policy."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core.graph import BINARY
from fairgraph_core.reporting import model_tables
from fairgraph_core.reporting.brief import Brief
from fairgraph_core.reporting.report import privacy
from fairgraph_core.review.record import Record
from fairgraph_core.wording.policies import MEASURE_NAMES, figure


@dataclass(frozen=True)
class FirstPage:
    run: Record
    brief: Brief | None

    @property
    def explained(self) -> str:
        return model_tables.BY_GROUP_EXPLAINED * (self.run.graph.task == BINARY)

    @property
    def hides_measure(self) -> bool:
        """Whether the policy's own figure rests on the outcomes of too few people."""
        brief = self.brief
        return bool(brief and brief.policy.needs_labels and privacy.hides_outcomes(brief.check))

    def groups(self) -> Iterator[tuple[str, pd.DataFrame]]:
        hidden = [*model_tables.ERRORS, model_tables.FOUND, "Mean error"] * privacy.hides_outcomes(
            self.run.checked or self.run.comparison
        )
        counts = privacy.counts_with_known_difference
        for name, table in model_tables.by_group_for(self.run, self.brief, counts):
            yield name, table.drop(columns=hidden, errors="ignore")

    def options(self) -> pd.DataFrame | None:
        found = self.run.search
        if found is None or found.options is None or privacy.hides_outcomes(found.comparison):
            return None
        return model_tables.options(found, privacy.counts_with_known_difference)

    def alternatives(self) -> pd.DataFrame | None:
        found = self.run.search
        if found is None or len(found.table) < 2 or self.hides_measure:
            return None
        return model_tables.alternatives(found)

    def picture(self) -> dict[str, Any]:
        """The trials' places from 0 to 100: the policy's figure across, and AUC from the top."""
        assert self.run.search is not None
        policy, trials = self.run.search.policy, self.run.search.table.dropna()
        trials = trials[~trials["collapsed"]].sort_values("chosen")
        figures = np.append(trials["figure"], [policy.limit, policy.perfect])
        across = 3 + 94 * (figures - figures.min()) / (np.ptp(figures) or 1)
        aucs = 100 * trials["auc"].to_numpy()
        top, bottom = np.ceil(aucs.max() + 0.5), np.floor(aucs.min() - 0.5)
        kinds = np.select([trials["chosen"], trials["meets"]], ["chosen", "meets"], "")
        down = 100 * (top - aucs) / (top - bottom)
        return {
            "dots": list(zip(across.round(1), down.round(1), kinds, strict=False)),
            "limit": across[-2].round(1),
            "ends": [figure(policy, each) for each in (figures.min(), figures.max())],
            "aucs": [f"{each:.0f}" for each in (top, bottom)],
            "measure": MEASURE_NAMES[policy.measure] + ", in points" * (not policy.is_ratio),
        }
