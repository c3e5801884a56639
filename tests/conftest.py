import os
import shutil
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import fairgraph_core as fg

_MAIN = sys.modules["__main__"]


@pytest.fixture(autouse=True)
def own_main_module():
    """AppTest leaves its script as `__main__`, which a spawned process, as Dask's, would run."""
    sys.modules["__main__"] = _MAIN


@pytest.fixture(scope="session")
def chromium():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("needs Chromium: put it on PATH, or set CHROMIUM to its path")
    return path


@pytest.fixture(scope="module")
def browser(chromium):
    """Playwright keeps an event loop running, which must end before other tests start their own."""
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real graphs. Tests that use it skip where there is none."""
    folder = os.environ.get("FAIRGRAPH_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real graphs: set FAIRGRAPH_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def dataset(data_folder):
    """Loads a real graph by name, once."""
    return cache(fg.load)


@pytest.fixture(scope="session")
def scored():
    """Builds a comparison from given scores, with no training."""

    def make(labels, groups, before, after=None, seed=0):
        scores = {("Original", "gcn"): before, ("After", "gcn"): after}
        return fg.Comparison(
            scores={
                key: np.asarray(each, float) for key, each in scores.items() if each is not None
            },
            labels=np.asarray(labels, int),
            groups=np.asarray(groups, int),
            group_names=tuple("abcdefgh"[: max(*groups, 1) + 1]),
            label_name="loan",
            class_names=("refused", "approved"),
            seed=seed,
        )

    return make


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="count a skipped test as failed")


SWEEPS = {
    "bias-test_faults", "evaluation-test_serving", "io-test_layouts", "lesson-test_sweep",
    "selection-test_search", "ui-test_production", "ui-test_random_use",
}  # fmt: skip


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes a whole file, or all the browser tests, so that fixtures are made once."""
    for item in items:
        folder = item.path.parent.name
        group = folder if folder == "browser" else f"{folder}-{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
        if folder == "browser" or "data_folder" in item.fixturenames or group in SWEEPS:
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--forbid-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr[2]}"
    return report
