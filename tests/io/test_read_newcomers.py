"""New people are read by the schema of the source, and what does not fit it is named."""

import re
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

import fairgraph_core as fg
from fairgraph_core.io import Upload, read_newcomers

RUNS = Path(__file__).parents[1] / "releases" / "runs"
HEADER = "id;sex;pay;mass;since;town;veteran"
OLD = (
    f"{HEADER} / 1;woman;1.250,50;70 kg;03/04/2020;Bonn;yes / 2;man;980;82,5 kg;03/25/2021;Rio; / "
)
OLD += "3;woman;2.100;61 kg;12/01/2019;Bonn; / 4;man;1.700;90 kg;01/02/2018;Rio;yes"
NEW = f"{HEADER} / 9;man;1.250;75 kg;01/02/2024;rio;"
PAID = "payee;payer;amount / 1;2;1.500,25 / 3;2;7"
RICH = {"directed": True, "edge_source": "payer", "edge_target": "payee", "edge_weight": "amount"}


def file(text, name="new.csv"):
    return Upload(name, text.replace(" / ", "\n").encode())


@pytest.fixture(scope="module")
def graph():
    return fg.load(file(OLD), file(PAID), sensitive="sex", **RICH)


def links(graph, new):
    return graph.ids.append(new.ids).to_numpy()[new.edges].tolist()


def test_one_person_is_read_with_the_notation_of_the_source(graph):
    new = read_newcomers(graph, file(NEW), needs_group=True, strict=True)
    assert new.attributes.iloc[0].tolist() == [1250, 75, pd.Timestamp(2024, 1, 2), "Rio", "no"]
    assert new.groups.tolist() == ["man"] and not any(each.warning for each in new.notices)


def test_edges_keep_their_direction_and_weights_whatever_the_case_and_order(graph):
    paid = file("AMOUNT;Payee;Payer / 2.000;1;9 / 0;9;2 / 3,5;9;3 / 1;1;3")
    new = read_newcomers(graph, file(NEW), paid, strict=True)
    assert links(graph, new) == [["9", "1"], ["3", "9"]]
    assert new.cells["amount"].tolist() == [2000, 3.5]
    assert {"zero-weights", "old-edges"} <= {each.kind for each in new.notices}


def test_a_turn_and_a_filter_hold_for_new_edges_and_pairs_run_as_they_are_written():
    rows = "payee,payer,done / {},{},yes / 1,3,no"
    graph = fg.load(
        file(OLD), file(rows.format(1, 2)), sensitive="sex", directed=True, turn_edges=True,
        edge_filter="done",
    )  # fmt: skip
    assert links(graph, read_newcomers(graph, file(NEW), file(rows.format(1, 9)))) == [["9", "1"]]
    pairs = pd.DataFrame({"source": [9], "target": [1], "done": True})
    assert links(graph, read_newcomers(graph, file(NEW), pairs)) == [["9", "1"]]


def test_rows_of_weight_0_are_no_edges_even_where_weights_do_not_count():
    graph = fg.load(file(OLD), file("a,b,weight / 1,2,1 / 2,3,0"), sensitive="sex")
    new = read_newcomers(graph, file(NEW), file("a,b,weight / 9,1,0 / 9,2,1"))
    assert links(graph, new) == [["9", "2"]]


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize("from_old_run", [False, True])
def test_friends_in_columns_are_edges(as_frame, from_old_run):
    header = "id,sex,age,friend1,friend2,friend3"
    rows = "1,f,31,2,3, / 2,m,45,4,, / 3,f,27,,, / 4,m,60,3,1,2"
    graph = fg.load(file(f"{header} / {rows}"), sensitive="sex")
    if from_old_run:
        graph = replace(graph, conventions={"ends": ["source", "target"], "numbered": False})
    people = pd.DataFrame(
        [[8, "f", 20, 1, 9, 4], [9, "m", 22, 2, None, None]], columns=header.split(",")
    )
    new = read_newcomers(graph, people if as_frame else file(people.to_csv(index=False)))
    assert sorted(links(graph, new)) == [["8", "1"], ["8", "4"], ["8", "9"], ["9", "2"]]
    assert new.others.shape == (2, 0)


def test_edges_in_columns_are_all_read():
    edges = "id,friend1,friend2 / 1,2,3 / 2,4, / 3,4,1"
    graph = fg.load(file(OLD), file(edges), sensitive="sex")
    new = read_newcomers(graph, file(NEW), file("ID,Friend1,Friend2 / 9,1,4"))
    assert links(graph, new) == [["9", "1"], ["9", "4"]]


@pytest.mark.parametrize(
    ("old", "new", "said", "only_if_strict"),
    [
        ("rio", "Lima", "'town'.*'Lima'", True),
        ("1.250", "lots", "'pay'.*'lots'", True),
        ("01/02/2024", "soon", "'since'.*'soon'", True),
        ("man", "M", "'sex'.*'M'", True),
        ("75 kg", "165 lb", "'mass' has the unit 'lb', where the source had the unit 'kg'", False),
        ("1.250", "1.250 €", "'pay' has the unit '€'", False),
        ("01/02/2024", "25/02/2024", "'since'.*month-first.*'25/02/2024'", False),
        (";pay;", ";wage;", "lack the column 'pay'", False),
    ],
)
def test_what_does_not_fit_is_named(graph, old, new, said, only_if_strict):
    spoilt = file(NEW.replace(old, new))
    with pytest.raises(fg.FairGraphError, match=said) as refusal:
        read_newcomers(graph, spoilt, needs_group=True, strict=only_if_strict)
    assert "--" not in str(refusal.value)
    if only_if_strict:
        notices = read_newcomers(graph, spoilt, needs_group=True).notices
        assert any(re.search(said, str(each)) for each in notices if each.warning)


