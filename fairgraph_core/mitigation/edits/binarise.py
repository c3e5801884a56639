"""From the learnt change of each pair's weight to edges added and removed."""

from dataclasses import dataclass

import numpy as np

from fairgraph_core._utils.arrays import stable_order, turned
from fairgraph_core.bias.distance import pairwise_wasserstein
from fairgraph_core.graph.propagation import Operator, blend, propagate
from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.mitigation.task import Task

_SHARES_OF_BUDGET = (0.0, 0.125, 0.25, 0.5, 1.0)
_GOOD_ENOUGH = 0.98


@dataclass(frozen=True)
class Ranking:
    """The pairs whose weight moved, furthest first, with each move as a share of the largest.

    Additions are measured against max Δ and removals against min Δ, as in the paper.
    """

    pairs: np.ndarray
    moves: np.ndarray

    @classmethod
    def of(cls, delta: np.ndarray) -> "Ranking":
        moved = np.flatnonzero(np.abs(delta) > 1e-6)
        moves = delta[moved]
        moves /= np.where(moves > 0, delta.max(initial=0), delta.min(initial=0))
        order = stable_order(-moves)
        return cls(moved[order], moves[order])

    def count_above(self, threshold: float) -> int:
        return int((self.moves > threshold).sum())

    def threshold_for(self, count: int) -> float:
        """The highest threshold in hundredths, as a slider has them, that flips this many pairs."""
        if count == 0:
            return 1.0
        last = self.moves[count - 1]
        return next(step / 100 for step in range(99, -1, -1) if last > step / 100)


def best_threshold(
    task: Task, values: np.ndarray, pairs: Pairs, ranking: Ranking, most: int
) -> float:
    """Of a few thresholds within `most` flips, the highest that lowers structural bias as far."""
    settings, groups = task.audit.settings, task.groups

    def structural_bias(count: int) -> float:
        weights = pairs.graphs(pairs.linked_after(ranking.pairs[:count]))[0]
        operator = Operator.normalised(weights, settings.alpha, settings.self_loops)
        spread = blend(propagate(operator, values, settings.hops), settings.hop_weights)
        distances = pairwise_wasserstein(turned(spread), groups.members, groups.pairs)
        return distances.mean(axis=1).max()

    wanted = (int(share * min(most, len(ranking.pairs))) for share in _SHARES_OF_BUDGET)
    thresholds = sorted(set(map(ranking.threshold_for, wanted)), reverse=True)
    counts = [min(ranking.count_above(threshold), most) for threshold in thresholds]
    biases = np.array([structural_bias(count) for count in counts])
    gains = biases[0] - biases
    return thresholds[int(np.argmax(gains >= _GOOD_ENOUGH * gains.max()))]
