import numpy as np

from fairgraph_core.bias.groups import measured_groups
from fairgraph_core.mitigation.candidates import counterparts
from tests.graphs import shifted_graph


def test_counterparts_are_similar_nodes_of_the_other_group_without_hubs():
    graph = shifted_graph(0, inside=0.0, shift=8.0, nodes=3000)
    values, codes = graph.attributes.to_numpy(dtype=np.float32), graph.group_codes
    first, second = counterparts(values, measured_groups(graph, 2), 10).T
    centred = values - 8.0 * codes[:, None]
    assert (codes[first] != codes[second]).all()
    assert (np.bincount(first) == 10).all()
    assert np.bincount(second).max() < 60
    # Two nodes drawn at random lie 8 apart in squared distance.
    assert np.square(centred[first] - centred[second]).sum(axis=1).mean() < 2
