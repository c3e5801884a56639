"""The sparse products that EDITS needs: by our own kernels, or on a GPU by torch's."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from fairgraph_core._utils.sparse_products import multiply, pair_products
from fairgraph_core.graph.propagation import strengths_of
from fairgraph_core.mitigation.candidates import Pairs


class Matrix(NamedTuple):
    """Ã's row sums, and the function from X, b and a to a · Ã (b · X)."""

    degrees: Tensor
    times: Callable[[Tensor, Tensor, Tensor], Tensor]


class CpuProducts:
    def __init__(self, pairs: Pairs) -> None:
        self._pairs = pairs

    def matrices(self, strengths: Tensor) -> list[Matrix]:
        """Ã and, if that differs, its transpose."""

        def times(weights: sparse.csr_array, *tensors: Tensor) -> Tensor:
            values, before, after = (each.detach().numpy() for each in tensors)
            return torch.from_numpy(multiply(weights, values, before, after))

        return [
            Matrix(torch.from_numpy(strengths_of(each))[:, None], partial(times, each))
            for each in self._pairs.graphs(strengths.numpy())
        ]

    def by_pair(self, left: list[Tensor], right: list[Tensor]) -> Tensor:
        """left[i] · right[j] + right[i] · left[j] for each pair (i, j), each times its weight."""
        one, other = ([block.numpy() for block in half] for half in (left, right))
        return torch.from_numpy(pair_products(self._pairs.pattern, one, other, self._pairs.weights))


class GpuProducts:
    """The same as `CpuProducts`. A sum of bags is quicker than torch's sparse product."""

    def __init__(self, pairs: Pairs, device: torch.device) -> None:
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

    def matrices(self, strengths: Tensor) -> list[Matrix]:
        def times(weights: Tensor, values: Tensor, before: Tensor, after: Tensor) -> Tensor:
            return embedding_bag(
                self._neighbours, before * values, self._starts, mode="sum",
                per_sample_weights=weights, include_last_offset=True,
            ).mul_(after)  # fmt: skip

        entries = strengths.index_select(0, self._pair_of_entry)
        ones = strengths.new_ones(len(self._starts) - 1, 1)
        return [
            Matrix(times(each, ones, ones, ones), partial(times, each))
            for each in [entries * sizes for sizes in self._sizes] or [entries]
        ]

    def by_pair(self, left: list[Tensor], right: list[Tensor]) -> Tensor:
        one, other = torch.cat(left, dim=1), torch.cat(right, dim=1)
        terms = [
            torch.sparse.sampled_addmm(self._upper, rows, columns.T, beta=0).values()
            for rows, columns in ((one, other), (other, one))
        ]
        return (torch.column_stack(terms) * self._weights).sum(1)
