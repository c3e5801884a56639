import numpy as np
import pandas as pd
import pytest
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

import fairgraph_core as fg
from fairgraph_core._utils.devices import to_numpy
from fairgraph_core.model import stock as stock_layers
from fairgraph_core.model.baselines.backbone import Backbone
from fairgraph_core.model.training import fused
from fairgraph_core.model.training.fused import FUSED, FusedModel, as_networks, glorot
from tests.graphs import TORCH


def labelled(task):
    graph = fg.social_graph(nodes=300, attribute_bias=1.0, structural_bias=0.5)
    assert graph.degrees.min() == 0 < 4 < graph.degrees.max()
    if task == "binary":
        return graph
    trait = graph.attributes["trait 1"].rename("outcome")
    labels = pd.qcut(trait, 3, labels=list("abc")) if task == "classes" else trait
    nodes = pd.concat([graph.attributes, graph.groups, labels.mask(trait.index % 7 == 0)], axis=1)
    return fg.from_pandas(nodes, graph.edges, sensitive="gender", label="outcome", task=task)


def stock_twin(layers, channels, logits):
    """torch-geometric's layers, holding one run's weights."""
    steps, weights = stock_layers.member_steps(
        layers.backbone, (channels, 16, logits), layers.hops, False, layers.scale
    )
    assert weights.keys() == layers.arrays.keys()
    for name, weight in weights.items():
        weight.data = torch.tensor(layers.arrays[name])
    return stock_layers.chain(steps, False)


def stock_losses(logits, graph, trained):
    if graph.task == "score":
        truths = graph.true_scores
        scaled = np.nan_to_num((truths - truths[trained].mean()) / truths[trained].std())
        return (logits[:, 0] - torch.tensor(scaled).float()) ** 2
    labels = torch.tensor(graph.label_codes).clamp(0)
    if graph.task == "classes":
        return cross_entropy(logits, labels.long(), reduction="none")
    return binary_cross_entropy_with_logits(logits[:, 0], labels.float(), reduction="none")


@pytest.mark.parametrize("device", ["cpu", TORCH])
@pytest.mark.parametrize("kind", ["binary", "classes", "score"])
@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize("name", FUSED)
def test_training_follows_stock_layers_under_torchs_adam(
    name, layers, kind, device, make_task, monkeypatch
):
    monkeypatch.setattr(fused, "_BLOCK_UNITS", 1)
    graph, run = labelled(kind), 3
    task, data = make_task(graph, device, layers=layers), graph.to_pyg()
    model, read = FusedModel(task, name), task.labelled
    initial = {part: to_numpy(each) for part, each in model.named.items()}
    (start,) = as_networks(task, name, initial)[run].layers
    stock = stock_twin(start, data.num_features, task.folds.classes or 1)
    optimiser = torch.optim.Adam(stock.parameters(), lr=0.01, weight_decay=5e-4)
    training, validation = task.folds.training[run], task.folds.validation[run]

    for _, found in zip(range(6), model.epochs(), strict=False):
        logits, expected = torch.as_tensor(model.forward()[0]), stock(data.x, data.edge_index)
        torch.testing.assert_close(
            logits[run].T[read], expected.detach()[read], atol=2e-4, rtol=1e-4
        )
        losses = stock_losses(expected, graph, training > 0)
        assert float(found[run]) == pytest.approx(losses.detach().numpy() @ validation, rel=1e-3)
        optimiser.zero_grad()
        (losses * torch.tensor(training)).sum().backward()
        optimiser.step()


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize("name", FUSED)
def test_the_baselines_backbone_is_the_same_function(name, layers, make_task):
    task = make_task(labelled("binary"), layers=layers)
    theirs = Backbone(task, name)
    logits = theirs(theirs.view(theirs.values, task.inputs.weights)).detach()
    np.testing.assert_allclose(logits, FusedModel(task, name).forward()[0][:, 0], atol=1e-5)


def test_masking_an_attribute_keeps_the_others_initial_weights(make_task):
    task = make_task(labelled("binary"))

    def first_layer(channels):
        return glorot("first", channels, 16, task) * np.sqrt(len(channels) + 16)

    whole = first_layer(["age", "postcode", "income"])
    np.testing.assert_allclose(first_layer(["age", "income"]), whole[:, :, [0, 2]], rtol=1e-5)
    assert not np.allclose(whole[0], whole[1])
