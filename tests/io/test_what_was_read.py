"""A graph says how it was read, each choice has an option, and the schema repeats the reading."""

import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.cli import main
from fairgraph_core.datasets.loading import read_source
from fairgraph_core.io import Upload, export, limits
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.reporting import charts

NODES = "id,sex,age / 1,f,31 / 2,m,45 / 3,f,27 / 4,m,60"


def file(name, text):
    return Upload(name, text.replace(" / ", "\n").encode())


def load(edges="source,target / 1,2", nodes=NODES, **options):
    options = options if "schema" in options else {"sensitive": "sex"} | options
    return fg.load(file("people.csv", nodes), file("ties.csv", edges), **options)


def arcs(graph):
    return sorted(">".join(pair) for pair in graph.ids.to_numpy()[graph.ties.ends])


def warned(graph):
    return " ".join(notice.text for notice in graph.notices if notice.warning)


def test_the_description_names_tables_join_links_roles_and_what_was_left_out():
    graph = load(
        "payer,payee,amount / 1,2,40 / 3,3,5",
        "id,sex,pay,name / 1,f,5 kg,A / 2,m,7 kg,B / 3,m,8 kg,C",
        directed=True, edge_weight="amount",
    )  # fmt: skip
    assert str(graph.schema).splitlines() == [
        "People: 'people.csv', named by 'id'.",
        "Links: 'ties.csv', where 'payer' and 'payee' hold the people's 'id'. They run from "
        "'payer' to 'payee', with the weight 'amount'.",
        "For example: 1 → 2, weight 40.",
        "Sensitive: 'sex' (category).",
        "Attributes: 'pay' (number, kg).",
        "Left out: 'name' (names or contact details).",
        "Weight: 'amount' (number).",
        "Also left out: Dropped 1 self-loop.",
    ]


def test_the_way_that_edges_run_is_told_and_can_be_turned():
    graph = load("payee,payer / 1,2", directed=True)
    assert re.search("from 'payee' to 'payer'.*--turn-edges", warned(graph))
    turned = load("payee,payer / 1,2", directed=True, turn_edges=True)
    assert (arcs(graph), arcs(turned), warned(turned)) == (["1>2"], ["2>1"], "")
    assert "from 'payer' to 'payee'" in str(turned.schema)


@pytest.mark.parametrize(("yes", "no"), [("TRUE", "FALSE"), ("yes", "No"), ("1", "0"), ("x", "")])
def test_rows_that_say_no_are_warned_of_and_can_be_left_out(yes, no):
    edges = f"source,target,linked / 1,2,{yes} / 1,3,{no} / 2,3,{no}"
    assert "--edge-filter linked" in warned(load(edges))
    assert arcs(load(edges, edge_filter="linked")) == ["1>2"]
    with pytest.raises(fg.FairGraphError, match=r"neither yes nor no.*'maybe'"):
        load(edges + " / 3,4,maybe", edge_filter="linked")


@pytest.mark.parametrize("counter", ['""', "X", "Unnamed: 0"])
def test_the_rows_numbers_are_no_weight(counter):
    graph = load(f'{counter},"from","to" / "0",1,2 / "1",1,3 / "2",2,4 / "3",3,4')
    assert graph.edge_count == 4 and not graph.ties.overlooked
    assert "--edge-weight" not in " ".join(map(str, graph.notices))


def accounts_and_payments(seed):
    rng = np.random.default_rng(seed)
    ids = np.arange(60) + 1 if seed % 2 else np.array([f"A{k}" for k in range(60)])
    accounts = pd.DataFrame(
        {"account": ids, "sex": rng.choice(["f", "m"], 60), "age": rng.integers(18, 60, 60)}
    )
    payments = pd.DataFrame(
        {"payer": rng.choice(ids[:50], 300), "payee": rng.choice(ids[50:], 300)}
    )
    if seed > 1:
        payments.insert(0, "payment", np.arange(300) + 1)
    return accounts, payments.assign(amount=rng.uniform(1, 99, 300).round(2))


@pytest.mark.parametrize("seed", range(4))
def test_accounts_and_payments_are_told_apart_in_either_order_and_can_be_swapped(seed):

    tables = zip(("accounts.csv", "payments.csv"), accounts_and_payments(seed), strict=True)
    files = [file(name, table.to_csv(index=False)) for name, table in tables]
    for given in (files, files[::-1]):
        assert read_source(given).nodes_from == "'accounts.csv'"
        assert (
            read_source(given, options=LoadOptions(swap_tables=True)).nodes_from == "'payments.csv'"
        )
    with pytest.raises(fg.FairGraphError, match="--swap-tables"):
        fg.load(files[1], files[0], sensitive="sex")
    ends = {"edge_source": "payer", "edge_target": "payee"}
    assert fg.load(files[1], files[0], sensitive="sex", swap_tables=True, **ends).node_count == 60


