"""The groups that are large enough to measure, and the pairs of them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import UNKNOWN, AttributedGraph


@dataclass(frozen=True)
class MeasuredGroups:
    """Group codes in which groups that are too small count as unknown."""

    names: list[str]
    codes: np.ndarray
    members: list[np.ndarray]
    too_small: list[str]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.names)), 2))

    @property
    def sizes(self) -> np.ndarray:
        return np.array([len(nodes) for nodes in self.members])

    @property
    def known(self) -> np.ndarray:
        """The nodes whose group is measured."""
        return np.flatnonzero(self.codes != UNKNOWN)

    def sample(self, most: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Members of each group, `most` in all at most, spread evenly so small groups count."""
        share = max(most // len(self.members), 1)
        return [
            nodes if len(nodes) <= share else np.sort(rng.choice(nodes, share, replace=False))
            for nodes in self.members
        ]


def measured_groups(graph: AttributedGraph, min_size: int) -> MeasuredGroups:
    sizes = graph.group_sizes
    names = [name for name, size in sizes.items() if size >= min_size]
    if len(names) < 2:
        second = sorted(sizes.values())[-2]
        raise FairGraphError(
            f"Measuring bias needs two groups of at least {min_size} nodes, but the second "
            f"largest group in '{graph.groups.name}' has {second}. Choose another sensitive "
            "column, merge groups, or lower the smallest group size (min_group_size)."
        )
    codes = graph.groups.cat.set_categories(names).cat.codes.to_numpy(dtype=np.int32)
    return MeasuredGroups(
        names=names,
        codes=codes,
        members=[np.flatnonzero(codes == code) for code in range(len(names))],
        too_small=[name for name in sizes if name not in names],
    )


def random_order(graph: AttributedGraph, rng: np.random.Generator) -> np.ndarray:
    """The nodes in a random order that is the same however the rows were ordered.

    Ids may be row numbers, so they only part people who are alike and have like neighbours.
    """
    people = pd.concat([graph.attributes, graph.groups], axis=1, ignore_index=True)
    keys = pd.util.hash_pandas_object(people, index=False).to_numpy()
    order = np.argsort(keys)
    same = np.diff(keys[order]) == 0
    tied = np.append(same, False) | np.append(False, same)
    alike = order[tied]
    neighbours = graph.adjacency[alike].astype(bool) @ keys
    ids = pd.util.hash_pandas_object(graph.ids[alike], categorize=False).to_numpy()
    order[tied] = alike[np.lexsort((ids, neighbours, keys[alike]))]
    return rng.permutation(order)
