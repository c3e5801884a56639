import pytest
import torch

from fairgraph_core._utils.devices import memory_errors


def test_only_a_failed_allocation_becomes_a_memory_error():
    with pytest.raises(MemoryError), memory_errors():
        torch.empty(2**60, dtype=torch.uint8)
    with pytest.raises(RuntimeError, match="size"), memory_errors():
        torch.ones(2) @ torch.ones(3)
