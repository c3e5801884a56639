"""Files as people really have them, which a careless reader turns into another graph."""

import bz2
import io
import json
import subprocess
import sys
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import torch
from pyarrow import parquet
from torch_geometric.data import Data

import fairgraph_core as fg
from fairgraph_core.io import Upload
from fairgraph_core.io.readers import formats
from fairgraph_core.review.saving import packing

NODES = "id,sex,age / 1,f,31 / 2,m,45 / 3,f,27 / 4,m,60 / 5,f,38"
PEOPLE = pd.read_csv(io.StringIO(NODES.replace(" / ", "\n")))
TIES = pd.DataFrame({"source": [1, 2], "target": [2, 3]})


def file(name, content):
    return Upload(
        name, content.replace(" / ", "\n").encode() if isinstance(content, str) else content
    )


def load(edges="source,target / 1,2", nodes=NODES, **options):
    edges = edges and file("edges.txt", edges)
    return fg.load(file("nodes.csv", nodes), edges, **{"sensitive": "sex"} | options)


def load_one(name, content, **options):
    return fg.load(file(name, content), **{"sensitive": "sex"} | options)


def links(graph):
    return " ".join(sorted("-".join(sorted(pair)) for pair in graph.ids.to_numpy()[graph.edges]))


def warned(graph):
    return " ".join(notice.text for notice in graph.notices if notice.warning)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title.replace("_", " "))
        for row in (
            [list(rows), *rows.to_numpy().tolist()] if isinstance(rows, pd.DataFrame) else rows
        ):
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ("employee,manager,years / 1,5,2 / 2,5,3 / 3,4,1 / 4,5,2", "1-5 2-5 3-4 4-5"),
        ("years,employee,manager / 2,1,5 / 3,2,5 / 1,3,4", "1-5 2-5 3-4"),
        ("from to / 1 4 5 / 2 3 5 / 3 1 4", "1-4 3-5 4-5"),
        ("from to / 1 4 5 / 1 3 5 / 3 2 4", "1-3 1-4 2-3"),
        ("source,target,weight / 1,2,1 / 1,3,0 / 2,3,0", "1-2"),
        ("id,friend1,friend2,friend3 / 1,2,3, / 2,4,, / 3,5,4,1", "1-2 1-3 2-4 3-4 3-5"),
        ("start,end,a,b / 2020-01-01,2021-01-01,1,2 / 2020-02-01,2021-03-01,3,5", "1-2 3-5"),
        ("# adjacency / 1 2 3 4 / 2 5 / 3 / 4 5 3", "1-2 1-3 1-4 2-5 3-4 4-5"),
        ("1: 2 3 / 2: 5 / 4: 1 5 3", "1-2 1-3 1-4 2-5 3-4 4-5"),
        ('id,friends / 1,"2;3" / 2,5 / 3, / 4,"1; 5"', "1-2 1-3 1-4 2-5 4-5"),
        (",a,b / 0,1,5 / 1,2,5 / 2,3,4", "1-5 2-5 3-4"),
    ],
)
def test_edges_join_the_right_people(edges, expected):
    assert links(load(edges)) == expected


def test_where_no_reading_wins_it_shows_them_and_names_the_option():
    edges = "employee,manager,team / 1,5,2 / 2,5,3 / 3,4,1 / 4,5,2"
    with pytest.raises(fg.FairGraphError, match=r"'manager' \(1–5, 2–5\), or .*--edge-target"):
        load(edges)
    assert links(load(edges, edge_source="employee", edge_target="manager")) == "1-5 2-5 3-4 4-5"
    assert "1-2" in links(load(edges, edge_source="employee", edge_target="*"))
    with pytest.raises(fg.FairGraphError, match="'user_id' or 'account_id'"):
        load(nodes="user_id,account_id,sex,age / 1,2,f,3 / 2,3,m,4 / 3,1,f,5")


def test_a_repeated_id_is_an_error_and_not_a_reason_to_count_rows():
    ids = np.random.default_rng(0).permutation(150)
    nodes = pd.DataFrame({"sex": ids % 2, "employee": ids, "age": ids % 7})
    with pytest.raises(fg.FairGraphError, match="Duplicate ids in 'employee'"):
        load("source,target / 0,149 / 3,7", pd.concat([nodes, nodes[:1]]).to_csv(index=False))


def test_nominations_in_the_node_table_are_edges_and_no_attributes():
    graph = load(
        None, "id,sex,age,friend1,friend2 / 1,f,31,2,3 / 2,m,45,4, / 3,f,27,, / 4,m,60,3,1"
    )
    assert links(graph) == "1-2 1-3 1-4 2-4 3-4" and list(graph.attributes) == ["age"]


