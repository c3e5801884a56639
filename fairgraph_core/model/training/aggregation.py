"""A propagation operator in torch, as one sparse product in either direction."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from fairgraph_core._utils.sparse_products import sum_neighbours
from fairgraph_core.graph.propagation import Operator
from fairgraph_core.graph.ties import transposed

_FEW_CHANNELS = 2

Bags = tuple[Tensor, Tensor, Tensor | None, np.ndarray]
"""A CSR matrix's columns, the starts of its rows, its values unless each is 1, and its columns
in as few bytes as will do, since reading them is much of what a product of one channel costs."""


class Aggregation:
    """Applies an operator to channels × nodes. Its gradient goes back against the edges."""

    def __init__(self, operator: Operator, device: torch.device) -> None:
        self._edges, self._device = operator.weights, device
        self._along = self._bags(operator.weights)
        self._left, self._right, self._own = (
            torch.tensor(each, device=device)
            for each in (operator.left, operator.right, operator.own)
        )

    def __call__(self, values: Tensor) -> Tensor:
        return _Aggregate.apply(values, self)

    def forwards(self, values: Tensor) -> Tensor:
        return self._product(values, self._along, self._right, self._left)

    def backwards(self, gradient: Tensor) -> Tensor:
        return self._product(gradient, self._against, self._left, self._right)

    @cached_property
    def _against(self) -> Bags:
        flipped = transposed(self._edges)
        return self._along if flipped is self._edges else self._bags(flipped)

    def _bags(self, edges: sparse.csr_array) -> Bags:
        return (
            torch.tensor(edges.indices, dtype=torch.int32, device=self._device),
            torch.tensor(edges.indptr, dtype=torch.int32, device=self._device),
            None if (edges.data == 1).all() else torch.tensor(edges.data, device=self._device),
            edges.indices.astype(np.uint16) if edges.shape[1] <= 2**16 else edges.indices,
        )

    def _product(self, values: Tensor, bags: Bags, before: Tensor, after: Tensor) -> Tensor:
        neighbours, starts, weights, narrow = bags
        if weights is None and len(values) <= _FEW_CHANNELS and not values.is_cuda:
            sent = (values * before).detach().contiguous().numpy()
            sums = torch.from_numpy(sum_neighbours(starts.numpy(), narrow, sent))
            return sums.mul_(after).addcmul_(values, self._own)
        # A CSR product is a sum of bags. This kernel is quicker than torch.sparse.mm and SciPy on
        # a few channels, and adds in a fixed order on CUDA too.
        sums = embedding_bag(
            neighbours,
            # `contiguous` would leave one channel's strides as they are, off the fast path.
            (values * before).T.clone(memory_format=torch.contiguous_format),
            starts,
            mode="sum",
            per_sample_weights=weights,
            include_last_offset=True,
        ).T.contiguous()
        return sums.mul_(after).addcmul_(values, self._own)


class _Aggregate(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, operator: Aggregation) -> Tensor:
        context.operator = operator
        return operator.forwards(values)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.operator.backwards(gradient), None
