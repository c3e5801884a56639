"""The tables of docs/results.md: `python -m benchmarks.results [GRAPH ...]`.

Every figure is the mean over three seeds, with default settings.
"""

import os
import sys
from pathlib import Path

import pandas as pd

import fairgraph_core as fg
from benchmarks.timing import print_table
from fairgraph_core.evaluation.protocol import BACKBONES, PRESETS

SEEDS = range(3)
MODELS = ["gcn", "sage", "gin", "mlp"]
GRAPHS = [
    "german", "recidivism", "credit", "biased-attributes", "biased-structure",
    "lending", "nba", "ucsd34", "pokec-sample", "lazega",
]  # fmt: skip
PAPER_LABELS = {"german": 100, "recidivism": 100, "credit": 6000}
COLUMNS = {
    "auc": "AUC", "f1": "F1", "delta_sp": "ΔSP", "delta_eo": "ΔEO",
    "share_positive": "Positive", "edges": "Edges", "values": "Values",
}  # fmt: skip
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


def one_seed(graph: fg.AttributedGraph, seed: int) -> pd.DataFrame:
    results = [fg.debias(graph, method, seed=seed) for method in ("edits", "transport")]
    baselines = ["sensitive", "means"] + ["fairgnn", "nifty"] * (len(graph.group_names) == 2)
    ours = fg.compare(graph, *results, backbones=MODELS, seed=seed).table
    others = fg.compare(graph, backbones="gcn", baselines=baselines, seed=seed).table
    table = pd.concat([ours, others[1:]])
    edges = {result.name: result.edges_changed_share for result in results}
    values = {result.name: result.values_changed_share for result in results}
    return table.assign(edges=table["variant"].map(edges), values=table["variant"].map(values))


def under_the_papers_protocol(name: str, seed: int) -> pd.DataFrame:
    graph = fg.load(name, keep_sensitive=True)
    protocol = PRESETS["paper"].updated(training_labels=PAPER_LABELS[name])
    result = fg.debias(graph, "edits", seed=seed)
    return fg.compare(graph, result, backbones="gcn", protocol=protocol, seed=seed).table


def summarise(tables: list[pd.DataFrame]) -> list[dict[str, str]]:
    table = pd.concat(tables).reindex(columns=["backbone", "variant", "collapsed", *COLUMNS])
    rows = []
    for backbone, of_backbone in table.groupby("backbone", sort=False):
        for variant, runs in of_backbone.groupby("variant", sort=False):
            means = 100 * runs[list(COLUMNS)].astype(float).mean()
            figures = {COLUMNS[key]: "" if pd.isna(x) else f"{x:.1f}" for key, x in means.items()}
            collapsed = f" (collapsed in {runs['collapsed'].sum()})" * bool(runs["collapsed"].any())
            rows.append({"Model": BACKBONES[backbone], "Variant": variant + collapsed} | figures)
    return rows


def main(names: list[str]) -> None:
    for name in names:
        if (graph := load(name)) is None:
            print(f"\n{name} is not at hand.")
            continue
        print_table(name, summarise([one_seed(graph, seed) for seed in SEEDS]))
        if name in PAPER_LABELS:
            tables = [under_the_papers_protocol(name, seed) for seed in SEEDS]
            print_table(f"{name}, under the paper's protocol", summarise(tables))


if __name__ == "__main__":
    main(sys.argv[1:] or GRAPHS)
