import csv
import io
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgraph_core.datasets.loading import load
from fairgraph_core.datasets.synthetic import social_graph
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import export
from fairgraph_core.io.cells import escape_formulas, unescape_formulas
from fairgraph_core.io.memory import from_pandas
from fairgraph_core.io.raw import Upload

FORMS = {
    "csv": lambda graph: export.zip_bytes(export.table_files(graph)),
    "parquet": lambda graph: export.zip_bytes(export.table_files(graph, format="parquet")),
    "graphml": export.graphml_bytes,
}
ROLES = [
    {"sensitive": "gender", "label": "approved", "positive": "no"},
    {"sensitive": ["gender", "age<40"], "label": "income", "positive": "<0"},
    {"sensitive": "town", "keep_sensitive": True},
    {"sensitive": "owner", "label": "code", "positive": [1, 7], "unlabelled": 3},
]


def awkward_graph(tables, seed):
    rng, count = np.random.default_rng(seed), len(tables.nodes)
    nodes = tables.nodes.assign(
        **{
            "=sum": rng.choice(["=1+1", "'@x", "-", "NA", 'a "b"; c', "two\nlines", "<&>"], count),
            "code": pd.Categorical(rng.choice([1, 3, 7, 12], count)),
            "fraction": rng.normal(size=count) * 10.0 ** rng.integers(-20, 20, count),
            "seen": pd.to_datetime(rng.integers(10**15, size=count), unit="us", utc=True),
        }
    )
    renamed = {nodes["id"][0]: "+44 20", nodes["id"][1]: "# 1", nodes["id"][2]: "NA"}
    nodes = nodes.assign(id=nodes["id"].replace(renamed)).rename(columns={"id": "person"})
    return from_pandas(nodes, tables.edges.replace(renamed), **ROLES[seed % len(ROLES)])


def assert_same(again, graph):
    assert again.fingerprint == graph.fingerprint
    for part in ("attributes", "targets"):
        pd.testing.assert_frame_equal(getattr(again, part), getattr(graph, part), check_exact=True)
    assert again.group_names == graph.group_names
    np.testing.assert_array_equal(again.label_codes, graph.label_codes)


@pytest.mark.parametrize("seed", range(4))
def test_exporting_then_loading_loses_nothing(seed, random_tables):
    graph = awkward_graph(random_tables(seed), seed)
    for write in FORMS.values():
        content = write(graph)
        assert_same(load(Upload("export", content)), graph)
        assert write(graph) == content


def test_a_folder_loads_whatever_else_it_holds(tmp_path):
    graph = social_graph(60)
    others = {"edge_changes.csv": b"source,target\n0,1\n", "README.txt": b"Hello"}
    for name, content in (export.table_files(graph) | others).items():
        (tmp_path / name).write_bytes(content)
    assert load(tmp_path).group_names == ["women", "men"]
    assert load(tmp_path).fingerprint == graph.fingerprint
    assert load(tmp_path / "nodes.csv", tmp_path / "edges.csv").fingerprint == graph.fingerprint


def test_the_three_tables_load_without_their_roles():
    graph = social_graph(60)
    files = [Upload(*file) for file in export.table_files(graph).items() if "csv" in file[0]]
    assert load(files, sensitive="gender", label="selected").fingerprint == graph.fingerprint


@pytest.mark.parametrize("form", FORMS)
def test_an_altered_copy_of_the_sensitive_column_does_not_change_the_groups(from_text, form):
    graph = from_text(keep_sensitive=True)
    altered = replace(graph, attributes=graph.attributes.assign(sex=list("mmff")))
    again = load(Upload("export", FORMS[form](altered)))
    assert again.groups.tolist() == list("fmfm")
    assert list(again.attributes) == ["sex (attribute)", "age"]
    assert again.attributes["sex (attribute)"].tolist() == list("mmff")


def test_kept_group_codes_with_a_blank_load_again(with_column):
    graph = with_column(["1", "2", "3", ""], sensitive="x", keep_sensitive=True)
    assert_same(load(Upload("export", FORMS["graphml"](graph))), graph)


def test_a_newer_export_is_refused(from_text):
    files = export.table_files(from_text())
    files["roles.json"] = files["roles.json"].replace(b'roles": 1', b'roles": 2')
    with pytest.raises(FairGraphError, match="newer"):
        load(Upload("export", export.zip_bytes(files)))


