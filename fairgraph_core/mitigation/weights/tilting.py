"""From groups, training labels and λ to a weight for each node."""

import numpy as np
import pandas as pd

from fairgraph_core._utils.settings import Auto
from fairgraph_core.errors import FairGraphError
from fairgraph_core.mitigation.contract import LARGEST_TILT, Tilt


def sample_weights(
    groups: np.ndarray, labels: np.ndarray, training: np.ndarray, tilt: Tilt
) -> np.ndarray:
    """exp((2y − 1) · Σ λ_g d_g), with d_g the centred indicator of each group after the first.

    The weights average 1 over the training nodes of each class, so the classes keep their
    balance. Every other node gets 1, and its label is not read. Codes of −1 are unknown.

    >>> groups, labels = np.array([0, 1, 0, 1]), np.array([1, 1, 0, 0])
    >>> sample_weights(groups, labels, np.ones(4, dtype=bool), np.log(3)).round(2).tolist()
    [0.5, 1.5, 1.5, 0.5]
    """
    further = int(groups.max())
    if isinstance(tilt, tuple) and len(tilt) != further:
        raise FairGraphError(
            f"'tilt' has {len(tilt)} numbers, but there are {further + 1} groups to measure. "
            "Give one number, or one for each group after the first."
        )
    lean = np.append(0.0, np.broadcast_to(tilt, further))[groups]
    known = training & (labels >= 0) & (groups >= 0)
    lean = np.where(known, lean - lean[known].sum() / max(known.sum(), 1), 0.0)
    weights = np.ones(len(groups))
    for label, sign in enumerate((-1, 1)):
        if (nodes := training & (labels == label)).any():
            tilted = np.exp(sign * lean[nodes])
            weights[nodes] = tilted / tilted.mean()
    return weights


def balanced_weights(
    groups: np.ndarray, labels: np.ndarray, training: np.ndarray, tilt: Tilt
) -> np.ndarray:
    """`sample_weights` that give both classes the same total, as our own training does."""
    weights, known = sample_weights(groups, labels, training, tilt), training & (labels >= 0)
    counts = np.bincount(labels[known])
    weights[known] *= known.sum() / np.count_nonzero(counts) / counts[labels[known]]
    return weights


def tilt_for(groups: list[str], tilt: Tilt | Auto, given_for: list[str]) -> Tilt | Auto:
    """The same tilt for other groups. A small one can be too small to measure in part of a graph.

    >>> tilt_for(["b", "c", "d"], (1.0, 3.0), given_for=["a", "b", "c"])
    (2.0, -1.0)
    """
    if isinstance(tilt, str) or groups == given_for:
        return tilt
    tilts = pd.Series([0, *np.broadcast_to(tilt, len(given_for) - 1)], given_for)
    tilts = tilts.reindex(groups, fill_value=0)
    return tuple((tilts - tilts.iloc[0]).clip(-LARGEST_TILT, LARGEST_TILT).tolist()[1:])
