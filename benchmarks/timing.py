"""Timing a piece of work, and running it in a process of its own for its peak memory."""

import multiprocessing
import sys
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import fairgraph_core as fg
from fairgraph_core.graph.encoding import encode


def fastest(work: Callable[[], object], repeats: int) -> float:
    """Seconds for the quickest of several runs, which is the least disturbed by other programs."""
    return min(timeit.repeat(work, number=1, repeat=repeats))


def hop_seconds(graph: fg.AttributedGraph) -> float:
    """The unit: one SciPy CSR float32 product A·X."""
    values = encode(graph.attributes).values
    return fastest(lambda: graph.adjacency @ values, repeats=15)


def peak_gigabytes() -> float:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e9
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def in_own_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def print_table(title: str, rows: list[dict[str, str]]) -> None:
    """Print rows as Markdown, ready for the docs."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    print(f"\n### {title}\n")
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), flush=True)
