"""A cut-off for each group, which meets a policy with no training and no dice."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import UNKNOWN
from fairgraph_core.metrics.decisions import Decisions, cut_off
from fairgraph_core.metrics.intervals import spread
from fairgraph_core.metrics.people import People
from fairgraph_core.metrics.policy import Policy

_MOST_CUTS = {1: 2000, 2: 300}
_BANDS = {1: 1001, 2: 101}
"""By the number of rates that the policy compares."""


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupCutoffs:
    """Cut-offs that differ by group, measured on the people that they were set on.

    They treat people differently by group, which lending and hiring law often forbids.

    Attributes:
        cutoffs: For each group, the score from which its members get a yes.
        rates: One row for each group: its `cutoff`, `people`, share of yes `before` and `after`,
            and how many `gained` and `lost` a yes. People of unknown group keep the common rule.
        figure: The policy's measure.
        accuracy, accuracy_before: The share of right decisions, with these cut-offs and with one.
        yes: Each person's decision.
    """

    cutoffs: dict[str, float]
    rates: pd.DataFrame
    figure: float
    accuracy: float
    accuracy_before: float
    yes: np.ndarray

    @property
    def cost(self) -> float:
        """How many more of every 1,000 decisions are wrong."""
        return 1000 * (self.accuracy_before - self.accuracy)


def cut_by_group(
    policy: Policy, scores: np.ndarray, people: People, adverse: bool, by_labels: bool = True
) -> GroupCutoffs:
    """The most accurate cut-offs within the limit.

    Under a share, or not `by_labels`, they keep as near to the common rule as the limit allows.
    """
    groups, labels = people.groups, people.labels
    common = cut_off(scores, policy.threshold, policy.share)
    present = np.unique(groups[groups != UNKNOWN])
    curves = [_Curve.of(policy, scores[groups == g], labels[groups == g], adverse) for g in present]
    if by_labels and policy.share is None and not np.isnan(people.base_rate):
        cuts = _within_limit(curves, [each.right for each in curves])
    else:
        cuts = _nearest(curves, common, (scores >= common)[groups != UNKNOWN].sum())
    by_code = np.full(len(people.group_names) + 1, common)
    by_code[present] = cuts
    before, yes = scores >= common, scores >= by_code[groups]
    tally = policy.tally(Decisions(yes), labels, groups, len(people.group_names), adverse)
    answers = {"before": before, "after": yes, "gained": yes & ~before, "lost": before & ~yes}
    sums = pd.DataFrame({"people": 1, **answers}).groupby(groups).sum().loc[present]
    sums[["before", "after"]] = sums[["before", "after"]].div(sums["people"], axis=0)
    names = [people.group_names[code] for code in present]
    return GroupCutoffs(
        cutoffs=dict(zip(names, map(float, cuts), strict=True)),
        rates=sums.set_axis(pd.Index(names, name="group")).assign(cutoff=cuts).reset_index(),
        figure=float(spread(tally.rates, policy.is_ratio)),
        accuracy=people.accuracy(yes),
        accuracy_before=people.accuracy(before),
        yes=yes,
    )


@dataclass(frozen=True)
class _Curve:
    """For each of a group's cut-offs: its rates' bands, and the yeses' number, sum and gain."""

    cuts: np.ndarray
    inside: np.ndarray
    yeses: np.ndarray
    total: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, policy: Policy, scores: np.ndarray, labels: np.ndarray, adverse: bool) -> _Curve:
        order = np.argsort(scores)
        scores, labels = scores[order], labels[order]
        sets = [np.broadcast_to(each, len(scores)) for each in policy.sets(labels, adverse)]
        firsts = np.flatnonzero(np.diff(scores, prepend=-np.inf))
        starts = np.append(firsts[:: -(-len(firsts) // _MOST_CUTS[len(sets)])], len(scores))

        def from_each(values: np.ndarray) -> np.ndarray:
            return np.append(values[::-1].cumsum()[::-1], 0)[starts]

        rates = np.column_stack([from_each(each) / (each.sum() or np.nan) for each in sets])
        rates = 1 - rates if adverse else rates
        tops = np.array(list(product(np.linspace(0, 1, _BANDS[len(sets)]), repeat=len(sets))))
        bottoms = tops * policy.limit if policy.is_ratio else tops - policy.limit
        outside = (rates > tops[:, None]) | (rates < bottoms[:, None] - 1e-13)
        return cls(
            cuts=np.append(scores, np.nextafter(scores[-1], np.inf))[starts],
            inside=~outside.any(axis=2),
            yeses=len(scores) - starts,
            total=from_each(scores),
            right=from_each(np.select([labels == 1, labels == 0], [1, -1])),
        )

    def best_by_band(self, gains: np.ndarray) -> np.ndarray:
        each_band = np.broadcast_to(gains.astype(np.float64), self.inside.shape)
        return each_band.max(axis=1, where=self.inside, initial=-np.inf)


def _within_limit(curves: list[_Curve], gains: list[np.ndarray]) -> np.ndarray:
    """For each band of rates as wide as the limit, each group's best cut-off in it. The best."""
    totals = sum(curve.best_by_band(gain) for curve, gain in zip(curves, gains, strict=True))
    if np.isinf(np.max(totals)):
        raise FairGraphError("No cut-offs by group keep to this limit. Loosen it.")
    band = np.argmax(totals)
    return np.array(
        [
            curve.cuts[np.where(curve.inside[band], gain, -np.inf).argmax()]
            for curve, gain in zip(curves, gains, strict=True)
        ]
    )


def _nearest(curves: list[_Curve], common: float, wanted: int) -> np.ndarray:
    """The highest scores that the limit allows, with the price of a yes set to give `wanted`."""
    low, high = min(each.cuts[0] for each in curves), max(each.cuts[-1] for each in curves)
    price, tried = common, []
    for _ in range(14):
        cuts = _within_limit(curves, [each.total - price * each.yeses for each in curves])
        given = sum(c.yeses[c.cuts == cut][0] for c, cut in zip(curves, cuts, strict=True))
        tried.append((abs(given - wanted), cuts))
        low, high = (price, high) if given > wanted else (low, price)
        price = (low + high) / 2
    return min(tried, key=lambda each: each[0])[1]
