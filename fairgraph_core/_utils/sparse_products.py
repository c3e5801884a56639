"""Sparse products that ask for each neighbour's row well before they need it.

On a large graph nearly every such row is a cache miss, and waiting for them one at a time is most
of what SciPy's product costs.
"""

import numpy as np
from scipy import sparse

from fairgraph_core._utils.intrinsics import LANES, prefetch, sum_rows
from fairgraph_core._utils.threads import kernel, split_range

_AHEAD = 24
_CACHED_BYTES = 4_000_000
_BLOCK_ROWS = 1024


def multiply(matrix: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """`matrix @ values` in float32, for one channel or a nodes × channels matrix."""
    values = np.ascontiguousarray(values, dtype=np.float32)
    matrix = matrix.astype(np.float32, copy=False)
    if values.ndim == 1 or values.shape[1] < LANES:
        return matrix @ values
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


@kernel
def sum_neighbours(starts: np.ndarray, columns: np.ndarray, channels: np.ndarray) -> np.ndarray:
    """The product with a 0/1 matrix, for channels × nodes. It is quickest for one or two."""
    sums = np.empty_like(channels)
    for channel, values in enumerate(channels):
        for row in range(len(starts) - 1):
            total = np.float32(0)
            for entry in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
                total += values[np.uintp(columns[entry])]
            sums[channel, row] = total
    return sums


def pair_products(
    pattern: sparse.csr_array, halves: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """left[i] · right[j] + right[i] · left[j] for each entry (i, j), given [left, right].

    `weights` has a row for each entry, with a factor for each of the two terms.
    """
    products = np.empty(pattern.nnz, dtype=np.float32)
    starts, ends = pattern.indptr[:-1], pattern.indptr[1:]

    def work(entries: slice) -> None:
        # Rows of a triangular pattern differ in length, so the work is split by entries.
        rows = slice(*np.searchsorted(starts, [entries.start, entries.stop]))
        _pair_products(
            starts[rows], ends[rows], pattern.indices, halves[rows], halves, weights, products
        )

    split_range(work, pattern.nnz, halves.shape[1])
    return products


def side_by_side(parts: list[np.ndarray]) -> np.ndarray:
    """`np.hstack`, a block of rows at a time, so that the result is written in one pass."""
    joined = np.empty((len(parts[0]), sum(part.shape[1] for part in parts)), dtype=np.float32)

    def work(rows: slice) -> None:
        for start in range(rows.start, rows.stop, _BLOCK_ROWS):
            block = slice(start, min(start + _BLOCK_ROWS, rows.stop))
            np.concatenate([part[block] for part in parts], axis=1, out=joined[block])

    split_range(work, *joined.shape)
    return joined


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
    last_block = stride - LANES * values.itemsize
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        if values.nbytes > _CACHED_BYTES:
            for coming in range(start + _AHEAD, min(end + _AHEAD, len(columns))):
                prefetch(base + columns[np.uintp(coming)] * stride, stride)
        target = np.intp(product.ctypes.data) + row * stride
        for block in range(0, stride, LANES * values.itemsize):
            offset = min(block, last_block)  # The last block overlaps the one before it.
            sum_rows(columns, weights, start, end, base + offset, stride, target + offset)


@kernel
def _pair_products(
    starts: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    own_halves: np.ndarray,
    halves: np.ndarray,
    weights: np.ndarray | None,
    products: np.ndarray,
) -> None:
    base, stride = np.intp(halves.ctypes.data), halves.strides[0]
    half, swapped = halves.shape[1] // 2, np.empty(halves.shape[1], dtype=np.float32)
    for row in range(len(starts)):
        for channel in range(half):
            swapped[channel] = own_halves[row, half + channel]
            swapped[half + channel] = own_halves[row, channel]
        for entry in range(starts[row], ends[row]):
            coming = min(entry + _AHEAD, len(columns) - 1)
            prefetch(base + columns[np.uintp(coming)] * stride, stride)
            neighbour, total = halves[np.uintp(columns[np.uintp(entry)])], np.float32(0)
            if weights is None:
                for channel in range(len(swapped)):
                    total += swapped[channel] * neighbour[channel]
            else:
                back = np.float32(0)
                for channel in range(half):
                    total += swapped[np.uintp(half + channel)] * neighbour[np.uintp(half + channel)]
                    back += swapped[channel] * neighbour[channel]
                total = weights[np.uintp(entry), 0] * total + weights[np.uintp(entry), 1] * back
            products[np.uintp(entry)] = total
