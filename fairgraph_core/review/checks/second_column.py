"""Whether debiasing for one sensitive column made things worse for another."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core.bias.audit import Audit, audit
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.outcomes import Outcome, narrowed_to, outcomes
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.graph import UNKNOWN, AttributedGraph
from fairgraph_core.io import regroup
from fairgraph_core.mitigation.result import Result

NOTABLE_RISE = 1.1
"""A bias counts as worse if it is above its floor and over this many times what it was."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SecondColumn:
    """Both graphs audited again, with the nodes grouped by another column's original values.

    Both audits cover the attributes that were not masked, so that like is set against like.
    """

    column: str
    groups: pd.Series
    before: Audit
    after: Audit

    @classmethod
    def measure(
        cls,
        original: AttributedGraph,
        result: Result | None,
        column: str,
        progress: Progress | None,
    ) -> Self:
        """Without a result, nothing was changed, and both audits are the same."""
        debiased = original if result is None else result.graph
        unmasked = replace(original, attributes=original.attributes[debiased.attributes.columns])
        before, after = (
            regroup(graph, column, values_from=original) for graph in (unmasked, debiased)
        )
        if before.groups.equals(original.groups):
            done = "The scores were measured" if result is None else "The graph was debiased"
            raise FairGraphError(f"{done} for '{column}'. Name another column.")
        settings, seed = (None, 0) if result is None else (result.before.settings, result.seed)
        first = audit(before, settings, seed=seed, progress=portion(progress, 0.0, 0.5))
        second = result and audit(after, settings, seed=seed, progress=portion(progress, 0.5, 1.0))
        return cls(column=column, groups=before.groups, before=first, after=second or first)

    def rose(self, kind: str) -> bool:
        before, after = (getattr(each, f"{kind}_bias") for each in (self.before, self.after))
        return after > max(getattr(self.after, f"{kind}_floor"), NOTABLE_RISE * before)

    def outcomes(
        self, comparison: Comparison, variant: str, graph: AttributedGraph
    ) -> list[Outcome]:
        """A variant's models, measured between these groups. Nothing is trained."""
        return outcomes(self.regrouped(narrowed_to(comparison, variant), graph), variant)

    def regrouped(self, comparison: Comparison, graph: AttributedGraph) -> Comparison:
        tested = graph.label_codes != UNKNOWN if comparison.nodes is None else comparison.nodes
        codes = self.groups.cat.codes.to_numpy(dtype="int32")[tested]
        return replace(comparison, groups=codes, group_names=tuple(self.groups.cat.categories))
