"""Blending networks of several strengths, so that the policy's figure lands on a limit.

A blend's rates are nearly linear in its shares. So a linear programme gives the shares, and is
solved again with the rates that were then counted. Its cost is the square of the strength, which
makes it take the two neighbours that bracket the limit, or with more groups the fewest that do.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import LinearConstraint, milp
from scipy.special import logit

from fairgraph_core.graph import UNKNOWN
from fairgraph_core.metrics.decisions import Decisions, cut_off, is_collapsed
from fairgraph_core.metrics.intervals import spread
from fairgraph_core.metrics.measures import auc
from fairgraph_core.metrics.people import People
from fairgraph_core.metrics.policy import Policy

_STEPS = 24
_DAMPING = 0.6
_CLOSE_ENOUGH = 0.0015
_PRICES = (1e5, 1e3)  # Of going beyond the limit, for the first audience and for the second.


@dataclass(frozen=True, kw_only=True)
class Blend:
    """Some networks' shares, and what their blend does. No test node's label is in it.

    Attributes:
        offset: What is added to the logits, to keep the share that gets a yes.
        rates: Of the favourable answer, as audiences × the policy's sets × groups.
        figures: The policy's measure for each audience.
    """

    shares: np.ndarray
    offset: float
    rates: np.ndarray
    figures: np.ndarray
    auc: float
    collapsed: bool

    @property
    def figure(self) -> float:
        return float(self.figures[0])


@dataclass(frozen=True, eq=False, kw_only=True)
class Goal:
    """Whose decisions a search aims at.

    Attributes:
        people: Every node. Only training and validation nodes have labels here.
        audiences: For each node, its group if it counts, or −1. The first must be within the
            limit, and any second one should be.
        deciding: The nodes among whom the share that gets a yes is held.
        share: That share, or None to leave the cut-off where it is.
    """

    policy: Policy
    adverse: bool
    people: People
    audiences: tuple[np.ndarray, ...]
    deciding: np.ndarray
    validation: np.ndarray
    share: float | None

    def decide(self, logits: np.ndarray) -> tuple[np.ndarray, float]:
        """Who gets a yes, and the offset that brings that about at the policy's threshold."""
        usual = float(logit(np.clip(self.policy.threshold, 0, 1)))
        cut = cut_off(logits[self.deciding], usual, self.share)
        is_moved = self.share is not None and self.policy.share is None
        return logits >= cut, usual - cut if is_moved else 0.0

    def measure(self, logits: np.ndarray, shares: np.ndarray) -> Blend:
        """`logits` is networks × nodes."""
        blended, labels = shares @ logits, self.people.labels
        (yes, offset), size = self.decide(blended), len(self.people.group_names)
        rates = np.array(
            [
                self.policy.tally(Decisions(yes), labels, groups, size, self.adverse).rates
                for groups in self.audiences
            ]
        )
        expected = self.policy.share or labels[labels != UNKNOWN].mean()
        return Blend(
            shares=shares,
            offset=offset,
            rates=rates,
            figures=spread(rates, self.policy.is_ratio),
            auc=auc(blended[self.validation], labels[self.validation]),
            collapsed=is_collapsed(yes[self.deciding].mean(), expected),
        )

    def excesses(self, blend: Blend, limit: float) -> np.ndarray:
        """How far each audience is beyond a limit, which is 0 or less within it."""
        beyond = limit - blend.figures if self.policy.is_ratio else blend.figures - limit
        return np.where(np.isnan(beyond), [np.inf, 0][: len(beyond)], beyond).round(12)

    def land(self, logits: np.ndarray, tilts: np.ndarray, limit: float) -> Blend:
        """The blend of least strength that is within a limit, or else the one that is nearest."""
        found = [self.measure(logits, shares) for shares in np.eye(len(logits))]
        rates = np.stack([each.rates for each in found], axis=-1)
        costs = np.column_stack([np.zeros(len(tilts)), tilts]).var(axis=1)
        correction, inside = np.zeros(rates.shape[:-1]), _CLOSE_ENOUGH / 3
        for step in range(_STEPS if len(logits) > 1 else 0):
            aim = limit + inside * (1 if self.policy.is_ratio else -1)
            shares = self._solve(rates + correction[..., None], costs, aim)
            found.append(blend := self.measure(logits, shares))
            excess = self.excesses(blend, limit)
            # A single network's rates were exact, so there is nothing to correct.
            if -_CLOSE_ENOUGH <= excess.max() <= 0 or (step == 0 and shares.max() == 1):
                break
            correction += _DAMPING * (blend.rates - rates @ shares - correction)
            inside *= 1.3 if excess[0] > 0 and step > _STEPS // 3 else 1

        def rank(blend: Blend) -> tuple[float, ...]:
            first, *second = self.excesses(blend, limit).clip(0)
            return first, *np.round(second, 2), *np.sign(second), costs @ blend.shares

        return min(found, key=rank)

    def _solve(self, rates: np.ndarray, costs: np.ndarray, limit: float) -> np.ndarray:
        """The unknowns are the shares, each set's highest rate, and each audience's excess."""
        audiences, sets, _, count = rates.shape
        slope, width = (limit, 0.0) if self.policy.is_ratio else (1.0, limit)
        rows, bounds = [], []
        for audience, of_set, group in np.argwhere(~np.isnan(rates[..., 0])):
            own = rates[audience, of_set, group]
            highest = np.eye(audiences * sets)[audience * sets + of_set]
            excess = np.eye(audiences)[audience]
            rows += [np.r_[own, -highest, 0 * excess], np.r_[-own, slope * highest, -excess]]
            bounds += [0.0, width]
        prices = np.r_[costs, np.zeros(audiences * sets), _PRICES[:audiences]]
        whole = np.arange(len(prices)) < count
        limits = LinearConstraint([*rows, whole], [-np.inf] * len(rows) + [1], [*bounds, 1])
        # With no integers this is `linprog`, less the checks that take most of its time.
        shares = milp(prices, constraints=limits).x[:count].round(4).clip(0)
        return shares / shares.sum()
