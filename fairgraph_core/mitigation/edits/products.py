"""The sparse products that EDITS needs: by our own kernels, or on a GPU by torch's."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from fairgraph_core._utils.devices import Array, array_module
from fairgraph_core._utils.sparse_products import multiply, multiply_on_gpu, pair_products
from fairgraph_core.graph.propagation import strengths_of
from fairgraph_core.mitigation.candidates import Pairs


class Matrix(NamedTuple):
    """Ã's row sums, and the function from X, b, a and c to a · Ã (b · X) + c · X."""

    degrees: Array
    times: Callable[[Array, Array, Array, Array], Array]


class CpuProducts:
    def __init__(self, pairs: Pairs) -> None:
        self._pairs = pairs

    def matrices(self, strengths: np.ndarray) -> list[Matrix]:
        """Ã and, if that differs, its transpose."""
        graphs = self._pairs.graphs(strengths)
        return [Matrix(strengths_of(each)[:, None], partial(multiply, each)) for each in graphs]

    def by_pair(self, left: list[np.ndarray], right: list[np.ndarray]) -> np.ndarray:
        """left[i] · right[j] + right[i] · left[j] for each pair (i, j), each times its weight."""
        return pair_products(self._pairs.pattern, left, right, self._pairs.weights)


class GpuProducts:
    """The same as `CpuProducts`."""

    def __init__(self, pairs: Pairs, device: str) -> None:
        self._torch = torch = array_module(device)
        tensor, both, upper = partial(torch.tensor, device=device), pairs.mirrored, pairs.pattern
        self._starts, self._neighbours, self._pair_of_entry = (
            tensor(array, dtype=torch.int32) for array in (both.indptr, both.indices, both.data)
        )
        self._sizes = [tensor(each) for each in pairs.sizes]
        self._weights = 1 if pairs.weights is None else tensor(pairs.weights)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
            self._upper = torch.sparse_csr_tensor(
                tensor(upper.indptr).int(), tensor(upper.indices).int(),
                torch.zeros(upper.nnz, device=device), upper.shape, check_invariants=False,
            )  # fmt: skip

    def matrices(self, strengths: Array) -> list[Matrix]:
        def times(weights: Array, values: Array, before: Array, after: Array, own: Array) -> Array:
            sums = multiply_on_gpu(self._starts, self._neighbours, weights, before * values)
            return after * sums + own * values

        entries = strengths.index_select(0, self._pair_of_entry)
        ones = strengths.new_ones(len(self._starts) - 1, 1)
        return [
            Matrix(times(each, ones, 1, 1, 0), partial(times, each))
            for each in [entries * sizes for sizes in self._sizes] or [entries]
        ]

    def by_pair(self, left: list[Array], right: list[Array]) -> Array:
        torch = self._torch
        one, other = torch.cat(left, dim=1), torch.cat(right, dim=1)
        terms = [
            torch.sparse.sampled_addmm(self._upper, rows, columns.T, beta=0).values()
            for rows, columns in ((one, other), (other, one))
        ]
        return (torch.column_stack(terms) * self._weights).sum(1)
