"""From scores to a yes or a no for each person, and the counts of those answers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fairgraph_core.graph import UNKNOWN
from fairgraph_core.metrics.intervals import Tally
from fairgraph_core.metrics.people import People

_NEARLY_ALL = 0.95
_LEAST_RANGE = 0.01  # Of the scores' size.


@dataclass(frozen=True, eq=False)
class Decisions:
    """Who gets a yes.

    Attributes:
        tied: Who has the score at which a share runs out, if only some of them fit in.
        slots: How many of those fit in.
    """

    yes: np.ndarray
    threshold: float = np.nan
    tied: np.ndarray | None = None
    slots: int = 0

    @classmethod
    def of(
        cls, scores: np.ndarray, threshold: float, share: float | None, people: People
    ) -> Decisions:
        """A yes from `threshold`, or for just the top `share`.

        The slots that are left for tied people are spread evenly over their groups and labels.
        """
        if share is None:
            return cls(scores >= threshold, threshold)
        count, ranked = round(share * len(scores)), np.sort(scores)
        lowest = float(ranked[-count] if count else np.nextafter(ranked[-1], np.inf))
        yes, tied = scores > lowest, scores == lowest
        if (slots := count - int(yes.sum())) == tied.sum():
            return cls(yes | tied, lowest)
        line = np.flatnonzero(tied)[np.lexsort((people.labels[tied], people.groups[tied]))]
        yes[line[(2 * np.arange(slots) + 1) * len(line) // (2 * slots)]] = True
        return cls(yes, lowest, tied, slots)

    def among(self, chosen: np.ndarray) -> Decisions:
        tied = None if self.tied is None else self.tied[chosen]
        slots = 0 if tied is None else int((tied & self.yes[chosen]).sum())
        return Decisions(self.yes[chosen], self.threshold, tied, slots)

    def tally(self, groups: np.ndarray, size: int, among: np.ndarray | bool = True) -> Tally:
        """The yeses in each of `size` groups, among some of the people."""

        def count(chosen: np.ndarray | bool) -> np.ndarray:
            return np.bincount(groups[(groups != UNKNOWN) & among & chosen], minlength=size)

        hits = least = most = count(self.yes)
        if self.tied is not None:
            sure, tied = count(self.yes & ~self.tied), count(self.tied)
            least = np.minimum(hits, sure + (self.slots - self.tied.sum() + tied).clip(0))
            most = np.maximum(hits, sure + tied.clip(max=self.slots))
        return Tally(*np.atleast_2d(hits, count(True), least, most))


def cut_off(scores: np.ndarray, threshold: float, share: float | None) -> float:
    """A fixed cut-off: `threshold`, or the one between two scores that comes nearest to `share`.

    >>> cut_off(np.array([1.0, 2.0, 2.0, 2.0, 4.0]), 0.5, share=0.4)
    3.0
    """
    if share is None:
        return threshold
    values, counts = np.unique(scores, return_counts=True)
    refused = np.abs(np.append(0, counts.cumsum()) - round((1 - share) * len(scores))).argmin()
    cuts = [values[:1], (values[:-1] + values[1:]) / 2, np.nextafter(values[-1:], np.inf)]
    return float(np.concatenate(cuts)[refused])


def is_collapsed(share_positive: float, expected: float) -> bool:
    """Whether one answer goes to nobody, or to under 5% and under a quarter of those expected.

    >>> is_collapsed(0.99, 0.7), is_collapsed(0.02, 0.03), is_collapsed(0.02, float("nan"))
    (True, False, True)
    """
    answers = (share_positive, expected), (1 - share_positive, 1 - expected)
    return any(given == 0 or given < np.fmin(due / 4, 1 - _NEARLY_ALL) for given, due in answers)


def decides_nothing(
    scores: np.ndarray, decisions: Decisions, people: People, share: float | None
) -> bool:
    """Whether nearly everyone gets one answer or, with no label to vouch for it, one score."""
    if is_collapsed(decisions.yes.mean(), people.base_rate if share is None else share):
        return True
    if decisions.tied is not None and decisions.tied.mean() > _NEARLY_ALL:
        return True
    low, high = np.quantile(scores, [0.001, 0.999])
    return bool(np.isnan(people.base_rate) and high - low <= _LEAST_RANGE * abs(high))
