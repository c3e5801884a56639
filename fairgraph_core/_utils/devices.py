"""Choosing where torch trains, and noticing when its memory runs out."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from fairgraph_core.errors import FairGraphError


def resolve_device(name: str) -> torch.device:
    """The device for "auto" (CUDA when there is one), "cpu", "cuda" or "cuda:N"."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    usable = ["cpu", *(["cuda"] if cards else []), *cards]
    if name not in usable:
        raise FairGraphError(
            f"The device '{name}' is not available here. Use auto or {', '.join(usable)}."
        )
    return torch.device(name)


@contextmanager
def memory_errors() -> Iterator[None]:
    """Raise torch's own ways of running out of memory as the `MemoryError` that callers explain."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or "DefaultCPUAllocator" in str(error):
            raise MemoryError(str(error)) from error
        raise
