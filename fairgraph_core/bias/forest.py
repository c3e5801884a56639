"""A small forest of extremely randomised trees (Geurts, Ernst and Wehenkel, 2006).

scikit-learn's takes longer to import, and to fit, than a whole audit does. This one keeps no
trees: the people that a tree is tried on go down it while it grows.
"""

import numpy as np

from fairgraph_core._utils.threads import kernel, map_threads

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
        for taught, tried in (halves, halves[::-1]):
            weights = 1 / np.bincount(codes[taught])
            _grow(columns, codes, weights, taught.copy(), tried.copy(), scores, own_rng)
        return scores

    return np.sum(map_threads(two_trees, rng.spawn(_ROUNDS)), axis=0)


@kernel
def _grow(
    columns: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    taught: np.ndarray,
    tried: np.ndarray,
    scores: np.ndarray,
    rng: np.random.Generator,
) -> None:
    waiting, spare = [(taught, tried)], np.empty(len(codes), dtype=taught.dtype)
    while waiting:
        taught, tried = waiting.pop()
        column, cut = -1, 0.0
        if len(taught) >= _SMALLEST_SPLIT:
            column, cut = _best_cut(columns, codes, weights, taught[:_JUDGES], rng)
        if column >= 0:
            low = _partition(taught, columns[column], cut, spare)
            low_tried = _partition(tried, columns[column], cut, spare)
            waiting.append((taught[:low], tried[:low_tried]))
            waiting.append((taught[low:], tried[low_tried:]))
            continue
        shares = _weighed(taught, codes, weights)
        total = shares.sum()
        # One more person, of no group in particular, keeps a tiny leaf from being sure.
        mean, unit = total / len(shares), total + weights.sum() / len(shares)
        for person in tried:
            for group in range(len(shares)):
                scores[person, group] += (shares[group] - mean) / unit


@kernel
def _best_cut(
    columns: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    people: np.ndarray,
    rng: np.random.Generator,
) -> tuple[int, float]:
    """The best of a few random cuts by Gini impurity, or column −1 if none parts the people."""
    everyone, low = _weighed(people, codes, weights), np.empty(len(weights))
    best, best_column, best_cut = 0.0, -1, 0.0
    if everyone[codes[people[0]]] == everyone.sum():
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
        cut, low[:] = min(one, other), 0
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


@kernel
def _weighed(people: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(weights))
    for person in people:
        totals[codes[person]] += weights[codes[person]]
    return totals


@kernel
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
