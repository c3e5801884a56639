from dataclasses import replace

import numpy as np
import pytest
from torch import nn
from torch_geometric.nn import GAT, MLP, Sequential
from torch_geometric.nn import SAGEConv as Conv

from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.comparison import compare, extend
from fairgraph_core.model.protocol import TrainingProtocol


def gat(in_channels, out_channels):
    return GAT(in_channels, 8, num_layers=2, out_channels=out_channels, dropout=0.2)


def ending_in(last, width):
    return lambda *_: Sequential("x, edges", [(Conv(-1, width), "x, edges -> x"), last])


def test_any_module_learns_whatever_its_output_shape(segregated):
    backbones = [
        gat,
        ending_in(nn.LogSoftmax(dim=1), 2),
        ending_in(nn.Identity(), 1),
        {"flat": ending_in(nn.Flatten(0), 1)},
    ]
    protocol = TrainingProtocol(epochs=15, folds=3, learning_rate=0.05)
    comparison = compare(segregated, backbones=backbones, protocol=protocol)
    assert comparison.backbones == ["gat", "custom", "custom 2", "flat"]
    assert (comparison.table["auc"] > 0.8).all()


def test_a_users_model_is_never_mistaken_for_the_built_in_one(biased, quick):
    start = compare(biased, backbones=[gat, "gcn"], protocol=quick)
    assert list(extend(start, biased, baselines="means").scores)[2:] == [
        ("Group means removed", "gat"),
        ("Group means removed", "gcn"),
    ]
    opened = replace(start, own_models={})
    assert list(extend(opened, biased, baselines="means").scores)[2:] == [
        ("Group means removed", "gcn")
    ]
    assert extend(start, biased, backbones={"gat": gat}).backbones == ["gat", "gcn"]
    assert extend(start, biased, backbones={"gcn": gat}).backbones == ["gat", "gcn", "gcn 2"]
    with pytest.raises(FairGraphError, match="model of your own"):
        extend(start, biased, backbones="gat")


def test_stock_layers_can_stand_in_for_the_fused_ones(biased):
    protocol = TrainingProtocol(epochs=30, folds=3, learning_rate=0.03)
    fused, stock = (
        compare(biased, backbones="gcn", protocol=protocol.updated(fused=fused))
        for fused in (True, False)
    )
    assert 0.9 < np.corrcoef(*fused.scores.values(), *stock.scores.values())[0, 1] < 0.9999


def test_a_model_that_has_seen_other_folds_is_refused(biased, quick):
    model = gat(10, 2)
    with pytest.raises(FairGraphError, match="Each fold needs its own model"):
        compare(biased, backbones=[model], protocol=quick)
    with pytest.raises(FairGraphError, match="reused weights"):
        compare(biased, backbones=[lambda *_: model], protocol=quick)


@pytest.mark.parametrize(
    ("factory", "message"),
    [
        (GAT, "could not be made.*num_layers"),
        (lambda *_: None, "returned NoneType"),
        (lambda *_: nn.ReLU(), "no weights"),
        (nn.Linear, r"model\(x, edge_index\)"),
        (lambda inputs, _: MLP([inputs, 3]), r"returned \(300, 3\)"),
    ],
)
def test_an_unfit_factory_gets_a_clear_error(factory, message, biased, quick):
    with pytest.raises(FairGraphError, match=message):
        compare(biased, backbones=factory, protocol=quick)
