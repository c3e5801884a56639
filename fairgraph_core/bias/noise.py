"""Noise floors: how far apart groups lie by chance, and how clearly a figure tops that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from fairgraph_core.bias.permutation_null import Distances

# A figure that only ties with its floor, but for rounding, is not above it.
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 1e-4, 1e-7
_TAIL_SHARE = 1 / 8
# A call is close if this many of another seed's permutations are expected to top the figure.
_CLOSE_FROM, _CLOSE_TO = 0.02, 4.0


class Grade(IntEnum):
    """Whether a test holds. Another seed could well turn the two in the middle."""

    NO = 0
    NEARLY = 1
    BARELY = 2
    YES = 3


def grades(holds: np.ndarray, close: np.ndarray) -> np.ndarray:
    """The `Grade` of each test."""
    return np.where(holds, Grade.YES - close, Grade.NO + close)


@dataclass(frozen=True)
class Readings:
    """Figures beside their noise floors. The first axis is the pair of groups.

    Each figure is standardised by the `mean` and `spread` of its own permutations, and all are held
    against `highs`, the largest standardised value that each permutation reached anywhere. Chance
    therefore tops some floor at most once in (permutations + 1) audits, however many there are.
    """

    value: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    highs: np.ndarray

    @classmethod
    def of(cls, distances: Distances) -> "Readings":
        # One outlier that falls into a small group is no rare event, however many standard
        # deviations it makes. Counted as such, it would lift the floor of every other figure.
        least_spread = np.maximum(distances.reach / 2, _ABSOLUTE_TOLERANCE)
        figures = distances.figures
        return cls(figures[:, 0].copy(), *_standardise(figures, least_spread))

    @classmethod
    def side_by_side(cls, columns: Sequence["Readings"]) -> "Readings":
        """Readings by pair and column, which share one chance of a false alarm."""
        value, mean, spread = (
            np.column_stack([getattr(each, part) for each in columns])
            for part in ("value", "mean", "spread")
        )
        return cls(value, mean, spread, np.max([each.highs for each in columns], axis=0))

    def among(self, *others: "Readings") -> "Readings":
        """These readings, with floors that allow for the others being looked at too."""
        return replace(self, highs=np.max([each.highs for each in (self, *others)], axis=0))

    @cached_property
    def floor(self) -> np.ndarray:
        return self.mean + self.highs.max() * self.spread

    @cached_property
    def above(self) -> np.ndarray:
        return self.value > self.floor * (1 + _RELATIVE_TOLERANCE) + _ABSOLUTE_TOLERANCE

    @property
    def grades(self) -> np.ndarray:
        """Each figure's `Grade`, from an exponential tail fitted to the highest permutations."""
        start = np.quantile(self.highs, 1 - _TAIL_SHARE)
        width = (self.highs - start).clip(0).mean() / _TAIL_SHARE
        ends = np.log(_TAIL_SHARE * len(self.highs) / np.array([_CLOSE_TO, _CLOSE_FROM]))
        low, high = (self.mean + (start + width * end) * self.spread for end in ends)
        near = self.value > low * (1 + _RELATIVE_TOLERANCE) + _ABSOLUTE_TOLERANCE
        return grades(self.above, np.where(self.above, self.value < high, near))

    @cached_property
    def worst_pair(self) -> np.ndarray:
        """The worst pair among those above their floor, or the worst of all if none is."""
        eligible = self.above | ~self.above.any(axis=0)
        return np.where(eligible, self.value, -1).argmax(axis=0)

    @property
    def worst(self) -> np.ndarray:
        return self.of_worst_pair(self.value)

    def of_worst_pair(self, figures: np.ndarray) -> np.ndarray:
        return np.take_along_axis(figures, self.worst_pair[None], axis=0)[0]


def _standardise(
    figures: np.ndarray, least_spread: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean and spread of each row's permutations, and each one's highest standard score.

    The observed value is scored against all the permutations, so each of those is scored against
    all the other values, the observed one too. Only then is each as likely to come out on top. Its
    score among the permutations alone counts if higher, so that a large bias lowers no floor.
    """
    count, means = figures.shape[1] - 1, figures[:, 1:].mean(axis=1, keepdims=True)
    observed, own = figures[:, :1] - means, figures[:, 1:] - means
    variance, least = np.square(own).mean(axis=1, keepdims=True), least_spread[:, None] ** 2
    spreads, shift = np.sqrt(np.maximum(variance, least)), (observed - own) / count
    others = variance + (observed**2 - own**2) / count - shift**2
    scores = np.maximum((own - shift) / np.sqrt(np.maximum(others, least)), own / spreads)
    return means[:, 0], spreads[:, 0], scores.max(axis=0, initial=0)
