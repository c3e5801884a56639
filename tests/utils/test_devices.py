from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from fairgraph_core._utils import devices
from fairgraph_core._utils.memory import is_out_of_memory
from fairgraph_core.errors import FairGraphError
from tests.processes import printed_by

LARGE = 10_000


def test_only_a_failed_allocation_counts_as_out_of_memory():
    with pytest.raises(RuntimeError) as too_large:
        torch.empty(2**60, dtype=torch.uint8)
    with pytest.raises(RuntimeError) as mismatched:
        torch.ones(2) @ torch.ones(3)
    assert is_out_of_memory(too_large.value) and not is_out_of_memory(mismatched.value)


def test_a_card_that_is_listed_but_does_not_work_is_passed_over_with_a_note(monkeypatch):
    monkeypatch.setattr(devices, "_fault", lambda name: "no kernel image is available")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with monkeypatch.context() as listed:
        listed.setattr(devices, "has_gpu_driver", lambda: True)
        listed.setattr(torch.cuda, "is_available", lambda: True)
        assert devices.resolve_device("auto", LARGE) == "cpu" and devices.fell_back("auto", LARGE)
        listed.setenv("FAIRGRAPH_DEVICE", "cpu")
        assert not devices.fell_back("auto", LARGE)
    with pytest.raises(FairGraphError, match="cannot use it"):
        devices.resolve_device("cuda", LARGE)


@pytest.mark.parametrize(
    ("nodes", "driver", "device"),
    [(LARGE, True, "cuda"), (LARGE - 1, True, "cpu"), (LARGE, False, "cpu")],
)
def test_a_working_card_is_chosen_for_large_graphs_and_may_be_named_for_any(
    nodes, driver, device, monkeypatch
):
    monkeypatch.setattr(devices, "_fault", lambda name: "")
    monkeypatch.setattr(devices, "has_gpu_driver", lambda: driver)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert devices.resolve_device("auto", nodes) == device and not devices.fell_back("auto", nodes)
    assert devices.resolve_device("cuda:0", nodes) == "cuda:0"


def test_a_search_and_a_comparison_on_the_processor_import_no_torch():
    script = (
        "import sys, fairgraph_core as fg; graph = fg.load('lending')\n"
        "found = fg.search(graph, fg.Policy(serve='debiased')); fg.compare(graph, found.best)\n"
        "print(found.table['name'].str.contains('EDITS').any(), 'torch' in sys.modules)"
    )
    assert printed_by(script) == ["True", "False"]


def test_torch_is_held_to_one_thread_only_for_a_while():
    def counts():
        with devices.torch_threads_for(1000):
            inside = torch.get_num_threads()
        return inside, torch.get_num_threads()

    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        with ThreadPoolExecutor(1) as fresh:
            assert fresh.submit(counts).result() == (1, 2)
    finally:
        torch.set_num_threads(before)
