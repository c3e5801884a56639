"""Whether a change in a model is for the better."""

BETTER, WORSE, WITHIN_NOISE, NOT_DEFINED = "better", "worse", "within noise", "not defined"
COLLAPSED = "collapsed"


def is_collapsed(share_positive: float, base_rate: float) -> bool:
    """Whether one answer goes to under 5% of nodes, and to under a quarter of those it fits.

    >>> is_collapsed(0.99, base_rate=0.7), is_collapsed(0.02, base_rate=0.03)
    (True, False)
    """
    answers = (share_positive, base_rate), (1 - share_positive, 1 - base_rate)
    return any(given < min(0.05, fitting / 4) for given, fitting in answers)
