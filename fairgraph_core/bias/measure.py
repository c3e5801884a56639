"""The distances behind an audit, taken a block of channels at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import add, itemgetter

import numpy as np
import pandas as pd

from fairgraph_core._utils.arrays import turned
from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.threads import map_threads
from fairgraph_core.bias.columns import Column, ColumnMeter
from fairgraph_core.bias.distance import pairwise_wasserstein
from fairgraph_core.bias.groups import measured_groups, random_order
from fairgraph_core.bias.noise import Grade, Readings, grades
from fairgraph_core.bias.permutation_null import Distances, PermutationNull
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import Channels, count_channels, encode_in_blocks
from fairgraph_core.graph.propagation import Operator, blend, propagate

_BLOCK_WIDTH = 32
_BLOCK_FIGURES = 8_000_000  # With very many pairs of groups, blocks are narrower.
_NODE_PERMUTATIONS = 5
_SETTLED = 8  # Standard deviations from the limit, beyond which no further permutation is needed.
_KEPT_ALIVE_MARGIN = 0.1


@dataclass(frozen=True)
class Bias:
    """One kind of bias for each pair of groups: by attribute, and their mean."""

    by_attribute: Readings
    overall: Readings

    @classmethod
    def of(cls, attributes: Iterable[Distances]) -> "Bias":
        total, readings = None, []
        for distances in attributes:
            total = distances if total is None else total + distances
            readings.append(Readings.of(distances))
        assert total is not None
        return cls(Readings.side_by_side(readings), Readings.of(total / len(readings)))

    @property
    def grade(self) -> Grade:
        """Whether the mean, or any one attribute, is above its floor."""
        return Grade(max(self.overall.grades.max(), self.by_attribute.grades.max()))


@dataclass(frozen=True)
class Measurements:
    """Both kinds of bias, and by pair of groups and attribute what backs them up.

    Attributes:
        ranks, blanks: Attribute bias in the ranks of the values, and in whether there is a value.
        by_hop: W₁ at each hop from 1.
        columns: What else was learnt about each attribute.
    """

    attribute: Bias
    structural: Bias
    ranks: Readings
    blanks: Readings
    by_hop: np.ndarray
    columns: list[Column]


class Meter:
    """Measures one graph. The same permutation null serves every figure.

    Whatever is drawn at random goes by `order`, and so not by the order of the rows.
    """

    def __init__(self, graph: AttributedGraph, settings: AuditSettings, seed: int) -> None:
        self.graph = graph
        self.settings = settings
        self.groups = measured_groups(graph, settings.min_group_size)
        self.operator = Operator.normalised(graph.weights, settings.alpha, settings.self_loops)
        self.rng = np.random.default_rng(seed)
        self.order = random_order(graph, self.rng)
        self.members = self._members(self.groups.codes, self.order)
        self.null = PermutationNull(self.members, graph.node_count, settings.shuffles, self.rng)
        figures = len(self.null.pairs) * settings.shuffles
        self._width = int(np.clip(_BLOCK_FIGURES // figures, 2, _BLOCK_WIDTH))

    def measure(self, progress: Progress | None = None) -> Measurements:
        """Both kinds of bias, with their floors."""
        columns: list[Column] = []
        attribute = Bias.of(self._own_distances(columns, portion(progress, 0.0, 0.4)))
        by_hop = np.zeros((self.settings.hops, *attribute.by_attribute.value.shape))
        structural = self._spread_bias(self.graph.attributes, portion(progress, 0.4, 1.0), by_hop)
        ranks = Readings.side_by_side([column.by_rank for column in columns])
        blanks = Readings.side_by_side([column.by_blank for column in columns])
        values = attribute.by_attribute.among(ranks, blanks)
        return Measurements(
            Bias(values, attribute.overall),
            Bias(
                structural.by_attribute.among(values), structural.overall.among(attribute.overall)
            ),
            ranks.among(values),
            blanks.among(values),
            by_hop,
            columns,
        )

    def edges_create_bias(self, measured: Measurements, progress: Progress | None = None) -> Bias:
        """Structural bias once every attribute has been made equal across the groups."""
        equalised = {place: column.equalised for place, column in enumerate(measured.columns)}
        return self._spread_bias(pd.DataFrame(equalised, copy=False), progress)

    def edges_keep_bias(self, structural: Readings, progress: Progress | None = None) -> Grade:
        """Whether structural bias is clearly higher than with the nodes permuted at random."""
        if not structural.grades.any():
            return Grade.NO
        # Where bias is slight, a tenth of it is less than its own noise.
        noise, found = structural.floor - structural.mean, []
        for done in range(_NODE_PERMUTATIONS):
            found.append(
                self._with_nodes_permuted(
                    portion(progress, done / _NODE_PERMUTATIONS, (done + 1) / _NODE_PERMUTATIONS)
                )
            )
            by_chance = np.mean(found, axis=0)
            excess = (
                structural.value - by_chance - np.maximum(_KEPT_ALIVE_MARGIN * by_chance, noise)
            )
            if (np.abs(excess) > _SETTLED * structural.spread)[structural.grades > 0].all():
                break
        higher = grades(excess > 0, np.abs(excess) < structural.spread)
        return Grade(np.minimum(structural.grades, higher).max())

    def _own_distances(self, found: list[Column], progress: Progress | None) -> Iterator[Distances]:
        """Each attribute's distances. What else is learnt on the way is added to `found`."""
        meter = ColumnMeter(self.null, self.order, self.groups.codes, self.settings.scaling)
        columns = [column for _, column in self.graph.attributes.items()]
        tasks = list(zip(columns, self.rng.spawn(len(columns)), strict=True))
        for start in range(0, len(tasks), self._width):
            report(progress, start / len(tasks), "Measuring bias")
            block = tasks[start : start + self._width]
            for distances, column in map_threads(lambda task: meter.measure(*task), block):
                found.append(column)
                yield distances

    def _spread_bias(
        self, attributes: pd.DataFrame, progress: Progress | None, by_hop: np.ndarray | None = None
    ) -> Bias:
        """Structural bias. W₁ at each hop is added to `by_hop`, if that is given."""

        def channels() -> Iterator[tuple[int, Distances]]:
            for block in self._blocks(attributes, progress):
                hops = propagate(self.operator, block.values, self.settings.hops)
                if by_hop is not None:
                    found = [self._observed(hop, self.members) for hop in hops[1:]]
                    np.add.at(by_hop.T, block.owners, np.transpose(found))
                blended = turned(blend(hops, self.settings.hop_weights))
                distances = map_threads(self.null.distances, blended)
                yield from zip(block.owners, distances, strict=True)

        by_owner = groupby(channels(), key=itemgetter(0))
        return Bias.of(reduce(add, map(itemgetter(1), own)) for _, own in by_owner)

    def _blocks(self, attributes: pd.DataFrame, progress: Progress | None) -> Iterator[Channels]:
        channels = count_channels(attributes)
        blocks = encode_in_blocks(attributes, self.settings.scaling, self._width)
        for index, block in enumerate(blocks):
            report(progress, index * self._width / channels, "Measuring bias")
            yield block

    def _with_nodes_permuted(self, progress: Progress | None) -> np.ndarray:
        """Each pair's structural bias, with the nodes of each kind permuted at random."""
        permutation = np.empty_like(self.order)
        for kind in np.unique(kinds := self.graph.kind_codes[self.order]):
            permutation[self.order[kinds == kind]] = self.rng.permutation(self.order[kinds == kind])
        members, total = (
            self._members(self.groups.codes[permutation], np.arange(len(permutation))),
            0,
        )
        for block in self._blocks(self.graph.attributes, progress):
            hops = propagate(
                self.operator, block.values.take(permutation, axis=0), self.settings.hops
            )
            total += self._observed(blend(hops, self.settings.hop_weights), members).sum(axis=1)
        return np.asarray(total) / self.graph.attributes.shape[1]

    def _observed(self, values: np.ndarray, members: list[np.ndarray]) -> np.ndarray:
        return pairwise_wasserstein(turned(values), members, self.null.pairs)

    def _members(self, codes: np.ndarray, order: np.ndarray) -> list[np.ndarray]:
        ordered = codes[order]
        return [order[ordered == code] for code in range(len(self.groups.names))]
