"""This tree beside a release, in one run: `python -m benchmarks.releases [COMMIT [WORK ...]]`.

Each piece of work runs in a process of its own, in turn for both trees. The demos and debiasing
are medians of five runs. All but the demos leave out imports and Numba's compilation.
"""

import os
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.timing import print_table

ROOT = Path(__file__).parents[1]
_DEMO = """
from fairgraph_core.ui.state import tasks, workspace
space = workspace.Workspace()
tasks.run_demo(space)
while not any(each.run.search for each in space.study.runs):
    time.sleep(0.05)
"""
_WARM = "small = fg.load('lending'); fg.compare(small, *map(fg.debias, [small] * 2, METHODS))"


class Work(NamedTuple):
    """Code to run first, and code to time. A `cold` run has to compile the kernels."""

    before: str
    timed: str
    runs: int = 1
    cold: bool = False


WORK = {
    "The very first demo": Work("", _DEMO, runs=5, cold=True),
    "The demo, after a restart": Work("", _DEMO, runs=5),
    "Credit, from the files to a decision": Work(
        _WARM,
        "fg.search(fg.load('credit'), fg.Policy()).headline",
    ),
    "Comparing on Credit": Work(f"{_WARM}; graph = fg.load('credit')", "fg.compare(graph).table"),
    **{
        f"Both methods on {name}": Work(
            f"{_WARM}; graph = {graph}",
            "for of in METHODS: fg.debias(graph, of)",
            runs=5,
        )
        for name, graph in {
            "Recidivism": "fg.load('recidivism')",
            "Credit": "fg.load('credit')",
            "the wide graph": "graphs.wide_graph()",
        }.items()
    },
}
GROWTH = {"Growth of EDITS": "edits", "Growth of transport repair": "transport"}
SIZES = {100_000: 3, 1_000_000: 1}
"""The numbers of nodes between which growth is measured, and how many runs are averaged."""


def seconds(tree: Path, cache: Path, before: str, work: str) -> float:
    script = (
        "import os, time, fairgraph_core as fg\nfrom benchmarks import graphs\n"
        f"METHODS = 'edits', 'transport'\n{before}\nstart = time.perf_counter()\n{work}\n"
        "print(time.perf_counter() - start, flush=True)\nos._exit(0)"
    )
    variables = {"PYTHONPATH": tree, "NUMBA_CACHE_DIR": cache, "FAIRGRAPH_HOME": cache / "runs"}
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    command = [sys.executable, "-c", script]
    return float(subprocess.check_output(command, cwd=tree, env=environment).split()[-1])


def beside(released: Path, folder: Path, before: str, work: str) -> list[float]:
    """The release's seconds, and this tree's."""
    trees = enumerate((released, ROOT))
    return [seconds(tree, folder / f"cache-{place}", before, work) for place, tree in trees]


def share(released: Path, folder: Path, work: Work) -> str:
    runs = []
    for _ in range(work.runs):
        for cache in folder.glob("cache-*") if work.cold else ():
            rmtree(cache)
        runs.append(beside(released, folder, work.before, work.timed))
    then, now = np.median(runs, axis=0)
    each = ", ".join(f"{ours / theirs:.2f}" for theirs, ours in runs)
    return f"{now / then:.2f}× ({then:.1f} → {now:.1f} s)" + f"; by run {each}" * (len(runs) > 1)


def growth(released: Path, folder: Path, method: str) -> str:
    small, large = (
        np.divide(
            beside(
                released, folder, f"{_WARM}; graph = graphs.long_graph({nodes})",
                f"for _ in range({runs}): fg.debias(graph, '{method}')",
            ),
            runs,
        )
        for nodes, runs in SIZES.items()
    )  # fmt: skip
    then, now = (f"{b / a:.1f}× ({a:.1f} → {b:.0f} s)" for a, b in zip(small, large, strict=True))
    return f"{now}, against {then}"


if __name__ == "__main__":
    commit, *chosen = sys.argv[1:] or ["b5c15c5"]
    with TemporaryDirectory() as folder:
        released, rows = Path(folder, "released"), []
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(released, filter="data")
        for name in chosen or [*WORK, *GROWTH]:
            if name in GROWTH:
                figure = growth(released, Path(folder), GROWTH[name])
            else:
                figure = share(released, Path(folder), WORK[name])
            rows.append({"Work": name, "Now": figure})
            print(rows[-1], flush=True)
    print_table(f"Beside {commit}", rows)
