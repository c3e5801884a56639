"""The demo graphs. `python -m fairgraph_core.datasets.demos` writes them to `demo_graphs/`."""

from pathlib import Path

import numpy as np
import pandas as pd

from fairgraph_core._utils.resources import DEMO_FOLDER
from fairgraph_core.datasets.payments import payment_tables
from fairgraph_core.datasets.synthetic import named_codes, random_edges, social_graph
from fairgraph_core.graph import AttributedGraph, adjacency_from_edges

_COMMUNITIES = ["Hill", "River", "Coast"]
_DISTRICTS = ["Old Town", "Parkside", "Mill Quarter", "Bridge End", "Harbour", "Dunes"]
_DISTRICT_SHARES = np.array(
    [
        [0.42, 0.38, 0.07, 0.05, 0.04, 0.04],
        [0.07, 0.07, 0.40, 0.36, 0.05, 0.05],
        [0.05, 0.05, 0.06, 0.06, 0.40, 0.38],
    ]
)
_OCCUPATIONS = ["clerk", "driver", "engineer", "nurse", "shopkeeper", "teacher"]


def lending_graph(seed: int = 0, nodes: int = 2400) -> AttributedGraph:
    """A made-up network of loan applicants from three communities, with both kinds of bias.

    Attribute bias: `district` is a proxy for the community, `years at bank` differs widely and
    `income` a little. Structural bias: people mostly know their own district and community.
    Past approvals follow ability to repay, but also favour long-standing customers and two
    districts.
    """
    rng = np.random.default_rng(seed)
    community = rng.choice(3, nodes, p=[0.45, 0.33, 0.22])
    district = (rng.random((nodes, 1)) > _DISTRICT_SHARES.cumsum(axis=1)[community]).sum(axis=1)
    income = rng.normal(np.array([0.1, 0.0, -0.15])[community])
    tenure = rng.normal(np.array([0.6, -0.2, -0.7])[community], 0.8)
    debt, savings = rng.normal(size=(2, nodes))
    missed = rng.poisson(0.7, nodes)
    score = 0.7 * income - 0.9 * debt + 0.6 * savings - 0.7 * missed
    score += 0.2 * tenure + 0.45 * (district < 2) + rng.normal(scale=0.45, size=nodes)

    attributes = pd.DataFrame(
        {
            "age": rng.triangular(19, 36, 72, nodes).round().astype(int),
            "income": (38_000 * np.exp(0.35 * income)).round(-2),
            "savings": (6_000 * np.exp(0.6 * savings)).round(-1),
            "debt ratio": (0.32 + 0.1 * debt).clip(0.01).round(2),
            "missed payments": missed,
            "years at bank": (9 + 4 * tenure).clip(0).round().astype(int),
            "district": pd.Categorical.from_codes(district, _DISTRICTS),
            "occupation": pd.Categorical(rng.choice(_OCCUPATIONS, nodes)),
            "owns home": pd.Categorical(np.where(rng.random(nodes) < 0.45, "yes", "no")),
        }
    )
    for name in ("income", "savings", "occupation"):
        attributes[name] = attributes[name].mask(rng.random(nodes) < 0.015)

    return AttributedGraph(
        ids=pd.Index([f"A{number:04d}" for number in range(1, nodes + 1)], name="applicant"),
        attributes=attributes,
        adjacency=adjacency_from_edges(_acquaintances(community, district, score, rng), nodes),
        groups=named_codes(community, _COMMUNITIES, "community"),
        labels=named_codes(score > np.quantile(score, 0.45), ["no", "yes"], "approved"),
        name="Lending network",
    )


def _acquaintances(
    community: np.ndarray, district: np.ndarray, score: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """People know others of similar means, most of all in their own district and community."""
    means = pd.qcut(score + rng.normal(scale=0.6, size=len(score)), 4, labels=False)
    circles = [(means * 3 + community, 1.6), (means * 6 + district, 1.2), (means, 2.2)]
    edges = []
    for circle, edges_per_member in circles:
        for members in pd.Series(circle).groupby(circle).indices.values():
            edges.append(random_edges(members, members, edges_per_member * len(members), rng))
    return np.concatenate(edges)


def write_demos(folder: Path) -> None:
    graphs = {
        "lending": lending_graph(),
        "biased-attributes": social_graph(attribute_bias=1.0),
        "biased-structure": social_graph(structural_bias=1.0),
    }
    for name, graph in graphs.items():
        nodes = pd.concat([graph.targets, graph.attributes], axis=1).set_index(graph.ids)
        nodes.to_csv(folder / f"{name}-nodes.csv", float_format="%.10g", lineterminator="\n")
        edges = pd.DataFrame(graph.ids.to_numpy()[graph.edges], columns=["source", "target"])
        edges.to_csv(folder / f"{name}-edges.csv", index=False, lineterminator="\n")
    for part, table in zip(("nodes", "edges"), payment_tables(), strict=True):
        path = folder / f"payments-{part}.csv"
        table.to_csv(path, index=False, float_format="%.10g", lineterminator="\n")


if __name__ == "__main__":
    write_demos(DEMO_FOLDER)
