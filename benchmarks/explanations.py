"""How right `explain` is, and what it costs. Name parts to run only those.

    OMP_NUM_THREADS=1 python -m benchmarks.explanations [memory] [exact] [kinds] [subgroups] [cost]

Costs are ratios of processor time, which other programs hardly disturb.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from math import comb

import numpy as np
import pandas as pd

import fairgraph_core as fg
from benchmarks.graphs import community_graph, table_graph
from benchmarks.timing import in_own_process, peak_gigabytes, print_table
from fairgraph_core.graph import adjacency_from_edges
from fairgraph_core.inspection.gaps import widest_gap
from fairgraph_core.inspection.subgroups import find_subgroups
from fairgraph_core.model.network import Inputs


def exact() -> None:
    rows = []
    for columns, seeds in ((4, 5), (8, 5)):
        graph = fg.social_graph(1000, attribute_bias=0.4, structural_bias=0.6, label_lean=0.6)
        graph = replace(graph, attributes=graph.attributes.iloc[:, :columns])
        model = fg.train(graph)
        found = [fg.explain(graph, model, seed=seed) for seed in range(seeds)]
        truth = _enumerated(graph, model, found[0].groups, draws=40)
        tables = pd.concat([why.table.assign(exact=truth) for why in found])
        inside = tables["exact"].between(tables["low"], tables["high"])
        rows.append(
            {
                "Attributes": str(columns),
                "Gap": f"{100 * found[0].gap:.1f}",
                "Exact value within the interval": f"{inside.sum()} of {len(inside)}",
                "Largest error": f"{100 * (tables['total'] - tables['exact']).abs().max():.2f}",
            }
        )
    print_table("Against enumeration, in points", rows)


def _enumerated(
    graph: fg.AttributedGraph, model: fg.Model, groups: tuple[str, str], draws: int
) -> pd.Series:
    inputs, count = Inputs.of(graph, model.encoder), graph.attributes.shape[1]
    values, rng = inputs.channels.values, np.random.default_rng(99)
    lower, higher = (graph.groups.eq(name).to_numpy() for name in groups)
    present = (np.arange(2**count)[:, None] >> np.arange(count)) % 2 == 1
    worth = np.zeros(len(present))
    for _ in range(draws):
        shuffled = rng.permutation(values)
        for place, chosen in enumerate(present):
            channels = replace(inputs.channels, values=np.where(chosen, values, shuffled))
            yes = model.network.scores(replace(inputs, channels=channels)) >= model.cutoff
            worth[place] += (yes[higher].mean() - yes[lower].mean()) / draws
    shares = [
        sum(
            (worth[place + 2**player] - worth[place]) / comb(count - 1, present[place].sum())
            for place in np.flatnonzero(~present[:, player])
        )
        for player in range(count)
    ]
    return pd.Series(shares, graph.attributes.columns) / count


def kinds() -> None:
    rows = []
    for name, dial in (("biased-attributes", "attribute"), ("biased-structure", "structural")):
        graph = fg.social_graph(6000, **{f"{dial}_bias": 1.0})
        why = fg.explain(graph)
        proxy = 3 * graph.group_codes + np.random.default_rng(0).normal(size=graph.node_count)
        wider = replace(graph, attributes=graph.attributes.assign(proxy=proxy))
        module = fg.train(graph).to_pyg()
        ignored = fg.explain(wider, lambda data, of=module: of(data.x[:, :-1], data.edge_index))
        shares = {
            "Own": why.table["own"].sum() / why.gap,
            "Neighbours": why.table["neighbours"].sum() / why.gap,
            "Links": why.links / why.gap,
            "An unread proxy": ignored.table["total"]["proxy"] / ignored.gap,
        }
        row = {"Graph": name, "Gap, points": f"{100 * why.gap:.1f}"}
        rows.append(row | {part: f"{share:z.0%}" for part, share in shares.items()})
    print_table("A GCN on 6,000 people", rows)


def subgroups() -> None:
    rows = []
    for planted, runs in ((0.4, 10), (0.3, 10), (0.2, 10), (0.0, 200)):
        hits = sum(_planted(planted, seed) for seed in range(runs))
        case = f"A gap of {100 * planted:.0f} points among 10%" if planted else "No gap"
        rows.append({"8,000 people": case, "Found first, or any reported": f"{hits} of {runs}"})
    reported = 0
    for seed in range(40):
        graph = community_graph(4000, 40, bias=0.0, seed=seed)
        if seed == 0:
            model = fg.train(replace(graph, attributes=graph.attributes[["wealth", "skill"]]))
        reported += len(_subgroups(graph, model.scores(graph) >= 0.5, seed)) > 0
    case = "No gap, but a GCN on 4,000 people in 40 communities"
    rows.append({"8,000 people": case, "Found first, or any reported": f"{reported} of 40"})
    print_table("Subgroups", rows)


def _planted(gap: float, seed: int) -> bool:
    """Those under 30 with fewer than 3 links. A rule counts if it names just these two things."""
    rng, count = np.random.default_rng(seed), 8000
    columns = {f"noise {k}": rng.normal(size=count) for k in range(9)}
    graph = fg.AttributedGraph(
        ids=pd.RangeIndex(count),
        attributes=pd.DataFrame(columns | {"age": rng.integers(18, 64, count)}),
        adjacency=adjacency_from_edges(rng.integers(count, size=(8 * count // 5, 2)), count),
        groups=pd.Series(rng.integers(2, size=count)),
    )
    inside = (graph.attributes["age"].to_numpy() < 30) & (graph.degrees < 3)
    chance = 0.6 + 0.1 * np.sign(columns["noise 0"]) - gap * (inside & (graph.group_codes == 0))
    table = _subgroups(graph, rng.random(count) < chance, seed)
    if table.empty or not gap:
        return not table.empty
    rule, people = table.loc[0, ["rule", "people"]]
    is_named = "'age' under" in rule and "fewer than 3 links" in rule and "noise" not in rule
    return is_named and 0.7 < people / inside.sum() < 1.4


def _subgroups(graph: fg.AttributedGraph, yes: np.ndarray, seed: int) -> pd.DataFrame:
    outcomes = yes.astype(float)
    gap = widest_gap(graph, outcomes, fg.Policy(), 0.5)
    return find_subgroups(graph, gap, outcomes, np.random.default_rng(seed + 1000))


def cost() -> None:
    fg.explain(fg.social_graph(200), orders=4)  # Imports and compiled kernels.
    credit = fg.load("credit")
    folds = _seconds(lambda: fg.compare(credit, backbones="gcn"))
    ratios = {
        "Credit, with training, in five-fold GCNs": _seconds(lambda: fg.explain(credit)) / folds
    }
    sizes = (3000, 3), (3000, 30), (3000, 300), (10_000, 10), (100_000, 10), (10_000, 100)
    taken = {}
    for size in sizes:
        graph = _labelled(*size)
        model = fg.train(graph, protocol=fg.TrainingProtocol(epochs=10))
        taken[size] = _seconds(lambda graph=graph, model=model: fg.explain(graph, model))
    for small, large in ((3, 4), (0, 1), (3, 5), (1, 2)):
        names = (f"{sizes[each][0]:,} × {sizes[each][1]}" for each in (small, large))
        ratios[" → ".join(names)] = taken[sizes[large]] / taken[sizes[small]]
    rows = [{"Nodes × columns": name, "Ratio": f"{each:.1f}"} for name, each in ratios.items()]
    print_table("Processor time", rows)


def memory() -> None:
    rows = []
    for name, size in (("Credit", None), ("40,000 × 300", (40_000, 300))):
        trained, explained = in_own_process(_peaks, size)
        peaks = {"Training, GB": f"{trained:.2f}", "And explaining, GB": f"{explained:.2f}"}
        rows.append({"Graph": name} | peaks | {"Ratio": f"{explained / trained:.2f}"})
    print_table("Peak memory", rows)


def _peaks(size: tuple[int, int] | None) -> tuple[float, float]:
    graph = fg.load("credit") if size is None else _labelled(*size)
    model = fg.train(graph, protocol=fg.TrainingProtocol(epochs=10))
    trained = peak_gigabytes()
    fg.explain(graph, model, orders=4)  # Further orders reuse the same arrays.
    return trained, peak_gigabytes()


def _labelled(nodes: int, columns: int) -> fg.AttributedGraph:
    graph = table_graph(nodes, columns, groups=2)
    return replace(graph, labels=(graph.attributes.iloc[:, :3].sum(axis=1) > 0.5).rename("label"))


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


if __name__ == "__main__":
    # Memory comes first, since a new process starts with the peak of its parent.
    for part in (memory, exact, kinds, subgroups, cost):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
