"""The loss that rewiring lowers: how differently a threshold on some view treats the groups.

For a view z, with F_g the cumulative curve of group g, π_g its share and F the pooled curve, the
loss is Σ_g π_g ∫ (F_g − F)² dz. That is the squared parity gap of a classifier that thresholds z,
summed over thresholds. Unlike W₁ it needs no sort, and it leans on the worst views by itself.
"""

from dataclasses import dataclass

import numpy as np

from fairgraph_core._utils.threads import kernel, split_range
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.mitigation.transport.views import Views

# Chance is taken for at most this many: under half a point of parity, not worth more rounds.
_MOST_PEOPLE = 50_000
_BINS = 128
_REACH = 4.0  # In standard deviations on either side.
_BIN_WIDTH = 2 * _REACH / _BINS


@dataclass(frozen=True)
class SlicedLoss:
    """The loss, what it would be for groups drawn at random, and its gradient by feature."""

    value: float
    chance: float
    gradient: np.ndarray


def sliced_loss(
    features: np.ndarray, groups: MeasuredGroups, views: Views, masses: np.ndarray | None = None
) -> SlicedLoss:
    """Given `masses`, each node counts for that much of a person."""
    masses = np.ones(len(features), dtype=np.float32) if masses is None else masses
    positions = _product(features, views.directions / _BIN_WIDTH)
    offsets = (_REACH - views.centre @ views.directions) / _BIN_WIDTH
    codes, known = groups.codes, groups.known
    sizes = np.bincount(codes[known], masses[known])

    def histograms(rows: slice) -> np.ndarray:
        bins, counts = positions[rows], np.zeros((len(sizes), len(offsets), _BINS))
        bins += offsets
        _count(bins.clip(0, _BINS - 1, out=bins), codes[rows], masses[rows], counts)
        return counts

    curves = np.sum(split_range(histograms, *positions.shape), axis=0).cumsum(axis=2)
    pooled = curves.sum(axis=0) / sizes.sum()
    gaps = curves / sizes[:, None, None] - pooled
    losses = np.einsum("g,gvb->v", sizes / sizes.sum(), gaps**2) * _BIN_WIDTH
    people = min(sizes.sum() ** 2 / np.square(masses[known]).sum(dtype=np.float64), _MOST_PEOPLE)
    chance = (len(sizes) - 1) / people * (pooled * (1 - pooled)).sum(axis=1) * _BIN_WIDTH

    # A bin's slope is the mean of those at its two edges.
    slopes = -(gaps + np.roll(gaps, 1, axis=2)) * views.weights[:, None] / sizes.sum()
    slopes = slopes.astype(np.float32)
    split_range(
        lambda rows: _look_up(positions[rows], codes[rows], masses[rows], slopes), *positions.shape
    )
    return SlicedLoss(
        value=float(losses @ views.weights),
        chance=float(chance @ views.weights),
        gradient=_product(positions, views.directions.T),
    )


def _product(tall: np.ndarray, small: np.ndarray) -> np.ndarray:
    product = np.empty((len(tall), small.shape[1]), dtype=np.float32)
    split_range(lambda rows: np.matmul(tall[rows], small, out=product[rows]), *product.shape)
    return product


@kernel
def _count(
    positions: np.ndarray, codes: np.ndarray, masses: np.ndarray, counts: np.ndarray
) -> None:
    """Add each node to its group's histogram in each view."""
    for node in range(len(codes)):
        if codes[node] >= 0:
            bins, own = positions[node], counts[codes[node]]
            for view in range(len(bins)):
                own[view, np.uint32(bins[view])] += masses[node]


@kernel
def _look_up(
    positions: np.ndarray, codes: np.ndarray, masses: np.ndarray, slopes: np.ndarray
) -> None:
    """Overwrite each bin with the loss's slope there, which is 0 for a node of unknown group."""
    for node in range(len(codes)):
        bins = positions[node]
        if codes[node] < 0:
            for view in range(len(bins)):
                bins[view] = 0
            continue
        own = slopes[codes[node]]
        for view in range(len(bins)):
            bins[view] = masses[node] * own[view, np.uint32(bins[view])]
