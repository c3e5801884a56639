"""Sparse products that ask for each neighbour's row well before they need it.

On a large graph nearly every such row is a cache miss, and waiting for them one at a time is most
of what SciPy's product costs.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic
from scipy import sparse

from fairgraph_core.threads import kernel, split_range

_AHEAD = 16
_CACHE_LINE = 64


def multiply(matrix: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """`matrix @ values` in float32, for one channel or a nodes × channels matrix."""
    if values.ndim == 1:
        return multiply(matrix, values[:, None])[:, 0]
    values = np.ascontiguousarray(values, dtype=np.float32)
    product = np.empty((matrix.shape[0], values.shape[1]), dtype=np.float32)
    starts, ends = matrix.indptr[:-1], matrix.indptr[1:]
    split_range(
        lambda rows: _multiply(
            starts[rows], ends[rows], matrix.indices, matrix.data, values, product[rows]
        ),
        len(product),
        values.shape[1] * matrix.nnz // len(product),
    )
    return product


def pair_products(pattern: sparse.csr_array, halves: np.ndarray) -> np.ndarray:
    """left[i] · right[j] + right[i] · left[j] for each entry (i, j), given [left, right]."""
    products = np.empty(pattern.nnz, dtype=np.float32)
    starts, ends = pattern.indptr[:-1], pattern.indptr[1:]

    def work(entries: slice) -> None:
        # Rows of a triangular pattern differ in length, so the work is split by entries.
        rows = slice(*np.searchsorted(starts, [entries.start, entries.stop]))
        _pair_products(starts[rows], ends[rows], pattern.indices, halves[rows], halves, products)

    split_range(work, pattern.nnz, halves.shape[1])
    return products


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = flag(0), flag(3), flag(1)
        builder.call(
            function, [builder.inttoptr(arguments[0], pointer), for_reading, keep_close, is_data]
        )

    return types.void(types.intp), emit


@kernel
def _prefetch_row(base: int, stride: int, row: int) -> None:
    for offset in range(0, stride, _CACHE_LINE):
        _prefetch(base + row * stride + offset)
    _prefetch(base + (row + 1) * stride - 1)


@kernel
def _entry(columns: np.ndarray, weights: np.ndarray, entry: int, end: int) -> tuple[Any, Any]:
    """An entry's column and weight. Past the end of its row, the weight is 0."""
    place = np.uintp(min(entry, end - 1))
    return np.uintp(columns[place]), weights[place] * np.float32(entry < end)


@kernel
def _multiply(
    starts: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    values: np.ndarray,
    product: np.ndarray,
) -> None:
    base, stride = np.intp(values.ctypes.data), values.strides[0]
    for row in range(len(starts)):
        total = product[row]
        total[:] = 0
        # Four neighbours a pass, since a pass over so few channels is mostly overhead.
        for entry in range(starts[row], ends[row], 4):
            for coming in range(entry + _AHEAD, min(entry + _AHEAD + 4, len(columns))):
                _prefetch_row(base, stride, columns[np.uintp(coming)])
            a, weight_a = _entry(columns, weights, entry, ends[row])
            b, weight_b = _entry(columns, weights, entry + 1, ends[row])
            c, weight_c = _entry(columns, weights, entry + 2, ends[row])
            d, weight_d = _entry(columns, weights, entry + 3, ends[row])
            for channel in range(len(total)):
                total[channel] += (
                    weight_a * values[a, channel]
                    + weight_b * values[b, channel]
                    + weight_c * values[c, channel]
                    + weight_d * values[d, channel]
                )


@kernel
def _pair_products(
    starts: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    own_halves: np.ndarray,
    halves: np.ndarray,
    products: np.ndarray,
) -> None:
    base, stride = np.intp(halves.ctypes.data), halves.strides[0]
    half, swapped = halves.shape[1] // 2, np.empty(halves.shape[1], dtype=np.float32)
    for row in range(len(starts)):
        for channel in range(half):
            swapped[channel] = own_halves[row, half + channel]
            swapped[half + channel] = own_halves[row, channel]
        for entry in range(starts[row], ends[row]):
            _prefetch_row(base, stride, columns[np.uintp(min(entry + _AHEAD, len(columns) - 1))])
            neighbour, total = halves[np.uintp(columns[np.uintp(entry)])], np.float32(0)
            for channel in range(len(swapped)):
                total += swapped[channel] * neighbour[channel]
            products[np.uintp(entry)] = total
