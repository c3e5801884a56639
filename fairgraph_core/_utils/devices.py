"""Choosing where to train. Torch takes seconds to import, so it is asked only if it must be."""

import os
import shutil
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from fairgraph_core._utils.resources import DEVICE_VARIABLE
from fairgraph_core.errors import FairGraphError

CPU = "cpu"

Array = Any
"""NumPy's on the processor, and torch's on a GPU."""

_GPU_FROM = 10_000  # On fewer nodes, a processor trains a model sooner than torch is imported.
_LONG_STEPS_FROM = 200_000


def resolve_device(name: str, node_count: int) -> str:
    """The device for "auto" (CUDA for a large graph, if it works), "cpu", "cuda" or "cuda:N"."""
    if (name := _chosen(name)) == "auto":
        return "cuda" if _wants_gpu(node_count) and not _fault("cuda") else CPU
    if name == CPU:
        return name
    gpus = [f"cuda:{index}" for index in range(import_module("torch").cuda.device_count())]
    usable = [CPU, *(["cuda"] if gpus else []), *gpus]
    if name not in usable:
        raise FairGraphError(
            f"The device '{name}' is not available here. Use auto or {', '.join(usable)}."
        )
    if fault := _fault(name):
        raise FairGraphError(f"PyTorch lists '{name}' but cannot use it ({fault}). Use cpu.")
    return name


def fell_back(name: str, node_count: int) -> bool:
    """Whether "auto" passed over a GPU that PyTorch lists, because it does not work."""
    return _chosen(name) == "auto" and _wants_gpu(node_count) and bool(_fault("cuda"))


def has_gpu_driver() -> bool:
    """Whether NVIDIA's or AMD's tools are installed. Asking torch would take seconds."""
    return any(map(shutil.which, ("nvidia-smi", "rocm-smi")))


def array_module(device: str) -> Any:
    """The library whose arrays live on a device. Code over it uses only calls that both have."""
    return np if device == CPU else import_module("torch")


def floats_on(device: str, values: np.ndarray) -> Array:
    """In single precision and in rows. On the processor that may be the same memory."""
    floats = np.require(values, np.float32, ["C_CONTIGUOUS", "WRITEABLE"])
    return array_module(device).asarray(floats, device=device)


def to_numpy(array: Array) -> np.ndarray:
    return array if isinstance(array, np.ndarray) else array.detach().cpu().numpy()


def _chosen(name: str) -> str:
    return os.environ.get(DEVICE_VARIABLE, name) if name == "auto" else name


def _wants_gpu(node_count: int) -> bool:
    is_worth_asking = node_count >= _GPU_FROM and has_gpu_driver()
    return is_worth_asking and import_module("torch").cuda.is_available()


@cache
def _fault(name: str) -> str:
    """Why a GPU cannot run a kernel, as when it is too old for this build of PyTorch."""
    import torch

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
    import_module("torch").get_num_threads()  # A thread's first use of torch would lift the limit.
    return threadpool_limits(1, "openmp") if node_count < _LONG_STEPS_FROM else nullcontext()
