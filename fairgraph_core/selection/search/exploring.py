"""Trying the candidates in turn, and keeping the most accurate blend that lands on the limit."""

from __future__ import annotations

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.jackknife import rescored
from fairgraph_core.graph import UNKNOWN, Split
from fairgraph_core.metrics import design_effect
from fairgraph_core.metrics.decisions import Decisions
from fairgraph_core.metrics.evidence import Evidence
from fairgraph_core.metrics.intervals import Tally, estimate
from fairgraph_core.metrics.people import People
from fairgraph_core.metrics.policy import DEBIASED, RAW, Policy
from fairgraph_core.model.fitted import is_scored
from fairgraph_core.model.network import Inputs
from fairgraph_core.selection.executing import run_all
from fairgraph_core.selection.search import families
from fairgraph_core.selection.search.blending import Blend, Goal
from fairgraph_core.selection.search.candidates import Candidate, Explorer
from fairgraph_core.wording import searches as words

_AUC_TIE = 0.002
_MOST_BRACKETED = 2  # Candidates besides the unchanged data.
_MARGINS = 1.3  # With a margin of just one, the check would confirm only half of the time.
_LEAST_AIM = 0.1  # Of the limit's distance from no gap at all.
_LEAST_GAIN = 0.1  # Of the gap.
_NEARLY_AS_NEAR = 0.005
_TILT_AS_CHANGE = 0.01  # Weights alter no data, so any tilt is a smaller change than most others.


class Trial(NamedTuple):
    candidate: Candidate
    blend: Blend

    @property
    def change(self) -> float:
        tilt = np.abs(self.candidate.tilt_of(self.blend)).max()
        return self.candidate.change + _TILT_AS_CHANGE * tilt


@dataclass(frozen=True, kw_only=True)
class Choice:
    """What was chosen, and what would have been for other limits.

    Attributes:
        unchanged: Only what a reviewer has decided, with no sample weights.
        aim: The limit less the margin that the verdict needs.
    """

    goal: Goal
    unchanged: Trial
    chosen: Trial
    others: dict[float, Trial]
    aim: float
    grounds: str
    table: pd.DataFrame


def explore(
    explorer: Explorer,
    policy: Policy,
    split: Split,
    executor: Executor | None,
    progress: Progress | None,
) -> Choice:
    (plain,) = explorer.start([families.nothing()], portion(progress, 0.0, 0.05))
    goal = _goal(explorer, policy, split)
    unchanged = Trial(plain, goal.measure(plain.logits, np.ones(1)))
    evidence = _evidence(explorer, goal, plain, portion(progress, 0.05, 0.1))
    margin = _margin(evidence, is_scored(explorer.whole).sum() / goal.deciding.sum())
    aim = _aim(policy, policy.limit, margin)
    if grounds := _grounds_to_stop(goal, unchanged.blend, evidence, aim):
        table = _table(goal, [unchanged], unchanged, aim)
        return Choice(
            goal=goal, unchanged=unchanged, chosen=unchanged, others={}, aim=aim, grounds=grounds,
            table=table,
        )  # fmt: skip

    goal = replace(goal, share=policy.share or float(evidence.decisions.yes.mean()))
    bracket = partial(explorer.bracket, goal, aim)

    def land(candidates: list[Candidate], limit: float = aim) -> list[Trial]:
        return [Trial(each, each.land(goal, limit)) for each in candidates]

    masks = families.masks(explorer.task)
    tried = masks[:1] + families.repairs(policy)
    others = _new(run_all(explorer.start, tried, executor, portion(progress, 0.1, 0.5)), [plain])
    if masks and _narrows(goal, unchanged.blend, land(others[:1])[0].blend):
        fewer = run_all(explorer.start, masks[1:], executor, portion(progress, 0.5, 0.55))
        others += _new(fewer, [plain, *others])
    plain = bracket(plain, portion(progress, 0.55, 0.65))
    promising = _promising(goal, aim, unchanged.blend, land([plain])[0], land(others))
    others = [each for each in others if each not in promising]
    candidates = [
        plain,
        *others,
        *run_all(bracket, promising, executor, portion(progress, 0.65, 0.8)),
    ]
    if all(goal.excesses(each.blend, policy.limit)[0] > 0 for each in land(candidates)):
        tried = families.last_resort(policy)
        more = _new(
            run_all(explorer.start, tried, executor, portion(progress, 0.8, 0.84)), candidates
        )
        candidates += run_all(bracket, more, executor, portion(progress, 0.84, 0.88))

    leader = _choose(goal, aim, land(candidates))
    tighter, looser = (policy.perfect + (policy.limit - policy.perfect) * by for by in (0.5, 2))
    closer = explorer.narrow(*leader, portion(progress, 0.88, 0.95))
    further = _aim(policy, tighter, margin)
    if all(goal.excesses(each.blend, further)[0] > 0 for each in land(candidates, further)):
        closer = explorer.bracket(goal, further, closer, portion(progress, 0.95, 1))
    candidates = [closer if each is leader.candidate else each for each in candidates]
    trials = land(candidates)
    chosen = _choose(goal, aim, trials)
    alternatives = {}
    for limit in (tighter, float(np.clip(looser, 0, 1))):
        at, side = _aim(policy, limit, margin), np.sign(policy.excess(limit))
        beside = [
            each
            for each in land(candidates, at)
            if side * goal.excesses(each.blend, chosen.blend.figure)[0] >= 0
        ]
        alternatives[limit] = _choose(goal, at, beside or [chosen])
    singles = [
        Trial(each, goal.measure(each.logits, shares))
        for each, blend in trials
        for shares in np.eye(len(each.logits))
        if not np.array_equal(shares, blend.shares)
    ]
    meets = policy.excess(chosen.blend.figure) <= 0
    return Choice(
        goal=goal, unchanged=unchanged, chosen=chosen, others=alternatives, aim=aim,
        grounds=words.MEETS if meets else words.NEAREST,
        table=_table(goal, singles + trials, chosen, aim),
    )  # fmt: skip


