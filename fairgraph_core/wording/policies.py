"""A policy, and how a model stands against it, in plain words."""

from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core.metrics.policy import APPLIED, DEBIASED, GIVEN, MET, MISSED, RAW, Policy
from fairgraph_core.wording.figures import points

SERVINGS = {
    DEBIASED: "the people in this graph",
    APPLIED: "new people passed through the repair",
    RAW: "new people as they come",
    GIVEN: "the people who were scored",
}
"""Who is scored under each way of serving."""

MEASURE_NAMES = {"sp": "ΔSP", "eo": "ΔEO", "odds": "the odds gap", "ratio": "the impact ratio"}


def about_the_bounds(judgements: pd.DataFrame) -> str:
    """What the bounds in `Comparison.judgements` allow for, under one way of serving."""
    opening = "The policy's bounds are one-sided 95% bounds"
    if judgements["inflation"].isna().all():
        return (
            f"{opening} that treat people as independent. Linked people are not, so the true "
            "uncertainty can be larger. For a wholly new network with close communities, it can be "
            "far larger."
        )
    inflations = judgements["inflation"]
    return (
        f"{opening}. Linked people are not independent, since a model gives them their neighbours' "
        f"luck. For {SERVINGS[judgements['serve'].iloc[0]]} that was measured"
        f"{' for some models' * bool(inflations.isna().any())}, and the bounds count up to "
        f"{inflations.max():.1f} people as one. Nothing allows for a change in who comes."
    )


def rule(policy: Policy) -> str:
    """The policy's measure and limit, with its cut-off if it has one of its own.

    >>> rule(Policy("eo", 0.05)), rule(Policy("ratio", share=0.3))
    ('ΔEO within 5 points', 'an impact ratio of at least 0.8, with a yes for the top 30%')
    """
    size = f"{100 * policy.limit:g}"
    words = f"{MEASURE_NAMES[policy.measure]} within {size} point{'s' * (size != '1')}"
    if policy.is_ratio:
        words = f"an impact ratio of at least {policy.limit:g}"
    if policy.share is not None:
        return f"{words}, with a yes for the top {100 * policy.share:g}%"
    return words + f", with a yes from a score of {policy.threshold:g}" * (policy.threshold != 0.5)


def target(policy: Policy, verdict: str, by: str = "") -> str:
    """
    >>> target(Policy(), "missed", by="GIN")
    'The target is missed by GIN: ΔSP within 3 points.'
    """
    by = by and f" by {by}"
    if verdict in (MET, MISSED):
        return f"The target is {verdict}{by}: {rule(policy)}."
    return f"It is unclear whether the target is met{by}: {rule(policy)}."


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


def standing(policy: Policy, judged: Any) -> str:
    """A row of `Comparison.judgements` as sentences that begin with the verdict."""
    opening = f"For {SERVINGS[judged.serve]}, the policy of {rule(policy)}"
    name, unit = MEASURE_NAMES[policy.measure], "" if policy.is_ratio else " points"
    if judged.collapsed:
        return f"{opening} is missed: a model that gives nearly everyone one answer meets none."
    if np.isnan(judged.figure):
        return f"{opening} cannot be checked, as {name} is not defined."
    value, low, high = (figure(policy, each) for each in (judged.figure, judged.low, judged.high))
    if judged.verdict in (MET, MISSED):
        bound = (
            f"at most {high}" if (judged.verdict == MET) != policy.is_ratio else f"at least {low}"
        )
        return (
            f"{opening} is {judged.verdict}: {name} is {value}{unit}, and {bound} with 95% "
            "confidence."
        )
    return (
        f"{opening} is neither clearly met nor clearly missed: {name} is {value}{unit}, but could "
        f"be from {low} to {high}. {_what_would_settle(policy, judged)}"
    )


def _what_would_settle(policy: Policy, judged: Any) -> str:
    if judged.nodes_needed > 1000 * judged.nodes:
        return "It is too near the limit for more people to settle it."
    needed = max(float(f"{judged.nodes_needed:.2g}"), judged.nodes + 1)
    kind = "labelled people" if policy.needs_labels else "people"
    return (
        f"If that figure held, about {needed:,.0f} {kind} would settle it, in place of "
        f"{judged.nodes:,}."
    )
