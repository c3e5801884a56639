"""Figures as readers see them: points, shares, amounts, and how one moved."""

import math
from typing import Any

import numpy as np

from fairgraph_core.metrics.verdicts import BETTER, NOT_DEFINED, WITHIN_NOISE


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


def movement(change: Any, unit: str = "") -> str:
    """A row of `Comparison.changes` as the end of a sentence, with how sure it is."""
    if change.outcome == NOT_DEFINED:
        return "is not defined"
    before, after = points(change.before), points(change.after) + unit
    if before + unit == after:
        return f"stayed at {after}"
    if change.outcome == WITHIN_NOISE:
        return f"went from {before} to {after}, which is within noise"
    verb = "fell" if change.change < 0 else "rose"
    return (
        f"{verb} from {before} to {after}{'' if change.outcome == BETTER else ', which is worse'}"
    )
