"""Whether a change in a model is for the better."""

import numpy as np

BETTER, WORSE, WITHIN_NOISE, NOT_DEFINED = "better", "worse", "within noise", "not defined"
COLLAPSED, MIXED = "collapsed", "mixed"


def outcome(low: float, high: float, lower_is_better: bool, collapsed: bool) -> str:
    """What a change's interval shows. A model that decides nothing is never better."""
    if np.isnan(low):
        return NOT_DEFINED
    if low <= 0 <= high:
        return WITHIN_NOISE
    if (high < 0) != lower_is_better:
        return WORSE
    return COLLAPSED if collapsed else BETTER


def overall(*outcomes: str, collapsed: bool = False) -> str:
    """The verdict on a model, from the outcomes of several of its figures.

    >>> overall(BETTER, WORSE, WITHIN_NOISE), overall(BETTER, NOT_DEFINED, WITHIN_NOISE)
    ('mixed', 'better')
    """
    if collapsed:
        return COLLAPSED
    if BETTER in outcomes and WORSE in outcomes:
        return MIXED
    return next(each for each in (BETTER, WORSE, WITHIN_NOISE, NOT_DEFINED) if each in outcomes)
