"""Spreading work that releases the GIL over the processor's cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 8)
_LEAST_WORK = 200_000  # Below this many operations, starting threads costs more than it saves.


def map_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[work(item) for item in items]`, side by side."""
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


def split_range(work: Callable[[int, int], None], count: int, operations: int) -> None:
    """Call `work(start, stop)` on slices that together cover `range(count)`."""
    if operations < _LEAST_WORK:
        work(0, count)
        return
    bounds = np.linspace(0, count, min(CORES, count) + 1).astype(int).tolist()
    map_threads(lambda part: work(*part), pairwise(bounds))
