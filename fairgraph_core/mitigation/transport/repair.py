"""Repairing attributes: move the groups together jointly, then snap to real values."""

from functools import partial

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.threads import map_threads
from fairgraph_core.bias.equalise import equalise, matching_quantiles
from fairgraph_core.graph.encoding import encode, has_indicators, rare_levels
from fairgraph_core.mitigation.linear_algebra import matrix_power

_DIRECTIONS_PER_ROUND = 32
_STEP = 0.5


def repair(
    attributes: pd.DataFrame,
    members: list[np.ndarray],
    strength: float,
    rounds: int,
    rng: np.random.Generator,
    progress: Progress | None,
) -> pd.DataFrame:
    """The attributes with every group moved towards the pooled joint distribution."""
    guides: dict[str, np.ndarray] = {}
    joint = [
        name
        for name, column in attributes.items()
        if not (has_indicators(column) and rare_levels(column).any())
    ]
    if rounds and len(joint) > 1:
        channels = encode(attributes[joint])
        moved = move_jointly(channels.values, members, rounds, rng, progress)
        by_owner = np.split(moved, np.flatnonzero(np.diff(channels.owners)) + 1)
        guides = {name: guide.T for name, guide in zip(joint, by_owner, strict=True)}

    def snap(job: tuple[str, np.random.Generator]) -> pd.Series:
        name, own_rng = job
        return equalise(attributes[name], members, own_rng, guides.get(name), strength)

    report(progress, 1.0, "Snapping to real values")
    jobs = zip(attributes, rng.spawn(attributes.shape[1]), strict=True)
    return pd.concat(map_threads(snap, jobs), axis=1)


def move_jointly(
    values: np.ndarray,
    members: list[np.ndarray],
    rounds: int,
    rng: np.random.Generator,
    progress: Progress | None,
) -> np.ndarray:
    """Where sliced transport takes each node, as a channels × nodes matrix."""
    known = np.concatenate(members)
    bounds = np.cumsum([0, *map(len, members)])
    points = np.ascontiguousarray(values[known].T)
    _match_covariances(points, bounds)
    for done in range(rounds):
        report(progress, done / rounds, "Moving the groups together")
        random = rng.normal(size=(len(points), min(len(points), _DIRECTIONS_PER_ROUND)))
        axes = np.linalg.qr(random)[0].astype(np.float32)
        moves = map_threads(partial(_way_to_pooled, bounds=bounds), axes.T @ points)
        points += (_STEP * axes) @ np.array(moves)
    moved = np.zeros(values.shape[::-1], dtype=np.float32)
    moved[:, known] = points
    return moved


def _way_to_pooled(line: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """How far each node is from the pooled value at its quantile within its own group."""
    pooled, targets = np.sort(line), np.empty_like(line)
    for own, target in zip(
        np.split(line, bounds[1:-1]), np.split(targets, bounds[1:-1]), strict=True
    ):
        target[np.argsort(own)] = pooled[matching_quantiles(len(own), len(pooled))]
    return targets - line


def _match_covariances(points: np.ndarray, bounds: np.ndarray) -> None:
    """Give each group the pooled mean and covariance, by the optimal map between Gaussians.

    Random directions alone would need hundreds of rounds to do this for a wide table.
    """
    channels = len(points)
    centre = points.mean(axis=1, keepdims=True)
    points -= centre
    pooled = points @ points.T / points.shape[1] + 0.01 * np.eye(channels)
    for group in np.split(points, bounds[1:-1], axis=1):
        group -= group.mean(axis=1, keepdims=True)
        # Shrunk towards the pooled covariance, which a small group cannot improve on.
        size = group.shape[1]
        scatter = group @ group.T + 0.01 * size * np.eye(channels)
        own = (scatter + channels * pooled) / (size + channels)
        root, inverse_root = matrix_power(own, 0.5), matrix_power(own, -0.5)
        transport = inverse_root @ matrix_power(root @ pooled @ root, 0.5) @ inverse_root
        group[:] = transport.astype(np.float32) @ group
    points += centre
