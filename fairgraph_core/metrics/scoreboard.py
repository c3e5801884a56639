"""Several models' scores for the same people, and the tables that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fairgraph_core.graph import MIN_GROUP_SIZE, UNKNOWN
from fairgraph_core.metrics import tables
from fairgraph_core.metrics.bootstrap import Bootstrap
from fairgraph_core.metrics.measures import Measures, chance_gap, gap, measure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scoreboard:
    """The figures of a `Comparison`."""

    scores: Mapping[tuple[str, str], np.ndarray]
    labels: np.ndarray
    groups: np.ndarray
    group_names: tuple[str, ...]
    label_name: str
    class_names: tuple[str, ...]
    seed: int = 0
    threshold: float = 0.5
    share: float | None = None

    @property
    def variants(self) -> list[str]:
        return list(dict.fromkeys(variant for variant, _ in self.scores))

    @property
    def backbones(self) -> list[str]:
        return list(dict.fromkeys(backbone for _, backbone in self.scores))

    @property
    def positive_class(self) -> str:
        return self.class_names[1]

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each variant and backbone, with utility, fairness and `collapsed`.

        The interval of a gap is that of the signed difference, so its low end is below 0 when
        the gap may be chance.
        """
        return tables.metrics_table(self._measures, self._measured_groups, self.labels.mean())

    @cached_property
    def changes(self) -> pd.DataFrame:
        """One row for each variant, backbone and metric, paired against the original.

        `outcome` is "better", "worse", "within noise" or "not defined".
        """
        return tables.changes_table(self._measures)

    @cached_property
    def rates(self) -> pd.DataFrame:
        """One row for each variant, backbone and group: how often the model says yes."""
        return tables.rates_table(self._measures, self._measured_groups)

    @property
    def small_groups(self) -> list[str]:
        """Groups with too few labelled nodes to measure. They count as unknown."""
        return self._all_groups.loc[~self._is_measured, "group"].tolist()

    @property
    def base_rates(self) -> dict[str, float]:
        """The share of each measured group that truly is positive."""
        groups = self._measured_groups
        return dict(zip(groups["group"], groups["positives"] / groups["nodes"], strict=True))

    @property
    def base_rate_gap(self) -> float | None:
        """The ΔSP of a perfect classifier. None unless two groups can be measured."""
        rates = list(self.base_rates.values())
        return float(gap(np.array([rates]))[0]) if len(rates) > 1 else None

    @cached_property
    def chance_gap(self) -> float | None:
        """The mean ΔSP of a coin toss. None unless two groups can be measured."""
        sizes = self._measured_groups["nodes"].to_numpy()
        return chance_gap(sizes) if len(sizes) > 1 else None

    @cached_property
    def _all_groups(self) -> pd.DataFrame:
        known, count = self.groups != UNKNOWN, len(self.group_names)
        return pd.DataFrame(
            {
                "group": self.group_names,
                "nodes": np.bincount(self.groups[known], minlength=count),
                "positives": np.bincount(self.groups[known & (self.labels == 1)], minlength=count),
            }
        )

    @property
    def _is_measured(self) -> np.ndarray:
        return self._all_groups["nodes"].to_numpy() >= MIN_GROUP_SIZE

    @property
    def _measured_groups(self) -> pd.DataFrame:
        return self._all_groups[self._is_measured]

    @cached_property
    def _measures(self) -> dict[tuple[str, str], Measures]:
        places = np.where(self._is_measured, self._is_measured.cumsum() - 1, UNKNOWN)
        groups = np.where(self.groups == UNKNOWN, UNKNOWN, places[self.groups])
        bootstrap = Bootstrap(len(self.labels), self.seed)
        return {
            key: measure(scores, self._threshold_for(scores), self.labels, groups, bootstrap)
            for key, scores in self.scores.items()
        }

    def _threshold_for(self, scores: np.ndarray) -> float:
        if self.share is None:
            return self.threshold
        ranked = np.append(np.sort(scores), np.nextafter(scores.max(), np.inf))
        return float(ranked[len(scores) - round(self.share * len(scores))])
