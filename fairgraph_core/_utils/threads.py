"""Spreading work that releases the GIL over the processor's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ContextDecorator, suppress
from itertools import pairwise, starmap
from pickle import UnpicklingError
from threading import Lock
from typing import Any, TypeVar, cast

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

_USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
CORES = min(_USABLE or 1, 8)
_HELPERS = ThreadPoolExecutor(max(CORES - 1, 1), "fairgraph")
_LEAST_WORK = 500_000  # Below this many operations, handing work over costs more than it saves.
_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_MOST_PARTS = 8  # The same on any machine, so that sums over the parts are too.


def map_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[work(item) for item in items]`, side by side.

    The caller works too, and waits only for helpers that have begun. So calls may be nested, and
    many callers share the cores without starting more threads.
    """
    waiting, results = deque(enumerate(items)), dict[int, Result]()

    def drain() -> None:
        try:
            while (task := _next_of(waiting)) is not None:
                results[task[0]] = work(task[1])
        finally:
            waiting.clear()

    helpers = [_HELPERS.submit(drain) for _ in range(min(CORES, len(waiting)) - 1)]
    try:
        drain()
    finally:
        begun = [helper for helper in helpers if not helper.cancel()]
        wait(begun)
    for helper in begun:
        helper.result()
    return [results.pop(place) for place in range(len(results))]


def split_range(work: Callable[[slice], Result], count: int, cost: int) -> list[Result]:
    """Call `work` on slices that cover `range(count)`, where each item takes `cost` operations."""
    parts = max(min(count * cost // _LEAST_WORK, count, _MOST_PARTS), 1)
    if parts == 1:
        return [work(slice(0, count))]
    bounds = [part * count // parts for part in range(parts + 1)]
    return map_threads(work, starmap(slice, pairwise(bounds)))


def _next_of(waiting: deque[Item]) -> Item | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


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
    """Compile a loop with Numba, free of the GIL, and keep the machine code on disk.

    The very first run waits for this, and each NumPy call, `min` or `max` in a kernel adds to it.
    So the audit's and the methods' kernels are plain loops over arrays that their callers make.
    """
    from numba import njit

    compiled: Any = njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # Numba found no folder that it may write to.
        compiled.enable_caching()
        cache = compiled._cache
        cache.load_overload, cache.save_overload = map(
            _or_none, (cache.load_overload, cache.save_overload)
        )
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """A part of a kernel. Python cannot call it, which makes it quicker to compile."""
    from numba import njit

    options: dict[str, Any] = {"no_cpython_wrapper": True, **_OPTIONS}
    return cast(Function, njit(function, **options))


def _or_none(use_cache: Callable[..., Any]) -> Callable[..., Any]:
    """A cache that is full, damaged or someone else's only costs time."""

    def guarded(*arguments: Any) -> Any:
        with suppress(OSError, EOFError, UnpicklingError):
            return use_cache(*arguments)

    return guarded
