"""The one interval of each rate, gap and ratio, from counts of people.

A rate has Wilson's interval. Gaps and ratios combine those by MOVER (Newcombe 1998; Donner and Zou
2012). They take the continuity correction, without which a bound fails up to 9% of the time in a
group of ten.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

RISK = 0.05
"""How often each end of a gap's or a ratio's interval may be wrong."""


class Tally(NamedTuple):
    """Counts as sets of people × groups.

    `least` and `most` are what `hits` could be, were a tie at the cut-off broken otherwise.
    """

    hits: np.ndarray
    people: np.ndarray
    least: np.ndarray
    most: np.ndarray

    @classmethod
    def of(cls, hits: np.ndarray, people: np.ndarray) -> Tally:
        return cls(*np.atleast_2d(hits, people, hits, hits))

    @classmethod
    def stacked(cls, tallies: list[Tally]) -> Tally:
        return cls(*map(np.vstack, zip(*tallies, strict=True)))

    @property
    def rates(self) -> np.ndarray:
        return ratio(self.hits, self.people)

    def opposite(self) -> Tally:
        """The counts of the other answer."""
        people = self.people
        return Tally(people - self.hits, people, people - self.most, people - self.least)

    def times(self, factor: float) -> Tally:
        """The same rates, among more or fewer people."""
        return Tally(*(each * factor for each in self))

    def effective(self, design_effect: float) -> Tally:
        """The counts at the effective sample size. A design effect of NaN counts as 1."""
        return self.times(1 / np.fmax(design_effect, 1))


class Estimate(NamedTuple):
    figure: float
    low: float
    high: float


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part` over `whole`, or NaN where there is no whole."""
    return part / np.where(whole > 0, whole, np.nan)


def rate_interval(tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    """Each rate's 95% interval.

    >>> [end.round(2).item() for end in rate_interval(Tally.of(np.array([0]), np.array([10])))]
    [0.0, 0.28]
    """
    people, deviations = np.where(tally.people > 0, tally.people, np.nan), ndtri(1 - RISK / 2)
    return _wilson(tally.least, people, -deviations), _wilson(tally.most, people, deviations)


def spread(rates: np.ndarray, is_ratio: bool) -> np.ndarray:
    """The widest gap, or the least ratio, of rates whose last two axes are sets × groups."""
    lowest, highest = (end.reduce(rates, axis=-1, initial=np.nan) for end in (np.fmin, np.fmax))
    comparable = np.where((~np.isnan(rates)).sum(axis=-1) > 1, 1.0, np.nan)
    if is_ratio:
        return ratio(comparable * lowest, highest).min(axis=-1)
    return (comparable * (highest - lowest)).max(axis=-1)


def estimate(tally: Tally, is_ratio: bool, choices: int = 1) -> Estimate:
    """The widest gap or least ratio between groups. Each end holds with 95% confidence.

    The bad end must hold for every pair of groups, which needs no allowance for their number. The
    good end needs only one pair, out of the pairs of all `choices`, so it has Bonferroni's. A gap's
    low end is below 0 where the gap may be chance. Both ends hold however a tie is broken.
    """
    if not tally.people.size or np.isnan(figure := float(spread(tally.rates, is_ratio))):
        return Estimate(np.nan, np.nan, np.nan)
    sets = [Tally(*(row[rows[1] > 0] for row in rows)) for rows in zip(*tally, strict=True)]
    pairs = choices * sum(len(each.people) * (len(each.people) - 1) for each in sets)
    bad, good = ndtri(1 - RISK), -ndtri(1 - RISK / pairs)
    if is_ratio:
        low, high = (min(_ratio_bound(each, end) for each in sets) for end in (bad, good))
        return Estimate(figure, min(low, figure), min(max(high, figure), 1.0))
    high, low = (max(_gap_bound(each, end) for each in sets) for end in (bad, good))
    return Estimate(figure, min(low, figure), max(high, figure))


def _wilson(hits: np.ndarray, people: np.ndarray, deviations: float) -> np.ndarray:
    hits, square = np.clip(hits, 0, people), deviations**2
    reach = deviations * np.sqrt(hits * (1 - hits / people) + square / 4)
    return ((hits + square / 2 + reach) / (people + square)).clip(0, 1).round(15)


def _moved(tally: Tally, deviations: float) -> tuple[np.ndarray, np.ndarray]:
    """Each rate with any tie broken towards `deviations`, and its bound on that side."""
    hits = tally.most if deviations > 0 else tally.least
    return hits / tally.people, _wilson(hits + np.sign(deviations) / 2, tally.people, deviations)


def _gap_bound(tally: Tally, deviations: float) -> float:
    (one, raised), (other, lowered) = _moved(tally, deviations), _moved(tally, -deviations)
    margins = np.hypot((raised - one)[:, None], other - lowered)
    gaps = one[:, None] - other + np.sign(deviations) * margins
    np.fill_diagonal(gaps, -np.inf)
    return float(gaps.max())


def _ratio_bound(tally: Tally, deviations: float) -> float:
    """An upper bound, for negative `deviations`, is one over the lower bound of the inverse."""
    (one, lowered), (other, raised) = (_moved(tally, way * abs(deviations)) for way in (-1, 1))
    above, below = (lowered * (2 * one - lowered))[:, None], raised * (2 * other - raised)
    product = one[:, None] * other
    divisor = product + np.sqrt((product**2 - above * below).clip(0))
    lows = np.divide(above, divisor, out=np.zeros_like(divisor), where=divisor > 0)
    np.fill_diagonal(lows, np.nan)
    return float(np.nanmin(lows) if deviations > 0 else 1 / max(np.nanmax(lows), 1e-12))
