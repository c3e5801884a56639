import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data, HeteroData

import fairgraph_core as fg
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.memory import from_networkx, from_pandas, from_pyg

NODES = pd.DataFrame({"sex": list("fmfm"), "age": [31, 45, 27, 60]})
X = torch.tensor([[0.0, 1.5], [1, 2.5], [0, 0.5], [1, 4]])
EDGES = torch.tensor([[0, 1], [1, 2]])


@pytest.mark.parametrize("index", [[7, 3, 9, 1], [3, 2, 1, 0], pd.Index(list("wxyz"), name="who")])
def test_the_index_may_hold_the_ids(index):
    nodes = NODES.set_axis(index)
    before = nodes.copy()
    graph = from_pandas(nodes, [(index[0], index[1])], sensitive="sex")
    assert graph.ids.tolist() == [str(node) for node in index]
    assert graph.degrees.tolist() == [1, 1, 0, 0]
    assert list(graph.attributes) == ["age"]
    pd.testing.assert_frame_equal(nodes, before)


def test_a_default_index_is_what_integer_edges_refer_to():
    assert from_pandas(NODES, [(1, 2)], sensitive="sex").degrees.tolist() == [0, 1, 1, 0]


def test_every_dtype_is_read():
    nodes = NODES.assign(
        flag=[True, False, True, True],
        nullable=pd.array([1, None, 3, 4], dtype="Int32"),
        arrow=pd.array([1.5, None, 3, 4], dtype="float64[pyarrow]"),
        coded=pd.Categorical([10, 2, 10, 2], categories=[10, 2, 5]),
        boxed=pd.Series([1, 2.5, None, pd.NA], dtype=object),
        span=pd.to_timedelta([1, 2, 3, 4], unit="D"),
        day=pd.date_range("2024", periods=4).date,
    )
    attributes = from_pandas(nodes, [(0, 1)], sensitive="sex").attributes
    assert attributes["flag"].tolist() == ["True", "False", "True", "True"]
    assert list(attributes["coded"].cat.categories) == ["2", "10"]
    assert attributes["day"].dt.day.tolist() == [1, 2, 3, 4]
    np.testing.assert_array_equal(
        attributes[["nullable", "arrow", "boxed", "span"]].head(2),
        [[1, 1.5, 1, 1], [np.nan, np.nan, 2.5, 2]],
    )


def test_networkx_nodes_may_be_anything_and_hold_vectors():
    network = nx.grid_2d_graph(2, 2)
    for place, (_, values) in enumerate(network.nodes(data=True)):
        values.update(sex="fm"[place % 2], x=np.array([place, place**2]))
    graph = from_networkx(network, sensitive="sex")
    assert (graph.ids[1], graph.edge_count) == ("(0, 1)", 4)
    assert graph.attributes.to_dict("list") == {"x 0": [0, 1, 2, 3], "x 1": [0, 1, 4, 9]}


@pytest.mark.parametrize(
    ("sensitive", "attributes"),
    [
        (0, ["x1"]),
        ("x0", ["x1"]),
        ("sex", ["x0", "x1"]),
        (X[:, 0], ["x0", "x1"]),
        (list("fmfm"), ["x0", "x1"]),
    ],
)
def test_a_pyg_role_is_a_key_a_column_or_an_array(sensitive, attributes):
    data = Data(x=X, edge_index=EDGES, sex=X[:, :1], y=torch.tensor([1, 0, -1, 1]))
    graph = from_pyg(data, sensitive=sensitive)
    assert graph.group_codes.tolist() == [0, 1, 0, 1]
    assert graph.label_codes.tolist() == [1, 0, -1, 1]
    assert list(graph.attributes) == attributes


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: from_pandas([1, 2], sensitive="sex"), "DataFrame"),
        (lambda: from_pandas(NODES, 5, sensitive="sex"), "one row for each edge"),
        (lambda: from_pandas(NODES, np.zeros((2, 20)), sensitive="sex"), "one row for each edge"),
        (lambda: from_networkx(NODES, sensitive="sex"), "networkx graph"),
        (lambda: from_networkx(nx.path_graph(3), sensitive="sex"), "no column 'sex'"),
        (lambda: from_pyg(HeteroData()), "several kinds"),
        (lambda: from_pyg(Data(x=X)), "edge_index"),
        (lambda: from_pyg(Data(x=X, edge_index=EDGES)), "sensitive column"),
        (lambda: from_pyg(Data(x=X, edge_index=EDGES), sensitive=2), "no column 2"),
        (lambda: from_pyg(Data(x=X, edge_index=EDGES), sensitive=np.ones(3)), "3 values"),
        (lambda: from_pyg(Data(x=X, edge_index=EDGES + 2), sensitive=0), "unknown id"),
    ],
)
def test_bad_objects_name_the_cause(call, message):
    with pytest.raises(FairGraphError, match=message):
        call()


@pytest.mark.parametrize("edges", [[], pd.DataFrame(), pd.DataFrame(columns=["a", "b"])])
def test_an_empty_edge_list_gives_a_graph_without_edges(edges, tmp_path):
    NODES.to_csv(tmp_path / "people.csv", index=False)
    for graph in (
        from_pandas(NODES, edges, sensitive="sex"),
        fg.load(tmp_path / "people.csv", edges, sensitive="sex"),
    ):
        assert (graph.node_count, graph.edge_count) == (4, 0)


def test_a_directed_chain_can_be_saved(tmp_path):
    people = pd.DataFrame({"sex": ["f", "m"] * 20, "age": range(40)})
    graph = from_pandas(people, [(k, k + 1) for k in range(39)], sensitive="sex", directed=True)
    assert {(type(each.count), type(each.warning)) for each in graph.notices} == {(int, bool)}
    fg.Run(graph, fg.debias(graph, "transport")).save(tmp_path / "chain.fairgraph")
    assert fg.Run.open(tmp_path / "chain.fairgraph").graph.notices == graph.notices


@pytest.mark.parametrize(("directed", "count"), [(True, 3), (False, 2)])
def test_each_direction_of_a_pair_is_a_link(directed, count):
    graph = from_pandas(NODES, [(0, 1), (1, 0), (1, 0), (1, 2)], sensitive="sex", directed=directed)
    assert (graph.link_count, graph.edge_count, len(graph.edge_rows()[0])) == (count, 2, count)
    assert f"{count} edges" in repr(graph)
