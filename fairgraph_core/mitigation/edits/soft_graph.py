"""Propagation over a learnt, weighted adjacency, with a gradient that stays sparse."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from fairgraph_core._utils.sparse_products import pair_products, side_by_side
from fairgraph_core.mitigation.candidates import Pairs


class SoftGraph:
    """Ã on a fixed set of pairs. Each pair has one weight, so Ã is symmetric by construction.

    P̃ = α · D^-½ Ã D^-½ + (1 − α) · I, except that a degree below 1 counts as 1 and the node
    keeps the rest of its own value. That agrees with P on every 0/1 graph, isolated nodes
    included, and has no pole at degree 0.
    """

    def __init__(self, pairs: Pairs, alpha: float, hops: int, device: torch.device) -> None:
        self.alpha, self.hops = alpha, hops
        mirrored = pairs.mirrored()
        self._pattern = pairs.pattern
        self._upper = None if device.type == "cpu" else _csr_tensor(pairs.pattern, device)
        self._starts, self._neighbours, self._pair_of_entry = (
            torch.from_numpy(array).int().to(device)
            for array in (mirrored.indptr, mirrored.indices, mirrored.data)
        )

    def propagate(self, weights: Tensor, values: Tensor) -> tuple[Tensor, ...]:
        """P̃X … P̃^H X, differentiable in the weights."""
        return _Propagate.apply(weights, values, self)

    def multiplier(self, weights: Tensor) -> Callable[[Tensor], Tensor]:
        """The product with Ã. As a sum of bags it is quicker than torch's sparse product."""
        return partial(
            embedding_bag,
            self._neighbours,
            offsets=self._starts,
            mode="sum",
            per_sample_weights=weights.detach().index_select(0, self._pair_of_entry),
            include_last_offset=True,
        )

    def pair_products(self, left: list[Tensor], right: list[Tensor]) -> Tensor:
        """left[i] · right[j] + right[i] · left[j] for each pair (i, j), given blocks of columns."""
        if self._upper is None:
            halves = side_by_side([block.numpy() for block in left + right])
            return torch.from_numpy(pair_products(self._pattern, halves))
        rows, columns = torch.cat(left + right, dim=1), torch.cat(right + left, dim=1)
        return torch.sparse.sampled_addmm(self._upper, rows, columns.T, beta=0).values()


class _Propagate(torch.autograd.Function):
    """Autograd's own gradient for a sparse product passes through a dense N × N matrix."""

    @staticmethod
    def forward(ctx: Any, weights: Tensor, values: Tensor, graph: SoftGraph) -> tuple[Tensor, ...]:
        multiply = graph.multiplier(weights)
        degrees = multiply(values.new_ones(len(values), 1))
        scale = (graph.alpha / degrees.clamp(min=1)).sqrt()
        own = 1 - graph.alpha * degrees.clamp(max=1)
        hops, received = [values], []
        for _ in range(graph.hops):
            received.append(multiply(scale * hops[-1]).mul_(scale))
            hops.append(torch.addcmul(received[-1], own, hops[-1]))
        ctx.graph, ctx.multiply = graph, multiply
        ctx.save_for_backward(degrees, scale, own, *hops[:-1], *received)
        return tuple(hops[1:])

    @staticmethod
    def backward(ctx: Any, *hop_gradients: Tensor) -> tuple[Tensor, None, None]:
        graph = ctx.graph
        degrees, scale, own, *saved = ctx.saved_tensors
        inputs, received = saved[: graph.hops], saved[graph.hops :]
        gradient = torch.zeros_like(inputs[0])
        by_scale, by_own = torch.zeros_like(scale), torch.zeros_like(own)
        sent, wanted = [], []
        for hop in reversed(range(graph.hops)):
            gradient = gradient + hop_gradients[hop]
            sent.append(scale * inputs[hop])
            wanted.append(scale * gradient)
            returned = ctx.multiply(wanted[-1]).mul_(scale)  # Ã is its own transpose.
            by_scale += _row_dots(gradient, received[hop]) + _row_dots(returned, inputs[hop])
            by_own += _row_dots(gradient, inputs[hop])
            gradient = returned.addcmul_(own, gradient)
        by_degree = torch.where(
            degrees >= 1, -0.5 * by_scale / degrees.clamp(min=1), -graph.alpha * by_own
        )
        ones = torch.ones_like(by_degree)
        return graph.pair_products([*wanted, by_degree], [*sent, ones]), None, None


def _row_dots(first: Tensor, second: Tensor) -> Tensor:
    return (first * second).sum(dim=1, keepdim=True)


def _csr_tensor(pattern: sparse.csr_array, device: torch.device) -> Tensor:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
        return torch.sparse_csr_tensor(
            torch.from_numpy(pattern.indptr).int(),
            torch.from_numpy(pattern.indices).int(),
            torch.zeros(pattern.nnz),
            pattern.shape,
            device=device,
            check_invariants=False,
        )
