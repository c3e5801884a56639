"""What a two-layer GCN sees of each node, and how that changes with each pair's weight."""

import numpy as np
from scipy import sparse

from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.threads import kernel, split_range


class GcnView:
    """The features [X, SX, S²X, log(1 + degree)], with S = (D + I)^-½ (A + I) (D + I)^-½."""

    def __init__(self, adjacency: sparse.csr_array, values: np.ndarray) -> None:
        self._adjacency = adjacency
        self._degrees = (adjacency @ np.ones((len(values), 1), dtype=values.dtype)) + 1
        self._scale = self._degrees**-0.5
        once = self._spread(values)
        self._hops = [values, once, self._spread(once)]
        self.features = np.hstack([*self._hops, np.log(self._degrees)])

    def pair_gradient(self, pairs: Pairs, gradient: np.ndarray) -> np.ndarray:
        """Carry a gradient by feature back to the weight of each pair."""
        values, once, twice = self._hops
        _, by_once, by_twice = np.split(gradient[:, :-1], 3, axis=1)
        returned = self._spread(by_twice)
        by_once = by_once + returned
        # A node's degree scales both what it receives and what it sends.
        by_scale = (
            _row_dots(by_twice, twice)
            + _row_dots(returned + by_once, once)
            + _row_dots(self._spread(by_once), values)
        )
        by_degree = (gradient[:, -1] - by_scale / 2) / self._degrees[:, 0]
        ends = np.hstack([by_twice, by_once, once, values])
        ends *= self._scale
        slopes = np.empty(len(pairs.linked), dtype=values.dtype)
        first, second = pairs.first, pairs.second
        split_range(
            lambda part: _pair_slopes(first[part], second[part], ends, by_degree, slopes[part]),
            len(slopes),
            ends.shape[1],
        )
        return slopes

    def _spread(self, values: np.ndarray) -> np.ndarray:
        scaled = self._scale * values
        return (self._adjacency @ scaled + scaled) * self._scale


def _row_dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("nc,nc->n", first, second)


@kernel
def _pair_slopes(
    first: np.ndarray, second: np.ndarray, ends: np.ndarray, own: np.ndarray, slopes: np.ndarray
) -> None:
    """A row of `ends` holds what the node wants to receive, then what it sends."""
    half = ends.shape[1] // 2
    for pair in range(len(slopes)):
        i, j = first[pair], second[pair]
        wants_i, sends_i, wants_j, sends_j = (
            ends[i, :half],
            ends[i, half:],
            ends[j, :half],
            ends[j, half:],
        )
        slope = own[i] + own[j]
        for channel in range(half):
            slope += wants_i[channel] * sends_j[channel] + wants_j[channel] * sends_i[channel]
        slopes[pair] = slope
