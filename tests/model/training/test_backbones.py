import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from fairgraph_core.datasets.synthetic import social_graph
from fairgraph_core.model import stock as stock_layers
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.model.training import fused as backbones
from fairgraph_core.model.training.fused import FUSED, Backbone
from fairgraph_core.model.training.loop import plain_epochs


def stock_twin(layers, channels):
    """torch-geometric's layers, holding one run's weights."""
    steps, weights = stock_layers.member_steps(
        layers.backbone, (channels, 16, 1), layers.hops, False, layers.scale
    )
    assert weights.keys() == layers.arrays.keys()
    for name, weight in weights.items():
        weight.data = torch.tensor(layers.arrays[name])
    return stock_layers.chain(steps, False)


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize("name", FUSED)
def test_training_follows_stock_layers_under_torchs_adam(name, layers, make_task, monkeypatch):
    monkeypatch.setattr(backbones, "_BLOCK_NODES", 128)
    graph = social_graph(nodes=300, attribute_bias=1.0, structural_bias=0.5)
    assert graph.degrees.min() == 0 < 4 < graph.degrees.max()
    task, data, run = make_task(graph, layers=layers), graph.to_pyg(), 3
    fused = task.backbone(name)
    stock = stock_twin(fused.trained(run, graph.weights), data.num_features)
    optimiser = torch.optim.Adam(stock.parameters(), lr=0.01, weight_decay=5e-4)
    weights = torch.tensor(task.folds.training[run])

    for _ in zip(range(6), plain_epochs(task, fused), strict=False):
        logits = fused(task.view(fused)).detach()
        expected = stock(data.x, data.edge_index)[:, 0]
        torch.testing.assert_close(logits[run], expected.detach(), atol=2e-4, rtol=1e-4)
        optimiser.zero_grad()
        binary_cross_entropy_with_logits(
            expected, data.y.float(), weights, reduction="sum"
        ).backward()
        optimiser.step()


def test_masking_an_attribute_keeps_the_others_initial_weights():
    def first_layer(channels):
        weight = Backbone("gcn", channels, TrainingProtocol(), (0, 1), 0).layers[0].weight.detach()
        return weight.numpy() * np.sqrt(len(channels) + 16)

    whole = first_layer(["age", "postcode", "income"])
    np.testing.assert_allclose(first_layer(["age", "income"]), whole[:, :, [0, 2]], rtol=1e-5)
    assert not np.allclose(whole[0], whole[1])
