"""W₁ between each pair of groups, as they are and with the two groups' people shuffled."""

from dataclasses import dataclass

import numpy as np

from fairgraph_core._utils.threads import kernel

_WORD = 32
# Sums stay in float32, which is twice as fast, only for as long as they stay accurate.
_RUN = 1024


@dataclass(frozen=True)
class Distances:
    """One figure for each pair of groups (rows): first as observed, then under each shuffle.

    `reach` is about the most that one person can move the figure by changing sides.
    """

    figures: np.ndarray
    reach: np.ndarray

    def __add__(self, other: "Distances") -> "Distances":
        return Distances(self.figures + other.figures, np.maximum(self.reach, other.reach))

    def __truediv__(self, count: int) -> "Distances":
        return Distances(self.figures / count, self.reach / count)


class Shuffles:
    """Random splits of each pair of groups into parts of the same two sizes, one split per bit.

    Each pair is shuffled by itself, so that what a third group is like moves no floor. One sort of
    a channel serves every pair and every shuffle. A node's bits go by its place in `members`.
    """

    def __init__(
        self, members: list[np.ndarray], node_count: int, count: int, rng: np.random.Generator
    ) -> None:
        sizes = np.array([len(nodes) for nodes in members])
        self.count = count
        self.pairs = np.column_stack(np.triu_indices(len(members), 1))
        self.bits = _draw_splits(sizes[self.pairs], -(-count // _WORD), rng)
        self._starts = np.append(0, sizes.cumsum())
        self._seats = np.full((node_count, 2), -1, dtype=np.int32)
        for group, nodes in enumerate(members):
            self._seats[nodes, 0], self._seats[nodes, 1] = group, np.arange(len(nodes))

    def distances(self, channel: np.ndarray, levels: bool = False) -> Distances:
        """A channel's W₁. With `levels` it holds codes, and W₁ is summed over their indicators."""
        order = np.argsort(channel)
        return self.of_sorted(order, channel.take(order)[None], levels)[0]

    def of_sorted(
        self, order: np.ndarray, ascending: np.ndarray, levels: bool = False
    ) -> list[Distances]:
        """The same for channels (rows) that all ascend when the nodes are put in `order`."""
        figures, reach = _measure(
            ascending.astype(np.float64, copy=False),
            self._seats.take(order, axis=0),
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
    seats: np.ndarray,
    starts: np.ndarray,
    pairs: np.ndarray,
    bits: np.ndarray,
    levels: bool,
) -> tuple[np.ndarray, np.ndarray]:
    places, filled = np.empty(starts[-1], dtype=np.int32), starts.copy()
    for place in range(len(seats)):
        group = seats[place, 0]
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
            seat = row + seats[pooled[at], 1] + (0 if is_first[at] else len(first))
            for word in range(len(splits)):
                splits[word, at] = bits[seat, word]
        row += size
        unit = 1 / len(first) + 1 / len(second)
        for channel, values in enumerate(ascending):
            own, areas = values[pooled], figures[channel, pair]
            if levels:
                _add_level_gaps(own, is_first, splits, share, areas)
            else:
                _add_areas(own, is_first, splits, share, areas)
            areas *= unit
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
    pooled[i + j :], is_first[i + j :] = first[i:] if i < len(first) else second[j:], i < len(first)
    return pooled, is_first


@kernel
def _add_areas(
    values: np.ndarray, is_first: np.ndarray, splits: np.ndarray, share: float, areas: np.ndarray
) -> None:
    """The area between the first part's running count and its fair share, for every split."""
    gaps, count, observed = np.empty(len(values) - 1, dtype=np.float32), 0, 0.0
    for at in range(len(gaps)):
        count += is_first[at]
        gap = values[at + 1] - values[at]
        gaps[at] = gap
        observed += abs(count - (at + 1) * share) * gap
    areas[0] = observed
    masks = np.empty(_WORD, dtype=np.uint32)
    for bit in range(_WORD):
        masks[bit] = 1 << bit
    for word, split in enumerate(splits):
        seen = np.zeros(_WORD, dtype=np.float32)
        for start in range(0, len(gaps), _RUN):
            area = np.zeros(_WORD, dtype=np.float32)
            for at in range(start, min(start + _RUN, len(gaps))):
                packed, step, expected = split[at], gaps[at], np.float32((at + 1) * share)
                for bit in range(len(masks)):
                    seen[bit] += np.float32(np.uint32(packed & masks[bit]) != 0)
                    area[bit] += abs(seen[bit] - expected) * step
            for bit in range(_WORD):
                areas[1 + word * _WORD + bit] += area[bit]


@kernel
def _add_level_gaps(
    codes: np.ndarray, is_first: np.ndarray, splits: np.ndarray, share: float, areas: np.ndarray
) -> None:
    """How far the first part's count of each level is from its fair share, for every split."""
    seen, start = np.zeros(len(areas), dtype=np.int32), int(np.searchsorted(codes, 0))
    for at in range(start, len(codes)):
        seen[0] += is_first[at]
        for word in range(len(splits)):
            packed, counts = splits[word, at], seen[1 + word * _WORD : 1 + (word + 1) * _WORD]
            for bit in range(len(counts)):
                counts[bit] += (packed >> bit) & 1
        if at + 1 == len(codes) or codes[at + 1] != codes[at]:
            for split in range(len(areas)):
                areas[split] += abs(seen[split] - (at + 1 - start) * share)
            seen[:], start = 0, at + 1