@pytest.mark.parametrize("header", [True, False])
def test_sparks_folders_are_joined(tmp_path, header):
    for name, table in {"people": PEOPLE, "edges": TIES}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "_SUCCESS").touch()
        (tmp_path / name / "part-00002-ab.csv").touch()
        for place, rows in enumerate([table[:1], table[1:]]):
            rows.to_csv(
                tmp_path / name / f"part-0000{place}-ab.csv",
                index=False,
                header=header or name == "people",
            )
    (tmp_path / "old").mkdir()
    whole, apart = (
        fg.load(tmp_path, sensitive="sex"),
        fg.load(tmp_path / "people", tmp_path / "edges", sensitive="sex"),
    )
    assert whole.fingerprint == apart.fingerprint == load("1,2 / 2,3").fingerprint
    assert "'old/'" in warned(whole)


def test_a_sheet_for_each_site_is_joined_unless_some_are_chosen():
    book = workbook(
        North=PEOPLE[:3],
        South=PEOPLE[3:][["sex", "id", "age"]],
        Ties=TIES,
        Notes=[["a", "b"], [8, 9]],
    )
    graph = load_one("staff.xlsx", book)
    assert (graph.node_count, links(graph)) == (5, "1-2 2-3") and "Notes" in warned(graph)
    assert load_one("staff.xlsx", book, tables=["north", "Ties"]).node_count == 3


@pytest.mark.parametrize("lines", [False, True])
def test_neo4js_json(lines):
    nodes = [
        {
            "type": "node",
            "id": str(row.id),
            "labels": ["Person"],
            "properties": {"sex": row.sex, "age": row.age},
        }
        for row in PEOPLE.itertuples()
    ]
    rels = [
        {
            "type": "relationship",
            "id": "0",
            "label": "KNOWS",
            "start": {"id": "1"},
            "end": {"id": "2"},
        }
    ]
    text = (
        "\n".join(map(json.dumps, nodes + rels))
        if lines
        else json.dumps({"nodes": nodes, "rels": rels})
    )
    assert load_one("all.json", text).fingerprint == load().fingerprint


def test_other_json_is_read_or_named():
    nodes = PEOPLE.to_dict("records")
    flat = [{"group": "nodes", "data": each} for each in nodes] + [
        {"data": {"source": 1, "target": 2}}
    ]
    assert load_one("cy.json", json.dumps({"elements": flat})).fingerprint == load().fingerprint
    by_place = load_one(
        "d3.json", json.dumps({"nodes": nodes, "links": [{"source": 0, "target": 1}]})
    )
    assert by_place.fingerprint == load().fingerprint
    assert "'ties'" in warned(load_one("own.json", json.dumps({"nodes": nodes, "ties": [[1, 2]]})))


def network():
    graph = nx.from_pandas_edgelist(TIES[:1])
    graph.add_nodes_from((row.id, {"sex": row.sex, "age": row.age}) for row in PEOPLE.itertuples())
    return graph


def test_a_list_in_gml_keeps_every_entry():
    graph = network()
    nx.set_node_attributes(graph, {node: [node * node, node % 2] for node in graph}, "marks")
    loaded = load_one("class.gml", "\n".join(nx.generate_gml(graph)))
    assert loaded.attributes[["marks 0", "marks 1"]].to_numpy()[2].tolist() == [9, 1]


def test_what_gephi_drew_is_no_attribute_unless_asked_for():
    graph = network()
    for node, values in graph.nodes(data=True):
        values |= {
            "r": 255 * (node % 2),
            "g": 9 * node,
            "b": node,
            "x": node / 3,
            "y": -node / 7,
            "size": 10.0 + node,
        }
    text = "\n".join(nx.generate_graphml(graph))
    assert list(load_one("gephi.graphml", text).attributes) == ["age"]
    assert list(load_one("gephi.graphml", text, number="size").attributes) == ["size", "age"]
    drawn = [
        {
            "id": str(n),
            "x": n,
            "y": n * n,
            "size": n,
            "color": f"rgb({n % 2},0,0)",
            "attributes": {"sex": v["sex"], "age": v["age"]},
        }
        for n, v in graph.nodes(data=True)
    ]
    assert list(load_one("gephi.json", json.dumps({"nodes": drawn, "edges": []})).attributes) == [
        "age"
    ]


