"""The map that moves every group towards the pooled joint distribution, fitted and replayed."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from fairgraph_core._utils.linear_algebra import matrix_power
from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.threads import kernel, map_threads
from fairgraph_core.bias.equalise import matching_quantiles

DITHER = 0.01
"""The width of the noise that parts equal rows, in standard deviations.

A map sends equal rows to one place, so without it a 0/1 column could move only as a block.
"""

_DIRECTIONS_PER_ROUND = 32
_STEP = 0.5
_KNOTS = 2**7 + 1


@dataclass(frozen=True)
class JointMap:
    """For each group, an affine map and then rounds of quantile maps along rotated axes.

    Attributes:
        matrices, offsets: groups × channels × channels and groups × channels.
        axes: rounds × channels × directions.
        tables: rounds × directions × groups × 2 × knots: points on an axis, and the move at each.
    """

    matrices: np.ndarray
    offsets: np.ndarray
    axes: np.ndarray
    tables: np.ndarray

    def __call__(self, points: np.ndarray, group: int) -> np.ndarray:
        """Where a group's points, channels × nodes, are taken."""
        points = self.matrices[group] @ points + self.offsets[group][:, None]
        for axes, tables in zip(self.axes, self.tables[:, :, group], strict=True):
            lines = zip(axes.T @ points, tables, strict=True)
            points += (_STEP * axes) @ np.array([np.interp(line, *table) for line, table in lines])
        return points


def fit_joint_map(
    values: np.ndarray,
    members: list[np.ndarray],
    rounds: int,
    rng: np.random.Generator,
    progress: Progress | None,
) -> tuple[JointMap, np.ndarray]:
    """The map for nodes × channels, and where it takes each node, as channels × nodes."""
    known = np.concatenate(members)
    parts = [slice(*ends) for ends in pairwise(np.cumsum([0, *map(len, members)]))]
    points = np.ascontiguousarray(values[known].T)
    points += DITHER * (rng.random(points.shape, dtype=np.float32) - 0.5)
    matrices, offsets = _gaussian_maps(points, parts)
    for part, matrix, offset in zip(parts, matrices, offsets, strict=True):
        points[:, part] = matrix @ points[:, part] + offset[:, None]
    all_axes, all_tables = [], []
    for done in range(rounds):
        report(progress, done / rounds, "Moving the groups together")
        random = rng.normal(size=(len(points), min(len(points), _DIRECTIONS_PER_ROUND)))
        axes = np.linalg.qr(random)[0].astype(np.float32)
        ways = map_threads(partial(_way_to_pooled, parts=parts), axes.T @ points)
        points += (_STEP * axes) @ np.array([moves for _, moves in ways])
        all_axes.append(axes)
        all_tables.append([tables for tables, _ in ways])
    moved = np.zeros(values.shape[::-1], dtype=np.float32)
    moved[:, known] = points
    return JointMap(matrices, offsets, np.array(all_axes), np.array(all_tables)), moved


def quantile_table(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Knots in one sorted sample, and how far each is from the same quantile of another.

    The knots lie closer together in the tails, where the moves change fastest.
    """
    ranks = np.round((1 - np.cos(np.linspace(0, np.pi, _KNOTS))) / 2 * (len(source) - 1))
    ranks = ranks.astype(np.int64)
    knots = source[ranks]
    return np.array([knots, target[matching_quantiles(len(source), len(target))[ranks]] - knots])


def _way_to_pooled(line: np.ndarray, parts: list[slice]) -> tuple[list[np.ndarray], np.ndarray]:
    """Each group's table, and how far it sends each node towards the pooled quantile."""
    pooled, moves = np.sort(line), np.empty_like(line)
    tables = [quantile_table(np.sort(line[part]), pooled) for part in parts]
    for part, table in zip(parts, tables, strict=True):
        _interpolate(line[part], table, moves[part])
    return tables, moves


@kernel
def _interpolate(line: np.ndarray, table: np.ndarray, moves: np.ndarray) -> None:
    """`np.interp` within the table, without branches, which unsorted values mispredict."""
    knots = table[0]
    for node in range(len(line)):
        low, step = 0, (_KNOTS - 1) // 2
        while step:
            low += step * (knots[np.uintp(low + step)] <= line[node])
            step //= 2
        width = knots[low + 1] - knots[low]
        share = (line[node] - knots[low]) / width if width > 0 else 1
        moves[node] = table[1, low] + share * (table[1, low + 1] - table[1, low])


def _gaussian_maps(points: np.ndarray, parts: list[slice]) -> tuple[np.ndarray, np.ndarray]:
    """The optimal maps between Gaussians that give each group the pooled mean and covariance.

    Random directions alone would need hundreds of rounds to do this for a wide table.
    """
    channels = len(points)
    centre = points.mean(axis=1, dtype=np.float64)
    centred = points - centre[:, None].astype(np.float32)
    # Outside the span of the people there is nothing to move, so a wide table works within it.
    span = np.linalg.qr(centred)[0] if channels > points.shape[1] else None
    centred = centred if span is None else span.T @ centred
    identity = np.eye(len(centred))
    pooled = centred @ centred.T / points.shape[1] + 0.01 * identity
    matrices, offsets = [], []
    for part in parts:
        mean = points[:, part].mean(axis=1, dtype=np.float64)
        group = centred[:, part] - centred[:, part].mean(axis=1, keepdims=True)
        # Shrunk towards the pooled covariance, which a small group cannot improve on.
        size = group.shape[1]
        scatter = group @ group.T + 0.01 * size * identity
        own = (scatter + channels * pooled) / (size + channels)
        root, inverse_root = matrix_power(own, 0.5), matrix_power(own, -0.5)
        matrix = inverse_root @ matrix_power(root @ pooled @ root, 0.5) @ inverse_root
        if span is not None:
            matrix = span @ (matrix - identity).astype(np.float32) @ span.T
            matrix[np.diag_indices(channels)] += 1
        matrices.append(matrix)
        offsets.append(centre - matrix @ mean.astype(matrix.dtype))
    return np.array(matrices, dtype=np.float32), np.array(offsets, dtype=np.float32)
