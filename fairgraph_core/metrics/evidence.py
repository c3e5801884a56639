"""The people on whom a verdict rests: a model's test nodes, or more of the graph than that."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairgraph_core.graph import UNKNOWN
from fairgraph_core.metrics import design_effect, verdicts
from fairgraph_core.metrics.decisions import Decisions, cut_off
from fairgraph_core.metrics.intervals import Tally, spread
from fairgraph_core.metrics.measures import auc
from fairgraph_core.metrics.people import People
from fairgraph_core.metrics.policy import DEBIASED, Policy

_MEMORISED_FROM = 0.03  # The training nodes' lead in AUC.


@dataclass(frozen=True, eq=False)
class Evidence:
    """Some people's decisions under a policy. `curve` is the model's jackknife, if it was made."""

    policy: Policy
    adverse: bool
    people: People
    decisions: Decisions
    curve: np.ndarray | None = None
    counted: bool = False
    held_out: float = np.nan

    @property
    def tally(self) -> Tally:
        people = self.people
        groups = people.groups if self.counted else people.measured_codes
        size = len(people.group_names)
        return self.policy.tally(self.decisions, people.labels, groups, size, self.adverse)

    @property
    def figure(self) -> float:
        return float(spread(self.tally.rates, self.policy.is_ratio))

    @property
    def inflation(self) -> float:
        """The design effect, or NaN where nothing is known of how the people are linked."""
        people, yes, effects = self.people, self.decisions.yes, [np.nan]
        if self.curve is not None:
            effects.append(design_effect.at_share(self.curve, yes.mean()))
        if people.communities is not None:
            for among in self.policy.sets(people.labels, self.adverse):
                groups = np.where(among, people.measured_codes, UNKNOWN)
                effects.append(design_effect.cluster_robust(yes, groups, people.communities))
        return float(np.fmax.reduce(effects))

    def judged(self, flaw: str = "") -> verdicts.Judgement:
        return verdicts.judge(
            self.policy, self.people, self.decisions, self.adverse,
            flaw=flaw, inflation=self.inflation, counted=self.counted, held_out=self.held_out,
        )  # fmt: skip

    def forecast(self, people: int) -> tuple[float, float]:
        """Where the figure falls in nine of ten new batches of that many people."""
        labels = self.people.labels
        present = (labels != UNKNOWN).sum() if self.policy.needs_labels else len(labels)
        return verdicts.forecast(self.tally, self.policy.is_ratio, self.inflation, people / present)


@dataclass(frozen=True, eq=False)
class Population:
    """Every person of a graph, with each model's score for them, and whether it `trained` on them.

    Parity and the ratio need no labels, so everyone's decision counts towards them.
    """

    people: People
    trained: np.ndarray
    scores: Mapping[tuple[str, str], np.ndarray]

    def to_table(self) -> pd.DataFrame:
        people = self.people
        table = {"label": people.labels, "group": people.groups, "trained": self.trained}
        table |= {} if people.communities is None else {"community": people.communities}
        return pd.DataFrame(
            table | {f"score_{at}": of for at, of in enumerate(self.scores.values())}
        )

    @classmethod
    def from_table(
        cls, table: pd.DataFrame, keys: list[tuple[str, str]], group_names: tuple[str, ...]
    ) -> Population:
        columns = {name: each.to_numpy() for name, each in table.items()}
        people = People(columns["label"], columns["group"], group_names, columns.get("community"))
        scores = {key: columns[f"score_{index}"] for index, key in enumerate(keys)}
        return cls(people, columns["trained"], scores)

    def evidence(
        self, key: tuple[str, str], tested: Evidence, serve: str, like: tuple[str, str]
    ) -> Evidence:
        """A count of everyone, or else an estimate on all those whom `like` has not memorised."""
        policy, people, scores = tested.policy, self.people, self.scores[key]
        fixed = cut_off(scores, policy.threshold, policy.share)
        decisions = Decisions.of(scores, policy.threshold, policy.share, people)
        decisions = replace(decisions, yes=scores >= fixed, threshold=fixed)
        counted = serve == DEBIASED and not policy.needs_labels
        sides = self.trained, ~self.trained
        seen, unseen = (auc(self.scores[like][of], people.labels[of]) for of in sides)
        if not counted and not seen - unseen < _MEMORISED_FROM:
            people, decisions = people.among(~self.trained), decisions.among(~self.trained)
        return replace(
            tested, people=people, decisions=decisions, counted=counted, held_out=tested.figure
        )
