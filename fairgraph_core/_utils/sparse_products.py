"""Sparse products that read each neighbour's row as whole cache lines, asked for in good time.

On a large graph nearly every such row is a cache miss, and waiting for them one at a time is most
of what SciPy's product costs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from scipy import sparse

from fairgraph_core._utils.arrays import LINE, aligned
from fairgraph_core._utils.devices import Array
from fairgraph_core._utils.intrinsics import (
    LANES,
    dot,
    prefetch,
    sum_one_line,
    sum_one_line_exactly,
    sum_two_lines,
)
from fairgraph_core._utils.threads import kernel, split_range

_AHEAD = 32
_CACHED_BYTES, _CACHED_ROWS = 8_000_000, 2048
_SCRATCH = ContextVar[list[np.ndarray]]("scratch")


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Products in this thread lay out their input in one and the same array.

    At a million nodes, having a new one paged in for each takes a tenth of a method's time.
    """
    token = _SCRATCH.set([])
    try:
        yield
    finally:
        _SCRATCH.reset(token)


def multiply(
    matrix: sparse.csr_array,
    values: np.ndarray,
    before: np.ndarray | None = None,
    after: np.ndarray | None = None,
    own: np.ndarray | None = None,
    exactly: bool = False,
) -> np.ndarray:
    """(diag(after) · matrix · diag(before) + diag(own)) · values, in float32.

    `values` is one channel, or nodes × channels. A matrix with `own` must be square. Taken
    `exactly`, sums are in float64, so that the order of the nodes does not show in them.
    """
    if values.ndim == 1:
        return multiply(matrix, values[:, None], before, after, own, exactly)[:, 0]
    values = np.ascontiguousarray(values, dtype=np.float32)
    entries, sent = _entries(matrix), _in_lines([values], before)
    product = np.empty((matrix.shape[0], values.shape[1]), dtype=np.float32)
    after, own = _factors(after), _factors(own)
    split_range(
        lambda rows: _multiply(
            rows.start, rows.stop, *entries, sent, after, own, _read_only(values), exactly,
            aligned(sent.shape[1], np.float32), product,
        ),
        len(product),
        sent.shape[1] // LANES * (1 + matrix.nnz // max(len(product), 1)),
    )  # fmt: skip
    return product


