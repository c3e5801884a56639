"""Closing in on the tilt at which a model's groups are level.

The gap is far from linear in λ, so a ladder first brackets the root. Each later round starts from
the best trial, and steps towards the nearest one on the other side.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core.metrics.policy import Judgement
from fairgraph_core.mitigation.contract import LARGEST_TILT, Method

_LADDER = (4.0, 12.0, 36.0)  # Times the gap.
_ROUNDS = 4
_LEAST_GAIN = 0.1
_AIM = 0.7  # Of the largest gap that leaves the margin.


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One candidate, as measured outside the test part.

    Attributes:
        lead: How much more often each group gets a yes than the groups do on average.
        excess: How far the policy's figure is beyond its limit, or below 0 if it is within.
        margin: How far within the limit it should be, for the final check to confirm it.
        room: How far within the limit a model with no gap is.
    """

    method: Method
    tilt: np.ndarray
    lead: np.ndarray
    judged: Judgement
    excess: float
    margin: float
    room: float
    auc: float
    collapsed: bool
    change: float

    @property
    def gap(self) -> float:
        return self.excess + self.room

    @property
    def size(self) -> float:
        return float(np.abs(self.tilt).max())

    @property
    def is_candidate(self) -> bool:
        return not (self.collapsed or np.isnan(self.excess))

    @property
    def meets(self) -> bool:
        return self.is_candidate and self.excess <= 0

    @property
    def has_margin(self) -> bool:
        return self.is_candidate and self.excess <= -self.margin


def close_in(
    measure: Callable[[np.ndarray, Progress | None], list[Trial]],
    untilted: Trial,
    progress: Progress | None,
    least_auc: float = 0.0,
) -> list[Trial]:
    """The trial with no tilt, and those of the tilts that followed from it.

    It gives up when it is below `least_auc` and still short of the limit: more tilt costs more.
    """
    trials = [untilted]
    for done in range(_ROUNDS):
        if any(each.has_margin for each in trials):
            break
        short = [each for each in trials if each.is_candidate and each.lead @ untilted.lead > 0]
        nearest = min(short, key=lambda each: each.excess, default=untilted)
        if (nearest.auc < least_auc and not nearest.meets) or not len(tilts := _next_tilts(trials)):
            break
        trials += measure(tilts, portion(progress, done / _ROUNDS, (done + 1) / _ROUNDS))
    if any(each.has_margin for each in trials) and len(tilts := _eased(trials)):
        trials += measure(tilts, portion(progress, 1, 1))
    return trials


def _eased(trials: list[Trial]) -> np.ndarray:
    """A tilt that goes no further than it must, if the least that has margin went well beyond."""
    inside = min((each for each in trials if each.has_margin), key=lambda each: each.size)
    short = [each for each in trials if each.size < inside.size and each.is_candidate]
    if not short:
        return np.empty(0)
    outside = min(short, key=lambda each: np.abs(each.tilt - inside.tilt).max())
    reached = inside.gap * np.sign(inside.lead @ outside.lead)
    wanted = _AIM * (inside.room - inside.margin)
    if reached > wanted / 2:
        return np.empty(0)
    share = (outside.gap - wanted) / (outside.gap - reached)
    return _untried(outside.tilt + share * (inside.tilt - outside.tilt)[None], trials)


def _next_tilts(trials: list[Trial]) -> np.ndarray:
    if not (usable := [each for each in trials if each.is_candidate and each.lead.any()]):
        return np.empty(0)
    best = min(usable, key=lambda each: each.excess)
    way, gap = (best.lead[0] - best.lead[1:]) / np.ptp(best.lead), np.ptp(best.lead)
    others = sorted(
        (each for each in trials if each is not best),
        key=lambda each: np.abs(each.tilt - best.tilt).max(),
    )
    beyond = next((each for each in others if each.lead @ best.lead < 0), None)
    if not others:
        steps = gap * np.array(_LADDER)
    elif beyond is None and best.gap > (1 - _LEAST_GAIN) * trials[0].gap:
        return np.empty(0)  # Weights cannot reach a group that the model cannot tell apart.
    else:
        other = beyond or others[0]
        apart = np.abs(other.tilt - best.tilt).max()
        slope = np.ptp(other.lead - best.lead) / apart
        to_root = gap / max(slope, gap / LARGEST_TILT)
        # One step to the root, and one that stops just inside the margin and so costs less.
        left = _AIM * (best.room - best.margin) / best.gap
        steps = to_root * np.array([1 - max(left, 0.15), 1.0])
        if beyond and len(trials) > 1 + len(_LADDER):
            # A line has missed once. The gap can jump, where another epoch becomes the best.
            steps = np.array([to_root, apart / 3, 2 * apart / 3])
    return _untried(best.tilt + steps[:, None] * way, trials)


def _untried(tilts: np.ndarray, trials: list[Trial]) -> np.ndarray:
    tilts = np.unique(tilts.clip(-LARGEST_TILT, LARGEST_TILT).round(2) + 0.0, axis=0)
    tried = {tuple(each.tilt) for each in trials}
    return np.array([each for each in tilts if tuple(each) not in tried])
