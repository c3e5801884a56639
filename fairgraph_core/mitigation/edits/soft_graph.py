"""Propagation over a learnt, weighted adjacency, with a gradient that stays sparse."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.mitigation.edits.products import CpuProducts, GpuProducts


class SoftGraph:
    """Ã on a fixed set of pairs. Each pair has one strength from 0 to 1, a factor on its weights.

    P̃ = α · D^-½ Ã D^-½ + (1 − α) · I, except that a degree below a floor counts as the floor and
    the node keeps the rest of its own value. The floor is one typical edge, or the node's own
    degree if that is less. So P̃ is P on the graph as it came, and has no pole at degree 0.
    """

    def __init__(self, pairs: Pairs, alpha: float, hops: int, device: torch.device) -> None:
        self.alpha, self.hops = alpha, hops
        if pairs.weights is not None and pairs.weights.any():
            heaviest = pairs.weights.max(axis=1)
            pairs = replace(pairs, weights=pairs.weights / np.median(heaviest[heaviest > 0]))
        self.products = CpuProducts(pairs) if device.type == "cpu" else GpuProducts(pairs, device)
        self.floors = [torch.ones(1, device=device)]
        if pairs.weights is not None:
            linked = torch.tensor(pairs.linked, dtype=torch.float32, device=device)
            degrees = [each.degrees for each in self.products.matrices(linked)]
            self.floors = [torch.where(each > 0, each.clamp(max=1), 1) for each in degrees]

    def propagate(self, weights: Tensor, values: Tensor) -> tuple[Tensor, ...]:
        """P̃X … P̃^H X, differentiable in the weights."""
        return _Propagate.apply(weights, values, self)


class _Propagate(torch.autograd.Function):
    """Autograd's own gradient for a sparse product passes through a dense N × N matrix.

    The lists hold what a node takes in and then what it sends, or one entry for both.
    """

    @staticmethod
    def forward(ctx: Any, weights: Tensor, values: Tensor, graph: SoftGraph) -> tuple[Tensor, ...]:
        matrices = graph.products.matrices(weights.detach())
        degrees = [each.degrees for each in matrices]
        scales = [
            (graph.alpha / each.maximum(floor)).sqrt()
            for each, floor in zip(degrees, graph.floors, strict=True)
        ]
        own = 1 - graph.alpha * (degrees[0] / graph.floors[0]).clamp(max=1)
        hops, received = [values], []
        for _ in range(graph.hops):
            received.append(matrices[0].times(hops[-1], scales[-1], scales[0]))
            hops.append(torch.addcmul(received[-1], own, hops[-1]))
        ctx.graph, ctx.flipped, ctx.degrees, ctx.scales = graph, matrices[-1], degrees, scales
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
            returned = ctx.flipped.times(gradient, scales[0], scales[-1])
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
        return graph.products.by_pair(left, right), None, None


def _row_dots(first: Tensor, second: Tensor) -> Tensor:
    return (first * second) @ first.new_ones(first.shape[1], 1)
