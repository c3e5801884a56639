"""The directions through the features along which rewiring compares the groups."""

from dataclasses import dataclass

import numpy as np

from fairgraph_core._utils.linear_algebra import matrix_power

_RIDGE = 0.1  # Keeps whitening from magnifying directions with next to no variance.
_COVARIANCE_VIEWS = 4
# Each kind's share of the loss. Single channels lead, since a model often hangs on just one.
_SHARES = {"channels": 0.72, "means": 0.08, "covariances": 0.08, "random": 0.08, "degree": 0.04}


@dataclass(frozen=True)
class Views:
    """Directions (columns) scaled to unit variance, the features' mean, and each one's weight."""

    directions: np.ndarray
    centre: np.ndarray
    weights: np.ndarray


def choose_views(
    samples: list[np.ndarray], shares: np.ndarray, random_views: int, rng: np.random.Generator
) -> Views:
    """Each channel after two hops, the degree, the gaps in means and covariance, and random ones.

    `samples` holds some rows of `GcnView.features` for each group, and `shares` the groups' shares.
    """
    means = np.array([sample.mean(axis=0, dtype=np.float64) for sample in samples])
    centre = shares @ means
    centred = [sample - centre.astype(np.float32) for sample in samples]
    moments = np.array([each.T @ each / len(each) for each in centred], dtype=np.float64)
    covariance = np.tensordot(shares, moments, 1)
    spread = np.sqrt(covariance.diagonal() + 1e-4)[:, None]
    identity = np.eye(len(spread))
    whiten = matrix_power(covariance / spread / spread.T + _RIDGE * identity, -0.5) / spread

    differences = whiten.T @ (moments - covariance) @ whiten
    unlike = np.linalg.eigh(np.tensordot(shares, differences @ differences, 1))[1]
    kinds = {
        "channels": identity[:, 2 * (len(spread) // 3) : -1],
        "means": whiten @ whiten.T @ (means - centre)[1:].T,
        "covariances": whiten @ unlike[:, -_COVARIANCE_VIEWS:],
        "random": whiten @ rng.normal(size=(len(spread), random_views)),
        "degree": identity[:, -1:],
    }
    directions = np.hstack(list(kinds.values()))
    directions /= np.sqrt((directions * (covariance @ directions)).sum(axis=0).clip(1e-8))
    weights = [
        np.full(each.shape[1], _SHARES[kind] / each.shape[1]) for kind, each in kinds.items()
    ]
    return Views(directions.astype(np.float32), centre.astype(np.float32), np.concatenate(weights))
