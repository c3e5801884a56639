import numpy as np
import pandas as pd
import pytest

from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.memory import from_pandas


def people(*ids):
    rows = (f"{node},{'fm'[place % 2]},{30 + place}" for place, node in enumerate(ids))
    return "\n".join(["id,sex,age", *rows])


def test_padded_ids_are_other_nodes(from_text, ties):
    graph = from_text(people("007", "7", "8"), "007,8\n")
    assert graph.ids.tolist() == ["007", "7", "8"]
    assert ties(graph) == {("007", "8")}


@pytest.mark.parametrize("edges", ["007,8\n8,9", "0x7,8\n8,9"])
def test_another_spelling_of_an_integer_is_not_that_id(from_text, edges):
    with pytest.raises(FairGraphError, match="1 edge to 1 unknown id"):
        from_text(people(7, 8, 9), edges)


def test_lost_leading_zeros_are_named_as_the_cause(from_text):
    with pytest.raises(FairGraphError, match="leading zeros"):
        from_text(people("007", "008", "109"), "7,109\n8,109\n")


@pytest.mark.parametrize("spelling", ["1.2e+01", "12.0", "1.200000000000000000E+01"])
def test_a_float_spelling_is_the_same_id(from_text, ties, spelling):
    assert ties(from_text(people(12, 3, 5), f"{spelling} 5\n")) == {("12", "5")}
    assert ties(from_text(people(spelling, 3, 5), "12 5\n")) == {(spelling, "5")}


def test_long_ids_stay_exact_even_beside_a_blank(from_text, ties):
    ids = [str(725731259612196864 + step) for step in range(3)]
    edges = f"from,to\n{ids[0]},7.25731259612196865e+17\n{ids[2]},\n"
    assert ties(from_text(people(*ids), edges)) == {(ids[0], ids[1])}
    table = pd.DataFrame({"id": map(int, ids), "sex": list("fmf"), "age": [1, 2, 3]})
    pairs = [(int(ids[0]), int(ids[1])), (int(ids[2]), None)]
    assert ties(from_pandas(table, pairs, sensitive="sex")) == {(ids[0], ids[1])}


def test_ids_rounded_by_a_spreadsheet_are_refused(from_text):
    with pytest.raises(FairGraphError, match="rounded"):
        from_text(people(725731259612196864, 2, 3), "7.25731E+17,2\n2,3\n")


def test_na_is_an_id(from_text, ties, notice):
    graph = from_text(people("NA", "None", "x"), "NA,None\n")
    assert ties(graph) == {("NA", "None")}
    assert notice(graph, "looks-missing").count == 2


def test_ids_may_start_with_a_comment_mark(from_text, ties):
    graph = from_text(people("#a", "b#2", "#c"), "#two words\n#a b#2\n#more words\n#c #a\n")
    assert ties(graph) == {("#a", "b#2"), ("#a", "#c")}


def test_what_an_undirected_graph_cannot_hold_is_counted(from_text, ties, notice):
    graph = from_text(edges="source,target,weight\na,b,1\nb,a,2\na,b,3\nb,c,4\nc,c,5\n")
    assert ties(graph) == {("a", "b"), ("b", "c")}
    counts = {"self-loops": 1, "repeats": 1, "direction": 2, "edge-columns": 4, "isolated": 1}
    assert {kind: notice(graph, kind).count for kind in counts} == counts
    assert notice(graph, "isolated").examples == ("d",)


def test_unknown_ids_stop_or_are_dropped_or_added(from_text, ties, notice):
    edges = "x,a\na,b\nb,y\nx,y\n"
    message = r"3 edges to 2 unknown ids, such as 'x' and 'y'.*unknown_ids='drop' \(--unknown-ids"
    with pytest.raises(FairGraphError, match=message):
        from_text(edges=edges)
    dropped = from_text(edges=edges, unknown_ids="drop")
    assert ties(dropped) == {("a", "b")}
    assert notice(dropped, "unknown-ids").count == 3
    added = from_text(edges=edges, unknown_ids="add")
    assert ties(added) == {("a", "x"), ("a", "b"), ("b", "y"), ("x", "y")}
    assert added.group_codes.tolist() == [0, 1, 0, 1, -1, -1]


