"""Whether a batch of new people is unlike those whom a repair was fitted on."""

import numpy as np
import pandas as pd

from fairgraph_core.graph.encoding import as_numbers, is_category

_FALSE_ALARMS = 0.01  # For a whole batch.
_LEAST_GAP = 0.1  # A smaller one can be certain in a large batch, and still does not matter.
_MOST_OLD = 10_000


def drifted(
    old: pd.DataFrame, old_codes: np.ndarray, new: pd.DataFrame, new_codes: np.ndarray
) -> list[str]:
    """The columns whose distribution has moved, over everyone or within a group.

    The measure is the Kolmogorov–Smirnov distance, with its large-sample limit. A category's
    levels are ordered by how common they were, and a missing value counts as the highest.
    """
    step = -(-len(old) // _MOST_OLD)
    old, old_codes = old[::step], old_codes[::step]
    strata = [(np.ones(len(old), dtype=bool), np.ones(len(new), dtype=bool))]
    for code in np.intersect1d(old_codes[old_codes >= 0], new_codes):
        strata.append((old_codes == code, new_codes == code))
    limit = np.sqrt(np.log(2 * len(strata) * old.shape[1] / _FALSE_ALARMS) / 2)

    def has_moved(name: str) -> bool:
        before, now = _ordered(old[name], new[name])
        return any(_differ(before[were], now[are], limit) for were, are in strata)

    return list(filter(has_moved, old.columns))


def _ordered(old: pd.Series, new: pd.Series) -> list[np.ndarray]:
    if is_category(old):
        levels = old.value_counts().index.astype("str")
        old, new = old.cat.set_categories(levels), new.cat.set_categories(levels)
    return [np.nan_to_num(as_numbers(each), nan=np.inf) for each in (old, new)]


def _differ(first: np.ndarray, second: np.ndarray, limit: float) -> bool:
    first, second = np.sort(first), np.sort(second)
    places = np.concatenate([first, second])
    below = [np.searchsorted(each, places, "right") / len(each) for each in (first, second)]
    noise = limit * np.sqrt(1 / len(first) + 1 / len(second))
    return bool(np.abs(below[0] - below[1]).max() > max(noise, _LEAST_GAP))
