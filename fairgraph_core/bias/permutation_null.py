"""W₁ between each pair of groups, as they are and with the two groups' people permuted."""

from dataclasses import dataclass

import numpy as np

from fairgraph_core._utils.arrays import stable_order
from fairgraph_core._utils.intrinsics import count_bits
from fairgraph_core._utils.threads import kernel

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
        self.bits = _draw_splits(sizes[self.pairs], -(-count // _WORD), rng)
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
        figures, reach = _measure(
            ascending.astype(np.float64, copy=False),
            self._indices.take(order, axis=0),
            self._starts,
            self.pairs,
            self.bits,
            levels,
        )
        return list(map(Distances, figures[..., : self.count + 1], reach))


@kernel
def _draw_splits(sizes: np.ndarray, words: int, rng: np.random.Generator) -> np.ndarray:
    """Selection sampling: take each node with probability (still to choose) / (still to see)."""
    bits = np.zeros((sizes.sum(), words), dtype=np.uint32)
    remaining, row = np.empty((words, _WORD), dtype=np.int64), 0
    for first_size, second_size in sizes:
        remaining[:] = first_size
        for unseen in range(first_size + second_size, 0, -1):
            for word in range(words):
                packed = 0
                for bit in range(_WORD):
                    taken = rng.random() * unseen < remaining[word, bit]
                    remaining[word, bit] -= taken
                    packed |= taken << bit
                bits[row, word] = packed
            row += 1
    return bits


@kernel
def _measure(
    ascending: np.ndarray,
    indices: np.ndarray,
    starts: np.ndarray,
    pairs: np.ndarray,
    bits: np.ndarray,
    levels: bool,
) -> tuple[np.ndarray, np.ndarray]:
    places, filled = np.empty(starts[-1], dtype=np.int32), starts.copy()
    for place in range(len(indices)):
        group = indices[place, 0]
        if group >= 0:
            places[filled[group]] = place
            filled[group] += 1
    figures = np.zeros((len(ascending), len(pairs), 1 + bits.shape[1] * _WORD))
    reach, row = np.empty((len(ascending), len(pairs))), 0
    for pair in range(len(pairs)):
        a, b = pairs[pair]
        first, second = places[starts[a] : starts[a + 1]], places[starts[b] : starts[b + 1]]
        pooled, is_first = _merged(first, second)
        size, share = len(pooled), len(first) / len(pooled)
        splits = np.empty((bits.shape[1], size), dtype=np.uint32)
        for at in range(size):
            member = row + indices[pooled[at], 1] + (0 if is_first[at] else len(first))
            for word in range(len(splits)):
                splits[word, at] = bits[member, word]
        row += size
        unit, own = 1 / len(first) + 1 / len(second), np.empty(size)
        for channel, values in enumerate(ascending):
            areas = figures[channel, pair]
            for at in range(size):
                own[at] = values[np.uintp(pooled[at])]
            if levels:
                _add_level_gaps(own, is_first, splits, share, areas)
            else:
                _add_areas(own, is_first, splits, share, areas)
            for split in range(len(areas)):
                areas[split] *= unit
            farthest = max(own[-1] - own[size // 2], own[size // 2] - own[0])
            reach[channel, pair] = unit * (1.0 if levels else farthest)
    return figures, reach


@kernel
def _merged(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two ascending arrays as one, and which entries came from the first."""
    pooled = np.empty(len(first) + len(second), dtype=first.dtype)
    is_first = np.empty(len(pooled), dtype=np.bool_)
    i = j = 0
    while i < len(first) and j < len(second):
        taken = first[i] < second[j]
        pooled[i + j], is_first[i + j] = min(first[i], second[j]), taken
        i, j = i + taken, j + 1 - taken
    rest = first[i:] if i < len(first) else second[j:]
    for at in range(len(rest)):
        pooled[i + j + at], is_first[i + j + at] = rest[at], i < len(first)
    return pooled, is_first


@kernel
def _add_areas(
    values: np.ndarray, is_first: np.ndarray, splits: np.ndarray, share: float, areas: np.ndarray
) -> None:
    """The area between the first part's running count and its fair share, for every split.

    The observed area is exact. Where thousands of values lie close, the permuted counts are read
    only every few people, which moves their areas by about a part in a thousand.
    """
    size, count, observed = len(values), 0, 0.0
    stride, wide = (
        max(size // _LEAST_STOPS, 1),
        (values[3 * size // 4] - values[size // 4]) / _WIDE_GAPS,
    )
    stops, widths, found = np.empty(size, dtype=np.intp), np.empty(size), 0
    last_stop, covered = 0, values[0]
    for seen in range(1, size):
        count += is_first[seen - 1]
        gap = values[seen] - values[seen - 1]
        observed += abs(count - seen * share) * gap
        if gap > 0 and (seen - last_stop >= stride or gap > wide or size - seen <= stride):
            stops[found], widths[found] = seen, values[seen] - covered
            last_stop, covered, found = seen, values[seen], found + 1
    areas[0] = observed
    counts = np.empty(_WORD, dtype=np.int32)
    for word, split in enumerate(splits):
        own, counts[:], start = areas[1 + word * _WORD : 1 + (word + 1) * _WORD], 0, 0
        for stop in range(found):
            count_bits(split, start, stops[stop], counts)
            start, width = stops[stop], widths[stop]
            for bit in range(len(counts)):
                own[bit] += abs(counts[bit] - start * share) * width


@kernel
def _add_level_gaps(
    codes: np.ndarray, is_first: np.ndarray, splits: np.ndarray, share: float, areas: np.ndarray
) -> None:
    """How far the first part's count of each level is from its fair share, for every split."""
    seen, start = np.zeros(len(areas), dtype=np.int32), 0
    while start < len(codes) and codes[start] < 0:
        start += 1
    for end in range(start + 1, len(codes) + 1):
        seen[0] += is_first[end - 1]
        if end == len(codes) or codes[end] != codes[start]:
            for word, words in enumerate(splits):
                count_bits(words, start, end, seen[1 + word * _WORD :])
            for split in range(len(areas)):
                areas[split] += abs(seen[split] - (end - start) * share)
            seen[:], start = 0, end
