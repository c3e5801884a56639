"""Propagation over a learnt, weighted adjacency, with a gradient that stays sparse."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from fairgraph_core._utils.sparse_products import pair_products, side_by_side
from fairgraph_core.mitigation.candidates import Pairs

Multiply = Callable[[Tensor], Tensor]


class SoftGraph:
    """Ã on a fixed set of pairs. Each pair has one strength from 0 to 1, a factor on its weights.

    P̃ = α · D^-½ Ã D^-½ + (1 − α) · I, except that a degree below a floor counts as the floor and
    the node keeps the rest of its own value. The floor is one typical edge, or the node's own
    degree if that is less. So P̃ is P on the graph as it came, and has no pole at degree 0.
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
        self._sizes: np.ndarray | None = None
        self._by_entry: list[Tensor] = []
        self.floors = [torch.ones(1, device=device)]
        if pairs.weights is not None and len(pairs.weights):
            self._sizes = sizes = pairs.weights / np.median(pairs.weights.max(axis=1))
            is_lower = (mirrored.tocoo(copy=False).row > mirrored.indices).astype(np.int8)
            sides = [is_lower, 1 - is_lower][: 1 + (sizes[:, 0] != sizes[:, 1]).any()]
            self._by_entry = [torch.from_numpy(sizes[mirrored.data, at]).to(device) for at in sides]
            ones = torch.ones(mirrored.shape[0], 1, device=device)
            degrees = [each(ones) for each in self.multipliers(ones.new_tensor(pairs.linked))]
            self.floors = [torch.where(each > 0, each.clamp(max=1), 1) for each in degrees]

    def propagate(self, weights: Tensor, values: Tensor) -> tuple[Tensor, ...]:
        """P̃X … P̃^H X, differentiable in the weights."""
        return _Propagate.apply(weights, values, self)

    def multipliers(self, weights: Tensor) -> list[Multiply]:
        """The product with Ã and, if that differs, with its transpose.

        As a sum of bags it is quicker than torch's sparse product.
        """
        entries = weights.detach().index_select(0, self._pair_of_entry)
        bags = partial(
            embedding_bag, self._neighbours, offsets=self._starts, mode="sum",
            include_last_offset=True,
        )  # fmt: skip
        weighted = [entries * sizes for sizes in self._by_entry] or [entries]
        return [partial(bags, per_sample_weights=each) for each in weighted]

    def pair_products(self, left: list[Tensor], right: list[Tensor]) -> Tensor:
        """left[i] · right[j] + right[i] · left[j] for each pair (i, j), each times its weight."""
        if self._upper is None:
            halves = side_by_side([block.numpy() for block in left + right])
            return torch.from_numpy(pair_products(self._pattern, halves, self._sizes))
        one, other = torch.cat(left, dim=1), torch.cat(right, dim=1)
        terms = torch.column_stack([
            torch.sparse.sampled_addmm(self._upper, rows, columns.T, beta=0).values()
            for rows, columns in ((one, other), (other, one))
        ])  # fmt: skip
        return (terms if self._sizes is None else terms * terms.new_tensor(self._sizes)).sum(1)


class _Propagate(torch.autograd.Function):
    """Autograd's own gradient for a sparse product passes through a dense N × N matrix.

    The lists hold what a node takes in and then what it sends, or one entry for both.
    """

    @staticmethod
    def forward(ctx: Any, weights: Tensor, values: Tensor, graph: SoftGraph) -> tuple[Tensor, ...]:
        products = graph.multipliers(weights)
        degrees = [multiply(values.new_ones(len(values), 1)) for multiply in products]
        scales = [
            (graph.alpha / each.maximum(floor)).sqrt()
            for each, floor in zip(degrees, graph.floors, strict=True)
        ]
        own = 1 - graph.alpha * (degrees[0] / graph.floors[0]).clamp(max=1)
        hops, received = [values], []
        for _ in range(graph.hops):
            received.append(products[0](scales[-1] * hops[-1]).mul_(scales[0]))
            hops.append(torch.addcmul(received[-1], own, hops[-1]))
        ctx.graph, ctx.multiply_back, ctx.degrees, ctx.scales = graph, products[-1], degrees, scales
        ctx.save_for_backward(own, *hops[:-1], *received)
        return tuple(hops[1:])

    @staticmethod
    def backward(ctx: Any, *hop_gradients: Tensor) -> tuple[Tensor, None, None]:
        graph, degrees, scales, floors = ctx.graph, ctx.degrees, ctx.scales, ctx.graph.floors
        own, *saved = ctx.saved_tensors
        inputs, received = saved[: graph.hops], saved[graph.hops :]
        gradient = torch.zeros_like(inputs[0])
        by_scales, by_own = [torch.zeros_like(each) for each in scales], torch.zeros_like(own)
        sent, wanted = [], []
        for hop in reversed(range(graph.hops)):
            gradient = gradient + hop_gradients[hop]
            sent.append(scales[-1] * inputs[hop])
            wanted.append(scales[0] * gradient)
            returned = ctx.multiply_back(wanted[-1]).mul_(scales[-1])
            by_scales[0] += _row_dots(gradient, received[hop])
            by_scales[-1] += _row_dots(returned, inputs[hop])
            by_own += _row_dots(gradient, inputs[hop])
            gradient = returned.addcmul_(own, gradient)
        below_floor = [-graph.alpha * by_own / floors[0], torch.zeros_like(own)]
        by_taken, *by_sent = (
            torch.where(degree >= floor, -0.5 * by_scale / degree.maximum(floor), below)
            for degree, floor, by_scale, below in zip(
                degrees, floors, by_scales, below_floor, strict=False
            )
        )
        ones = torch.ones_like(own)
        left, right = [*wanted, by_taken, *[ones] * len(by_sent)], [*sent, ones, *by_sent]
        return graph.pair_products(left, right), None, None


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
