"""What a two-layer GCN sees of each node, and how that changes with each pair's weight."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from fairgraph_core._utils.linear_algebra import row_dots
from fairgraph_core._utils.sparse_products import pair_products, side_by_side
from fairgraph_core.graph.propagation import Operator
from fairgraph_core.mitigation.candidates import Pairs


class GcnView:
    """The features [X, SX, S²X, log(1 + degree)], with S = (D + I)^-½ (A + I) (D + I)^-½."""

    def __init__(
        self, weights: sparse.csr_array, values: np.ndarray, flipped: sparse.csr_array | None = None
    ) -> None:
        """`flipped` is the transpose of the weights. The gradient needs it if they are directed."""
        operator = Operator.normalised(weights)
        self._back = operator if flipped is None else replace(operator, weights=flipped)
        self._degrees = 1 / operator.own[:, None]
        once = operator @ values
        self._hops = [values, once, operator @ once]
        self.features = side_by_side([*self._hops, np.log(self._degrees)])

    def pair_gradient(self, pairs: Pairs, gradient: np.ndarray) -> np.ndarray:
        """Carry a gradient by feature back to the weight of each pair."""
        values, once, twice = self._hops
        _, by_once, by_twice = np.split(gradient[:, :-1], 3, axis=1)
        by_twice = np.ascontiguousarray(by_twice)
        returned = self._back @ by_twice
        by_once = by_once + returned
        # A node's degree scales both what it receives and what it sends.
        by_scale = (
            row_dots(by_twice, twice)
            + row_dots(returned + by_once, once)
            + row_dots(self._back @ by_once, values)
        )
        by_degree = (gradient[:, -1:] - by_scale / 2) / self._degrees
        scale = self._degrees**-0.5
        wanted, sent = [by_twice, by_once, by_degree / scale], [once, values, 1 / scale]
        return pair_products(pairs.pattern, wanted, sent, pairs.weights, scale)
