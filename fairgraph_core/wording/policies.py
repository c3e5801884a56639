"""A policy, and how a model stands against it, in plain words."""

from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.metrics import verdicts
from fairgraph_core.metrics.policy import APPLIED, DEBIASED, GIVEN, MET, MISSED, RAW, Policy
from fairgraph_core.wording.figures import points

SERVINGS = {
    DEBIASED: "the people in this graph",
    APPLIED: "new people passed through the repair",
    RAW: "new people, without using their group",
    GIVEN: "the people who were scored",
}
"""Who is scored under each way of serving."""

MEASURE_NAMES = {"sp": "ΔSP", "eo": "ΔEO", "odds": "the odds gap", "ratio": "the impact ratio"}


_AMONG = {
    "eo": "among those whose true outcome is the favourable one, ",
    "odds": "among those with the same true outcome, ",
}
_CAUSES = {
    verdicts.COLLAPSED: "The model decides nothing: nearly everyone gets the same answer or score.",
    verdicts.CHANCE: "The model predicts no better than chance, so a small gap means little.",
    verdicts.REVERSED: "The scores run the wrong way, as if they were the other class's. Give the "
    "positive class's scores.",
    verdicts.UNDEFINED: "The measure is not defined for these decisions.",
}


def about_the_bounds(judgements: pd.DataFrame) -> str:
    """What the bounds in `Comparison.judgements` allow for, under one way of serving."""
    if judgements["counted"].all():
        return "The verdict is a count of the people in this graph. It says nothing of anyone else."
    opening = "Each of the policy's bounds holds with 95% confidence"
    if judgements["inflation"].isna().all():
        return (
            f"{opening} if people are independent. Linked people are not, so for a new network "
            "with close communities the margin of error can be far larger."
        )
    return (
        f"{opening}. Linked people's answers go together, so the bounds count up to "
        f"{judgements['inflation'].max():.1f} people as one. Nothing allows for a change in who "
        "comes."
    )


def limit_in_words(policy: Policy, limit: float | None = None) -> str:
    limit = policy.limit if limit is None else limit
    size = f"{100 * limit:g}"
    return f"{limit:g}" if policy.is_ratio else f"{size} point{'s' * (size != '1')}"


def gap_in_words(policy: Policy, value: float, worst: str, best: str) -> str:
    """
    >>> gap_in_words(Policy(), 0.12, "women", "men")
    "'women' get the favourable answer 12.0 points less often than 'men'"
    """
    among = _AMONG.get(policy.measure, "")
    if worst == best:
        return f"{among}every group gets the favourable answer equally often"
    size = figure(policy, value)
    how = f"{size} times as often as" if policy.is_ratio else f"{size} points less often than"
    return f"{among}'{worst}' get the favourable answer {how} '{best}'"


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
    if np.isnan(judged.figure) or judged.collapsed:
        verdict = "is missed" if judged.verdict == MISSED else "cannot be checked"
        return f"{opening} {verdict}. {why_not_met(policy, judged)}"
    name, unit = MEASURE_NAMES[policy.measure], "" if policy.is_ratio else " points"
    ends = judged.figure, max(judged.low, 0), judged.high
    value, low, high = (figure(policy, each) for each in ends)
    if judged.counted:
        sure = (
            f", counted over all {judged.nodes:,} of them. Among those set aside from training it "
            f"is {figure(policy, judged.held_out)}"
        )
    elif judged.verdict in (MET, MISSED):
        is_ceiling = (judged.verdict == MET) != policy.is_ratio
        sure = f", and {f'at most {high}' if is_ceiling else f'at least {low}'} with 95% confidence"
    else:
        sure = f", and could be from {low} to {high}"
    verdict = (
        f"is {judged.verdict}" if judged.verdict in (MET, MISSED) else "is not shown to be met"
    )
    said = f"{opening} {verdict}: {name} is {value}{unit}{sure}."
    return " ".join(filter(None, [said, why_not_met(policy, judged), _tie(judged)]))


def why_not_met(policy: Policy, judged: Any) -> str:
    """The cause of a verdict, where that is not simply its figure, and what to do about it."""
    people = "labelled people" if policy.needs_labels else "people"
    if judged.cause == verdicts.UNMEASURED:
        return (
            f"Too few {people} were scored in {quote_all(judged.unmeasured)} to measure. Score "
            "more of them, or merge small groups."
        )
    if judged.cause == verdicts.HELD_OUT:
        return (
            f"Among those set aside it is {figure(policy, judged.held_out)}, which is beyond the "
            "limit. Try it on new people, and check again."
        )
    if judged.cause != verdicts.NOISE:
        return _CAUSES.get(judged.cause, "")
    if judged.nodes_needed > 1000 * judged.nodes:
        return "It is too near the limit for more people to settle it. Aim at a smaller gap."
    needed = max(float(f"{judged.nodes_needed:.2g}"), judged.nodes + 1)
    return (
        f"If that figure held, about {needed:,.0f} {people} would settle it, in place of "
        f"{judged.nodes:,}."
    )


def _tie(judged: Any) -> str:
    if not judged.tied:
        return ""
    tied = f"{judged.tied:,} people are tied at the cut-off"
    if judged.cause == verdicts.TIE:
        return f"{tied}, and the verdict depends on which of them get a yes. Give finer scores."
    return f"{tied}; the verdict holds whichever of them get a yes."
