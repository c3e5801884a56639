"""Ordering, turning and thinning large arrays, more quickly than the general ways do."""

import numpy as np
from scipy import sparse

from fairgraph_core._utils.threads import kernel, split_range

_TILE = 256


def stable_order(values: np.ndarray) -> np.ndarray:
    """A stable argsort of numbers. Where they fit in float32, it is one sort of integers.

    >>> stable_order(np.array([2.0, -1.0, 2.0, 0.0])).tolist()
    [1, 3, 0, 2]
    """
    with np.errstate(over="ignore"):
        short = np.ascontiguousarray(values, dtype=np.float32) + np.float32(0)  # −0 becomes 0.
    if short.dtype != values.dtype and not np.array_equal(short, values):
        return np.argsort(values, kind="stable")
    keys = _keys(short.view(np.int32))
    keys.sort()
    keys &= 0xFFFFFFFF
    return keys


def turned(values: np.ndarray) -> np.ndarray:
    """The transpose of a float32 matrix, in rows."""
    values = np.require(values, np.float32, ["C", "W"])
    found = np.empty(values.shape[::-1], dtype=np.float32)
    split_range(
        lambda part: _turn(values, found, part.start, part.stop),
        max(values.shape),
        min(values.shape),
    )
    return found


def with_entries(matrix: sparse.csr_array, kept: np.ndarray) -> sparse.csr_array:
    """A copy that has only the stored entries for which `kept` is true."""
    fewer = matrix.copy()
    fewer.data *= kept
    fewer.eliminate_zeros()
    return fewer


@kernel
def _keys(bits: np.ndarray) -> np.ndarray:
    """Integers that sort as the floats with these bits do, each followed by its place."""
    keys = np.empty(len(bits), dtype=np.int64)
    for place in range(len(bits)):
        keys[place] = np.int64(bits[place] ^ ((bits[place] >> 31) & 0x7FFFFFFF)) << 32 | place
    return keys


@kernel
def _turn(values: np.ndarray, found: np.ndarray, first: int, last: int) -> None:
    """A stretch of the longer axis, a tile at a time."""
    is_tall = len(values) >= len(found)
    for start in range(first, last, _TILE):
        for short in range(min(values.shape)):
            for long in range(np.uintp(start), np.uintp(start + min(_TILE, last - start))):
                if is_tall:
                    found[short, long] = values[long, short]
                else:
                    found[long, short] = values[short, long]
