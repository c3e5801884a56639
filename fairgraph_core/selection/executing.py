"""Running independent pieces of work here, or through any executor."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from typing import Any, TypeVar

from fairgraph_core._utils.progress import Progress, portion, report

Piece = TypeVar("Piece")
Value = TypeVar("Value")


def run_all(
    work: Callable[[Piece, Progress | None], Value],
    pieces: Sequence[Piece],
    executor: Executor | None,
    progress: Progress | None,
) -> list[Value]:
    """`work` for each piece, in order. Cancelling drops the pieces that have not started."""
    count = len(pieces)
    if executor is None:
        return [
            work(piece, portion(progress, done / count, (done + 1) / count))
            for done, piece in enumerate(pieces)
        ]
    futures = [executor.submit(work, piece, None) for piece in pieces]
    try:
        pending: Any = futures
        while pending:
            report(progress, 1 - len(pending) / count, "Waiting for the trials")
            pending = wait(pending, timeout=0.5, return_when=FIRST_COMPLETED).not_done
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()