def _goal(explorer: Explorer, policy: Policy, split: Split) -> Goal:
    """For the people in the graph, everyone's decisions. For new people, none of a test node."""
    whole, is_within = explorer.whole, policy.serve == DEBIASED
    communities = None if is_within else design_effect.find_communities(whole)
    people = People(whole.label_codes, whole.group_codes, tuple(whole.group_names), communities)

    def measured(among: np.ndarray) -> np.ndarray:
        return replace(people, groups=np.where(among, people.groups, UNKNOWN)).measured_codes

    is_counted = is_within and not policy.needs_labels
    return Goal(
        policy=policy,
        adverse=policy.yes_is_adverse(tuple(whole.class_names)),
        people=people,
        audiences=(people.groups, measured(split.test)) if is_counted else (measured(~split.test),),
        deciding=is_scored(whole) & (is_within | ~split.test),
        validation=split.validation,
        share=policy.share,
    )


def _evidence(
    explorer: Explorer, goal: Goal, plain: Candidate, progress: Progress | None
) -> Evidence:
    """The unchanged model's decisions, as the verdict would weigh them."""
    curve, serve, among = None, explorer.serve, goal.deciding
    people = replace(goal.people, groups=goal.audiences[0]).among(among)
    if serve != DEBIASED:
        model = plain.networks[0], Inputs.of(plain.served, plain.encoder, serve != RAW)
        again = rescored({0: model}, explorer.task.seed, progress)[0][:, among]
        curve = design_effect.jackknife_curve(
            model[0].scores(model[1])[among], again, people.groups
        )
    decisions = Decisions(goal.decide(plain.logits[0])[0][among])
    return Evidence(goal.policy, goal.adverse, people, decisions, curve, len(goal.audiences) > 1)


def _margin(evidence: Evidence, growth: float) -> float:
    """How far the check's bound would lie from the figure, were the groups level."""
    if evidence.counted:
        return 0.0
    policy, tally = evidence.policy, evidence.tally
    rates = tally.hits.sum(axis=1, keepdims=True) / tally.people.sum(axis=1, keepdims=True).clip(1)
    level = Tally.of(rates * tally.people, tally.people)
    _, low, high = estimate(level.times(growth / np.fmax(evidence.inflation, 1)), policy.is_ratio)
    return float(np.nan_to_num(1 - low if policy.is_ratio else high))