def test_the_table_with_the_sensitive_column_holds_the_people():
    people = file("a.csv", "id,sex,start,end / 1,f,3,9 / 2,m,4,8 / 3,f,5,7")
    assert arcs(fg.load([people, file("b.csv", "x,y / 1,2 / 2,3")], sensitive="sex")) == [
        "1>2",
        "2>3",
    ]


def test_shops_are_neither_an_unknown_group_nor_unlabelled_nor_missing_values():
    graph = fg.load("payments")
    assert not {"unknown-group", "unlabelled", "filled"} & {each.kind for each in graph.notices}
    names = {trace.name for trace in charts.network(graph).data}
    assert "shop" in names and "(unknown)" not in names


def test_statas_codes_are_missing():
    nodes = "id,sex,pay,town,hired / 1,f,.a,Rio,1 / 2,m,5,.b,0 / 3,.z,7,Bonn,.c / 4,.,.,Rio,."
    nodes += " / 5,f,2,.,1"
    graph = load(nodes=nodes, label="hired")
    assert graph.group_codes.tolist() == [0, 1, -1, -1, 0]
    assert graph.label_codes.tolist() == [1, 0, -1, -1, 1]
    assert graph.attributes.isna().sum().to_dict() == {"pay": 2, "town": 2}


def test_first_and_last_names_are_left_out_but_not_first_and_last_amounts():
    rows = [f"{k},{'fm'[k % 2]},{'ABC'[k % 3]}nn,{'DEFG'[k % 4]}oe,{k % 5}" for k in range(1, 20)]
    assert list(load(nodes=" / ".join(["id,sex,First,last,n", *rows])).attributes) == ["n"]
    assert "last" in load(nodes=" / ".join(["id,sex,first,n,last", *rows])).attributes


@pytest.mark.parametrize("tick", ["yes", "X", "TRUE", "1", "Veteran"])
def test_a_column_that_is_ticked_or_blank_is_an_attribute(tick):
    graph = load(nodes=f"id,sex,veteran / 1,f, / 2,m,{tick} / 3,f, / 4,m,{tick}")
    x = graph.to_pyg().x[:, 0]
    assert list(graph.attributes) == ["veteran"] and x[0] == x[2] != x[1] == x[3]


