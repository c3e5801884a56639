"""The loading options and built-in graphs of 1.0.0."""

import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.cli import main

ROLES = {"sensitive": "gender", "label": "approved"}
ENDS = {"edge_source": "source", "edge_target": "target"}
OPTIONS = {
    "id": ["person"],
    "sensitive": ["gender", "age<35", ["gender", "age<35"]],
    "label": ["approved"],
    "positive": ["yes", ["yes"]],
    "unlabelled": [""],
    "ignore": ["age", ["age"]],
    "missing": ["-999", ["NA", "-999"]],
    "keep_sensitive": [True, False],
    "category": ["age", ["age"]],
    "number": ["age", ["age"]],
    "date": ["joined", ["joined"]],
    "edge_source": ["source"],
    "edge_target": ["target"],
    "unknown_ids": ["error", "drop", "add"],
    "duplicate_ids": ["error", "first", "last"],
    "decimal": [".", ","],
    "date_order": ["day-first", "month-first"],
    "encoding": ["cp1250"],
}
LINKING = [{"neighbours": 3}, {"similarity": 0.9}, {"neighbours": 3, "paper_distance": True}]
DEMOS = {
    "lending": (2400, 11_658, "community", "approved"),
    "biased-attributes": (1000, 1016, "gender", "selected"),
    "biased-structure": (1000, 4290, "gender", "selected"),
}
BENCHMARKS = ["german", "recidivism", "credit", "nba", "ucsd34", "pokec-z", "pokec-n"]


@pytest.fixture
def nodes():
    return pd.DataFrame(
        {
            "person": [f"p{row}" for row in range(40)],
            "gender": ["woman", "man"] * 20,
            "approved": ["yes", "yes", "no", "no"] * 10,
            "age": [20 + row * 7 % 30 for row in range(40)],
            "income": [row * 37 % 23 for row in range(40)],
            "joined": [f"2024-01-{1 + row % 28:02}" for row in range(40)],
        }
    )


@pytest.fixture
def edges():
    return pd.DataFrame([(f"p{n}", f"p{n + 1}") for n in range(39)], columns=["source", "target"])


@pytest.fixture
def files(tmp_path, nodes, edges):
    paths = tmp_path / "nodes.csv", tmp_path / "edges.csv"
    for table, path in zip((nodes, edges), paths, strict=True):
        table.to_csv(path, index=False)
    return paths


@pytest.mark.parametrize("option", OPTIONS)
def test_load_still_takes_an_option(files, option):
    for value in OPTIONS[option]:
        graph = fg.load(*files, **ROLES | ENDS | {option: value})
        assert (len(graph.ids), graph.adjacency.nnz) == (40, 78)


@pytest.mark.parametrize("options", LINKING, ids=str)
def test_a_table_alone_is_still_linked(files, options):
    assert fg.load(files[0], **ROLES, **options).adjacency.nnz > 0


@pytest.mark.parametrize("command", ["audit", "debias", "tune"])
def test_each_option_is_still_a_flag(command):
    valued = [*(name for name in OPTIONS if name != "keep_sensitive"), "neighbours", "similarity"]
    flags = [f"--{name.replace('_', '-')}=1" for name in valued]
    assert main([command, "--help", *flags, "--keep-sensitive", "--paper-distance"]) == 0


def test_unknown_and_duplicate_ids_are_errors_by_default(nodes, edges):
    stranger = pd.DataFrame({"source": ["p0"], "target": ["stranger"]})
    with pytest.raises(fg.FairGraphError):
        fg.from_pandas(nodes, pd.concat([edges, stranger]), id="person", **ROLES)
    with pytest.raises(fg.FairGraphError):
        fg.from_pandas(pd.concat([nodes, nodes[:1].assign(age=99)]), edges, id="person", **ROLES)


@pytest.mark.parametrize("first", [0, 1])
def test_edges_may_be_row_numbers(nodes, first):
    edges = pd.DataFrame({"source": [1], "target": [2]})
    graph = fg.from_pandas(nodes, edges, id=f"row-from-{first}", **ROLES)
    assert graph.adjacency[1 - first, 2 - first] == 1


def test_a_graph_comes_back_from_networkx(nodes, edges):
    graph = fg.from_pandas(nodes, edges, **ROLES)
    assert list(fg.from_networkx(graph.to_networkx(), **ROLES).ids) == list(graph.ids)


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_graph_is_the_same(name):
    graph = fg.load(name)
    found = len(graph.ids), graph.adjacency.nnz // 2, graph.groups.name, graph.labels.name
    assert found == DEMOS[name]


@pytest.mark.parametrize("name", BENCHMARKS)
def test_a_benchmark_is_looked_for_in_fairgraph_data(name, tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRGRAPH_DATA", str(tmp_path))
    with pytest.raises(fg.FairGraphError) as raised:
        fg.load(name)
    assert str(tmp_path) in str(raised.value)
