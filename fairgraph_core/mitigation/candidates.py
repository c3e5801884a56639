"""The node pairs that a method may change: every edge, and a few plausible new ones per node."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core._utils.arrays import with_entries
from fairgraph_core._utils.linear_algebra import principal_axes
from fairgraph_core._utils.sparse_products import gathered
from fairgraph_core._utils.threads import map_threads
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph import AttributedGraph, adjacency_from_edges
from fairgraph_core.graph.ties import entries

_COMPONENTS = 12
_CELL_SIZE = 256
_SHARD_SIZE = 1024


@dataclass(frozen=True)
class Pairs:
    """Node pairs, as the entries of an upper-triangular CSR pattern, and which are edges.

    `weights` has what the first of each pair takes in from the second, and the second from the
    first, as the pair is or would be linked. It is None on a plain graph.
    """

    pattern: sparse.csr_array
    linked: np.ndarray
    weights: np.ndarray | None = None

    @classmethod
    def of(cls, graph: AttributedGraph, candidates: np.ndarray) -> "Pairs":
        candidates = between_joined_kinds(graph.adjacency, graph.kind_codes, candidates)
        both = 2 * graph.adjacency + adjacency_from_edges(candidates, graph.node_count)
        rows = np.repeat(np.arange(graph.node_count, dtype=np.int32), np.diff(both.indptr))
        both = with_entries(both, rows < both.indices)
        pairs = cls(both, both.data >= 2)
        if graph.ties is None or graph.is_plain:
            return pairs
        weights = [
            np.where(pairs.linked, entries(graph.weights, to, of), graph.ties.typical(of, to))
            for to, of in ((pairs.first, pairs.second), (pairs.second, pairs.first))
        ]
        return cls(both, pairs.linked, np.column_stack(weights))

    @cached_property
    def first(self) -> np.ndarray:
        return self.pattern.tocoo(copy=False).row

    @property
    def second(self) -> np.ndarray:
        return self.pattern.indices

    @cached_property
    def mirrored(self) -> sparse.csr_array:
        """The symmetric pattern, in which each entry holds the number of its pair."""
        numbers = np.arange(1, len(self.linked) + 1, dtype=np.int32)
        upper = sparse.csr_array((numbers, self.second, self.pattern.indptr), self.pattern.shape)
        both = upper + upper.T
        both.data -= 1
        return both

    @cached_property
    def sizes(self) -> list[np.ndarray]:
        """Any weights for the entries of `mirrored`, and then for its transpose if that differs."""
        if self.weights is None:
            return []
        is_lower = (self.mirrored.tocoo(copy=False).row > self.mirrored.indices).astype(np.int8)
        sides = [is_lower, 1 - is_lower][: 1 + (self.weights[:, 0] != self.weights[:, 1]).any()]
        return [self.weights[self.mirrored.data, side] for side in sides]

    def graphs(self, strengths: np.ndarray) -> list[sparse.csr_array]:
        """The weights with each pair linked this strongly, and their transpose if that differs."""
        both, entries = self.mirrored, gathered(strengths, self.mirrored.data)
        return [
            sparse.csr_array((weights, both.indices, both.indptr), both.shape)
            for weights in [entries * sizes for sizes in self.sizes] or [entries]
        ]

    def linked_after(self, flips: np.ndarray) -> np.ndarray:
        linked = self.linked.copy()
        linked[flips] ^= True
        return linked

    def edges_after(self, flips: np.ndarray) -> np.ndarray:
        """The edges once these pairs have been flipped."""
        linked = self.linked_after(flips)
        return np.column_stack([self.first[linked], self.second[linked]])


def between_joined_kinds(
    adjacency: sparse.csr_array, kinds: np.ndarray, look_alikes: np.ndarray
) -> np.ndarray:
    """Candidates that join only such kinds of node as some real edge joins.

    Where customers are linked to shops, one is offered a shop that their look-alike uses.
    `kinds` may go on past the adjacency, to new people.
    """
    if not kinds.any():
        return look_alikes
    degrees, joined = np.diff(adjacency.indptr), np.zeros((kinds.max() + 1,) * 2, dtype=bool)
    joined[np.repeat(kinds[: len(degrees)], degrees), kinds[adjacency.indices]] = True
    seekers, alike = look_alikes[degrees[look_alikes[:, 1]] > 0].T
    theirs = adjacency.indices[adjacency.indptr[alike] + seekers % degrees[alike]]
    borrowed = np.column_stack([seekers, theirs])[kinds[theirs] != kinds[seekers]]
    pairs = np.vstack([look_alikes, borrowed])
    return pairs[joined[kinds[pairs[:, 0]], kinds[pairs[:, 1]]]]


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
