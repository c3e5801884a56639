"""Whether debiasing for one sensitive column made things worse for another."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core._utils.words import join_words
from fairgraph_core.bias.audit import Audit, audit
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.outcomes import Outcome, narrowed_to, outcomes
from fairgraph_core.graph import UNKNOWN
from fairgraph_core.metrics.verdicts import NOT_DEFINED, WORSE
from fairgraph_core.reporting.words import went
from fairgraph_core.wording.figures import movement

if TYPE_CHECKING:
    from fairgraph_core.mitigation.result import Result
    from fairgraph_core.run import Run

NOTABLE_RISE = 1.1
"""A bias counts as worse if it is above its floor and over this many times what it was."""

_KINDS = {"attribute": "in the attributes", "structural": "along the links"}


@dataclass(frozen=True)
class Effect:
    """What debiasing did to a second column's groups, in words."""

    headline: str
    details: list[str]
    worse: bool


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
    def measure(cls, result: Result, column: str, progress: Progress | None) -> SecondColumn:
        from fairgraph_core.io import regroup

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

    def effect(self, run: Run) -> Effect:
        models = self._models(run)
        worse = [f"the bias {where}" for kind, where in _KINDS.items() if self._rose(kind)]
        worse += [f"the {each.model} model's gap" for each in models if each.fairness == WORSE]
        if worse:
            finding = f"things got worse: {join_words(worse)} rose"
        elif any(model.fairness != NOT_DEFINED for model in models):
            finding = "neither the data nor the models show a clear worsening"
        else:
            finding = "the data shows no clear worsening, and no model was measured"
        details = [
            f"The distance between these groups {where} "
            f"{went(self.before, self.after, f'{kind}_bias')}."
            for kind, where in _KINDS.items()
        ]
        details += [
            f"For the {model.model} model, their gap (ΔSP) {movement(model.parity, ' points')}."
            for model in models
        ]
        return Effect(f"For the groups of '{self.column}', {finding}.", details, bool(worse))

    def _rose(self, kind: str) -> bool:
        before, after = (getattr(each, f"{kind}_bias") for each in (self.before, self.after))
        return after > max(getattr(self.after, f"{kind}_floor"), NOTABLE_RISE * before)

    def _models(self, run: Run) -> list[Outcome]:
        """The run's models, measured between these groups. Nothing is trained."""
        if run.comparison is None or run.variant is None:
            return []
        codes = self.groups.cat.codes.to_numpy(dtype="int32")[run.graph.label_codes != UNKNOWN]
        regrouped = replace(
            narrowed_to(run.comparison, run.variant),
            groups=codes,
            group_names=tuple(self.groups.cat.categories),
        )
        return outcomes(regrouped, run.variant)
