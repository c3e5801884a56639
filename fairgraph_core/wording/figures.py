"""Figures as readers see them: points, shares, amounts, and how one moved."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fairgraph_core.graph import SCORE
from fairgraph_core.metrics.changes import BETTER, NOT_DEFINED, WITHIN_NOISE, WORSE
from fairgraph_core.metrics.policy import Policy


def points(fraction: float | None) -> str:
    """A fraction in percentage points.

    >>> points(0.2004), points(float("nan"))
    ('20.0', 'not defined')
    """
    return NOT_DEFINED if fraction is None or np.isnan(fraction) else f"{100 * fraction:z.1f}"


def share_in_words(share: float) -> str:
    """A share as a whole percentage that never rounds something to nothing or to everything.

    >>> share_in_words(0.124), share_in_words(0.001), share_in_words(0.999)
    ('12%', 'under 1%', 'over 99%')
    """
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def amount(value: float, signed: bool = False) -> str:
    """A figure in an attribute's own units, to three digits and with no exponent for large ones.

    >>> amount(12345.6), amount(-0.01234, signed=True), amount(float("nan"))
    ('12,300', '-0.0123', '–')
    """
    if math.isnan(value):
        return "–"
    return f"{float(f'{value:.3g}'):{'+' * signed}z,.15g}"


def printer(task: str, metric: str) -> Callable[[float], str]:
    def shown(value: float) -> str:
        if task != SCORE or np.isnan(value):
            return points(value)
        return f"{value:z.3f}" if metric == "r2" else amount(value)

    return shown


def figure(policy: Policy, value: float) -> str:
    """A value of the measure, with enough digits to show on which side of the limit it is.

    >>> figure(Policy(), 0.052), figure(Policy(), 0.0302), figure(Policy("ratio"), 0.7996)
    ('5.2', '3.02', '0.7996')
    """
    if np.isnan(value):
        return points(value)
    scale, least = (1, 2) if policy.is_ratio else (100, 1)
    side = policy.excess(value) > 0
    printed = (f"{scale * value:.{digits}f}" for digits in range(least, 12))
    return next(each for each in printed if (policy.excess(float(each) / scale) > 0) == side)


def limit_in_words(policy: Policy, limit: float | None = None) -> str:
    limit = policy.limit if limit is None else limit
    size = f"{100 * limit:g}"
    return f"{limit:g}" if policy.is_ratio else f"{size} point{'s' * (size != '1')}"


def moved(old: str, new: str, change: float) -> str:
    """How a figure went from one printed value to another.

    >>> moved("3.0", "1.5", -1.5), moved("3.0", "3.0", 0.01)
    ('fell from 3.0 to 1.5', 'stayed at 3.0')
    """
    if old == new:
        return f"stayed at {new}"
    return f"{'fell' if change < 0 else 'rose'} from {old} to {new}"


def moves(change: Any, shown: Callable[[float], str] = points) -> str:
    """A row of `Comparison.changes` in the present. It falls or rises only beyond noise."""
    before, after = shown(change.before), shown(change.after)
    if np.isnan(change.change):
        return "is not defined"
    if before == after:
        return f"stays at {after}"
    if change.outcome not in (BETTER, WORSE):
        return f"goes from {before} to {after}"
    return f"{'falls' if change.change < 0 else 'rises'} from {before} to {after}"


def movement(change: Any, unit: str = "") -> str:
    """A row of `Comparison.changes` as the end of a sentence, with how sure it is."""
    if change.outcome == NOT_DEFINED:
        return "is not defined"
    before, after = points(change.before), points(change.after)
    if change.outcome == WITHIN_NOISE and before != after:
        return f"went from {before} to {after}{unit}, which is within the margin of error"
    worse = change.outcome == WORSE and before != after
    return moved(before, after, change.change) + unit + ", which is worse" * worse
