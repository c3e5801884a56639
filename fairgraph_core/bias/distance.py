"""The exact one-dimensional Wasserstein distance, for many channels at once."""

from itertools import pairwise

import numpy as np

from fairgraph_core._utils.threads import kernel, split_range


def wasserstein(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """W₁ = ∫₀¹ |F⁻¹(q) − G⁻¹(q)| dq between two samples, along their last axis.

    >>> wasserstein(np.array([[0.0, 1.0], [0.0, 2.0]]), np.array([[1.0, 2.0], [1.0, 1.0]]))
    array([1., 1.])
    """
    return wasserstein_sorted(np.sort(first), np.sort(second))


def wasserstein_sorted(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """W₁ between samples that are already sorted along their last axis."""
    if first.shape[-1] < second.shape[-1]:
        first, second = second, first
    long, short = first.shape[-1], second.shape[-1]
    # Each value of the longer sample covers quantiles that meet at most two of the shorter's.
    # In units of 1 / (long · short), the overlaps are whole numbers.
    starts = np.arange(long) * short
    partner = starts // long
    overlap = np.minimum((partner + 1) * long - starts, short)
    total = _weighted_gap(first, second, partner, overlap)
    total += _weighted_gap(first, second, np.minimum(partner + 1, short - 1), short - overlap)
    return total / (long * short)


def pairwise_wasserstein(
    channels: np.ndarray, members: list[np.ndarray], pairs: list[tuple[int, int]] | np.ndarray
) -> np.ndarray:
    """W₁ for each pair of groups (rows) and each channel, from a channels × nodes matrix."""
    nodes, starts = np.concatenate(members), np.cumsum([0, *map(len, members)])
    ends = np.asarray(pairs)
    longer_first = np.take_along_axis(ends, np.argsort(-np.diff(starts)[ends], kind="stable"), 1)

    def work(rows: slice) -> np.ndarray:
        samples = channels[rows].take(nodes, axis=1)
        for start, end in pairwise(starts):
            samples[:, start:end].sort()
        distances = np.empty((len(pairs), len(samples)))
        _between_sorted(samples, starts, longer_first, distances)
        return distances

    return np.hstack(split_range(work, len(channels), 4 * len(nodes)))


@kernel
def _between_sorted(
    samples: np.ndarray, starts: np.ndarray, pairs: np.ndarray, distances: np.ndarray
) -> None:
    """`wasserstein_sorted` for many pairs of short samples, where a call for each would be slow."""
    for channel in range(len(samples)):
        values = samples[channel]
        for pair in range(len(pairs)):
            a, b = pairs[pair, 0], pairs[pair, 1]
            long, short = starts[a + 1] - starts[a], starts[b + 1] - starts[b]
            total, partner, last, left = 0.0, starts[b], starts[b + 1] - 1, long
            for at in range(np.uintp(starts[a]), np.uintp(starts[a + 1])):
                overlap = left if left < short else short
                total += overlap * np.float64(abs(values[at] - values[np.uintp(partner)]))
                left -= short
                if left <= 0 and partner < last:
                    partner += 1
                    total -= left * np.float64(abs(values[at] - values[np.uintp(partner)]))
                    left += long
            distances[pair, channel] = total / (long * short)


def _weighted_gap(
    first: np.ndarray, second: np.ndarray, partner: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    gaps = np.abs(first - second.take(partner, axis=-1))
    return np.einsum("...n,n->...", gaps, weights.astype(np.float64))
