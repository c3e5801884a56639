"""Which nodes of a network to draw, and where."""

import numpy as np
from scipy import sparse

_WALKERS = 24
_WALK_LENGTH = 60
_ROUNDS = 70


def sample_nodes(adjacency: sparse.csr_array, most: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `most` nodes met on random walks. Unlike random nodes, they keep their links."""
    count = adjacency.shape[0]
    if count <= most:
        return np.arange(count)
    starts, degrees = adjacency.indptr, np.diff(adjacency.indptr)
    met: dict[int, None] = {}
    while len(met) < most:
        walkers = rng.choice(count, _WALKERS)
        for _ in range(_WALK_LENGTH):
            met |= dict.fromkeys(walkers.tolist())
            walkers = walkers[degrees[walkers] > 0]
            walkers = adjacency.indices[starts[walkers] + rng.integers(degrees[walkers])]
    return np.sort(list(met)[:most])


def force_layout(adjacency: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """Positions within the unit circle, with linked nodes close together.

    Edges pull and all nodes push, as in ForceAtlas2. It looks at every pair, so it is for a
    sample. networkx's layouts take several seconds at that size, and this takes a fraction of one.
    """
    degrees = np.diff(adjacency.indptr).astype(np.float32)[:, None]
    mass = degrees + 1
    places = _smooth_start(adjacency, mass, rng)
    for heat in np.geomspace(0.25, 0.01, _ROUNDS).tolist():
        pull = (adjacency @ places - degrees * places) / mass
        force = pull - 0.12 * places + 0.2 * _push(places, mass / mass.sum())
        length = np.linalg.norm(force, axis=1, keepdims=True)
        places += force * np.minimum(1, heat / length.clip(1e-9))
    places -= places.mean(axis=0)
    return places / max(np.linalg.norm(places, axis=1).max(), 1e-9)


def _smooth_start(
    adjacency: sparse.csr_array, mass: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Random places averaged along the edges, so that communities start out apart."""
    places = rng.normal(size=(len(mass), 2)).astype(np.float32)
    for _ in range(30):
        places = (adjacency @ places + places) / mass
    places -= np.median(places, axis=0)
    places /= np.median(np.abs(places), axis=0).clip(1e-6) * 2
    return (places.clip(-1, 1) + rng.normal(scale=0.05, size=places.shape)).astype(np.float32)


def _push(places: np.ndarray, weights: np.ndarray) -> np.ndarray:
    squares = np.square(places).sum(axis=1)
    nearness = places @ (-2 * places.T)
    nearness += squares
    nearness += squares[:, None] + 1e-4
    np.reciprocal(nearness, out=nearness)
    sums = nearness @ np.hstack([weights, weights * places])
    return places * sums[:, :1] - sums[:, 1:]
