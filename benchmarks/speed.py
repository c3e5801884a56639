"""Speed and memory, as ratios within one run: `python -m benchmarks.speed [SECTION ...]`.

Imports and Numba's compilation are paid on a small graph first, and are not in the figures.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit

import numpy as np
import pandas as pd

import fairgraph_core as fg
from benchmarks.graphs import long_graph, table_graph, wide_graph
from benchmarks.timing import fastest, hop_seconds, in_own_process, peak_gigabytes, print_table
from fairgraph_core.mitigation.debias import prepare
from fairgraph_core.model.folds import set_aside
from fairgraph_core.selection.search import families

WORK: dict[str, Callable[[fg.AttributedGraph], object]] = {
    "Audit": lambda graph: fg.audit(graph),
    "EDITS": lambda graph: fg.debias(graph, "edits", device="cpu"),
    "Transport repair": lambda graph: fg.debias(graph, "transport"),
}
SMALL, LARGE = 100_000, 1_000_000


def hops() -> None:
    rows = [
        {"Work": work}
        | {name: in_own_process(_hops, work, name) for name in ("recidivism", "credit", "wide")}
        for work in WORK
    ]
    print_table("Whole runs: hops (seconds, peak memory)", rows)


def growth() -> None:
    with TemporaryDirectory() as folder:
        for nodes in (SMALL, LARGE):
            in_own_process(_write_long_graph, Path(folder), nodes)
        rows = []
        for work in ("One hop", "Load", *WORK):
            (time, memory), (large_time, large_peak) = (
                in_own_process(_cost, work, Path(folder), nodes) for nodes in (SMALL, LARGE)
            )
            rows.append(
                {
                    "Work": work,
                    "Time": f"{large_time / time:.1f}× ({time:.2f} → {large_time:.2f} s)",
                    "Memory": f"{large_peak / memory:.1f}× ({memory:.1f} → {large_peak:.1f} GB)",
                }
            )
    print_table("Growth from 100,000 to 1,000,000 nodes", rows)


def cliffs() -> None:
    rows = [
        {"Work": f"{work}, {what}", "Time": in_own_process(_tenfold, work, small, large)}
        for work, what, small, large in (
            ("Audit", "10 to 100 groups", (5000, 60, 10), (5000, 60, 100)),
            ("EDITS", "300 to 3,000 columns", (400, 300, 2), (400, 3000, 2)),
            ("Transport repair", "300 to 3,000 columns", (400, 300, 2), (400, 3000, 2)),
        )
    ]
    rows.append({"Work": "Audit, 250 groups", "Time": in_own_process(_many_groups)})
    print_table("Ten times the groups or the columns", rows)


def production() -> None:
    graph = fg.load("credit")
    new = np.arange(graph.node_count) % 100 == 0
    old, rows = graph.subgraph(~new), []
    people = pd.concat([graph.attributes, graph.targets], axis=1).set_index(graph.ids)[new]
    edges = pd.DataFrame(graph.ids.to_numpy()[graph.edges[new[graph.edges].any(axis=1)]])
    amounts = np.random.default_rng(0).lognormal(size=graph.edge_count)
    nodes = pd.concat([graph.attributes, graph.groups], axis=1)
    weighted = fg.from_pandas(
        nodes, pd.DataFrame(graph.edges).assign(amount=amounts), sensitive=graph.groups.name,
        edge_weight="amount",
    )  # fmt: skip
    for work in ("EDITS", "Transport repair"):
        result, whole = WORK[work](old), fastest(partial(WORK[work], old), 2)
        applying = fastest(partial(result.apply, people, edges), 3)
        heavier = fastest(partial(WORK[work], weighted), 2)
        rows.append(
            {"Work": f"{work}: 1% more people", "Cost": f"{applying / whole:.2f} of debiasing"}
        )
        rows.append(
            {"Work": f"{work}: with weights", "Cost": f"{heavier / whole:.2f}× the plain graph"}
        )
    print_table("On Credit", rows)


def models() -> None:
    _warm_up("Transport repair")
    graph = fg.load("credit")
    five_folds = partial(fg.compare, graph, backbones="gcn")
    new = np.arange(graph.node_count) % 30 == 0
    people = graph.attributes.set_index(graph.ids)[new]
    edges = pd.DataFrame(graph.ids.to_numpy()[graph.edges[new[graph.edges].any(axis=1)]])
    model, unit = fg.train(graph.subgraph(~new)), fastest(five_folds, 2)
    within = fg.Policy(serve="debiased")
    task = prepare(graph, 0, (), (), None, "cpu", None, set_aside(graph, 0))

    def repair() -> None:
        for family in families.repairs(within):
            plan = family[0].learn(task, None)
            for method in family:
                plan.changes(method)

    costs = {
        "Scoring 1,000 new people": fastest(partial(model.predict, people, edges), 15),
        "A search for new people": fastest(partial(fg.search, graph, fg.Policy()), 2),
        "A search with repairs, beyond them": fastest(partial(fg.search, graph, within), 2)
        - fastest(repair, 2),
    }
    unit = (unit + fastest(five_folds, 2)) / 2
    rows = [
        {"Work": work, "Cost": f"{cost / unit:.2f} ({cost:.2f} s)"} for work, cost in costs.items()
    ]
    print_table("On Credit, in five-fold GCNs", rows)


def oracles() -> None:
    print_table("Against the plain way", in_own_process(_against_oracles))


def _hops(work: str, name: str) -> str:
    _warm_up(work)
    graph = wide_graph() if name == "wide" else fg.load(name)
    hop = hop_seconds(graph)
    seconds = fastest(partial(WORK[work], graph), repeats=1 if name == "wide" else 3)
    hop = min(hop, hop_seconds(graph))
    return f"{seconds / hop:.0f} ({seconds:.1f} s, {peak_gigabytes():.1f} GB)"


def _cost(work: str, folder: Path, nodes: int) -> tuple[float, float]:
    def load() -> fg.AttributedGraph:
        return fg.load(folder / f"{nodes}.csv", folder / f"{nodes}-edges.csv", sensitive="region")

    _warm_up(work)
    if work == "One hop":
        seconds = hop_seconds(load())
    else:
        # The mean, since the best of several short runs would meet a quieter machine.
        repeats = 3 if nodes == SMALL else 1
        run = load if work == "Load" else partial(WORK[work], load())
        seconds = timeit(run, number=repeats) / repeats
    return seconds, peak_gigabytes()


def _tenfold(work: str, *shapes: tuple[int, int, int]) -> str:
    _warm_up(work)
    small, large = (fastest(partial(WORK[work], table_graph(*each)), 1) for each in shapes)
    return f"{large / small:.1f}× ({small:.1f} → {large:.1f} s)"


def _many_groups() -> str:
    seconds = fastest(partial(fg.audit, table_graph(5000, 60, 250)), 1)
    return f"{seconds:.0f} s, {peak_gigabytes():.1f} GB"


def _warm_up(work: str) -> None:
    graph = fg.load("lending")
    if work in WORK:
        WORK[work](graph)


def _write_long_graph(folder: Path, nodes: int) -> None:
    graph = long_graph(nodes)
    graph.attributes.join(graph.groups).set_index(graph.ids).to_csv(folder / f"{nodes}.csv")
    edges = pd.DataFrame(graph.edges, columns=["source", "target"]).sample(frac=1, random_state=0)
    edges.to_csv(folder / f"{nodes}-edges.csv", index=False)


def _against_oracles() -> list[dict[str, str]]:
    from benchmarks.oracles import races  # Torch must not count towards the others' memory.

    return [
        {"Work": work, "Against": other, "Faster by": f"{theirs / ours:.1f}×"}
        | {"Milliseconds": f"{1000 * ours:,.1f} against {1000 * theirs:,.1f}"}
        for work, other, ours, theirs in races()
    ]


if __name__ == "__main__":
    sections = {
        section.__name__: section for section in (hops, oracles, cliffs, production, models, growth)
    }
    for chosen in sys.argv[1:] or sections:
        sections[chosen]()
