"""The node pairs that a method may change: every edge, and a few plausible new ones per node."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core._utils.threads import map_threads
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph import AttributedGraph, adjacency_from_edges
from fairgraph_core.mitigation.linear_algebra import principal_axes

_COMPONENTS = 12
_CELL_SIZE = 256
_SHARD_SIZE = 1024


@dataclass(frozen=True)
class Pairs:
    """Node pairs, as the entries of an upper-triangular CSR pattern, and which are edges."""

    pattern: sparse.csr_array
    linked: np.ndarray

    @classmethod
    def of(cls, graph: AttributedGraph, candidates: np.ndarray) -> "Pairs":
        both = 2 * graph.adjacency + adjacency_from_edges(candidates, graph.node_count)
        both = sparse.triu(both, format="csr")
        return cls(both, both.data >= 2)

    @cached_property
    def first(self) -> np.ndarray:
        return self.pattern.tocoo(copy=False).row

    @property
    def second(self) -> np.ndarray:
        return self.pattern.indices

    def mirrored(self) -> sparse.csr_array:
        """The symmetric pattern, in which each entry holds the number of its pair."""
        numbers = np.arange(1, len(self.linked) + 1, dtype=np.int32)
        upper = sparse.csr_array((numbers, self.second, self.pattern.indptr), self.pattern.shape)
        both = upper + upper.T
        both.data -= 1
        return both

    def edges_after(self, flips: np.ndarray) -> np.ndarray:
        """The edges once these pairs have been flipped."""
        linked = self.linked.copy()
        linked[flips] ^= True
        return np.column_stack([self.first[linked], self.second[linked]])


def counterparts(values: np.ndarray, groups: MeasuredGroups, count: int) -> np.ndarray:
    """For each node, about `count` of the most similar nodes in other groups, as node pairs.

    Each group is centred first; otherwise, where the groups lie apart, everyone's nearest
    would be the same few nodes on the border. The search is approximate: it looks within a cell
    of a few hundred nodes, which keeps it linear where a k-d tree in 12 dimensions is not.
    """
    if count == 0:
        return np.empty((0, 2), dtype=np.int32)
    points = values @ principal_axes(values, _COMPONENTS)
    for nodes in groups.members:
        points[nodes] -= points[nodes].mean(axis=0)

    def nearest(nodes: np.ndarray) -> np.ndarray:
        cell, codes = points[nodes], groups.codes[nodes]
        distances = np.square(cell).sum(axis=1) - 2 * np.einsum("id,jd->ij", cell, cell)
        distances[codes[:, None] == codes] = np.inf
        wanted = min(count, len(nodes))
        closest = np.argpartition(distances, wanted - 1, axis=1)[:, :wanted]
        rows, places = np.nonzero(np.take_along_axis(distances, closest, axis=1) < np.inf)
        return np.column_stack([nodes[rows], nodes[closest[rows, places]]]).astype(np.int32)

    return np.concatenate(map_threads(nearest, _cells(points, groups.members)))


def counterparts_among(
    old_values: np.ndarray,
    groups: MeasuredGroups,
    values: np.ndarray,
    codes: np.ndarray,
    counts: np.ndarray,
    draws: np.ndarray,
) -> sparse.csr_array:
    """For each new node, `counts` similar old nodes of other groups, as new × all nodes.

    A new node looks within one shard of the old ones, which its draw picks.
    """
    axes = principal_axes(old_values, _COMPONENTS)
    old_points, points = old_values @ axes, values @ axes
    for group, nodes in enumerate(groups.members):
        centre = old_points[nodes].mean(axis=0)
        old_points[nodes] -= centre
        points[codes == group] -= centre
    found = [np.empty((2, 0), dtype=np.int64)]
    for group in range(len(groups.members)):
        others = np.flatnonzero((groups.codes >= 0) & (groups.codes != group))
        shards = -(-len(others) // _SHARD_SIZE)
        seekers = np.flatnonzero((codes == group) & (counts > 0))
        by_shard = pd.Series(seekers).groupby((draws[seekers] * shards).astype(int))
        for shard, asking in by_shard:
            pool = others[shard::shards]
            for nodes in np.array_split(asking.to_numpy(), -(-len(asking) // _SHARD_SIZE)):
                near = old_points[pool]
                distances = np.square(near).sum(axis=1) - 2 * points[nodes] @ near.T
                rows, places = np.nonzero(np.arange(len(pool)) < counts[nodes, None])
                found.append(np.array([nodes[rows], pool[distances.argsort(axis=1)[rows, places]]]))
    ends = np.hstack(found)
    shape = (len(values), len(old_values) + len(values))
    return sparse.csr_array((np.ones(ends.shape[1], dtype=np.float32), tuple(ends)), shape)


def _cells(points: np.ndarray, members: list[np.ndarray]) -> list[np.ndarray]:
    """Halve each group at its own median along one axis after another, so cells hold all groups."""
    cells, axis = [members], 0
    while sum(map(len, cells[0])) > max(_CELL_SIZE, 4 * len(members)):
        along = np.ascontiguousarray(points[:, axis % points.shape[1]])
        halves = []
        for cell in cells:
            ranked = [nodes[np.argsort(along[nodes])] for nodes in cell]
            halves.append([nodes[: len(nodes) // 2] for nodes in ranked])
            halves.append([nodes[len(nodes) // 2 :] for nodes in ranked])
        cells, axis = halves, axis + 1
    return [np.concatenate(cell) for cell in cells]
