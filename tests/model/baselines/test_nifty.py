from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from fairgraph_core.datasets.synthetic import social_graph
from fairgraph_core.model.baselines.backbone import Backbone
from fairgraph_core.model.baselines.context import with_groups
from fairgraph_core.model.baselines.nifty import Views, nifty_epochs, normalise_spectra


def told_the_groups(task, graph):
    channels = with_groups(graph)(graph.attributes, graph.groups)
    return replace(task, inputs=replace(task.inputs, channels=channels))


def test_views_drop_whole_edges_and_flip_only_the_sensitive_column(make_task):
    graph = social_graph(nodes=600, structural_bias=1.0)
    task = told_the_groups(make_task(graph), graph)
    views = Views(task, Backbone(task, "gcn"))
    kept = views.adjacency().astype(np.float32)
    assert (kept != kept.T).nnz == 0
    assert (graph.adjacency - kept).min() == 0
    assert kept.nnz / graph.adjacency.nnz == pytest.approx(0.9, abs=0.03)

    drawn = torch.stack([views.attributes(flip=True) for _ in range(50)])
    assert (drawn[:, -1] == -views.values[-1]).all()
    assert (drawn != views.values)[:, :-1].float().mean() == pytest.approx(0.1, abs=0.04)
    assert torch.equal(views.attributes(flip=False)[-1], views.values[-1])


def test_every_layer_has_spectral_norm_one(biased, make_task):
    model = Backbone(make_task(biased), "gin")
    normalise_spectra(model)
    for layer in (*model.layers, model.head):
        largest = np.linalg.svd(layer.weight.detach().numpy(), compute_uv=False)[:, 0]
        np.testing.assert_allclose(largest, 1, rtol=1e-5)


def test_training_learns_the_label_and_brings_the_views_into_agreement(biased, make_task):
    def first_and_last(agreement):
        task = told_the_groups(make_task(biased, nifty_agreement=agreement), biased)
        model = Backbone(task, "gcn")
        first, *_, last = islice(nifty_epochs(task, model), 40)
        logits = model(model.view(model.values, task.inputs.weights)).detach()
        return first.mean(), last.mean(), (logits.numpy() * task.folds.tested).sum(axis=0)

    # At this weight the validation loss is nearly all cosine distance, which is 1 for no agreement.
    first, last, _ = first_and_last(0.95)
    assert last < 0.3 < 0.8 < first
    assert roc_auc_score(biased.label_codes, first_and_last(0.5)[2]) > 0.75
