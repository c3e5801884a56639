"""One attribute by itself: how far apart the groups lie in its values, its ranks and its blanks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core._utils.arrays import stable_order
from fairgraph_core.bias.equalise import equalise, matching_quantiles
from fairgraph_core.bias.noise import Readings
from fairgraph_core.bias.permutation_null import Distances, PermutationNull
from fairgraph_core.graph.encoding import as_numbers, has_indicators, pool_rare_levels, scale

_FENCE = 10  # In widths of the range that holds the middle 90% of values.
_FLATTENED_BELOW = 0.5


@dataclass(frozen=True)
class Column:
    """What is known of an attribute beside the W₁ of its values.

    Attributes:
        by_rank, by_blank: W₁ in its ranks, and in having a value. 0 where they would add nothing.
        ranked: The attribute with ranks for numbers, which no extreme value can flatten.
        equalised: That, with the same distribution in every group, blanks included.
        flattened: Whether a few extreme values make up most of its variance.
    """

    by_rank: Readings
    by_blank: Readings
    ranked: pd.Series
    equalised: pd.Series
    flattened: bool = False


class ColumnMeter:
    """Measures attributes one at a time, each from one sort. Ties go by the nodes' `order`."""

    def __init__(
        self, null: PermutationNull, order: np.ndarray, codes: np.ndarray, scaling: str
    ) -> None:
        self._null, self._order, self._scaling = null, order, scaling
        self._codes = codes.astype(np.int16)
        sizes = np.bincount(codes[codes >= 0])
        self._members = np.split(self._by_group(order), sizes.cumsum()[:-1])
        self._quantiles = np.concatenate([matching_quantiles(size, sizes.sum()) for size in sizes])
        nothing = np.zeros((len(null.pairs), null.count + 1))
        self._nothing = Readings.of(Distances(nothing, nothing[:, 0]))

    def measure(self, column: pd.Series, rng: np.random.Generator) -> tuple[Distances, Column]:
        values = as_numbers(column)
        blank, by_blank = np.isnan(values), self._nothing
        if blank.any():
            by_blank = Readings.of(self._null.distances(scale(blank * 1.0, self._scaling)))
        if has_indicators(column):
            distances = self._null.distances(np.where(blank, -1, values), levels=True)
            return distances, Column(
                self._nothing, by_blank, column, self._even_levels(column, rng)
            )
        if blank.any():
            values = np.where(blank, 0 if blank.all() else np.median(values[~blank]), values)
        order = self._order.take(stable_order(values.take(self._order)))
        ascending = values.take(order)
        bounds = np.flatnonzero(np.concatenate([[True], ascending[1:] != ascending[:-1], [True]]))
        ranks = np.repeat((bounds[:-1] + bounds[1:]) / 2, np.diff(bounds))
        forms = [ascending, ranks] if len(bounds) > 3 else [ascending]
        scaled = np.stack([scale(each, self._scaling) for each in forms])
        distances, *of_ranks = self._null.of_sorted(order, scaled)
        ranked = np.empty(len(order), dtype=np.float32)
        ranked[order] = ranks
        return distances, Column(
            by_rank=Readings.of(of_ranks[0]) if of_ranks else self._nothing,
            by_blank=by_blank,
            ranked=pd.Series(ranked, copy=False),
            equalised=self._even_ranks(ranked, order),
            flattened=bool(of_ranks) and _is_flattened(scaled[0]),
        )

    def _by_group(self, order: np.ndarray) -> np.ndarray:
        """The nodes of known group, group by group, and within each as in `order`."""
        codes = self._codes.take(order)
        return order.take(np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :])

    def _even_ranks(self, ranked: np.ndarray, order: np.ndarray) -> pd.Series:
        pooled, even = order[self._codes.take(order) >= 0], ranked.copy()
        even[self._by_group(order)] = ranked.take(pooled.take(self._quantiles))
        return pd.Series(even, copy=False)

    def _even_levels(self, column: pd.Series, rng: np.random.Generator) -> pd.Series:
        levels = pool_rare_levels(column.to_frame()).iloc[:, 0].cat.codes
        return equalise(levels.astype("category"), self._members, rng)


def _is_flattened(ascending: np.ndarray) -> bool:
    tail = -(-(len(ascending) - 1) // 20)
    low, high = ascending[tail], ascending[-1 - tail]
    reach = _FENCE * (high - low)
    usual = ascending[(ascending >= low - reach) & (ascending <= high + reach)]
    return bool(low < high and usual.std() < _FLATTENED_BELOW * ascending.std())
