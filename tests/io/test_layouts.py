"""Random graphs in every layout load as themselves, or are refused. None loads as another graph."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.io import Upload

SEEDS = range(40)


def random_case(rng):
    count = int(rng.choice([6, 12, 40, 150]))
    ids = [np.arange(count), np.arange(count) + 1, 3 * np.arange(count) + 100][rng.integers(3)]
    ids = rng.permutation(ids) if rng.random() < 0.7 else ids
    ids = np.array([f"p{each}" for each in ids]) if rng.random() < 0.25 else ids
    nodes = pd.DataFrame(
        {
            rng.choice(["id", "employee", "code no"]): ids,
            "sex": np.arange(count) % 2,
            "pay": rng.normal(size=count).round(3),
        }
    )
    starts = np.arange(count) if rng.random() < 0.4 else rng.integers(count, size=2 * count)
    ends = (starts + rng.integers(1, count, len(starts))) % count
    return nodes, ids, np.column_stack([ids[starts], ids[ends]])


def cluttered(table, rng, values):
    """With columns that count, repeat another, or hold small numbers, in any order."""
    rows = len(table)
    extras = {"index": np.arange(rows), "row": np.arange(rows) + 1, "rank": rng.permutation(rows)}
    extras |= {name: rng.integers(1, 6, rows) for name in values}
    extras["again"] = table[rng.choice(table.columns)]
    table = table.assign(**{name: each for name, each in extras.items() if rng.random() < 0.3})
    return table[rng.permutation(table.columns)] if rng.random() < 0.5 else table


def neighbours(pairs):
    return pd.Series(pairs[:, 1]).groupby(pairs[:, 0]).agg(lambda each: list(map(str, each)))


def edge_file(layout, pairs, rng):
    named = pd.DataFrame(
        pairs, columns=[["source", "target"], ["a", "b"], ["employee", "manager"]][rng.integers(3)]
    )
    if layout == "table":
        return cluttered(named, rng, ["years", "weight", "team"]).to_csv(index=rng.random() < 0.2)
    if layout == "bare":
        weighted = (
            named.assign(weight=rng.integers(1, 6, len(named))) if rng.random() < 0.5 else named
        )
        return weighted.to_csv(index=False, header=False, sep=rng.choice([" ", ",", "\t"]))
    if layout == "r":
        return "from to\n" + named.set_axis(named.index + 1).to_csv(header=False, sep=" ")
    if layout == "nominations":
        wide = neighbours(pairs).apply(pd.Series, dtype=object).add_prefix("friend")
        return wide.to_csv(index_label="id")
    if layout == "lists":
        return neighbours(pairs).str.join(";").rename("friends").to_csv(index_label="who")
    return "\n".join(f"{start} {' '.join(ends)}" for start, ends in neighbours(pairs).items())


def graph_file(layout, nodes, ids, pairs):
    graph = nx.Graph()
    graph.add_nodes_from(
        zip(
            ids.tolist(),
            nodes.iloc[:, 1:].astype(str if layout == "pajek" else float).to_dict("records"),
            strict=True,
        )
    )
    graph.add_edges_from(pairs.tolist())
    if layout == "json":
        return json.dumps(nx.node_link_data(graph, edges="links"))
    return "\n".join(getattr(nx, f"generate_{layout}")(graph))


def outcome(files, nodes, pairs):
    try:
        graph = fg.load(
            *(Upload(name, text.encode()) for name, text in files.items()), sensitive="sex"
        )
    except fg.FairGraphError as error:
        assert "--" in str(error), error
        return "refused"
    pay = dict(zip(nodes.iloc[:, 0], nodes["pay"], strict=True))
    expected = {frozenset((pay[a], pay[b])) for a, b in pairs}
    assert set(map(frozenset, graph.attributes["pay"].to_numpy()[graph.edges])) == expected, files
    return "same"


@pytest.mark.parametrize("layout", ["table", "bare", "r", "nominations", "lists", "adjacency"])
def test_two_tables(layout):
    found = []
    for rng in map(np.random.default_rng, SEEDS):
        nodes, _, pairs = random_case(rng)
        files = {
            "nodes.csv": cluttered(nodes, rng, ["age"]).to_csv(index=False),
            "edges.txt": edge_file(layout, pairs, rng),
        }
        found.append(outcome(files, nodes, pairs))
    assert found.count("same") >= 0.6 * len(found)


@pytest.mark.parametrize("layout", ["graphml", "gexf", "gml", "pajek", "json"])
def test_one_graph_file(layout):
    for rng in map(np.random.default_rng, SEEDS[:10]):
        nodes, ids, pairs = random_case(rng)
        assert outcome({"graph": graph_file(layout, nodes, ids, pairs)}, nodes, pairs) == "same"
