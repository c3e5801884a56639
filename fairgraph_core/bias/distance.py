"""The exact one-dimensional Wasserstein distance, for many channels at once."""

import numpy as np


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
    channels: np.ndarray, members: list[np.ndarray], pairs: list[tuple[int, int]]
) -> np.ndarray:
    """W₁ for each pair of groups (rows) and each channel, from a channels × nodes matrix."""
    samples = [np.sort(channels.take(nodes, axis=1)) for nodes in members]
    return np.array([wasserstein_sorted(samples[a], samples[b]) for a, b in pairs])


def _weighted_gap(
    first: np.ndarray, second: np.ndarray, partner: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    gaps = np.abs(first - second.take(partner, axis=-1))
    return np.einsum("...n,n->...", gaps, weights.astype(np.float64))