def test_a_file_for_each_group():
    files = [file("women.csv", "id,age / 1,31 / 3,27"), file("men.csv", "id,age / 2,45 / 4,60")]
    files.append(file("ties.csv", "a,b,since / 1,2,3 / 1,4,9 / 3,4,7"))
    with pytest.raises(fg.FairGraphError, match="--file-column sex"):
        fg.load(files, sensitive="sex")
    graph = fg.load(files, sensitive="sex", file_column="sex")
    assert graph.groups.tolist() == ["women", "women", "men", "men"]
    assert list(graph.ties.columns) == ["since"]
    assert fg.load(files[::-1], schema=graph.schema).group_sizes == graph.group_sizes


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        content = file(name, text).content
        (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return folder


@pytest.mark.parametrize("header", ["from,to / ", ""])
def test_a_folder_of_edges_by_year(tmp_path, header):
    years = {"edges/2023.csv": f"{header}1,2 / 2,3", "edges/2024.csv": f"{header}3,4 / 1,4"}
    written(tmp_path, {"nodes.csv": NODES} | years)
    for source in ((tmp_path,), (tmp_path / "nodes.csv", tmp_path / "edges")):
        assert arcs(fg.load(*source, sensitive="sex")) == ["1>2", "1>4", "2>3", "3>4"]


def test_ogbs_top_folder_loads_as_its_zip_does_and_its_labels_can_be_joined(tmp_path):
    files = {
        "RELEASE_v1.txt": "This is the first release.",
        "raw/node-feat.csv.gz": "0,0.5,3.5 / 1,0.7,2.5 / 0,0.1,1.5 / 1,0.9,7.5 / 1,0.2,7.5",
        "raw/edge.csv.gz": "0,1 / 1,2 / 1,4",
        "raw/node-label.csv.gz": "1 / 0 / 0 / 1 / 1",
        "raw/num-node-list.csv.gz": "5",
        "split/time/train.csv.gz": "0 / 1",
        "split/time/test.csv.gz": "2 / 3",
    }
    folder = written(tmp_path, files)
    zipped = export.zip_bytes({f"ogb/{name}": (folder / name).read_bytes() for name in files})
    graph = fg.load(folder, sensitive="column 1")
    assert graph.fingerprint == fg.load(Upload("ogb.zip", zipped), sensitive="column 1").fingerprint
    assert arcs(graph) == ["0>1", "1>2", "1>4"] and "--tables" in warned(graph)
    tables = ["node-feat", "edge", "node-label"]
    for chosen in ({"tables": tables}, {}):
        labelled = fg.load(folder, sensitive="column 1", label="node-label", **chosen)
        assert labelled.label_codes.tolist() == [1, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("labels", "codes"),
    [
        ("node_id,hired / 4,1 / 3,0 / 2,0 / 1,1", [1, 0, 0, 1]),
        ("hired,ID / 1,4 / 0,2", [-1, 0, -1, 1]),
        ("hired / 1 / 0 / 0 / 1", [1, 0, 0, 1]),
    ],
)
def test_labels_in_a_file_of_their_own(labels, codes):
    files = [file("people.csv", NODES), file("outcomes.csv", labels), file("e.csv", "a,b / 1,2")]
    assert fg.load(files, sensitive="sex", label="hired").label_codes.tolist() == codes
    assert (
        fg.load(files[:2], sensitive="sex", label="hired", neighbours=1).label_codes.tolist()
        == codes
    )


def test_labels_that_cannot_be_joined_get_other_advice():
    files = [
        file("people.csv", NODES),
        file("y.csv", "who,hired / x,1 / y,0"),
        file("e.csv", "a,b / 1,2"),
    ]
    with pytest.raises(fg.FairGraphError, match=r"'y.csv'.*first column with each one's id"):
        fg.load(files, sensitive="sex", label="hired")


JANUARY = "nr;sex;pay;since;code;note;hired / 1;f;1,5 €;03/25/2020;01;a;won"
JANUARY += " / 2;m;2 €;01/02/2021;02;b;lost / 3;f;4 €;01/02/2021;01;c;lost"
FEBRUARY = "Hired;NR;sex;pay;since;code;note;extra / won;1;f;1.250 €;01/02/2024;7;a;1"
FEBRUARY += " / won;2;m;2 €;01/02/2024;7;a;2 / lost;3;m;3 €;01/02/2024;7;b;3"


@pytest.fixture(scope="module")
def january():
    options = {"label": "hired", "directed": True, "turn_edges": True, "edge_filter": "ok"}
    return load("payee,payer,ok / 1,2,yes / 2,3,no", JANUARY, **options)


def test_a_saved_schema_reads_next_months_files_without_a_guess(january, tmp_path):
    january.schema.save(tmp_path / "schema.json")
    files = [file("x.csv", "ok,payer,payee / yes,3,1 / no,1,2"), file("y.csv", FEBRUARY)]
    given = (
        fg.load(files, schema=tmp_path / "schema.json"),
        fg.load(files, schema=january.schema),
        fg.load([*files, Upload("saved", (tmp_path / "schema.json").read_bytes())]),
    )
    for graph in given:
        assert graph.attributes.iloc[0].tolist() == [1250, pd.Timestamp(2024, 1, 2), "7"]
        assert (arcs(graph), graph.class_names) == (["3>1"], january.class_names)
        assert not {"id", "positive", "ambiguous", "which-way"} & {n.kind for n in graph.notices}
        assert graph.schema.columns["extra"].reason == "not in the schema"
    assert fg.load(files, schema=january.schema, directed=False, number="extra").is_plain


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (";pay;", ";wage;", "lack 'pay'.*--ignore pay"),
        ("€", "$", r"'pay' has the unit '\$'"),
        ("01/02/2024", "45293", "'since' cannot be read as dates"),
        ("01/02", "25/02", "not month-first"),
        ("payee,payer", "a,b", "lack the columns 'payee' and 'payer'"),
    ],
)
def test_files_that_do_not_fit_the_schema_are_refused(january, old, new, said):
    with pytest.raises(fg.FairGraphError, match=said):
        load(
            "payee,payer,ok / 1,2,y".replace(old, new),
            FEBRUARY.replace(old, new),
            schema=january.schema,
        )


