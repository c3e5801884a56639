"""Ordering, turning and thinning large arrays, more quickly than the general ways do."""

import numpy as np
from scipy import sparse

from fairgraph_core._utils.threads import split_range

LINE = 64
"""The bytes in a cache line."""
_TILE = 32_000


def aligned(size: int, dtype: type) -> np.ndarray:
    """`np.empty`, from the start of a cache line. Vector loads that straddle two are slow."""
    length = size * np.dtype(dtype).itemsize
    memory = np.empty(length + LINE, dtype=np.uint8)
    return memory[-memory.ctypes.data % LINE :][:length].view(dtype)


def stable_order(values: np.ndarray) -> np.ndarray:
    """A stable argsort of numbers. Where they fit in float32, it is one sort of integers.

    >>> stable_order(np.array([2.0, -1.0, 2.0, 0.0])).tolist()
    [1, 3, 0, 2]
    """
    with np.errstate(over="ignore"):
        short = np.ascontiguousarray(values, dtype=np.float32) + np.float32(0)  # −0 becomes 0.
    if short.dtype != values.dtype and not np.array_equal(short, values):
        return np.argsort(values, kind="stable")
    bits = short.view(np.int32)
    bits ^= (bits >> 31) & 0x7FFFFFFF  # Now they sort as the floats did.
    keys = bits.astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    keys &= 0xFFFFFFFF
    return keys


def turned(values: np.ndarray) -> np.ndarray:
    """The transpose in rows, copied a tile at a time so that it stays in the cache."""
    found = np.empty(values.shape[::-1], dtype=values.dtype)
    source, target = (values, found.T) if len(values) > len(found) else (values.T, found)
    tile = max(_TILE // max(source.shape[1], 1), 64)

    def work(part: slice) -> None:
        for start in range(part.start, part.stop, tile):
            rows = slice(start, min(start + tile, part.stop))
            target[rows] = source[rows]

    split_range(work, *source.shape)
    return found


def with_entries(matrix: sparse.csr_array, kept: np.ndarray) -> sparse.csr_array:
    """A copy that has only the stored entries for which `kept` is true."""
    fewer = matrix.copy()
    fewer.data *= kept
    fewer.eliminate_zeros()
    return fewer
