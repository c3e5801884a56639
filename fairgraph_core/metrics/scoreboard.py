"""Several models' scores for the same people, and the tables that follow from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import BINARY, CLASSES, SCORE, UNKNOWN
from fairgraph_core.metrics import other_tasks, tables
from fairgraph_core.metrics.bootstrap import Bootstrap
from fairgraph_core.metrics.decisions import Decisions, cut_off, decides_nothing
from fairgraph_core.metrics.evidence import Evidence, Population
from fairgraph_core.metrics.group_cutoffs import GroupCutoffs, cut_by_group
from fairgraph_core.metrics.measures import chance_gap, gap, measure
from fairgraph_core.metrics.people import People
from fairgraph_core.metrics.policy import DEBIASED, GIVEN, Policy
from fairgraph_core.metrics.verdicts import Judgement, flaw_of

Key: TypeAlias = tuple[str, str]
"""A model's variant and backbone."""
Scores: TypeAlias = Mapping[Key, np.ndarray]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scoreboard:
    """The figures of a `Comparison`."""

    scores: Scores
    labels: np.ndarray
    groups: np.ndarray
    group_names: tuple[str, ...]
    label_name: str
    class_names: tuple[str, ...]
    task: str = BINARY
    truths: np.ndarray | None = None
    seed: int = 0
    threshold: float = 0.5
    share: float | None = None
    serve: str = DEBIASED
    also_served: Mapping[str, Scores] = field(default_factory=dict)
    policy: Policy | None = None
    inflations: Mapping[tuple[str, str, str], np.ndarray] = field(default_factory=dict)
    communities: np.ndarray | None = None
    population: Population | None = None

    @property
    def variants(self) -> list[str]:
        return list(dict.fromkeys(variant for variant, _ in self.scores))

    @property
    def backbones(self) -> list[str]:
        return list(dict.fromkeys(backbone for _, backbone in self.scores))

    @property
    def serves(self) -> tuple[str, ...]:
        return (self.serve, *self.also_served)

    @property
    def is_binary(self) -> bool:
        return self.task == BINARY

    @property
    def positive_class(self) -> str:
        return self.class_names[1]

    @property
    def yes_is_adverse(self) -> bool:
        """Whether the policy makes a no the favourable answer, which ΔEO and the ratio follow."""
        return self.policy is not None and self.policy.yes_is_adverse(self.class_names)

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each serve, variant and backbone, with utility, fairness and `collapsed`.

        The interval of a gap is that of the signed difference, so its low end is below 0 when
        the gap may be chance.
        """
        return self._stacked(tables.metrics_table)

    @cached_property
    def changes(self) -> pd.DataFrame:
        """One row for each serve, variant, backbone and metric, paired against the original.

        `outcome` is "better", "worse", "within noise" or "not defined". It is "collapsed" where
        a figure improved but the model gives nearly everyone the same answer.
        """
        return self._stacked(tables.changes_table)

    @cached_property
    def rates(self) -> pd.DataFrame:
        """One row for each serve, variant, backbone and group: how often the model says yes.

        With several classes there is a row for each `class`, against the rest. With a score, the
        columns are `mean_prediction`, `mean_label` and the mean error `mae`.
        """
        if self.task == CLASSES:
            return self._stacked(lambda models: other_tasks.class_rates(models, self.class_names))
        return self._stacked(other_tasks.group_errors if self.task == SCORE else tables.rates_table)

    @cached_property
    def flips(self) -> pd.DataFrame:
        """For each group, how many people `gained` and `lost` a yes, against the original."""
        return self._stacked(lambda models: tables.flips_table(models if self.is_binary else {}))

    @cached_property
    def judgements(self) -> pd.DataFrame:
        """Each model against the policy: `figure`, its bounds `low` and `high`, and `verdict`.

        `Judgement` describes the other columns.
        """
        rows = [
            (*key, *served._judged(key), serve)
            for serve in (self.serves if self.policy else ())
            for served in [self.as_served(serve)]
            for key in served.scores
        ]
        return pd.DataFrame(rows, columns=["variant", "backbone", *Judgement._fields, "serve"])

    @property
    def places(self) -> np.ndarray:
        """Each tested node's place among the groups that are measured, or −1."""
        return self._people.measured_indices

    @property
    def small_groups(self) -> list[str]:
        """Groups with too few scored nodes to measure. They count as unknown."""
        return self._people.all_groups.loc[~self._people.is_measured, "group"].tolist()

    @property
    def coverage(self) -> float:
        """The share of the scored people who are in a measured group, and so count in the gaps."""
        return float((self.places != UNKNOWN).mean())

    @property
    def base_rates(self) -> dict[str, float]:
        """The share of each measured group that truly is positive, where it has labels."""
        rates = self._people.measured_groups.set_index("group")["base_rate"]
        return rates.dropna().to_dict() if self.is_binary else {}

    @property
    def base_rate_gap(self) -> float | None:
        """The ΔSP of a perfect classifier. None unless two groups can be measured."""
        rates = list(self.base_rates.values())
        return float(gap(np.array([rates]))[0]) if len(rates) > 1 else None

    @cached_property
    def chance_gap(self) -> float | None:
        """The mean ΔSP of a coin toss. None unless two groups can be measured."""
        sizes = self._people.measured_groups["nodes"].to_numpy()
        return chance_gap(sizes) if len(sizes) > 1 else None

    def as_served(self, serve: str) -> Self:
        """The same comparison with only one way of serving."""
        if serve not in self.serves:
            raise unknown_name("way of serving", serve, self.serves)
        return self._by_serve[serve] if self.also_served else self

    @property
    def leading(self) -> Self:
        """The comparison as its policy says it is served, or else under its first way."""
        wanted = self.policy and self.policy.serve
        return self.as_served(wanted if wanted and wanted in self.serves else self.serve)

    def judgement(self, variant: str, backbone: str) -> Any:
        """A model's row of `judgements` as the policy says it is served, or None if it was not."""
        if self.policy is None:
            return None
        rows = self.judgements[self.judgements["serve"].isin([self.policy.serve, GIVEN])]
        found = (
            row for row in rows.itertuples() if (row.variant, row.backbone) == (variant, backbone)
        )
        return next(found, None)

    def by_group(
        self, policy: Policy | None = None, variant: str = tables.ORIGINAL, backbone: str = ""
    ) -> GroupCutoffs:
        """The most accurate cut-offs, one for each group, that keep these people to a policy.

        By default they are for this comparison's own policy, and its first model.
        """
        policy, board = policy or self.policy, self.leading
        if not isinstance(policy, Policy) or not self.is_binary:
            raise FairGraphError(
                "Cut-offs by group need a yes-or-no label and a policy, such as Policy('sp', 0.03)."
            )
        if (key := (variant, backbone or self.backbones[0])) not in board.scores:
            raise unknown_name("model", " ".join(key), map(" ".join, board.scores))
        scores, people = board.scores[key], board._models[key].people
        if policy.needs_labels and np.isnan(people.base_rate):
            raise FairGraphError(f"'{policy.measure}' needs labels. Choose 'sp' or 'ratio'.")
        adverse = policy.yes_is_adverse(self.class_names)
        return cut_by_group(policy, scores[~np.isnan(scores)], people, adverse)

    def cut_off(self, key: Key) -> float:
        """The fixed score from which a model says yes."""
        scores = (self.population or self).scores[key]
        return cut_off(scores[~np.isnan(scores)], self.threshold, self.share)

    def evidence(self, key: Key, like: Key | None = None) -> Evidence:
        """What a model's verdict rests on, or its decisions for the people of `like`'s verdict."""
        assert self.policy is not None
        model, curve = self._models[key], self.inflations.get((self.serve, *key))
        tested = Evidence(self.policy, self.yes_is_adverse, model.people, model.decisions, curve)
        if self.population is None:
            return tested
        return self.population.evidence(key, tested, self.serve, like or key)

    def _judged(self, key: Key) -> Judgement:
        model = self._models[key]
        auc = model.measures.metrics["auc"][0]
        return self.evidence(key).judged(
            flaw_of(model.collapsed, auc, *model.measures.interval("auc"))
        )

    @cached_property
    def _by_serve(self) -> dict[str, Self]:
        return {
            serve: replace(self, scores=scores, serve=serve, also_served={})
            for serve, scores in {self.serve: self.scores, **self.also_served}.items()
        }

    def _stacked(self, tabulate: Callable[[tables.Models], pd.DataFrame]) -> pd.DataFrame:
        parts = [tabulate(self.as_served(each)._models).assign(serve=each) for each in self.serves]
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def _people(self) -> People:
        communities = None if self.serve == DEBIASED else self.communities
        return People(self.labels, self.groups, self.group_names, communities)

    @cached_property
    def _models(self) -> tables.Models:
        bootstrap = Bootstrap(len(self.labels), self.seed)
        return {key: self._scored(key, bootstrap) for key in self.scores}

    def _scored(self, key: Key, bootstrap: Bootstrap) -> tables.Scored:
        scores = self.scores[key]
        people, given = self._people, ~np.isnan(scores.reshape(len(scores), -1).sum(axis=1))
        if not given.all():
            scores, people, bootstrap = scores[given], people.among(given), bootstrap.among(given)
        if self.task == CLASSES:
            return other_tasks.scored_classes(scores, people, bootstrap)
        if self.truths is not None:
            return other_tasks.scored_numbers(scores, self.truths[given], people, bootstrap)
        if self.population is None:
            decisions = Decisions.of(scores, self.threshold, self.share, people)
        else:
            decisions = Decisions.of(scores, self.cut_off(key), None, people)
        adverse, curve = self.yes_is_adverse, self.inflations.get((self.serve, *key))
        return tables.Scored(
            people,
            decisions,
            measure(scores, decisions, people.labels, people.measured_indices, bootstrap, adverse),
            decides_nothing(scores, decisions, people, self.share),
            Evidence(self.policy or Policy(), adverse, people, decisions, curve).inflation,
        )