def test_a_frames_index_is_an_id_or_nothing():
    shuffled = PEOPLE.set_axis([40, 10, 10, 3, 7]).to_parquet()
    counted = PEOPLE.drop(columns="id").set_axis(pd.RangeIndex(1, 6, name="id")).to_parquet()
    assert load(nodes=shuffled).fingerprint == load(nodes=counted).fingerprint == load().fingerprint


@pytest.mark.parametrize("import_ids", [True, False])
def test_a_surveys_further_header_rows_are_no_people(import_ids):
    header, *rows = [*NODES.split(" / "), "6,m,22"]
    extra = ["Response ID,What is your sex?,How old are you?"] + [
        ",".join(['"{""ImportId"":""QID""}"'] * 3)
    ] * import_ids
    graph = load(nodes=" / ".join([header, *extra, *rows]))
    assert (graph.node_count, graph.group_names) == (6, ["f", "m"])


def test_values_are_read_as_they_were_meant():
    nodes = 'id,race,gpa,born / 1,1,3.25,13/01/65 / 2,"1,2",2.5,14/02/99 / 3,"1,10",3.1,15/03/04'
    graph = load(nodes=nodes, sensitive="race", keep_sensitive=True)
    assert graph.group_names == ["1", "1,2", "1,10"]
    assert graph.attributes["born"].dt.year.tolist() == [1965, 1999, 2004]
    assert load(nodes=nodes, sensitive="gpa<3", category="race").attributes["race"].tolist() == [
        "1",
        "1,2",
        "1,10",
    ]


def test_a_type_that_the_file_declares_is_honoured():
    people = pd.concat([PEOPLE, PEOPLE.assign(id=PEOPLE["id"] + 5)]).assign(
        region=["1", "2"] * 4 + ["10"] * 2
    )
    graph = nx.Graph()
    graph.add_nodes_from(people.set_index("id").to_dict("index").items())
    loaded = (
        load_one("typed.graphml", "\n".join(nx.generate_graphml(graph))),
        load(nodes=people.to_parquet(index=False)),
    )
    assert all(each.attributes["region"].dtype == "category" for each in loaded)


def test_a_row_that_starts_with_a_hash_is_a_node_whatever_the_other_rows():
    for last in ("c,f,27", "c,f"):
        assert "#1" in load("a,c", f"id,sex,age / a,f,31 / #1,m,45 / {last}").ids


def test_unknown_groups_stay_unknown():
    graph = network()
    graph.nodes[5]["sex"] = np.nan
    assert load_one("nan.graphml", "\n".join(nx.generate_graphml(graph))).group_names == ["f", "m"]
    data = Data(
        x=torch.rand(5, 2) > 0.5,
        edge_index=torch.tensor([[0], [1]]),
        sens=torch.tensor([0, 1, 0, 1, -1]),
    )
    assert fg.from_pyg(data, sensitive="sens").group_names == ["0", "1"]


def test_pyg_with_flags_a_transposed_adjacency_and_other_keys():
    adj_t = torch.sparse_coo_tensor([[1], [0]], [1.0], (4, 4), check_invariants=True)
    data = Data(
        x=torch.eye(4, dtype=torch.bool),
        adj_t=adj_t,
        sens=torch.arange(4) % 2,
        time=torch.arange(4),
    )
    graph = fg.from_pyg(data)
    assert links(graph) == "0-1" and graph.attributes["x1"].tolist() == [0, 1, 0, 0]
    assert "'time'" in warned(graph)


def test_igraph_keeps_the_users_ids_in_name():
    graph = network()
    nx.set_node_attributes(graph, {node: f"p{node}" for node in graph}, "name")
    graph = nx.relabel_nodes(graph, {node: f"n{place}" for place, node in enumerate(graph)})
    assert links(load_one("igraph.graphml", "\n".join(nx.generate_graphml(graph)))) == "p1-p2"


def test_a_nodexl_workbook():
    book = workbook(
        Edges=[
            [None, None, "Visual Properties", "Other Columns"],
            ["Vertex 1", "Vertex 2", "Color", "Add Your Own Columns Here"],
            [1, 2, "Red"],
        ],
        Vertices=[
            [None, "Visual Properties", "Layout", "Other Columns"],
            ["Vertex", "Size", "X", "Add Your Own Columns Here", "sex", "age"],
        ]
        + [
            [row.id, row.id % 2, row.age / 7, None, row.sex, row.age] for row in PEOPLE.itertuples()
        ],
        Overall_Metrics=[["Graph Metric", "Value"], ["Vertices", 5]],
    )
    graph = load_one("NodeXL.xlsx", book)
    assert links(graph) == "1-2" and list(graph.attributes) == ["age"]


