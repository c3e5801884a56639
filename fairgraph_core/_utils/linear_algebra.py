"""Small dense computations."""

import numpy as np

from fairgraph_core._utils.devices import CPU, Array, array_module

_SAMPLE = 20_000


def principal_axes(values: np.ndarray, count: int) -> np.ndarray:
    """The leading principal axes (as columns), from evenly spaced rows of a large matrix."""
    sample = values[:: -(-len(values) // _SAMPLE)]
    sample = sample - sample.mean(axis=0, dtype=np.float64).astype(sample.dtype)
    if count < len(sample) < sample.shape[1]:  # The rows span fewer directions than there are.
        axes = sample.T @ np.linalg.eigh(sample @ sample.T)[1][:, ::-1][:, :count]
        return np.linalg.qr(axes)[0].astype(np.float32)
    return np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :count].astype(np.float32)


def matrix_power(symmetric: np.ndarray, power: float) -> np.ndarray:
    """A power of a positive definite matrix."""
    values, vectors = np.linalg.eigh(symmetric)
    return (vectors * values.clip(1e-12) ** power) @ vectors.T


def batched_product(left: Array, right: Array) -> Array:
    """`left @ right`. NumPy's own is seven times slower where the inner dimension is 1."""
    return left * right if left.shape[-1] == 1 else left @ right


def row_dots(first: Array, second: Array, device: str = CPU) -> Array:
    """The dot product of each pair of rows, as a column."""
    return array_module(device).einsum("nc,nc->n", first, second)[:, None]
