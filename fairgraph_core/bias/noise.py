"""The noise floor: how far apart two groups lie by chance, found by shuffling them."""

from dataclasses import dataclass

import numpy as np

from fairgraph_core._utils.threads import kernel

_WORD = 32
# A figure that only ties with its floor, but for rounding, is not above it.
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 1e-4, 1e-7


@dataclass(frozen=True)
class Shuffles:
    """Random splits of two groups' nodes into parts of the same two sizes, one split per bit."""

    nodes: np.ndarray
    first_size: int
    count: int
    bits: np.ndarray

    @classmethod
    def draw(
        cls, first: np.ndarray, second: np.ndarray, count: int, rng: np.random.Generator
    ) -> "Shuffles":
        nodes = np.sort(np.concatenate([first, second]))
        bits = _draw_splits(len(nodes), len(first), -(-count // _WORD), rng)
        return cls(nodes, len(first), count, bits)

    def distances(self, channel: np.ndarray) -> np.ndarray:
        """A channel's W₁ under each shuffle. All of them share one sort."""
        values = channel.take(self.nodes)
        order = np.argsort(values)
        gaps = np.diff(values.take(order))
        return _areas(gaps, self.bits.take(order, axis=0), self.first_size)[: self.count]


@dataclass(frozen=True)
class Readings:
    """Figures beside their noise floors. The first axis is the pair of groups."""

    value: np.ndarray
    floor: np.ndarray

    @classmethod
    def against(cls, value: np.ndarray, shuffled: np.ndarray) -> "Readings":
        """Floors that chance exceeds anywhere in `value` only once in (shuffles + 1) audits.

        Each figure is standardised by its own shuffles (the last axis of `shuffled`), and all
        are held against the largest standardised value that any shuffle reached.
        """
        mean, spread = shuffled.mean(axis=-1), shuffled.std(axis=-1)
        largest = ((shuffled.max(axis=-1) - mean) / np.maximum(spread, _ABSOLUTE_TOLERANCE)).max()
        return cls(value, mean + largest * spread)

    @property
    def above(self) -> np.ndarray:
        return self.value > self.floor * (1 + _RELATIVE_TOLERANCE) + _ABSOLUTE_TOLERANCE

    @property
    def worst_pair(self) -> np.ndarray:
        """The worst pair among those above their floor, or the worst of all if none is."""
        eligible = self.above | ~self.above.any(axis=0)
        return np.where(eligible, self.value, -1).argmax(axis=0)

    @property
    def worst(self) -> np.ndarray:
        return self.of_worst_pair(self.value)

    def of_worst_pair(self, figures: np.ndarray) -> np.ndarray:
        return np.take_along_axis(figures, self.worst_pair[None], axis=0)[0]


@kernel
def _draw_splits(size: int, chosen: int, words: int, rng: np.random.Generator) -> np.ndarray:
    """Selection sampling: take each node with probability (still to choose) / (still to see)."""
    bits = np.zeros((size, words), dtype=np.uint32)
    remaining = np.full((words, _WORD), chosen)
    for node in range(size):
        for word in range(words):
            packed = 0
            for bit in range(_WORD):
                taken = rng.random() * (size - node) < remaining[word, bit]
                remaining[word, bit] -= taken
                packed |= taken << bit
            bits[node, word] = packed
    return bits


@kernel
def _areas(gaps: np.ndarray, bits: np.ndarray, first_size: int) -> np.ndarray:
    """The area between the two cumulative curves of every split, in one pass over the values."""
    size, words = bits.shape
    masks = np.empty(_WORD, dtype=np.uint32)
    for bit in range(_WORD):
        masks[bit] = 1 << bit
    areas = np.zeros((words, _WORD))
    for word in range(words):
        seen = np.zeros(_WORD, dtype=np.float32)
        # Sums stay in float32, which is twice as fast, only for as long as they stay accurate.
        for start in range(0, size - 1, 1024):
            area = np.zeros(_WORD, dtype=np.float32)
            for place in range(start, min(start + 1024, size - 1)):
                packed, gap = bits[place, word], gaps[place]
                expected = np.float32((place + 1) * (first_size / size))
                for bit in range(len(masks)):
                    seen[bit] += np.float32(np.uint32(packed & masks[bit]) != 0)
                    area[bit] += abs(seen[bit] - expected) * gap
            areas[word] += area
    return areas.ravel() * (size / (first_size * (size - first_size)))
