"""Each backbone's sum over neighbours, as one sparse product in either direction."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag


class Aggregation:
    """The operator diag(left) · A · diag(right), with self-loops in A if `loops`.

    It applies to channels × nodes. A is symmetric, so the gradient only swaps the two scales.
    """

    def __init__(
        self,
        adjacency: sparse.csr_array,
        device: torch.device,
        *,
        left: np.ndarray,
        right: np.ndarray,
        loops: bool,
    ) -> None:
        self.neighbours = torch.tensor(adjacency.indices, dtype=torch.int32, device=device)
        self.starts = torch.tensor(adjacency.indptr, dtype=torch.int32, device=device)
        self.left = torch.tensor(left, dtype=torch.float32, device=device)
        self.right = torch.tensor(right, dtype=torch.float32, device=device)
        self.loops = loops

    def __call__(self, values: Tensor) -> Tensor:
        return _Aggregate.apply(values, self)

    def product(self, values: Tensor, before: Tensor, after: Tensor) -> Tensor:
        scaled = values * before
        # A 0/1 CSR product is a sum of bags. This kernel reads no values, is quicker than
        # torch.sparse.mm and SciPy on a few channels, and adds in a fixed order on CUDA too.
        sums = embedding_bag(
            self.neighbours,
            scaled.T.contiguous(),
            self.starts,
            mode="sum",
            include_last_offset=True,
        ).T.contiguous()
        return (sums.add_(scaled) if self.loops else sums).mul_(after)


class _Aggregate(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, operator: Aggregation) -> Tensor:
        context.operator = operator
        return operator.product(values, operator.right, operator.left)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        operator = context.operator
        return operator.product(gradient, operator.left, operator.right), None


def normalised_sum(adjacency: sparse.csr_array, device: torch.device) -> Aggregation:
    """GCN's D^-½ (A + I) D^-½."""
    scale = (np.diff(adjacency.indptr) + 1.0) ** -0.5
    return Aggregation(adjacency, device, left=scale, right=scale, loops=True)


def neighbour_mean(adjacency: sparse.csr_array, device: torch.device) -> Aggregation:
    """GraphSAGE's D⁻¹ A, which gives an isolated node 0."""
    scale = 1 / np.diff(adjacency.indptr).clip(1)
    return Aggregation(adjacency, device, left=scale, right=np.ones(1), loops=False)


def scaled_sum(adjacency: sparse.csr_array, device: torch.device) -> Aggregation:
    """GIN's A + I, over one constant for the whole graph.

    The next linear layer can absorb a constant, so the model is still GIN. Without it, a hundred
    neighbours make logits in the thousands and training never settles.
    """
    typical = np.sqrt(np.square(np.diff(adjacency.indptr) + 1.0).mean(keepdims=True))
    return Aggregation(adjacency, device, left=1 / typical, right=np.ones(1), loops=True)
