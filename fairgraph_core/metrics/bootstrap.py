"""Resampling nodes, at a cost that does not grow with the graph."""

from copy import copy
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import ndtri

RESAMPLES = 1000
_MOST_BUCKETS = 1000
_TAIL = 0.025


class Bootstrap:
    """One set of resamples, shared by every model so that changes are paired.

    Nodes are assigned at random to buckets and the buckets are resampled. Up to 1,000 nodes, a
    bucket is one node and this is the ordinary bootstrap.
    """

    def __init__(self, node_count: int, seed: int) -> None:
        generator = np.random.default_rng([seed, RESAMPLES])
        buckets = min(node_count, _MOST_BUCKETS)
        self._bucket = generator.permutation(node_count) % buckets
        drawn = generator.multinomial(buckets, np.full(buckets, 1 / buckets), RESAMPLES)
        self._weights = np.ascontiguousarray(np.vstack([np.ones(buckets), drawn]).T)

    def among(self, chosen: np.ndarray) -> Self:
        """The same resamples, of some of the nodes."""
        part = copy(self)
        part._bucket = self._bucket[chosen]
        return part

    def count(self, cells: np.ndarray, size: int, values: np.ndarray | None = None) -> np.ndarray:
        """Nodes in each of `size` cells: row 0 in the data, and then a row for each resample.

        A node whose cell is negative is not counted. With `values`, those are added up.
        """
        counted = cells >= 0
        amounts = np.ones(counted.sum()) if values is None else values[counted]
        per_bucket = sparse.csr_array(
            (amounts, (cells[counted], self._bucket[counted])),
            shape=(size, len(self._weights)),
        )
        return (per_bucket @ self._weights).T


def interval(values: np.ndarray, choices: int = 1) -> tuple[float, float]:
    """The 95% percentile interval of a figure, given in the data and then in each resample.

    Where the figure is the largest of several `choices`, the interval is widened to match
    (Bonferroni, under a normal approximation).
    """
    value, resampled = values[0], values[1:][~np.isnan(values[1:])]
    if np.isnan(value) or not len(resampled):
        return np.nan, np.nan
    below, above = np.quantile(resampled - value, [_TAIL, 1 - _TAIL])
    widening = ndtri(_TAIL / choices) / ndtri(_TAIL)
    return float(value + min(below, 0) * widening), float(value + max(above, 0) * widening)