def test_duplicate_ids_stop_or_keep_one_row(from_text):
    nodes = people("a", "b", "a", "c")
    with pytest.raises(FairGraphError, match=r"1 row .* such as 'a'.*--duplicate-ids first"):
        from_text(nodes)
    for keep, ages in {"first": [30, 31, 33], "last": [31, 32, 33]}.items():
        graph = from_text(nodes, duplicate_ids=keep)
        assert graph.attributes["age"].tolist() == ages
        assert graph.degrees[graph.ids.get_loc("b")] == 2


def test_duplicate_ids_are_reported_without_edges_too(from_text):
    with pytest.raises(FairGraphError, match="Duplicate ids"):
        from_text(people(*range(20), 0), None, neighbours=2)


def test_dropping_a_row_does_not_shift_row_numbers(from_text, ties):
    nodes = "name,sex,age\nann,f,1\nann,f,1\nbob,m,2\ncy,m,3\n"
    graph = from_text(nodes, "0 3\n2 3\n", id="row-from-0", category="name")
    assert ties(graph) == {("0", "3"), ("2", "3")}


def test_the_id_is_the_column_that_the_edges_refer_to(from_text, ties):
    nodes = "id,sex,login,age\n1,f,ann,31\n2,m,bob,45\n3,f,cy,27\n"
    graph = from_text(nodes, "when,payer,payee\nmon,ann,bob\ntue,cy,bob\n")
    assert graph.ids.name == "login"
    assert ties(graph) == {("ann", "bob"), ("bob", "cy")}
    assert list(graph.attributes) == ["age"]


def test_the_ends_can_be_named(from_text, ties):
    edges = "source,target,via\na,b,d\n"
    assert ties(from_text(edges=edges, edge_source="source", edge_target="via")) == {("a", "d")}
    with pytest.raises(FairGraphError, match="Give both"):
        from_text(edges=edges, edge_source="via")


@pytest.mark.parametrize(("edges", "degrees"), [("0 2", [1, 0, 1, 0]), ("2 4", [0, 1, 0, 1])])
def test_row_numbers_count_from_where_they_must(from_text, notice, edges, degrees):
    graph = from_text(edges=edges)
    assert graph.ids.tolist() == list("abcd")
    assert graph.degrees.tolist() == degrees
    assert notice(graph, "id").warning


def test_row_numbers_that_could_count_from_either_are_refused(from_text):
    with pytest.raises(FairGraphError, match="row-from-1"):
        from_text(edges="1 2\n2 3\n")


def test_an_id_column_is_not_passed_over_for_row_numbers(from_text):
    with pytest.raises(FairGraphError, match="unknown id, such as '0'"):
        from_text(people(1, 2, 3, 4), "0 1\n1 2\n2 3\n")


def test_unrelated_edges_are_refused(from_text):
    with pytest.raises(FairGraphError, match="match no column"):
        from_text(edges="source,target\nx,y\n")


def test_no_edges_is_a_warning_and_no_edge_table_an_error(from_text, notice):
    assert notice(from_text(edges="source,target\n"), "no-edges").warning
    with pytest.raises(FairGraphError, match="--neighbours 10"):
        from_text(edges=None)


def test_two_kinds_of_node_get_a_warning(from_text, notice):
    visits = "a,s1\nb,s1\nc,s2\nd,s2\n"
    assert notice(from_text(people(*"abcd") + "\ns1,,\ns2,,", visits), "two-kinds").count == 2
    typed = "id,sex,type\na,f,user\nb,m,user\nc,f,user\nd,m,user\ns1,f,shop\ns2,m,shop"
    assert notice(from_text(typed, visits), "two-kinds").warning
    with pytest.raises(FairGraphError, match="two kinds of node"):
        from_text(edges=visits)


def test_a_few_missing_groups_are_not_a_second_kind():
    rng = np.random.default_rng(0)
    nodes = pd.DataFrame({"sex": rng.choice(["f", "m", None], 90), "age": rng.random(90)})
    graph = from_pandas(nodes, rng.integers(90, size=(300, 2)), sensitive="sex", id="row-from-0")
    assert "two-kinds" not in {notice.kind for notice in graph.notices}
