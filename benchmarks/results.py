"""Writes docs/results.csv and its chart: `python -m benchmarks.results [GRAPH ...]`.

The rows of other graphs than those named stay as they are. Every figure is the mean over three
seeds, with default settings. New people, and graphs of 3,000 nodes or more, get one seed.
"""

import os
import sys
from pathlib import Path

import pandas as pd

import fairgraph_core as fg
from benchmarks.results_chart import chart
from fairgraph_core.model.protocol import PRESETS

SEEDS, LARGE = range(3), 3000
MODELS = ["gcn", "sage", "gin", "mlp"]
GRAPHS = [
    "german", "recidivism", "credit", "biased-attributes", "biased-structure",
    "lending", "nba", "ucsd34", "pokec-sample", "lazega",
]  # fmt: skip
PAPER_LABELS = {"german": 100, "recidivism": 100, "credit": 6000}
KEYS = ["graph", "protocol", "serve", "backbone", "variant"]
FIGURES = ["auc", "f1", "delta_sp", "delta_eo", "share_positive", "edges", "values"]
TABLE = Path(__file__).parents[1] / "docs" / "results.csv"
# Graphs that are not built in, and are used where FAIRGRAPH_DATA has them.
FILES = {
    "pokec-sample": (
        ["pokec_sample/region_job.csv", "pokec_sample/region_job_relationship.txt"],
        {"sensitive": "region", "label": "I_am_working_in_field", "positive": ">=1"}
        | {"unlabelled": "-1"},
    ),
    "lazega": (
        ["lazega/LazegaLawyers-advice.gml"],
        {"sensitive": "gender", "label": "status", "positive": "partner"},
    ),
}


def load(name: str) -> fg.AttributedGraph | None:
    if name not in FILES:
        return fg.load(name)
    files, roles = FILES[name]
    paths = [Path(os.environ.get("FAIRGRAPH_DATA", ""), file) for file in files]
    return fg.load(*paths, **roles) if paths[0].exists() else None


def one_seed(name: str, seed: int) -> pd.DataFrame:
    graph = load(name)
    results = [fg.debias(graph, method, seed=seed) for method in ("edits", "transport")]
    baselines = ["sensitive", "means"] + ["fairgnn", "nifty"] * (len(graph.group_names) == 2)
    tables = [
        fg.compare(graph, *results, backbones=MODELS, seed=seed).table,
        fg.compare(graph, backbones="gcn", baselines=baselines, seed=seed).table[1:],
    ]
    if seed == SEEDS[0]:
        serve = ["applied", "raw"]
        tables.append(fg.compare(graph, results[1], backbones="gcn", serve=serve, seed=seed).table)
    table = pd.concat(tables).assign(protocol="default")
    edges = {result.name: result.edges_changed_share for result in results}
    values = {result.name: result.values_changed_share for result in results}
    table = table.assign(edges=table["variant"].map(edges), values=table["variant"].map(values))
    if name in PAPER_LABELS:
        table = pd.concat([table, under_the_papers_protocol(name, seed).assign(protocol="paper")])
    return table.assign(graph=name)


def under_the_papers_protocol(name: str, seed: int) -> pd.DataFrame:
    graph = fg.load(name, keep_sensitive=True)
    protocol = PRESETS["paper"].updated(training_labels=PAPER_LABELS[name])
    result = fg.debias(graph, "edits", seed=seed)
    return fg.compare(graph, result, backbones="gcn", protocol=protocol, seed=seed).table


def main(names: list[str]) -> None:
    for name in names:
        if (graph := load(name)) is None:
            print(f"{name} is not at hand.")
            continue
        seeds = SEEDS if graph.node_count < LARGE else SEEDS[:1]
        runs = pd.concat([one_seed(name, seed) for seed in seeds]).groupby(KEYS, sort=False)
        rows = (100 * runs[FIGURES].mean()).round(1)
        rows = rows.assign(seeds=runs.size(), collapsed=runs["collapsed"].sum()).reset_index()
        others = pd.read_csv(TABLE).query("graph != @name") if TABLE.exists() else None
        table = pd.concat([others, rows])
        table = table.sort_values("graph", key=lambda each: each.map(GRAPHS.index), kind="stable")
        table.to_csv(TABLE, index=False, lineterminator="\n")
        print(f"{name} is done.", flush=True)
    TABLE.with_suffix(".svg").write_text(chart(pd.read_csv(TABLE)), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:] or GRAPHS)
