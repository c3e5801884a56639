"""Spreading attributes along the edges, without ever forming a power of the operator."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from operator import iadd

import numpy as np
from scipy import sparse

from fairgraph_core._utils.sparse_products import multiply, row_sums


@dataclass(frozen=True)
class Operator:
    """One hop, diag(left) · W · diag(right) + diag(own), over edges with the weights W.

    An `exact` one is slower, and gives the same bits however the nodes are ordered.
    """

    weights: sparse.csr_array
    left: np.ndarray
    right: np.ndarray
    own: np.ndarray
    exact: bool = False

    @classmethod
    def normalised(
        cls, weights: sparse.csr_array, alpha: float = 1.0, self_loops: bool = True
    ) -> Operator:
        """α · D^-½ W D^-½ + (1 − α) · I, where an isolated node keeps its own value.

        With `self_loops`, W + I takes the place of W. The defaults give GCN's operator, in which
        both D count what a node takes in. Without them the second counts what it sends, so that
        the unit of the weights does not matter where some nodes only send.
        """
        strengths = strengths_of(weights)
        degrees = np.where(strengths == 0, 1, strengths + self_loops)
        own = np.where(strengths == 0, 1, 1 - alpha + self_loops * alpha / degrees)
        sent = degrees if self_loops else strengths_of(weights.T)
        return cls(weights, alpha * degrees**-0.5, np.where(sent == 0, 1, sent) ** -0.5, own)

    @classmethod
    def mean(cls, weights: sparse.csr_array) -> Operator:
        """GraphSAGE's D⁻¹ W, which gives an isolated node 0."""
        strengths = strengths_of(weights)
        left = 1 / np.where(strengths == 0, 1, strengths)
        return cls(weights, left, np.ones_like(left), np.zeros_like(left))

    @classmethod
    def scaled_sum(cls, weights: sparse.csr_array, scale: float | None = None) -> Operator:
        """GIN's W + I, times one constant: `scale`, or else the `sum_scale` of this graph."""
        left = np.full(weights.shape[0], scale or sum_scale(weights), dtype=np.float32)
        return cls(weights, left, np.ones_like(left), left)

    def exactly(self) -> Operator:
        return replace(self, exact=True)

    def __matmul__(self, values: np.ndarray) -> np.ndarray:
        """One channel, or nodes × channels, after the hop.

        >>> path = sparse.csr_array([[0, 1, 0], [1, 0, 0], [0, 0, 0]], dtype=np.float32)
        >>> Operator.normalised(path, 0.5, self_loops=False) @ np.array([4, 0, 6])
        array([2., 2., 6.], dtype=float32)
        """
        return multiply(self.weights, values, self.right, self.left, self.own, self.exact)


def propagate(operator: Operator, values: np.ndarray, hops: int) -> list[np.ndarray]:
    """[X, P X, …, P^H X] for a nodes × channels matrix X."""
    spread = [values]
    for _ in range(hops):
        spread.append(operator @ spread[-1])
    return spread


def blend(hops: list[np.ndarray], weights: list[float]) -> np.ndarray:
    """R = β₁ P X + … + β_H P^H X, from the list that `propagate` returns."""
    return reduce(iadd, (weight * hop for weight, hop in zip(weights, hops[1:], strict=True)))


def sum_scale(weights: sparse.csr_array) -> float:
    """A constant for GIN's sums, which the next linear layer could absorb.

    Without it, a hundred neighbours make logits in the thousands and training never settles.
    """
    return float(np.square(strengths_of(weights) + 1).mean() ** -0.5)


def strengths_of(weights: sparse.sparray) -> np.ndarray:
    if weights.format == "csr":
        return row_sums(weights)
    return weights.astype(np.float32, copy=False) @ np.ones(weights.shape[1], dtype=np.float32)