def multiply_on_gpu(starts: Array, columns: Array, weights: Array, values: Array) -> Array:
    """A CSR matrix times nodes × channels, in torch.

    As a sum of bags it is quicker than `torch.sparse.mm`, and adds in a fixed order on CUDA too.
    """
    import torch

    # `contiguous` would leave one channel's strides as they are, off the fast path.
    rows = values.clone(memory_format=torch.contiguous_format)
    return torch.nn.functional.embedding_bag(
        columns, rows, starts, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


def row_sums(matrix: sparse.csr_array) -> np.ndarray:
    """In float32, though added up in float64."""
    (starts, _, weights), sums = _entries(matrix), np.empty(matrix.shape[0], dtype=np.float32)
    _row_sums(starts, weights, sums)
    return sums


@kernel
def _row_sums(starts: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(sums)):
        total = 0.0
        for entry in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
            total += weights[entry]
        sums[row] = total


def gathered(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`values[places]` in float32, without NumPy's copy of the places in 64 bits."""
    values, found = values.astype(np.float32, copy=False), np.empty(len(places), dtype=np.float32)
    split_range(lambda part: _gather(values, places[part], found[part]), len(places), 1)
    return found


def sum_neighbours(starts: np.ndarray, columns: np.ndarray, channels: np.ndarray) -> np.ndarray:
    """The product with a 0/1 matrix, for channels × nodes. It is quickest for one or two."""
    sums, rows = np.empty_like(channels), len(starts) - 1
    split_range(
        lambda part: _sum_neighbours(part.start, part.stop, starts, columns, channels, sums),
        rows,
        len(channels) * len(columns) // max(rows, 1),
    )
    return sums


@kernel
def _sum_neighbours(
    first: int,
    last: int,
    starts: np.ndarray,
    columns: np.ndarray,
    channels: np.ndarray,
    sums: np.ndarray,
) -> None:
    for channel in range(len(channels)):
        values = channels[channel]
        for row in range(first, last):
            total = np.float32(0)
            for entry in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
                total += values[np.uintp(columns[entry])]
            sums[channel, row] = total


def pair_products(
    pattern: sparse.csr_array,
    left: list[np.ndarray],
    right: list[np.ndarray],
    weights: np.ndarray | None = None,
    scale: np.ndarray | None = None,
) -> np.ndarray:
    """left[i] · right[j] + right[i] · left[j] for each entry (i, j), from blocks of their columns.

    `weights` has a row for each entry, with a factor for each of the two terms, and `scale` has a
    factor for each node.
    """
    products, halves = np.empty(pattern.nnz, dtype=np.float32), _in_lines(left + right, scale)
    half = sum(block.shape[1] for block in left)

    def work(entries: slice) -> None:
        # Rows of a triangular pattern differ in length, so the work is split by entries.
        ends = np.array([entries.start, entries.stop], dtype=pattern.indptr.dtype)
        first, last = np.searchsorted(pattern.indptr[:-1], ends)
        # For a node's left half where a neighbour has its right one, and the other way about.
        swapped = np.zeros((2, halves.shape[1]), dtype=np.float32)
        _pair_products(
            first, last, pattern.indptr, pattern.indices, halves, half, weights, swapped, products
        )

    split_range(work, pattern.nnz, halves.shape[1] // LANES)
    return products


def _in_lines(blocks: list[np.ndarray], scale: np.ndarray | None = None) -> np.ndarray:
    """The blocks side by side, with each row scaled, and padded with 0 to whole cache lines."""
    count, width = len(blocks[0]), -(-sum(block.shape[1] for block in blocks) // LANES) * LANES
    size, kept = count * width, _SCRATCH.get([])
    if not kept or len(kept[0]) < size:
        kept[:] = [aligned(size, np.float32)]
    return _joined(blocks, scale, kept[0][:size].reshape(count, width))


def side_by_side(blocks: list[np.ndarray]) -> np.ndarray:
    """`np.hstack`, written in one pass."""
    shape = len(blocks[0]), sum(block.shape[1] for block in blocks)
    return _joined(blocks, None, np.empty(shape, dtype=np.float32))


def _joined(blocks: list[np.ndarray], scale: np.ndarray | None, joined: np.ndarray) -> np.ndarray:
    blocks, factors = [np.require(each, np.float32, ["C", "W"]) for each in blocks], _factors(scale)

    def work(part: slice) -> None:
        for start in range(part.start, part.stop, _CACHED_ROWS):
            rows, filled = slice(start, min(start + _CACHED_ROWS, part.stop)), 0
            joined[rows] = 0
            for block in blocks:
                _place(block[rows], factors[rows], joined[rows], filled)
                filled += block.shape[1]

    split_range(work, *joined.shape)
    return joined


def _entries(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    weights = matrix.data.astype(np.float32, copy=False)
    return _read_only(matrix.indptr), _read_only(matrix.indices), _read_only(weights)


def _read_only(array: np.ndarray) -> np.ndarray:
    """Numba would compile a kernel once for arrays that can be written to, and once for others."""
    view = array.view()
    view.flags.writeable = False
    return view


def _factors(given: np.ndarray | None) -> np.ndarray:
    """No factors are an empty array, so that one compiled kernel serves both cases."""
    return np.ascontiguousarray([] if given is None else given, dtype=np.float32).ravel()


@kernel
def _gather(values: np.ndarray, places: np.ndarray, found: np.ndarray) -> None:
    for entry in range(len(places)):
        found[entry] = values[np.uintp(places[entry])]


@kernel
def _place(block: np.ndarray, scale: np.ndarray, joined: np.ndarray, first_column: int) -> None:
    for row in range(len(block)):
        factor = scale[row] if len(scale) else np.float32(1)
        for channel in range(block.shape[1]):
            joined[row, np.uintp(first_column + channel)] = factor * block[row, channel]


@kernel
def _multiply(
    first: int,
    last: int,
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    sent: np.ndarray,
    after: np.ndarray,
    own: np.ndarray,
    values: np.ndarray,
    exactly: bool,
    sums: np.ndarray,
    product: np.ndarray,
) -> None:
    base, stride, target = np.intp(sent.ctypes.data), sent.strides[0], np.intp(sums.ctypes.data)
    for row in range(first, last):
        start, end = starts[row], starts[row + 1]
        if len(sent) * stride > _CACHED_BYTES and end + _AHEAD <= len(columns):
            for coming in range(start + _AHEAD, end + _AHEAD):
                prefetch(base + columns[np.uintp(coming)] * stride, stride)
        for done in range(0, stride, LINE if exactly else 2 * LINE):
            if exactly:
                sum_one_line_exactly(
                    columns, weights, start, end, base + done, stride, target + done
                )
            elif stride - done > LINE:
                sum_two_lines(columns, weights, start, end, base + done, stride, target + done)
            else:
                sum_one_line(columns, weights, start, end, base + done, stride, target + done)
        factor = after[row] if len(after) else np.float32(1)
        for channel in range(product.shape[1]):
            kept = own[row] * values[row, channel] if len(own) else np.float32(0)
            product[row, channel] = factor * sums[channel] + kept


@kernel
def _pair_products(
    first: int,
    last: int,
    starts: np.ndarray,
    columns: np.ndarray,
    halves: np.ndarray,
    half: int,
    weights: np.ndarray | None,
    swapped: np.ndarray,
    products: np.ndarray,
) -> None:
    base, stride = np.intp(halves.ctypes.data), halves.strides[0]
    forth, back = swapped[0], swapped[0 if weights is None else 1]
    for row in range(first, last):
        for channel in range(half):
            forth[np.uintp(half + channel)] = halves[row, channel]
            back[channel] = halves[row, np.uintp(half + channel)]
        for entry in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
            coming = entry + np.uintp(_AHEAD // 2)
            if coming < np.uintp(len(columns)):
                prefetch(base + columns[coming] * stride, stride)
            neighbour = base + columns[entry] * stride
            total = dot(np.intp(forth.ctypes.data), neighbour, stride)
            if weights is not None:
                other = dot(np.intp(back.ctypes.data), neighbour, stride)
                total = weights[entry, 0] * total + weights[entry, 1] * other
            products[entry] = total
