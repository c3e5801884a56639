"""A propagation operator on a device, as one sparse product in either direction."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from fairgraph_core._utils.arrays import turned
from fairgraph_core._utils.devices import CPU, Array, array_module
from fairgraph_core._utils.sparse_products import multiply_on_gpu, sum_neighbours
from fairgraph_core.graph.propagation import Operator
from fairgraph_core.graph.ties import transposed

_FEW_CHANNELS = 2


Product = Callable[[Array], Array]


class Aggregation:
    """Applies an operator to channels × nodes. Its gradient goes back against the edges."""

    def __init__(self, operator: Operator, device: str) -> None:
        self._operator, self.device = operator, device
        self._prepare = _on_cpu if device == CPU else partial(_on_gpu, device=device)
        self.forwards = self._prepare(operator)

    @cached_property
    def backwards(self) -> Product:
        of = self._operator
        return self._prepare(Operator(transposed(of.weights), of.right, of.left, of.own))


def _on_cpu(operator: Operator) -> Product:
    edges, is_plain = operator.weights, (operator.weights.data == 1).all()
    # Reading the columns is much of what a product of one channel costs.
    narrow = edges.indices.astype(np.uint16) if edges.shape[1] <= 2**16 else edges.indices

    def product(values: np.ndarray) -> np.ndarray:
        if not is_plain or len(values) > _FEW_CHANNELS:
            return turned(operator @ turned(values))
        sums = sum_neighbours(edges.indptr, narrow, operator.right * values)
        return operator.left * sums + operator.own * values

    return product


def _on_gpu(operator: Operator, device: str) -> Product:
    edges, tensor = operator.weights, partial(array_module(device).tensor, device=device)
    starts, columns, weights = map(tensor, (edges.indptr, edges.indices, edges.data))
    left, right, own = map(tensor, (operator.left, operator.right, operator.own))

    def product(values: Array) -> Array:
        return left * multiply_on_gpu(starts, columns, weights, (right * values).T).T + own * values

    return product
