from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fairgraph_core as fg
from fairgraph_core import FairGraphError
from tests.graphs import make_graph


@pytest.fixture
def graph():
    edges = [(0, 1), (1, 0), (2, 2), (3, 1)]
    return make_graph({"x": [1, 2, 3, 4]}, ["a", "b", None, "a"], edges, ["n", "y", "y", None])


def test_edges_lose_direction_repeats_and_loops(graph):
    assert graph.edges.tolist() == [[0, 1], [1, 3]]
    assert graph.degrees.tolist() == [1, 2, 0, 1]


def test_unknown_groups_and_labels_are_minus_one(graph):
    assert graph.group_codes.tolist() == [0, 1, -1, 0]
    assert graph.label_codes.tolist() == [0, 1, 1, -1]
    assert graph.group_sizes == {"a": 2, "b": 1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"groups": pd.Series(["a"] * 4)}, "only the group 'a'"),
        ({"attributes": pd.DataFrame(index=range(4))}, "no attributes"),
        ({"attributes": pd.DataFrame({"x": [1, 2, 3]})}, "4 ids but 3 rows"),
        ({"attributes": pd.DataFrame({"x": [1, 2, 3, np.inf]})}, "infinite"),
        ({"labels": pd.Series([1, 1, 1, 1])}, "exactly two classes"),
        ({"ids": pd.Index(["a", "b", "a", "c"])}, "'a' repeat"),
        ({"adjacency": sparse.eye_array(4, k=1)}, "symmetric"),
        ({"adjacency": sparse.eye_array(4)}, "self-loops"),
        ({"adjacency": sparse.eye_array(3)}, "4 nodes"),
    ],
)
def test_bad_parts_are_refused(graph, change, message):
    with pytest.raises(FairGraphError, match=message):
        replace(graph, **change)


def test_the_graph_does_not_follow_changes_to_its_input():
    table = pd.DataFrame({"x": [1.0, 2.0]})
    graph = make_graph(table, ["a", "b"], [(0, 1)])
    table.loc[0, "x"] = 9
    assert graph.attributes["x"].tolist() == [1, 2]
    with pytest.raises(ValueError, match="read-only"):
        graph.adjacency.data[0] = 2


def test_the_fingerprint_follows_values_and_not_dtypes(graph):
    same = replace(graph, attributes=graph.attributes.astype(float), name="other")
    assert same.fingerprint == graph.fingerprint
    for change in (
        {"attributes": graph.attributes + 1},
        {"attributes": graph.attributes.rename(columns={"x": "y"})},
        {"labels": None},
        {"groups": graph.groups.fillna("b")},
        {"adjacency": sparse.csr_array((4, 4))},
    ):
        assert replace(graph, **change).fingerprint != graph.fingerprint


def test_the_fingerprint_follows_an_edit_in_place():
    graph = fg.social_graph(60)
    before = graph.fingerprint
    graph.attributes.iloc[3, 0] += 1
    assert graph.fingerprint != before
