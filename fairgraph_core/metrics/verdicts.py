"""The one place that decides whether a policy is met."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fairgraph_core.metrics.decisions import Decisions
from fairgraph_core.metrics.intervals import Tally, estimate, ratio, spread
from fairgraph_core.metrics.people import People
from fairgraph_core.metrics.policy import MET, MISSED, UNCLEAR, Policy

COLLAPSED, CHANCE, REVERSED = "collapsed", "chance", "reversed"
"""What may be wrong with a model itself."""
UNMEASURED, UNDEFINED, TIE, HELD_OUT, NOISE = "unmeasured", "undefined", "tie", "held out", "noise"
"""What else may keep a policy from being met, other than a figure beyond its limit."""
USE, PILOT, STOP = "use", "pilot", "stop"

_LEAST_AUC = 0.55
_FORECAST_DRAWS = 20_000


class Judgement(NamedTuple):
    """A model against a policy.

    Attributes:
        figure, low, high: The policy's measure. Each bound holds with 95% confidence.
        nodes: How many people it rests on.
        nodes_needed: About how many would settle a verdict that is unclear from noise.
        inflation: The design effect: how many linked people count as one. NaN if not measured.
        cause: Why the policy is not met, unless that is simply its figure.
        unmeasured: The groups that could not be measured.
        counted: Whether the verdict is a count of these very people, and about them only.
        held_out: The figure among the test nodes, where the verdict rests on more people.
        tied: How many people have the score at which the policy's share runs out.
        worst, best: The groups that get the favourable answer least and most often.
    """

    figure: float
    low: float
    high: float
    verdict: str
    nodes: int
    nodes_needed: float
    collapsed: bool
    inflation: float
    cause: str
    unmeasured: tuple[str, ...]
    counted: bool
    held_out: float
    tied: int
    worst: str
    best: str


def judge(
    policy: Policy,
    people: People,
    decisions: Decisions,
    adverse: bool,
    *,
    flaw: str = "",
    inflation: float = np.nan,
    counted: bool = False,
    held_out: float = np.nan,
) -> Judgement:
    """Met only if every group was measured, however a tie is broken, and the model has no `flaw`.

    A `counted` verdict goes by the figure itself. Any other goes by its bounds, and needs the
    `held_out` figure to be within the limit too.
    """
    groups = people.groups if counted else people.measured_codes
    tally = policy.tally(decisions, people.labels, groups, len(people.group_names), adverse)
    figure, low, high = estimate(tally.effective(inflation), policy.is_ratio)
    names = np.array(people.group_names, dtype=object)
    unmeasured = tuple(names[(tally.people == 0).any(axis=0)])

    def reach(tally: Tally) -> list[float]:
        """The figure's excess over the limit, at best and at worst."""
        if counted:
            return [policy.excess(figure), policy.excess(_at_worst(tally, policy.is_ratio))]
        return sorted(map(policy.excess, estimate(tally.effective(inflation), policy.is_ratio)[1:]))

    at_best, at_worst = reach(tally)
    untied = reach(Tally.of(tally.hits, tally.people))
    causes = {
        flaw: bool(flaw),
        UNMEASURED: bool(unmeasured),
        UNDEFINED: np.isnan(figure),
        TIE: at_worst > 0 and (untied[1] <= 0 or untied[0] > 0),
        NOISE: at_worst > 0,
        HELD_OUT: not counted and policy.excess(held_out) > 0,
    }
    cause = next((name for name, holds in causes.items() if holds), "")
    verdict, nodes, needed = UNCLEAR if cause else MET, int(tally.people.sum()), np.nan
    if flaw == COLLAPSED or (counted and cause in (CHANCE, REVERSED, TIE)):
        verdict = MISSED
    if at_best > 0 and flaw != COLLAPSED:
        verdict, cause = MISSED, ""
    if cause == NOISE:
        margin = policy.excess(figure)
        error = margin - untied[0 if margin > 0 else 1]
        needed = np.ceil(nodes * (error / margin) ** 2) if margin else np.inf
    tied = 0 if decisions.tied is None else int(decisions.tied.sum())
    return Judgement(
        figure, low, high, verdict, nodes, needed, flaw == COLLAPSED, inflation, cause, unmeasured,
        counted, held_out, tied, *_furthest_apart(tally, names),
    )  # fmt: skip


def flaw_of(collapsed: bool, auc: float, auc_low: float, auc_high: float) -> str:
    """What keeps a model from meeting any policy, if anything does.

    >>> flaw_of(False, 0.53, 0.51, 0.55), flaw_of(False, 0.21, 0.19, 0.23)
    ('chance', 'reversed')
    """
    if collapsed:
        return COLLAPSED
    if auc_high < 0.5 and auc < 1 - _LEAST_AUC:
        return REVERSED
    return CHANCE if auc_low <= 0.5 or auc < _LEAST_AUC else ""


def worst(verdicts: Iterable[str]) -> str:
    return min(verdicts, key=(MISSED, UNCLEAR, MET).index)


def recommend(verdict: str, causes: Iterable[str]) -> str:
    """What to do with a model.

    >>> recommend("met", [""]), recommend("unclear", ["noise"]), recommend("unclear", ["chance"])
    ('use', 'pilot', 'stop')
    """
    if verdict == MET:
        return USE
    return PILOT if verdict == UNCLEAR and not {CHANCE, REVERSED} & set(causes) else STOP


def forecast(tally: Tally, is_ratio: bool, inflation: float, growth: float) -> tuple[float, float]:
    """Where the figure falls in nine of ten new batches, of `growth` times as many people.

    Each draw takes the groups' true rates from their uncertainty, and a batch's from those.
    """
    rng, known = np.random.default_rng(0), tally.effective(inflation)
    shape = (_FORECAST_DRAWS, *known.people.shape)
    true = rng.beta(known.hits + 0.5, known.people - known.hits + 0.5, shape)
    sizes = np.ceil(known.people * growth).astype(np.int64)
    figures = spread(ratio(rng.binomial(sizes, true), sizes), is_ratio)
    if np.isnan(figures).all():
        return np.nan, np.nan
    low, high = np.nanquantile(figures, [0.05, 0.95])
    return float(low), float(high)


def _at_worst(tally: Tally, is_ratio: bool) -> float:
    """The figure with a tie broken for one group and against the others."""
    favoured = np.eye(tally.people.shape[1], dtype=bool)[:, None]
    hits = np.where(favoured, tally.most, tally.least)
    figures = spread(ratio(hits, tally.people), is_ratio)
    return float(figures.min() if is_ratio else figures.max())


def _furthest_apart(tally: Tally, names: np.ndarray) -> tuple[str, str]:
    rates = np.ma.masked_invalid(tally.rates)
    if not rates.count(axis=1).all():
        return "", ""
    widest = rates[(rates.max(axis=1) - rates.min(axis=1)).argmax()]
    return names[widest.argmin()], names[widest.argmax()]
