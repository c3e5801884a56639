"""Several models' scores for the same people, and the tables that follow from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from fairgraph_core.errors import unknown_name
from fairgraph_core.graph import BINARY, CLASSES, SCORE, UNKNOWN
from fairgraph_core.metrics import other_tasks, tables
from fairgraph_core.metrics.bootstrap import Bootstrap
from fairgraph_core.metrics.measures import chance_gap, cut_off, gap, measure
from fairgraph_core.metrics.people import People
from fairgraph_core.metrics.policy import DEBIASED, GIVEN, Policy
from fairgraph_core.metrics.shared_luck import inflation_at
from fairgraph_core.metrics.verdicts import is_collapsed

Scores: TypeAlias = Mapping[tuple[str, str], np.ndarray]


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

        Where that is "unclear", about `nodes_needed` people would settle it. `inflation` is how
        many linked people count as one independent person, and is missing if it was not measured.
        """
        return self._stacked(lambda models: tables.judgements_table(models, self.policy))

    @property
    def places(self) -> np.ndarray:
        """Each tested node's place among the groups that are measured, or −1."""
        return self._people.places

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
        return People(self.labels, self.groups, self.group_names)

    @cached_property
    def _models(self) -> tables.Models:
        bootstrap = Bootstrap(len(self.labels), self.seed)
        models = {key: self._scored(scores, bootstrap) for key, scores in self.scores.items()}
        for key, model in models.items():
            if (curve := self.inflations.get((self.serve, *key))) is not None:
                models[key] = replace(model, inflation=inflation_at(curve, model.yes.mean()))
        return models

    def _scored(self, scores: np.ndarray, bootstrap: Bootstrap) -> tables.Scored:
        people, given = self._people, ~np.isnan(scores).reshape(len(scores), -1).any(axis=1)
        if not given.all():
            scores, people, bootstrap = scores[given], people.among(given), bootstrap.among(given)
        if self.task == CLASSES:
            return other_tasks.scored_classes(scores, people, bootstrap)
        if self.truths is not None:
            return other_tasks.scored_numbers(scores, self.truths[given], people, bootstrap)
        threshold = cut_off(scores, self.threshold, self.share)
        measures = measure(
            scores, threshold, people.labels, people.places, bootstrap, self.yes_is_adverse
        )
        yes = scores >= threshold
        expected = people.base_rate if self.share is None else self.share
        return tables.Scored(people, yes, measures, is_collapsed(yes.mean(), expected))
