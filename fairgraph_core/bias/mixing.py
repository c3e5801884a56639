"""Who is linked to whom: links between groups, segregation and degrees."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core._utils.threads import kernel
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.bias.measure import Meter
from fairgraph_core.bias.noise import Readings
from fairgraph_core.graph import UNKNOWN, AttributedGraph

_SEGREGATED_FROM = 0.1
_FAR = 3.0  # In standard deviations.
_UNEVEN_FROM = 1.25
_PROBES = 32


@dataclass(frozen=True, eq=False)
class Mixing:
    """The links among the measured people, as sums over a symmetric matrix S that is never formed.

    Attributes:
        ends: For each two groups, the sum of S over their people. Its rows add up to their links.
        strengths: The row sums of S.
        squares: The sum of S², each pair once.
        through_others: Whether people count as linked by sharing a neighbour that has no group.
    """

    ends: np.ndarray
    strengths: np.ndarray
    squares: float
    through_others: bool = False

    @property
    def segregation(self) -> float | None:
        """Newman's assortativity: 0 if links ignore the group, 1 if none leaves it.

        It is not defined unless at least two groups have links.
        """
        if np.count_nonzero(self.ends.sum(axis=1)) < 2:
            return None
        shares = self.ends / self.ends.sum()
        by_chance = np.square(shares.sum(axis=1)).sum()
        return float((shares.trace() - by_chance) / (1 - by_chance))

    def table(self, names: list[str]) -> pd.DataFrame:
        """The links within and between the groups."""
        links = self.ends - np.diag(self.ends.diagonal() / 2)
        is_count = (links % 1 == 0).all() and links.max() < 2**53
        return pd.DataFrame(links.astype(np.int64) if is_count else links, names, names)

    def excess(self, sizes: np.ndarray) -> float:
        """How far the links inside groups are from the permutation null, in standard deviations.

        Its mean and variance are known exactly (Cliff and Ord's join counts).
        """
        total, sizes = self.strengths.sum() / 2, sizes.astype(np.float64)
        if not self.squares > 0:
            return 0.0
        touching = np.square(self.strengths).sum() - 2 * self.squares
        # The chance that two, three and four people drawn in turn are all of each group.
        steps = (sizes - np.arange(4)[:, None]) / (sizes.sum() - np.arange(4)[:, None])
        two, three, four = steps.cumprod(axis=0)[1:]
        twos = sizes * (sizes - 1)
        apart = four.sum() + two @ (twos.sum() - twos) / np.prod(sizes.sum() - np.array([2, 3]))
        mean = total * two.sum()
        square = self.squares * two.sum() + touching * three.sum()
        square += (total**2 - self.squares - touching) * apart
        # Neither one person nor one typical link may make the difference.
        spread = max(np.sqrt(max(square - mean**2, 0)), self.strengths.max() / 2)
        gap = self.ends.trace() / 2 - mean
        return float(np.sign(gap) * max(abs(gap) - self.squares / total, 0) / spread)


def measure_mixing(meter: Meter) -> tuple[Mixing, bool]:
    """The people's mixing, and whether its segregation is neither slight nor down to chance.

    It is that of their own links, unless only their shared neighbours set them apart. Its size goes
    by the weights. A few heavy links can drown the evidence, so their plain number may supply that.
    """
    graph, groups, found = meter.graph, meter.groups, []
    links = [graph.weights]
    if graph.ties is not None and graph.ties.directed:
        links = [sparse.csr_array(graph.weights + graph.weights.T)]
    links += [graph.adjacency] * is_weighted(graph)
    for measure in (_direct, _through_others)[: 1 + (groups.codes == UNKNOWN).any()]:
        mixing = measure(links[0], meter)
        figure = mixing.segregation or 0.0
        if abs(figure) >= _SEGREGATED_FROM:
            evidence = [mixing, *(measure(each, meter) for each in links[1:])]
            if any(np.sign(figure) * each.excess(groups.sizes) > _FAR for each in evidence):
                return mixing, True
        found.append(mixing)
    return next((each for each in found if each.ends.any()), found[0]), False


def _direct(links: sparse.csr_array, meter: Meter) -> Mixing:
    groups = meter.groups
    ends, strengths = np.zeros((len(groups.names),) * 2), np.zeros(len(groups.codes))
    squares = _add_links(links.indptr, links.indices, links.data, groups.codes, ends, strengths)
    return Mixing(ends, strengths, squares / 2)


def _through_others(links: sparse.csr_array, meter: Meter) -> Mixing:
    """S is B D⁻¹ Bᵀ off its diagonal, for the links B from people to nodes without a group."""
    groups = meter.groups
    people = np.concatenate(meter.members)
    visits = links[people][:, groups.codes == UNKNOWN].astype(np.float64)
    shared = np.bincount(visits.indices, minlength=visits.shape[1]) > 1
    visits = visits[:, shared]
    visits.data /= np.sqrt(visits.sum(axis=0))[visits.indices]
    own, codes = visits.power(2).sum(axis=1), groups.codes[people]
    membership = sparse.csr_array((np.ones(len(people)), (codes, np.arange(len(people)))))
    by_group = membership @ visits
    ends = (by_group @ by_group.T).toarray() - np.diag(membership @ own)

    def times(values: np.ndarray) -> np.ndarray:
        return visits @ (visits.T @ values) - own * values

    # Hutchinson's estimate: for random signs z, the mean of |S z|² is the sum of S².
    signs = (meter.rng.choice([-1.0, 1.0], len(people)) for _ in range(_PROBES))
    squares = np.mean([np.square(times(each)).sum() for each in signs]) / 2
    ends[ends < 1e-9 * ends.max(initial=0)] = 0
    return Mixing(ends, times(np.ones(len(people))), float(squares), through_others=True)


def is_weighted(graph: AttributedGraph) -> bool:
    return graph.ties is not None and graph.ties.weight is not None


def link_degrees(graph: AttributedGraph) -> np.ndarray:
    """Each node's links. With direction, those to it and those from it."""
    if graph.ties is None or not graph.ties.directed:
        return graph.degrees
    weights = graph.weights
    return np.diff(weights.indptr) + np.bincount(weights.indices, minlength=graph.node_count)


def uneven_links(meter: Meter) -> Iterator[tuple[str, pd.Series]]:
    """The two groups furthest apart, with their means, if that is notable and not down to chance.

    That is in their "links" or else, with weights or direction, in what they "take in".
    """
    graph, groups, pairs = meter.graph, meter.groups, meter.null.pairs
    amounts = {"links": link_degrees(graph).astype(np.float64)}
    if not graph.is_plain:
        amounts["take in"] = graph.weights.sum(axis=1, dtype=np.float64)
    means = np.array(
        [[each[nodes].mean() for each in amounts.values()] for nodes in groups.members]
    )
    fewer, more = np.sort(means[pairs], axis=1).swapaxes(0, 1)
    gaps = (more - fewer) * (more >= _UNEVEN_FROM * fewer)
    if gaps.any():
        each_amount = [Readings.of(meter.null.distances(each)) for each in amounts.values()]
        gaps *= Readings.side_by_side(each_amount).above
    for column in np.flatnonzero(gaps.any(axis=0))[:1]:
        pair = pairs[gaps[:, column].argmax()]
        yield list(amounts)[column], pd.Series(means[:, column], groups.names).iloc[pair]


def group_table(graph: AttributedGraph, groups: MeasuredGroups, mixing: Mixing) -> pd.DataFrame:
    """Each measured group's size, degrees, and the share of its links that stay inside it."""
    links, degrees = mixing.ends.sum(axis=1), link_degrees(graph)
    return pd.DataFrame(
        {
            "group": groups.names,
            "nodes": groups.sizes,
            "mean_degree": [degrees[nodes].mean() for nodes in groups.members],
            "isolated_share": [(degrees[nodes] == 0).mean() for nodes in groups.members],
            "inside_share": mixing.ends.diagonal() / np.where(links > 0, links, 1),
            "inside_share_by_chance": links / (links.sum() or 1),
            "through_others": mixing.through_others,
        }
    )


@kernel
def _add_links(
    starts: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    codes: np.ndarray,
    ends: np.ndarray,
    strengths: np.ndarray,
) -> float:
    squares = 0.0
    for node in range(len(codes)):
        if codes[node] >= 0:
            own = ends[codes[node]]
            for entry in range(np.uintp(starts[node]), np.uintp(starts[node + 1])):
                group, weight = codes[np.uintp(neighbours[entry])], np.float64(weights[entry])
                if group >= 0:
                    own[group] += weight
                    strengths[node] += weight
                    squares += weight**2
    return squares