def test_pajek():
    graph = network()
    nx.set_node_attributes(graph, {node: str(age) for node, age in graph.nodes(data="age")}, "age")
    by_networkx = load_one("a.net", "\n".join(nx.generate_pajek(graph)))
    assert links(by_networkx) == "1-2" and list(by_networkx.attributes) == ["age"]
    net = '*Vertices 3 / 1 "Ann B" 0.1 0.2 0.5 / 2 "Cy" 0.3 0.9 0.5 / 3 "Di"'
    net += " / *Arcs / 1 2 1 / *Edgeslist / 3 1 2"
    values = {"sex.clu": "*Vertices 3 / 1 / 2 / 1", "age.vec": "*Vertices 3 / 31 / 45 / 27"}
    project = f"*Network a / {net} / *Partition sex.clu / {values['sex.clu']}"
    project += f" / *Vector age / {values['age.vec']}"
    apart = fg.load(
        [file("a.net", net), *(file(*each) for each in values.items())], sensitive="sex"
    )
    assert load_one("a.paj", project).fingerprint == apart.fingerprint
    assert links(apart) == "Ann B-Cy Ann B-Di Cy-Di" and apart.attributes["age"].tolist() == [
        31,
        45,
        27,
    ]


def test_any_level_of_bzip2():
    assert load(nodes=bz2.compress(file("", NODES).content, 1)).node_count == 5


@pytest.mark.parametrize("fault", [MemoryError, AttributeError])
def test_only_a_damaged_file_is_called_damaged(fault, monkeypatch):
    def fail(*_):
        raise fault

    saved = fg.Run(graph := fg.social_graph(60), None, fg.evaluate(graph, np.zeros(60))).to_bytes()
    monkeypatch.setattr(formats, "read_delimited", fail)
    monkeypatch.setattr(packing, "_unpack_graph", fail)
    for read in (load, lambda: fg.Run.open(saved)):
        with pytest.raises(fault):
            read()


def test_pupils_who_gave_no_answers_are_not_called_shops():
    rng = np.random.default_rng(0)
    nodes = pd.DataFrame(
        {"id": range(100), "sex": rng.choice(["f", "m"], 100), "age": rng.integers(9, 12, 100)}
    )
    nodes.loc[85:, ["sex", "age"]] = None
    edges = np.column_stack([rng.integers(85, size=400), rng.integers(100, size=400)])
    assert "shops" not in warned(fg.from_pandas(nodes, edges, sensitive="sex"))


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def repeated_string():
    column = pa.DictionaryArray.from_arrays(np.zeros(16_000, dtype=np.int32), ["x" * 100_000])
    parquet.write_table(
        pa.table({"a": column, "b": np.zeros(16_000)}),
        content := io.BytesIO(),
        store_schema=False,
        compression="zstd",
    )
    return content.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda: zipped(
                dict.fromkeys(
                    (f"{k}.zip" for k in range(150)),
                    zipped({f"{k}.csv": "a,b" for k in range(150)}),
                )
            ),
            "limit is 1,000",
        ),
        (lambda: json.dumps([{f"key {k}": k} for k in range(19_000)]).encode(), "different keys"),
        (repeated_string, "repeats long texts"),
    ],
)
def test_the_limits_hold_under_a_cap_on_memory_and_time(make, message, tmp_path):
    (tmp_path / "input").write_bytes(make())
    script = (
        "import resource, sys; from fairgraph_core.cli import main; "
        "resource.setrlimit(resource.RLIMIT_DATA, (10**9,) * 2); "
        "resource.setrlimit(resource.RLIMIT_CPU, (20, 20)); "
        "sys.exit(main(['audit', sys.argv[1], '--sensitive', 'a']))"
    )
    ran = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "input"], capture_output=True, text=True
    )
    assert ran.returncode == 2 and message in ran.stderr, ran.stderr


def test_only_a_file_is_said_to_have_a_second_header():
    graph = fg.social_graph(60)
    scores = pd.Series(0.5, pd.Index(["stranger", *graph.ids[1:]], name="id"), name="score")
    with pytest.raises(fg.FairGraphError, match="second header"):
        fg.evaluate(graph, Upload("scores.csv", scores.to_csv().encode()))
    with pytest.raises(fg.FairGraphError, match="'stranger'") as raised:
        fg.evaluate(graph, scores)
    assert "header" not in str(raised.value)