def test_the_remedies_for_a_schema_that_does_not_fit_work(january):
    edges, schema = "payee,payer,ok / 1,2,y", january.schema
    assert (
        "pay"
        not in load(edges, FEBRUARY.replace(";pay;", ";w;"), schema=schema, ignore="pay").attributes
    )
    assert (
        load(edges, FEBRUARY.replace("€", "$"), schema=schema, number="pay")
        .schema.columns["pay"]
        .unit
        == "$"
    )
    assert "'hired' has 1 value" in warned(
        load(edges, FEBRUARY.replace("won;2", "open;2"), schema=schema)
    )


@pytest.mark.parametrize("text", ["", "[]", '{"fairgraph_schema": 1}', '{"fairgraph_schema": 2}'])
def test_a_damaged_or_newer_schema_is_refused(text):
    with pytest.raises(fg.FairGraphError, match=r"not a schema|newer"):
        load(schema=file("schema.json", text))


def test_the_shell_shows_saves_and_takes_a_schema(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, table in zip("ab", accounts_and_payments(0), strict=True):
        table.to_csv(f"{name}.csv", index=False)
    audit = ["audit", "a.csv", "--edges", "b.csv"]
    assert (
        main(
            [*audit, "--sensitive", "sex", "--directed", "--turn-edges", "--save-schema", "s.json"]
        )
        == 0
    )
    assert "They run from 'payee' to 'payer'" in capsys.readouterr().out
    assert main([*audit, "--schema", "s.json", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["schema"] == json.loads((tmp_path / "s.json").read_text())
    assert found["edges"] == len(pd.read_csv("b.csv").drop_duplicates(["payer", "payee"]))
    assert main([*audit, "--sensitive", "sex", "--save-schema", "a.csv"]) == 2


def test_too_many_rows_are_refused_before_their_ids_are_looked_at(monkeypatch):
    monkeypatch.setattr(limits, "MOST_NODES", 3)
    with pytest.raises(fg.FairGraphError, match="4 nodes, and the limit is 3"):
        load(nodes="id,sex,age / 1,f,3 / 1,m,4 / 1,f,5 / 1,m,6")


SOURCES = {
    "nominations": ({"n.csv": "id,sex,age,friend1,friend2 / 1,f,3,2,3 / 2,m,4,3, / 3,f,5,,"}, {}),
    "kinds": (
        {
            "customers.csv": "id,sex,age / 1,f,30 / 2,m,41 / 3,f,25",
            "shops.csv": "id,price / 1,2.5 / 2,9",
            "paid.csv": "customer_id,shop_id,amount / 1,1,5 / 3,2,7 / 3,1,2",
        },
        {"node_type": "kind", "edge_weight": "amount", "directed": True},
    ),
    "row numbers": ({"n.csv": "sex,age / f,31 / m,45 / f,27", "edges": "0 1 / 1 2"}, {}),
    "no header": ({"nodes": "7,f,3 / 8,m,4 / 9,f,5", "edges": "7 8"}, {"sensitive": "column 2"}),
    "likeness": (
        {"n.csv": NODES},
        {"neighbours": 1, "sensitive": "age<40", "keep_sensitive": True},
    ),
    "features": (
        {"n.csv": NODES, "edges": "1 2", "features.json": '{"1": [0], "2": [1], "3": [], "4": []}'},
        {},
    ),
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_graphs_own_schema_gives_that_graph_and_that_schema(source):
    texts, options = SOURCES[source]
    files = [file(*each) for each in texts.items()]
    graph = fg.load(files, **{"sensitive": "sex"} | options)
    again = fg.load(files, schema=Upload("schema", graph.schema.to_json().encode()))
    assert (again.fingerprint, again.schema) == (graph.fingerprint, graph.schema)


def test_frames_take_a_schema_too():
    accounts, payments = accounts_and_payments(0)
    graph = fg.from_pandas(accounts, payments, sensitive="sex", directed=True, turn_edges=True)
    again = fg.from_pandas(accounts.iloc[:, ::-1], payments.iloc[:, ::-1], schema=graph.schema)
    assert again.fingerprint == graph.fingerprint


def test_dates_in_the_files_names_join_only_parts_without_a_header():
    parts = [file("edges_2023.csv", "1,2"), file("edges_2024.csv", "2,3")]
    assert arcs(fg.load([file("n.csv", NODES), *parts], sensitive="sex")) == ["1>2", "2>3"]
    dated = [file("20240101.csv", NODES), file("20240102.csv", "source,target,n / 1,2,5")]
    assert arcs(fg.load(dated, sensitive="sex")) == ["1>2"]
