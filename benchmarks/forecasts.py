"""Forecasts against wholly new networks: `python -m benchmarks.forecasts [NETWORKS]`.

Each network is searched once, and the model then scores new ones from the same generator. Every
other network has communities that share a trait.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

import fairgraph_core as fg
from benchmarks.graphs import community_graph

_NODES, _NEW_NETWORKS = 3000, 40


def one_network(seed: int, protocol: fg.TrainingProtocol) -> dict[str, object]:
    rng = np.random.default_rng(seed)
    if seed % 2:
        make = partial(community_graph, _NODES, rng.choice([15, 40, 100]), rng.uniform(0, 1))
    else:
        make = partial(
            fg.social_graph, _NODES, attribute_bias=rng.choice([0, 0.1, 0.3, 1.0]),
            structural_bias=rng.choice([0, 0.3, 1.0]), label_lean=rng.uniform(0.05, 0.5),
        )  # fmt: skip
    policy = fg.Policy("sp", rng.uniform(0.03, 0.15))
    found = fg.search(make(seed=seed), policy, seed=seed, protocol=protocol)
    signed = []
    for other in range(_NEW_NETWORKS):
        new = make(seed=10**6 + 1000 * seed + other)
        yes = found.model.scores(new) >= found.model.cutoff
        signed.append(yes[new.group_codes == 0].mean() - yes[new.group_codes == 1].mean())
    (low, high), gaps, true = found.forecast(_NODES), np.abs(signed), abs(np.mean(signed))
    judged = found.comparison.judgement(found.variant, "gcn")
    return {
        "communities": bool(seed % 2), "verdict": found.verdict, "limit": policy.limit,
        "figure": judged.figure, "true": true, "inflation": judged.inflation,
        "wrong": found.verdict == "met" and true > policy.limit, "beyond_bound": true > judged.high,
        "inside": ((low <= gaps) & (gaps <= high)).mean(), "width": high - low,
        "gaps": gaps, "low": low, "high": high,
    }  # fmt: skip


def run(networks: int, protocol: fg.TrainingProtocol) -> pd.DataFrame:
    return pd.DataFrame([one_network(seed, protocol) for seed in range(networks)])


def excess_width(table: pd.DataFrame) -> float:
    """How many times as wide the forecasts are as those, shrunk alike, that hold nine in ten."""
    middles, halves = (table["low"] + table["high"]) / 2, table["width"] / 2
    reaches = [
        np.abs(of - at) / half for of, at, half in zip(table["gaps"], middles, halves, strict=True)
    ]
    return float(1 / np.quantile(reaches, 0.9))


if __name__ == "__main__":
    table = run(int(sys.argv[1]) if sys.argv[1:] else 100, fg.TrainingProtocol())
    print(table.drop(columns="gaps").round(3).to_string())
    for name, part in [*table.groupby("communities"), ("all", table)]:
        print(
            f"Communities {name}: inside {part['inside'].mean():.1%}, {excess_width(part):.2f} "
            f"times as wide as need be, {part['verdict'].value_counts().to_dict()}, wrongly "
            f"met {part['wrong'].sum()}, true gap beyond its bound {part['beyond_bound'].sum()}"
        )
