"""Spreading attributes along the edges, without ever forming a power of the operator."""

import numpy as np
from scipy import sparse

from fairgraph_core._utils.sparse_products import multiply


def propagation_operator(
    adjacency: sparse.csr_array, alpha: float, self_loops: bool = False
) -> sparse.csr_array:
    """P = α · D^-½ A D^-½ + (1 − α) · I, where an isolated node keeps its own value.

    With `self_loops`, A + I takes the place of A. With α = 1 too, that is the GCN operator.

    >>> path = sparse.csr_array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    >>> propagation_operator(path, alpha=0.5) @ np.array([4, 0, 6], dtype=np.float32)
    array([2., 2., 6.], dtype=float32)
    """
    neighbours = np.diff(adjacency.indptr)
    degrees = np.maximum(neighbours + self_loops, 1)
    scale = degrees.astype(np.float32) ** -0.5
    weights = np.repeat(alpha * scale, neighbours) * scale[adjacency.indices]
    own = np.where(neighbours == 0, 1, 1 - alpha + self_loops * alpha / degrees)
    spread = sparse.csr_array((weights, adjacency.indices, adjacency.indptr), adjacency.shape)
    return spread + sparse.diags_array(own.astype(np.float32), format="csr")


def propagate(operator: sparse.csr_array, values: np.ndarray, hops: int) -> list[np.ndarray]:
    """[X, P X, …, P^H X] for a nodes × channels matrix X."""
    spread = [values]
    for _ in range(hops):
        spread.append(multiply(operator, spread[-1]))
    return spread


def blend(hops: list[np.ndarray], weights: list[float]) -> np.ndarray:
    """R = β₁ P X + … + β_H P^H X, from the list that `propagate` returns."""
    return np.asarray(sum(weight * hop for weight, hop in zip(weights, hops[1:], strict=True)))
