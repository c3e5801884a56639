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
    def measure(cls, result: Result, column: str, progress: Progress | None) -> Self:
        original = result.original
        unmasked = replace(
            original, attributes=original.attributes[result.graph.attributes.columns]
        )
        before, after = (
            regroup(graph, column, values_from=original) for graph in (unmasked, result.graph)
        )
        if before.groups.equals(original.groups):
            raise FairGraphError(f"The graph was debiased for '{column}'. Name another column.")
        settings, seed = result.before.settings, result.seed
        return cls(
            column=column,
            groups=before.groups,
            before=audit(before, settings, seed=seed, progress=portion(progress, 0.0, 0.5)),
            after=audit(after, settings, seed=seed, progress=portion(progress, 0.5, 1.0)),
        )

    def rose(self, kind: str) -> bool:
        before, after = (getattr(each, f"{kind}_bias") for each in (self.before, self.after))
        return after > max(getattr(self.after, f"{kind}_floor"), NOTABLE_RISE * before)

    def outcomes(
        self, comparison: Comparison, variant: str, graph: AttributedGraph
    ) -> list[Outcome]:
        """A variant's models, measured between these groups. Nothing is trained."""
        tested = graph.label_codes != UNKNOWN if comparison.nodes is None else comparison.nodes
        codes = self.groups.cat.codes.to_numpy(dtype="int32")[tested]
        names = tuple(self.groups.cat.categories)
        regrouped = replace(narrowed_to(comparison, variant), groups=codes, group_names=names)
        return outcomes(regrouped, variant)