def _aim(policy: Policy, limit: float, margin: float) -> float:
    room = abs(limit - policy.perfect)
    left = max(room - _MARGINS * margin, _LEAST_AIM * room)
    return 1 - left if policy.is_ratio else left


def _grounds_to_stop(goal: Goal, unchanged: Blend, evidence: Evidence, aim: float) -> str:
    """Why nothing need be tried, if that is so."""
    policy = goal.policy
    if unchanged.collapsed:
        raise FairGraphError(
            "The model gives nearly everyone the same answer, so it cannot be judged. Give the "
            "policy a share that gets a yes, or another cut-off."
        )
    if np.isnan(unchanged.figure):
        raise FairGraphError(
            "The policy's measure is not defined outside the test nodes: it needs two groups that "
            "have people with each outcome it looks at. Label more nodes, or choose 'sp'."
        )
    if goal.excesses(unchanged, aim)[0] <= 0 or (
        not evidence.judged().cause and (policy.excess(unchanged.figure) <= 0)
    ):
        return words.MET_ALREADY
    _, low, high = estimate(evidence.tally, policy.is_ratio)
    return words.CHANCE if low <= policy.perfect <= high and not evidence.counted else ""


def _new(found: list[list[Candidate]], known: list[Candidate]) -> list[Candidate]:
    """Without the repeats that come of a method that changed nothing. The simpler one stays."""
    firsts = {each.served.fingerprint: each for each in known}
    for candidate in (each for family in found for each in family):
        firsts.setdefault(candidate.served.fingerprint, candidate)
    return list(firsts.values())[len(known) :]


def _narrows(goal: Goal, before: Blend, after: Blend) -> bool:
    was, now = (abs(each.figure - goal.policy.perfect) for each in (before, after))
    return now < (1 - _LEAST_GAIN) * was


def _promising(
    goal: Goal, aim: float, unchanged: Blend, weighted: Trial, others: list[Trial]
) -> list[Candidate]:
    """Those still beyond the limit that may be the most accurate, once weights close the rest.

    Weights cost about the square of the gap that they close, and the unchanged data gives the rate.
    """

    def beyond(blend: Blend) -> float:
        return max(goal.excesses(blend, aim)[0], 0)

    closed = max(beyond(unchanged) - beyond(weighted.blend), 1e-3)
    price = max(unchanged.auc - weighted.blend.auc, _AUC_TIE) / closed**2
    landed = [each.blend.auc for each in (weighted, *others) if not beyond(each.blend)]
    hopes = {
        each.candidate: each.blend.auc - price * beyond(each.blend) ** 2
        for each in others
        if 0 < beyond(each.blend) < beyond(unchanged) and each.blend.auc > max(landed, default=0)
    }
    return sorted(hopes, key=lambda each: -hopes[each])[:_MOST_BRACKETED]


def _choose(goal: Goal, aim: float, trials: list[Trial]) -> Trial:
    """The most accurate of those that land, or else come nearest. Ties go to the least change."""
    excesses = np.array([goal.excesses(each.blend, aim)[0] for each in trials]).clip(0)
    meets = np.array([goal.policy.excess(each.blend.figure) <= 0 for each in trials])
    is_near = excesses <= excesses.min() + _NEARLY_AS_NEAR * (excesses.min() > 0)
    is_near &= meets if (meets & is_near).any() else True
    aucs = np.where(is_near, np.nan_to_num([each.blend.auc for each in trials]), -1)
    tied = (each for each, auc in zip(trials, aucs, strict=True) if auc >= aucs.max() - _AUC_TIE)
    return min(tied, key=lambda each: each.change)


def _table(goal: Goal, trials: list[Trial], chosen: Trial, aim: float) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "name": method.title,
            "settings": words.settings(method.changes(), int(np.count_nonzero(trial.blend.shares))),
            "figure": trial.blend.figure,
            "auc": trial.blend.auc,
            "changed": trial.change,
            "collapsed": trial.blend.collapsed,
            "meets": goal.policy.excess(trial.blend.figure) <= 0,
            "has_margin": goal.excesses(trial.blend, aim)[0] <= 0,
            "chosen": trial is chosen,
        }
        for trial in trials
        for method in [trial.candidate.method_of(trial.blend)]
    )
