"""W₁ between each pair of groups, as they are and with the two groups' people permuted."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fairgraph_core._utils.arrays import aligned, stable_order
from fairgraph_core._utils.intrinsics import count_bits
from fairgraph_core._utils.threads import kernel, subroutine

_WORD = 32
_LEAST_STOPS = 2048
_WIDE_GAPS = 512  # A gap is wide if fewer than this many would span the middle half of the values.


@dataclass(frozen=True)
class Distances:
    """One figure for each pair of groups (rows): first as observed, then under each permutation.

    `reach` is about the most that one person can move the figure by changing sides.
    """

    figures: np.ndarray
    reach: np.ndarray

    def __add__(self, other: "Distances") -> "Distances":
        return Distances(self.figures + other.figures, np.maximum(self.reach, other.reach))

    def __truediv__(self, count: int) -> "Distances":
        return Distances(self.figures / count, self.reach / count)


class _Workspace(NamedTuple):
    """Room for one pair's people in ascending order, and for where their counts are read."""

    pooled: np.ndarray
    is_first: np.ndarray
    splits: np.ndarray
    values: np.ndarray
    stops: np.ndarray
    widths: np.ndarray
    counts: np.ndarray


class PermutationNull:
    """Random splits of each pair of groups into parts of the same two sizes, one split per bit.

    Each pair is permuted by itself, so that what a third group is like moves no floor. One sort of
    a channel serves every pair and every permutation. A node's bits go by its place in `members`.
    """

    def __init__(
        self, members: list[np.ndarray], node_count: int, count: int, rng: np.random.Generator
    ) -> None:
        sizes = np.array([len(nodes) for nodes in members])
        self.count = count
        self.pairs = np.column_stack(np.triu_indices(len(members), 1))
        words, self._largest = -(-count // _WORD), sizes[self.pairs].sum(axis=1).max()
        self.bits = np.empty((sizes[self.pairs].sum(), words), dtype=np.uint32)
        _draw_splits(sizes[self.pairs], rng, np.empty((words, _WORD), dtype=np.int64), self.bits)
        self._starts = np.append(0, sizes.cumsum())
        self._indices = np.full((node_count, 2), -1, dtype=np.int32)
        for group, nodes in enumerate(members):
            self._indices[nodes, 0], self._indices[nodes, 1] = group, np.arange(len(nodes))

    def distances(self, channel: np.ndarray, levels: bool = False) -> Distances:
        """A channel's W₁. With `levels` it holds codes, and W₁ is summed over their indicators."""
        order = stable_order(channel)
        return self.of_sorted(order, channel.take(order)[None], levels)[0]

    def of_sorted(
        self, order: np.ndarray, ascending: np.ndarray, levels: bool = False
    ) -> list[Distances]:
        """The same for channels (rows) that all ascend when the nodes are put in `order`."""
        words, size = self.bits.shape[1], self._largest
        figures = np.zeros((len(ascending), len(self.pairs), 1 + words * _WORD))
        reach = np.empty(figures.shape[:2])
        indices, places = self._indices.take(order, axis=0), np.empty(self._starts[-1], np.int32)
        _sort_by_group(indices, self._starts.copy(), places)
        workspace = _Workspace(
            pooled=np.empty(size, dtype=np.int32),
            is_first=np.empty(size, dtype=bool),
            splits=np.empty((words, size), dtype=np.uint32),
            values=np.empty(size),
            stops=np.empty(size, dtype=np.intp),
            widths=np.empty(size),
            counts=aligned(_WORD, np.int32),
        )
        _measure(
            ascending.astype(np.float64, copy=False), indices, places, self._starts, self.pairs,
            self.bits, levels, workspace, figures, reach,
        )  # fmt: skip
        return list(map(Distances, figures[..., : self.count + 1], reach))


@kernel
def _draw_splits(
    sizes: np.ndarray, rng: np.random.Generator, remaining: np.ndarray, bits: np.ndarray
) -> None:
    """Selection sampling: take each node with probability (still to choose) / (still to see)."""
    row = 0
    for pair in range(len(sizes)):
        size = sizes[pair, 0] + sizes[pair, 1]
        for seen in range(size):
            for word in range(len(remaining)):
                packed = 0
                for bit in range(_WORD):
                    wanted = remaining[word, bit] if seen else sizes[pair, 0]
                    taken = rng.random() * (size - seen) < wanted
                    remaining[word, bit] = wanted - taken
                    packed |= taken << bit
                bits[row + seen, word] = packed
        row += size


@kernel
def _sort_by_group(indices: np.ndarray, filled: np.ndarray, places: np.ndarray) -> None:
    for place in range(len(indices)):
        group = indices[place, 0]
        if group >= 0:
            places[filled[group]] = place
            filled[group] += 1


@kernel
def _measure(
    ascending: np.ndarray,
    indices: np.ndarray,
    places: np.ndarray,
    starts: np.ndarray,
    pairs: np.ndarray,
    bits: np.ndarray,
    levels: bool,
    work: _Workspace,
    figures: np.ndarray,
    reach: np.ndarray,
) -> None:
    pooled, is_first, splits, own, row = work.pooled, work.is_first, work.splits, work.values, 0
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        i, j, first_end, second_end = starts[a], starts[b], starts[a + 1], starts[b + 1]
        first_size, size = first_end - i, first_end - i + second_end - j
        for at in range(size):  # Merge the two groups' places, which both ascend.
            one = places[np.uintp(i)] if i < first_end else len(indices)
            other = places[np.uintp(j)] if j < second_end else len(indices)
            taken = one < other
            pooled[at], is_first[at] = one if taken else other, taken
            i, j = i + taken, j + 1 - taken
        for at in range(size):
            member = row + indices[pooled[at], 1] + (0 if is_first[at] else first_size)
            for word in range(len(splits)):
                splits[word, at] = bits[member, word]
        row += size
        share, unit = first_size / size, 1 / first_size + 1 / (size - first_size)
        for channel in range(len(ascending)):
            areas = figures[channel, pair]
            for at in range(size):
                own[at] = ascending[channel, np.uintp(pooled[at])]
            _add_areas(work, size, share, levels, areas)
            for split in range(len(areas)):
                areas[split] *= unit
            up, down = own[size - 1] - own[size // 2], own[size // 2] - own[0]
            reach[channel, pair] = unit * (1.0 if levels else up if up > down else down)


@subroutine
def _add_areas(work: _Workspace, size: int, share: float, levels: bool, areas: np.ndarray) -> None:
    """The area between the first part's running count and its fair share, for every split.

    With `levels`, the count starts again at each level, and every level is 1 wide.

    The observed area is exact. Where thousands of values lie close, the permuted counts are read
    only every few people, which moves their areas by about a part in a thousand.
    """
    values, is_first, stops, widths = work.values, work.is_first, work.stops, work.widths
    stride, blanks = size // _LEAST_STOPS, 0
    wide = (values[3 * size // 4] - values[size // 4]) / _WIDE_GAPS
    while levels and blanks < size and values[blanks] < 0:
        blanks += 1
    count, observed, found, last_stop, covered = 0, 0.0, 0, blanks, values[0]
    for seen in range(blanks + 1, size + levels):
        count += is_first[seen - 1]
        gap = values[seen] - values[seen - 1] if seen < size else 1.0
        if not levels:
            observed += abs(count - seen * share) * gap
            if gap > 0 and (seen - last_stop >= stride or gap > wide or size - seen <= stride):
                stops[found], widths[found] = seen, values[seen] - covered
                last_stop, covered, found = seen, values[seen], found + 1
        elif gap > 0:
            observed += abs(count - (seen - last_stop) * share)
            stops[found], widths[found] = seen, 1.0
            last_stop, count, found = seen, 0, found + 1
    areas[0], counts = observed, work.counts
    for word in range(len(work.splits)):
        split, own, start, origin = work.splits[word], areas[1 + word * _WORD :], blanks, 0
        for stop in range(found):
            if levels or not stop:
                origin = start
                for bit in range(len(counts)):
                    counts[bit] = 0
            count_bits(split, start, stops[stop], counts)
            start, width = stops[stop], widths[stop]
            for bit in range(len(counts)):
                own[bit] += abs(counts[bit] - (start - origin) * share) * width
