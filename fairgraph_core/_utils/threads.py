"""Spreading work that releases the GIL over the processor's cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, suppress
from itertools import pairwise
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

_USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
CORES = min(_USABLE or 1, 8)
_LEAST_WORK = 200_000  # Below this many operations, starting threads costs more than it saves.


def map_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[work(item) for item in items]`, side by side."""
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


def split_range(work: Callable[[slice], Result], count: int, cost: int) -> list[Result]:
    """Call `work` on slices that cover `range(count)`, where each item takes `cost` operations."""
    if count * cost < _LEAST_WORK:
        return [work(slice(0, count))]
    bounds = np.linspace(0, count, CORES + 1).astype(int).tolist()
    own, *others = (slice(start, stop) for start, stop in pairwise(bounds))
    with ThreadPoolExecutor(CORES) as pool:
        # This thread takes a share, since on short work a second new one starts too late to help.
        shares = pool.map(work, others)
        return [work(own), *shares]


class _SerialBlas(ContextDecorator):
    """Holds BLAS to one thread for as long as any caller is inside.

    Its idle threads spin after every product, which takes a core from our own threads. One thread
    also makes its sums the same on any number of cores. threadpoolctl alone would lift the limit
    when the first of two overlapping callers left.
    """

    def __init__(self) -> None:
        self._callers = 0
        self._lock = Lock()

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limits = threadpool_limits(1, user_api="blas")
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limits.restore_original_limits()


serial_blas = _SerialBlas()


def kernel(function: Function) -> Function:
    """Compile a loop with Numba, free of the GIL, and keep the machine code on disk."""
    from numba import njit

    compiled = njit(function, nogil=True, fastmath=True)
    with suppress(RuntimeError):  # Numba found no folder that it may write to.
        compiled.enable_caching()
    return cast(Function, compiled)
