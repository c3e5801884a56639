"""The distances behind an audit, taken a block of channels at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.threads import map_threads
from fairgraph_core.bias.distance import pairwise_wasserstein
from fairgraph_core.bias.equalise import equalise
from fairgraph_core.bias.groups import MeasuredGroups, measured_groups
from fairgraph_core.bias.noise import Readings, Shuffles
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import Channels, count_channels, encode_in_blocks
from fairgraph_core.graph.propagation import blend, propagate, propagation_operator

_BLOCK_WIDTH = 32
_RESEATINGS = 5
_KEPT_ALIVE_MARGIN = 0.1


@dataclass(frozen=True)
class Distances:
    """W₁ by pair of groups and attribute, on a last axis as observed and then shuffled."""

    figures: np.ndarray

    @property
    def by_attribute(self) -> Readings:
        return Readings.against(self.figures[..., 0], self.figures[..., 1:])

    @property
    def overall(self) -> Readings:
        return Distances(self.figures.mean(axis=1)).by_attribute


@dataclass(frozen=True)
class Measurements:
    """Attribute and structural bias, and W₁ by hop (from 1), pair of groups and attribute."""

    attribute: Distances
    structural: Distances
    by_hop: np.ndarray


class Meter:
    """Measures one graph. The same shuffles serve every figure."""

    def __init__(self, graph: AttributedGraph, settings: AuditSettings, seed: int) -> None:
        self.graph = graph
        self.settings = settings
        self.groups: MeasuredGroups = measured_groups(graph, settings.min_group_size)
        self.operator = propagation_operator(graph.adjacency, settings.alpha, settings.self_loops)
        self._rng = np.random.default_rng(seed)
        members = self.groups.members
        self._shuffles = [
            Shuffles.draw(members[a], members[b], settings.shuffles, self._rng)
            for a, b in self.groups.pairs
        ]

    def measure(self, progress: Progress | None = None) -> Measurements:
        """Both kinds of bias, with their shuffles."""
        totals = self._total(self.graph.attributes, self._measure_block, progress)
        attribute, structural, *by_hop = totals
        return Measurements(Distances(attribute), Distances(structural), np.array(by_hop))

    def edges_create_bias(self, progress: Progress | None = None) -> Readings:
        """Structural bias once every attribute has been made equal across the groups."""
        attributes = self.graph.attributes
        columns = map_threads(
            lambda task: equalise(attributes[task[0]], self.groups.members, task[1]),
            zip(attributes, self._rng.spawn(attributes.shape[1]), strict=True),
        )
        (distances,) = self._total(
            pd.concat(columns, axis=1),
            lambda values: [self._with_shuffles(self._blend(self._hops(values)))],
            progress,
        )
        return Distances(distances).overall

    def edges_keep_bias(self, distances: Distances, progress: Progress | None = None) -> bool:
        """Whether structural bias is clearly higher than with people seated at random."""
        structural = distances.overall
        if not structural.above.any():
            return False
        seatings = [self._rng.permutation(self.graph.node_count) for _ in range(_RESEATINGS)]
        reseated = self._total(
            self.graph.attributes,
            lambda values: map_threads(partial(self._reseated, values), seatings),
            progress,
        )
        by_chance = np.mean(reseated, axis=(0, 2))
        # Where bias is slight, a tenth of it is less than its own noise.
        noise = distances.figures[..., 1:].mean(axis=1).std(axis=-1)
        margin = np.maximum(_KEPT_ALIVE_MARGIN * by_chance, 2 * noise)
        return bool((structural.above & (structural.value > by_chance + margin)).any())

    def _total(
        self,
        attributes: pd.DataFrame,
        measure_block: Callable[[np.ndarray], list[np.ndarray]],
        progress: Progress | None,
    ) -> list[np.ndarray]:
        """Sum each of a block's results, whose second axis is the channel, by attribute."""
        totals: list[np.ndarray] = []
        for block in self._blocks(attributes, progress):
            results = measure_block(block.values)
            totals = totals or [
                np.zeros((len(result), attributes.shape[1], *result.shape[2:]))
                for result in results
            ]
            for total, result in zip(totals, results, strict=True):
                np.add.at(total.swapaxes(0, 1), block.owners, result.swapaxes(0, 1))
        return totals

    def _blocks(self, attributes: pd.DataFrame, progress: Progress | None) -> Iterator[Channels]:
        channels = count_channels(attributes)
        blocks = encode_in_blocks(attributes, self.settings.scaling, _BLOCK_WIDTH)
        for index, block in enumerate(blocks):
            report(progress, index * _BLOCK_WIDTH / channels, "Measuring bias")
            yield block

    def _measure_block(self, values: np.ndarray) -> list[np.ndarray]:
        hops = self._hops(values)
        readings = [self._with_shuffles(values), self._with_shuffles(self._blend(hops))]
        observe = partial(self._observed, members=self.groups.members)
        return readings + map_threads(observe, hops[1:])

    def _reseated(self, values: np.ndarray, seating: np.ndarray) -> np.ndarray:
        codes = self.groups.codes[seating]
        members = [np.flatnonzero(codes == code) for code in range(len(self.groups.names))]
        return self._observed(self._blend(self._hops(values.take(seating, axis=0))), members)

    def _hops(self, values: np.ndarray) -> list[np.ndarray]:
        return propagate(self.operator, values, self.settings.hops)

    def _blend(self, hops: list[np.ndarray]) -> np.ndarray:
        return blend(hops, self.settings.hop_weights)

    def _observed(self, values: np.ndarray, members: list[np.ndarray]) -> np.ndarray:
        return pairwise_wasserstein(np.ascontiguousarray(values.T), members, self.groups.pairs)

    def _with_shuffles(self, values: np.ndarray) -> np.ndarray:
        """W₁ by pair and channel: on the last axis as observed, then for each shuffle."""

        def measure(channel: np.ndarray) -> np.ndarray:
            observed = pairwise_wasserstein(channel, self.groups.members, self.groups.pairs)
            return np.hstack([observed, [each.distances(channel) for each in self._shuffles]])

        return np.stack(map_threads(measure, np.ascontiguousarray(values.T)[:, None]), axis=1)
