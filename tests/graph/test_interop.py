import numpy as np
import pytest

from fairgraph_core.datasets.loading import load
from fairgraph_core.graph.interop import to_pyg
from fairgraph_core.io.memory import from_networkx, from_pyg


@pytest.fixture(scope="module")
def graph():
    return load("lending", sensitive="occupation")


def test_pyg_and_back_keeps_the_edges_groups_and_labels(graph):
    data = graph.to_pyg()
    assert data.validate()
    assert data.is_undirected()
    again = from_pyg(data)
    np.testing.assert_array_equal(again.attributes, data.x)
    np.testing.assert_array_equal(again.edges, graph.edges)
    np.testing.assert_array_equal(again.group_codes, graph.group_codes)
    np.testing.assert_array_equal(again.label_codes, graph.label_codes)


def test_weights_scale_every_channel_of_their_attribute(graph):
    weights = (graph.attributes.columns != "district").astype(float)
    silent = (to_pyg(graph, weights).x == 0).all(dim=0)
    assert silent.sum() == graph.attributes["district"].nunique()


def test_networkx_and_back_loses_nothing(graph):
    again = from_networkx(graph.to_networkx(), sensitive="occupation", label="approved")
    assert again.ids.tolist() == graph.ids.tolist()
    assert again.attributes[list(graph.attributes)].equals(graph.attributes)
    assert again.groups.equals(graph.groups)
    assert again.labels.equals(graph.labels)
    np.testing.assert_array_equal(again.edges, graph.edges)
