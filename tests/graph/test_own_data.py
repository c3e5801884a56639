import numpy as np
import pytest
import torch
from torch_geometric.data import Data

import fairgraph_core as fg


@pytest.fixture(scope="module")
def data():
    graph = fg.social_graph(300, attribute_bias=1.0, structural_bias=1.0)
    plain, part = graph.to_pyg(), torch.arange(300) % 3
    return Data(
        x=torch.cat([1000 + 50 * plain.x.double(), torch.full((300, 1), 7.0)], dim=1),
        edge_index=plain.edge_index, edge_attr=plain.edge_index.sum(0).float(), y=plain.y,
        sens=plain.sens, train_mask=part == 0, val_mask=part == 1, test_mask=part == 2,
    )  # fmt: skip


def test_the_masks_become_the_split(data):
    graph = fg.from_pyg(data, sensitive="sens", label="y")
    np.testing.assert_array_equal(graph.split.validation, data.val_mask)
    assert graph.to_pyg(like=data).x.equal(data.x)


def test_a_result_comes_back_in_the_users_columns_units_and_masks(data):
    graph = fg.from_pyg(data, sensitive="sens", label="y")
    repaired = fg.debias(graph, "transport").to_pyg(like=data)
    assert (repaired.x.dtype, repaired.x.shape) == (data.x.dtype, data.x.shape)
    assert not repaired.x.equal(data.x) and torch.isin(repaired.x[:, 0], data.x[:, 0]).all()
    assert repaired.test_mask.equal(data.test_mask) and (repaired.x[:, -1] == 7).all()
    old = torch.isin(*(300 * each.edge_index[0] + each.edge_index[1] for each in (repaired, data)))
    assert repaired.edge_attr[old].equal(repaired.edge_index.sum(0)[old].float()) and not old.all()

    masked = fg.debias(graph, masked=2, epochs=5).to_pyg(like=data)
    assert not masked.x[:, :2].any() and masked.x[:, 2:].equal(data.x[:, 2:])


def test_other_data_is_refused(data):
    with pytest.raises(fg.FairGraphError, match="that this graph was made from"):
        fg.social_graph(300).to_pyg(like=data)
