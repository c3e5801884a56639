"""A propagation operator in torch, as one sparse product in either direction."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from fairgraph_core.graph.propagation import Operator


class Aggregation:
    """Applies an operator to channels × nodes. Its gradient only swaps the two scales."""

    def __init__(self, operator: Operator, device: torch.device) -> None:
        edges = operator.weights
        self.neighbours = torch.tensor(edges.indices, dtype=torch.int32, device=device)
        self.starts = torch.tensor(edges.indptr, dtype=torch.int32, device=device)
        self.weights = None if (edges.data == 1).all() else torch.tensor(edges.data, device=device)
        self.left, self.right, self.own = (
            torch.tensor(each, device=device)
            for each in (operator.left, operator.right, operator.own)
        )

    def __call__(self, values: Tensor) -> Tensor:
        return _Aggregate.apply(values, self)

    def product(self, values: Tensor, before: Tensor, after: Tensor) -> Tensor:
        # A CSR product is a sum of bags. This kernel is quicker than torch.sparse.mm and SciPy on
        # a few channels, and adds in a fixed order on CUDA too.
        sums = embedding_bag(
            self.neighbours,
            # `contiguous` would leave one channel's strides as they are, off the fast path.
            (values * before).T.clone(memory_format=torch.contiguous_format),
            self.starts,
            mode="sum",
            per_sample_weights=self.weights,
            include_last_offset=True,
        ).T.contiguous()
        return sums.mul_(after).addcmul_(values, self.own)


class _Aggregate(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, operator: Aggregation) -> Tensor:
        context.operator = operator
        return operator.product(values, operator.right, operator.left)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        operator = context.operator
        return operator.product(gradient, operator.left, operator.right), None
