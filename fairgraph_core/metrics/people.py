"""The people whom a model scored: their groups and true outcomes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fairgraph_core.graph import MIN_GROUP_SIZE, UNKNOWN


@dataclass(frozen=True, eq=False)
class People:
    """Each person's label (1, 0 or −1 for none) and index in `group_names` (or −1).

    `communities` are there where the figures stand for new people.
    """

    labels: np.ndarray
    groups: np.ndarray
    group_names: tuple[str, ...]
    communities: np.ndarray | None = None

    def among(self, chosen: np.ndarray) -> People:
        communities = None if self.communities is None else self.communities[chosen]
        return People(self.labels[chosen], self.groups[chosen], self.group_names, communities)

    def accuracy(self, yes: np.ndarray) -> float:
        known = self.labels != UNKNOWN
        return float((yes == self.labels)[known].mean()) if known.any() else np.nan

    @cached_property
    def all_groups(self) -> pd.DataFrame:
        """For each group, its `nodes`, `labelled` ones, `positives` and their `base_rate`."""
        known, count = self.groups != UNKNOWN, len(self.group_names)
        chosen = {"nodes": True, "labelled": self.labels != UNKNOWN, "positives": self.labels == 1}
        table = pd.DataFrame({"group": self.group_names}).assign(
            **{
                name: np.bincount(self.groups[known & each], minlength=count)
                for name, each in chosen.items()
            }
        )
        return table.assign(base_rate=table["positives"] / table["labelled"])

    @property
    def is_measured(self) -> np.ndarray:
        """Which groups are large enough to measure. The others count as unknown."""
        return self.all_groups["nodes"].to_numpy() >= MIN_GROUP_SIZE

    @property
    def measured_groups(self) -> pd.DataFrame:
        return self.all_groups[self.is_measured]

    @cached_property
    def measured_indices(self) -> np.ndarray:
        """Each person's index among the measured groups, or −1."""
        indices = np.where(self.is_measured, self.is_measured.cumsum() - 1, UNKNOWN)
        return np.where(self.groups == UNKNOWN, UNKNOWN, indices[self.groups])

    @property
    def measured_codes(self) -> np.ndarray:
        """`groups`, with −1 for those of a group that is too small."""
        return np.where(self.measured_indices == UNKNOWN, UNKNOWN, self.groups)

    @property
    def base_rate(self) -> float:
        """The share of labelled people who are positive."""
        known = self.labels[self.labels != UNKNOWN]
        return float(known.mean()) if len(known) else np.nan
