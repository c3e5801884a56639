"""Choosing where torch trains, and on how many threads."""

import os
from contextlib import AbstractContextManager, nullcontext
from functools import cache

import torch
from threadpoolctl import threadpool_limits

from fairgraph_core._utils.resources import DEVICE_VARIABLE
from fairgraph_core.errors import FairGraphError

LONG_STEPS_FROM = 200_000


def resolve_device(name: str) -> torch.device:
    """The device for "auto" (CUDA when there is one that works), "cpu", "cuda" or "cuda:N"."""
    if (name := _chosen(name)) == "auto":
        name = "cuda" if torch.cuda.is_available() and not _fault("cuda") else "cpu"
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    usable = ["cpu", *(["cuda"] if gpus else []), *gpus]
    if name not in usable:
        raise FairGraphError(
            f"The device '{name}' is not available here. Use auto or {', '.join(usable)}."
        )
    if name != "cpu" and (fault := _fault(name)):
        raise FairGraphError(f"PyTorch lists '{name}' but cannot use it ({fault}). Use cpu.")
    return torch.device(name)


def fell_back(name: str) -> bool:
    """Whether "auto" passed over a GPU that PyTorch lists."""
    return _chosen(name) == "auto" and torch.cuda.is_available() and bool(_fault("cuda"))


def _chosen(name: str) -> str:
    return os.environ.get(DEVICE_VARIABLE, name) if name == "auto" else name


@cache
def _fault(name: str) -> str:
    """Why a GPU cannot run a kernel, as when it is too old for this build of PyTorch."""
    # torch.cuda.is_available() asks only the driver, and says yes to such a GPU.
    try:
        (torch.ones(2, 2, device=name) @ torch.ones(2, 2, device=name)).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).partition("\n")[0]
    return ""


def torch_threads_for(node_count: int) -> AbstractContextManager[object]:
    """Holds torch to the calling thread, unless the graph is so large that its steps are long.

    Torch's idle threads spin after each short step. That takes the cores from our own kernels, and
    on a busy machine it makes training eight times slower.
    """
    torch.get_num_threads()  # A thread's first use of torch would lift the limit.
    return threadpool_limits(1, "openmp") if node_count < LONG_STEPS_FROM else nullcontext()
