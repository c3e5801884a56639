"""Propagation over a learnt, weighted adjacency, with a gradient that stays sparse."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fairgraph_core._utils.devices import CPU, Array, array_module, floats_on
from fairgraph_core._utils.linear_algebra import row_dots
from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.mitigation.edits.products import CpuProducts, GpuProducts, Matrix


class Spread(NamedTuple):
    """X, P̃X … P̃^H X, and what carries a gradient by hops 1 … H back to the pairs' strengths."""

    hops: list[Array]
    by_pair: Callable[[Sequence[Array]], Array]


class SoftGraph:
    """Ã on a fixed set of pairs. Each pair has one strength from 0 to 1, a factor on its weights.

    P̃ = α · D^-½ Ã D^-½ + (1 − α) · I, except that a degree below a floor counts as the floor and
    the node keeps the rest of its own value. The floor is one typical edge, or the node's own
    degree if that is less. So P̃ is P on the graph as it came, and has no pole at degree 0.

    Lists of matrices, scales and floors hold what a node takes in and then what it sends, or one
    entry for both.
    """

    def __init__(self, pairs: Pairs, alpha: float, hops: int, device: str) -> None:
        self._xp = xp = array_module(device)
        self._alpha, self._hops, self._device = alpha, hops, device
        if pairs.weights is not None and pairs.weights.any():
            heaviest = pairs.weights.max(axis=1)
            pairs = replace(pairs, weights=pairs.weights / np.median(heaviest[heaviest > 0]))
        self._products = CpuProducts(pairs) if device == CPU else GpuProducts(pairs, device)
        self._floors = [xp.ones(1, dtype=xp.float32, device=device)]
        if pairs.weights is not None:
            linked = floats_on(device, pairs.linked)
            degrees = [each.degrees for each in self._products.matrices(linked)]
            self._floors = [xp.where(each > 0, each.clip(max=1), 1) for each in degrees]

    def propagate(self, strengths: Array, values: Array) -> Spread:
        matrices = self._products.matrices(strengths)
        scales = [
            (self._alpha / self._xp.maximum(each.degrees, floor)) ** 0.5
            for each, floor in zip(matrices, self._floors, strict=True)
        ]
        own = 1 - self._alpha * (matrices[0].degrees / self._floors[0]).clip(max=1)
        hops = [values]
        for _ in range(self._hops):
            hops.append(matrices[0].times(hops[-1], scales[-1], scales[0], own))
        return Spread(hops, partial(self._by_pair, matrices, scales, own, hops))

    def _by_pair(
        self,
        matrices: list[Matrix],
        scales: list[Array],
        own: Array,
        hops: list[Array],
        by_hop: Sequence[Array],
    ) -> Array:
        """The gradient by each pair's strength. Autograd's would pass through an N × N matrix."""
        xp, floors, dots = self._xp, self._floors, partial(row_dots, device=self._device)
        by_scales, by_own = [xp.zeros_like(each) for each in scales], xp.zeros_like(own)
        sent, wanted, returned = [], [], 0
        for hop in reversed(range(self._hops)):
            gradient = by_hop[hop] + returned
            sent.append(scales[-1] * hops[hop])
            wanted.append(scales[0] * gradient)
            returned = matrices[-1].times(gradient, scales[0], scales[-1], own)
            kept = dots(gradient, hops[hop])
            by_scales[0] += dots(gradient, hops[hop + 1]) - own * kept
            by_scales[-1] += dots(returned, hops[hop]) - own * kept
            by_own += kept
        below_floor = [-self._alpha * by_own / floors[0], xp.zeros_like(own)]
        by_taken, *by_sent = (
            xp.where(of.degrees >= floor, -0.5 * by_scale / xp.maximum(of.degrees, floor), below)
            for of, floor, by_scale, below in zip(
                matrices, floors, by_scales, below_floor, strict=False
            )
        )
        ones = xp.ones_like(own)
        left, right = [*wanted, by_taken, *[ones] * len(by_sent)], [*sent, ones, *by_sent]
        return self._products.by_pair(left, right)
