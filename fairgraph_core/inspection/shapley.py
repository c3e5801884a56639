"""Shapley values of a gap, with attributes as the players.

An absent attribute is permuted among the nodes of each kind, which keeps its spread and cuts its
tie to the group. The values are the mean gains over random orders, each also taken backwards
(Štrumbelj and Kononenko 2014; Mitchell et al. 2022).
"""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtri, stdtrit

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.propagation import Operator, propagate
from fairgraph_core.inspection.gaps import Gap
from fairgraph_core.inspection.scorers import Scorer

MOST_PLAYERS = 30
"""Further attributes play as one, which keeps the cost linear in the columns."""

_FEWEST_ORDERS, _MOST_ORDERS = 8, 48
_CELLS_AT_MOST = 25_000
_SCREENING_ROUNDS = 8
_HOPS = 2


def count_orders(nodes: int, players: int) -> int:
    """A small graph's permutations are noisier, and it can afford more of them.

    >>> count_orders(1000, 10), count_orders(30_000, 13), count_orders(1_000_000, 10)
    (48, 12, 8)
    """
    orders = _MOST_ORDERS * np.sqrt(_CELLS_AT_MOST / (nodes * players))
    return int(np.clip(orders, _FEWEST_ORDERS, _MOST_ORDERS))


def shapley_values(
    scorer: Scorer,
    players: Mapping[str, list[int]],
    gap: Gap,
    kinds: np.ndarray,
    orders: int,
    rng: np.random.Generator,
    progress: Progress | None,
) -> tuple[pd.DataFrame, float]:
    """Each player's `own`, `neighbours` and `total` with its 95% interval, and the rest's margin.

    `own` is the value once people have swapped places in the network at random, so that their
    neighbours say nothing of their group. The interval covers the draws and the sample of people.
    """
    columns, everyone = list(players.values()), np.arange(len(kinds))
    pairs = -(-orders // 2)
    total, own = np.zeros((2, pairs, len(columns)))
    by_person = np.zeros((len(columns), len(kinds)), dtype=np.float32)
    steps, done = 4 * pairs * len(columns), 0

    def outcomes_of(values: np.ndarray, placed: np.ndarray) -> np.ndarray:
        outcomes = np.empty(len(placed))
        outcomes[placed] = gap.outcomes(scorer.score(values))
        return outcomes

    for pair in range(pairs):
        forwards = rng.permutation(len(columns))
        for order in (forwards, forwards[::-1]):
            donors = _permutation(kinds, rng)
            for sums, placed in ((total, everyone), (own, _permutation(kinds, rng))):
                values = scorer.values[donors[placed]]
                before = outcomes_of(values, placed)
                for player in order:
                    report(progress, done / steps, "Putting the attributes back one by one")
                    values[:, columns[player]] = scorer.values[:, columns[player]][placed]
                    after = outcomes_of(values, placed)
                    sums[pair, player] += gap.size(after - before) / 2
                    if sums is total:
                        by_person[player] += (after - before) / (2 * pairs)
                    before, done = after, done + 1

    def margin_of(draws: np.ndarray, people: np.ndarray) -> np.ndarray:
        of_draws = stdtrit(pairs - 1, 0.975) * draws.std(axis=0, ddof=1) / np.sqrt(len(draws))
        return np.hypot(of_draws, ndtri(0.975) * np.sqrt(gap.variance(people)))

    rest = outcomes_of(scorer.values, everyone) - by_person.sum(axis=0)
    margin, of_rest = margin_of(total, by_person), float(margin_of(total.sum(axis=1), rest))
    total, own = total.mean(axis=0), own.mean(axis=0)
    table = {"own": own, "neighbours": total - own, "total": total}
    table |= {"low": total - margin, "high": total + margin}
    return pd.DataFrame(table, list(players)), of_rest


def least_influential(
    scorer: Scorer,
    gap: Gap,
    graph: AttributedGraph,
    spared: Collection[str],
    rng: np.random.Generator,
    progress: Progress | None,
) -> list[str]:
    """The attributes beyond the `MOST_PLAYERS`. Those `spared` get up to half of the places.

    With every column shuffled apart, the outcome's slope on each is a plain covariance. Times the
    groups' difference in that column, it ranks all of them in a few calls of the model. This is
    done for the values and their distances from the mean, and at each hop.
    """
    columns = scorer.columns
    if len(columns) <= MOST_PLAYERS + 1:
        return []
    count, centre = graph.node_count, scorer.values.mean(axis=0)
    forwards = Operator.normalised(graph.weights)
    backwards = Operator(
        sparse.csr_array(graph.weights.T), forwards.right, forwards.left, forwards.own
    )

    def products(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        """weights · Pʰ f(values), for both forms f and each hop h, without spreading `values`."""
        hops = np.array(propagate(backwards, weights, _HOPS), dtype=np.float32)
        centred = values - centre
        plain = hops @ centred
        distances = np.abs(centred, out=centred)
        distances -= distances.mean(axis=0)
        return np.array([plain, hops @ distances])

    slopes = np.zeros((2, _HOPS + 1, len(centre)))
    values = scorer.values.copy()
    for done in range(_SCREENING_ROUNDS):
        report(progress, done / _SCREENING_ROUNDS, "Finding the attributes that count")
        for kind in np.unique(graph.kind_codes):
            rows = graph.kind_codes == kind
            values[rows] = rng.permuted(values[rows], axis=0)
        outcomes = gap.outcomes(scorer.score(values))
        slopes += products(outcomes - outcomes.mean(), values)
    noise = np.array(propagate(forwards, rng.normal(size=count), _HOPS)).var(axis=1)
    contrast = np.zeros(count)
    for sign, members in zip((-1, 1), gap.members, strict=True):
        contrast[members] = sign / len(members)
    effects = np.abs(slopes * products(contrast, scorer.values)).sum(axis=0)
    effects = (1 / noise) @ effects / scorer.values.var(axis=0).clip(1e-12)
    ranked = sorted(columns, key=lambda name: -effects[columns[name]].sum())
    first = [name for name in ranked if name in spared][: MOST_PLAYERS // 2]
    return list(dict.fromkeys(first + ranked))[MOST_PLAYERS:]


def _permutation(kinds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each node, a node of its own kind."""
    shuffled, chosen = rng.permutation(len(kinds)), np.empty(len(kinds), dtype=np.intp)
    chosen[np.argsort(kinds, kind="stable")] = shuffled[np.argsort(kinds[shuffled], kind="stable")]
    return chosen
