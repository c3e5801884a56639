"""A small forest of extremely randomised trees (Geurts, Ernst and Wehenkel, 2006).

scikit-learn's takes longer to import, and to fit, than a whole audit does. This one keeps no
trees: the people that a tree is tried on go down it while it grows.
"""

import numpy as np

from fairgraph_core._utils.threads import kernel, map_threads, subroutine

_ROUNDS = 8
_CANDIDATES = 12
_JUDGES = 192  # A cut is judged on this many of a node's people at most.
_SMALLEST_SPLIT = 20


def held_out_scores(inputs: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each person's (row's) score for each group, from trees that never saw them."""
    columns, sizes = np.ascontiguousarray(inputs.T, dtype=np.float32), np.bincount(codes)

    def two_trees(own_rng: np.random.Generator) -> np.ndarray:
        people = own_rng.permutation(len(codes))
        by_group = people[np.argsort(codes[people].astype(np.int16), kind="stable")]
        halves = [own_rng.permutation(by_group[start::2]).astype(np.uint32) for start in (0, 1)]
        scores = np.zeros((len(codes), len(sizes)), dtype=np.float32)
        spare, waiting = np.empty(len(codes), np.uint32), np.empty((len(codes), 2), np.intp)
        for train, test in (halves, halves[::-1]):
            weights = 1 / np.bincount(codes[train])
            totals, low = np.empty((2, len(weights)))
            _grow(
                columns, codes, weights, train.copy(), test.copy(), scores, own_rng,
                spare, waiting, totals, low,
            )  # fmt: skip
        return scores

    return np.sum(map_threads(two_trees, rng.spawn(_ROUNDS)), axis=0)


@kernel
def _grow(
    columns: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    all_train: np.ndarray,
    all_test: np.ndarray,
    scores: np.ndarray,
    rng: np.random.Generator,
    spare: np.ndarray,
    waiting: np.ndarray,
    totals: np.ndarray,
    low: np.ndarray,
) -> None:
    """The last four are room to work in. `waiting` is a stack of the left branches' starts."""
    start, end, test_start, test_end, depth = 0, len(all_train), 0, len(all_test), 0
    while True:
        train, test = all_train[start:end], all_test[test_start:test_end]
        column, cut = -1, 0.0
        if len(train) >= _SMALLEST_SPLIT:
            column, cut = _best_cut(columns, codes, weights, train[:_JUDGES], rng, totals, low)
        if column >= 0:
            waiting[depth, 0], waiting[depth, 1], depth = start, test_start, depth + 1
            start += _partition(train, columns[column], cut, spare)
            test_start += _partition(test, columns[column], cut, spare)
            continue
        total, one_of_each = _weigh(train, codes, weights, totals), 0.0
        for weight in weights:
            one_of_each += weight
        # One more person, of no group in particular, keeps a tiny leaf from being sure.
        mean, unit = total / len(totals), total + one_of_each / len(totals)
        for person in test:
            for group in range(len(totals)):
                scores[person, group] += (totals[group] - mean) / unit
        if not depth:
            return
        end, test_end, depth = start, test_start, depth - 1
        start, test_start = waiting[depth, 0], waiting[depth, 1]


@subroutine
def _best_cut(
    columns: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    people: np.ndarray,
    rng: np.random.Generator,
    everyone: np.ndarray,
    low: np.ndarray,
) -> tuple[int, float]:
    """The best of a few random cuts by Gini impurity, or column −1 if none parts the people."""
    total = _weigh(people, codes, weights, everyone)
    best, best_column, best_cut = 0.0, -1, 0.0
    if everyone[codes[people[0]]] == total:
        return best_column, best_cut
    for _ in range(_CANDIDATES):
        column = int(rng.random() * len(columns))
        values, start = columns[column], int(rng.random() * len(people))
        one = other = values[people[start]]
        for step in range(1, len(people)):
            other = values[people[start - step]]
            if other != one:
                break
        if one == other:
            continue
        cut = one if one < other else other
        for group in range(len(low)):
            low[group] = 0
        for person in people:
            low[codes[person]] += values[person] <= cut
        low_sum = low_squares = high_sum = high_squares = 0.0
        for group in range(len(low)):
            below = low[group] * weights[group]
            above = everyone[group] - below
            low_sum, low_squares = low_sum + below, low_squares + below**2
            high_sum, high_squares = high_sum + above, high_squares + above**2
        purity = low_squares / low_sum + high_squares / high_sum
        if purity > best:
            best, best_column, best_cut = purity, column, cut
    return best_column, best_cut


@subroutine
def _weigh(people: np.ndarray, codes: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> float:
    """Fill `totals` with each group's weight among some people, and give their sum."""
    total = 0.0
    for group in range(len(totals)):
        totals[group] = 0
    for person in people:
        totals[codes[person]] += weights[codes[person]]
    for each in totals:
        total += each
    return total


@subroutine
def _partition(people: np.ndarray, values: np.ndarray, cut: float, spare: np.ndarray) -> int:
    """Move those at or below the cut to the front, both sides in their order, and count them."""
    low = 0
    for seen in range(len(people)):
        person = people[seen]
        people[low], spare[seen - low] = person, person
        low += values[person] <= cut
    for place in range(low, len(people)):
        people[place] = spare[place - low]
    return low