def test_a_column_that_is_not_needed_never_raises(graph):
    spoilt = file(NEW.replace("kg", "lb").replace("rio", "Lima"))
    new = read_newcomers(graph, spoilt, needed=["pay"], strict=True)
    assert new.attributes["pay"].tolist() == [1250]


def test_a_file_with_the_other_decimal_mark_is_read_by_what_it_shows_or_else_refused(graph):
    commas = NEW.replace(";", ",")
    assert (
        read_newcomers(graph, file(commas.replace("75", "75.5")), strict=True).attributes["pay"][0]
        == 1.25
    )
    with pytest.raises(fg.FairGraphError, match=r"'pay' are ambiguous.*'1\.250'"):
        read_newcomers(graph, file(commas), strict=True)


@pytest.mark.parametrize(
    ("nodes", "edges"),
    [
        (NEW.replace("id;", "who;"), None),
        (NEW, "payer;payee;amount / 9;77;1"),
        (NEW, "payer;payee / 9;1"),
        (NEW, "payer;payee;amount / 9;1;-3"),
        (NEW, "payer;payee;amount / 9;1;3 €"),
        (NEW, "this;that;amount / 9;1;3"),
    ],
)
def test_remedies_name_no_option_of_loading(graph, nodes, edges):
    with pytest.raises(fg.FairGraphError) as refusal:
        read_newcomers(graph, file(nodes), edges and file(edges))
    assert "--" not in str(refusal.value) and ". " in str(refusal.value)


@pytest.mark.parametrize("sensitive", ["sex", "mass<75", ["town", "sex"]])
@pytest.mark.parametrize("cell", [None, "M", 3.5, "12 lb", pd.Timestamp(2020, 1, 1)])
def test_a_group_that_is_not_needed_changes_nothing(sensitive, cell):
    graph = fg.load(file(OLD), file(PAID), sensitive=sensitive)
    person = pd.DataFrame([NEW.split(" / ")[1].split(";")], columns=HEADER.split(";"))
    without = read_newcomers(graph, person.drop(columns=graph.targets.columns), strict=True)
    strange = read_newcomers(
        graph, person.assign(**dict.fromkeys(graph.targets, cell)), strict=True
    )
    assert strange.attributes.equals(without.attributes)
    assert not any(each.warning for each in strange.notices)


def test_the_other_columns_are_handed_back(graph):
    new = read_newcomers(graph, file(NEW.replace("veteran", "veteran;month") + ";May"))
    assert new.others.to_dict("list") == {"month": ["May"]}


def test_a_table_for_each_kind_with_shared_ids():
    tables = {
        "customers": "id,sex,age / 1,f,30 / 2,m,41 / 3,f,25",
        "shops": "id,price / 1,2.5 / 2,9",
    }
    files = [file(text, f"{kind}.csv") for kind, text in tables.items()]
    paid = "customer_id,shop_id / {},1 / 3,2"
    graph = fg.load(files, file(paid.format(1)), sensitive="sex", node_type="kind")
    person = pd.DataFrame({"id": [4], "age": [50]})
    for nodes in (person, {"customers": person}):
        new = read_newcomers(graph, nodes, file(paid.format(4)), strict=True)
        assert links(graph, new) == [["customers:4", "shops:1"]]
        assert new.kinds.tolist() == ["customers"]


def in_memory():
    people = pd.DataFrame({"sex": list("fmfm"), "x0": [31.0, 45, 27, 60]})
    network = nx.path_graph(4)
    nx.set_node_attributes(network, people.to_dict("index"))
    data = Data(x=torch.rand(4, 1), edge_index=torch.tensor([[0], [1]]), sens=torch.arange(4) % 2)
    yield fg.from_pandas(people, [(0, 1)], sensitive="sex")
    yield fg.from_pandas(people[["sex"]], [(0, 1)], sensitive="sex")
    yield fg.from_networkx(network, sensitive="sex")
    yield fg.from_pyg(data)
    yield fg.social_graph(60)
    yield fg.Run.open(RUNS / "1.1.0-search.fairgraph").graph


def test_graphs_from_memory_and_from_old_runs_take_new_people():
    for graph in in_memory():
        first = graph.attributes[:2].drop(columns="constant", errors="ignore")
        people = first.assign(**{graph.ids.name: [7001, 7002]})
        new = read_newcomers(graph, people, [(7001, graph.ids[1]), (7002, 7001)], strict=True)
        pd.testing.assert_frame_equal(new.attributes, graph.attributes[:2])
        np.testing.assert_array_equal(
            new.edges - graph.node_count, [[0, 1 - graph.node_count], [1, 0]]
        )
        assert str(graph.ids.name) in str(graph.schema) or "by row" in str(graph.schema)


def test_a_fraction_where_the_source_had_per_cent_is_refused():
    graph = fg.load(file("id,sex,rate / 1,f,12% / 2,m,0.5%"), [(1, 2)], sensitive="sex")
    assert (
        read_newcomers(graph, [file("id,rate / 9,0.5%")], strict=True).attributes["rate"][0] == 0.5
    )
    with pytest.raises(fg.FairGraphError, match=r"'rate'.*'%'.*'0\.12'"):
        read_newcomers(graph, pd.DataFrame({"id": [9], "rate": [0.12]}), strict=True)