def test_the_tables_keep_groups_apart_and_mark_added_edges(from_text):
    files = export.table_files(from_text(), added=np.array([[2, 1]]))
    assert files["nodes.csv"] == b"id,age\na,31\nb,45\nc,27\nd,60\n"
    assert files["edges.csv"] == b"source,target,added\na,b,0\nb,c,1\n"
    assert files["targets.csv"] == b"id,sex\na,f\nb,m\nc,f\nd,m\n"


def test_csv_holds_any_table_and_no_formula():
    table = pd.DataFrame(
        {
            "@head": ["=A1", " +1", "-2.5", "\tx", "a;=b"],
            "whole": [1.0, np.nan, -3.0, 1e17, 0.0],
            "mixed": [1, "-x", None, 2.5, True],
            "day": pd.to_datetime(["2024-01-31"] * 4 + [None]),
        },
        index=[5, 5, 3, 2, 1],
    )
    assert list(csv.reader(io.StringIO(export.csv_bytes(table).decode()))) == [
        ["'@head", "whole", "mixed", "day"],
        ["'=A1", "1", "1", "2024-01-31"],
        ["' +1", "", "'-x", "2024-01-31"],
        ["-2.5", "-3", "", "2024-01-31"],
        ["'\tx", "100000000000000000", "2.5", "2024-01-31"],
        ["a;=b", "0", "True", ""],
    ]
    assert export.csv_bytes(table[:0]) == b"'@head,whole,mixed,day\n"


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.text("'=+-@\t\r 1a.", max_size=4), min_size=1, max_size=30))
def test_the_escape_is_undone_exactly(cells):
    escaped = escape_formulas(pd.Series(cells, dtype="str"))
    assert not escaped.str.match("[=+@\t\r]").any()
    assert unescape_formulas(escaped).tolist() == cells


def test_networkx_reads_the_graphml(from_text):
    network = nx.parse_graphml(export.graphml_bytes(from_text(), np.array([[1, 2]])))
    assert network.nodes["b"] == {"age": 45, "sex": "m"}
    assert list(network.edges(data="added")) == [("a", "b", None), ("b", "c", True)]


def test_tensors_open_without_running_code(from_text):
    import torch

    graph = from_text()
    content = export.tensor_bytes(graph)
    saved = torch.load(io.BytesIO(content), weights_only=True)
    assert torch.equal(saved["x"], graph.to_pyg().x)
    assert (saved["ids"], saved["channels"], saved["groups"]) == (list("abcd"), ["age"], ["f", "m"])
    assert export.tensor_bytes(graph) == content


def rich_graph(tables, seed):
    """With any of weights, direction, kinds of node, a split and each task."""
    rng, nodes = np.random.default_rng(seed), tables.nodes
    nodes = nodes.assign(
        kind=np.where(nodes["gender"].isna(), "shop", "person"),
        split=rng.choice(["train", "validation", "test"], len(nodes)),
        veteran=rng.choice(["yes", None], len(nodes)),
    )
    count = len(tables.edges)
    edges = tables.edges.set_axis(["payee", "payer"], axis="columns").assign(
        amount=rng.lognormal(0, 4, count), purpose=rng.choice(["rent", "=1", None], count)
    )
    choices = {"edge_weight": "amount", "directed": True, "node_type": "kind", "split": "split"}
    options = {name: value for name, value in choices.items() if rng.random() < 0.6}
    label, task = [("approved", "binary"), ("town", "classes"), ("income", "score")][seed % 3]
    options |= {"label": label, "task": task, "turn_edges": seed % 2 == 0}
    return from_pandas(nodes, edges, sensitive="gender", **options)


@pytest.mark.parametrize("seed", range(6))
def test_random_graphs_come_back_whole_from_every_format_with_the_saved_schema(
    seed, random_tables, tmp_path
):
    graph = rich_graph(random_tables(seed), seed)
    graph.schema.save(tmp_path / "source.json")
    for form in FORMS:
        files = (
            {"g": FORMS[form](graph)}
            if form == "graphml"
            else export.table_files(graph, format=form)
        )
        whole = load([Upload(*file) for file in files.items()], schema=graph.schema)
        whole.schema.save(tmp_path / "export.json")
        bare = [Upload(*file) for file in files.items() if file[0] != "roles.json"]
        saved = (load(bare, schema=tmp_path / name) for name in ("export.json", "source.json"))
        for again in (whole, *saved):
            assert_same(again, graph)
            assert again.link_count == graph.link_count
            np.testing.assert_array_equal(again.edge_rows()[0], graph.edge_rows()[0])
            assert again.edge_rows()[1]["purpose"].equals(graph.edge_rows()[1]["purpose"])
            assert (again.split and again.split.to_text()) == (
                graph.split and graph.split.to_text()
            )
