from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import fairgraph_core as fg
from fairgraph_core.mitigation.surrogate import fit_surrogate
from fairgraph_core.mitigation.weights.tilting import sample_weights


@pytest.fixture(scope="module")
def graph():
    return fg.social_graph(1200, structural_bias=1.0)


@pytest.fixture(scope="module")
def split():
    part = np.arange(1200) % 4
    return fg.Split(part < 2, part == 2, part == 3)


def test_the_weights_follow_their_formula():
    rng = np.random.default_rng(0)
    groups, labels, tilts = rng.integers(3, size=200), rng.integers(2, size=200), (0.7, -1.2)
    centred = np.eye(3)[groups][:, 1:] - np.eye(3)[groups][:, 1:].mean(axis=0)
    expected = np.exp(centred @ tilts * (2 * labels - 1))
    for label in (0, 1):
        expected[labels == label] /= expected[labels == label].mean()
    np.testing.assert_allclose(sample_weights(groups, labels, np.ones(200, bool), tilts), expected)


def test_weights_alter_nothing_and_need_no_group(graph, split):
    result = fg.debias(graph, "weights", split=split)
    assert result.graph.fingerprint == graph.fingerprint and not result.needs_group
    assert (result.sample_weights[split.test] == 1).all()
    np.testing.assert_allclose(result.to_pyg().sample_weights, result.sample_weights, rtol=1e-6)


@pytest.mark.parametrize("backbone", ["gcn", "sage", "gin", "gat"])
def test_every_backbone_trains_with_them(graph, split, backbone):
    results = {tilt: fg.debias(graph, fg.Weights(tilt=tilt), split=split) for tilt in (-2, 2)}
    protocol = fg.TrainingProtocol(epochs=60, learning_rate=0.03)
    rates = fg.compare(graph, results, split=split, backbones=backbone, protocol=protocol).rates
    lead = rates.pivot(index="variant", columns="group", values="positive_rate").eval("men - women")
    assert lead["-2"] + 0.05 < lead["2"]


@pytest.mark.parametrize(
    "method", [fg.Weights(), fg.Transport(guide="sp"), fg.Transport(guide="eo")]
)
def test_no_test_label_is_read(graph, split, method):
    flipped = graph.labels.mask(
        split.test, graph.labels.map({"yes": "no", "no": "yes"}).astype(graph.labels.dtype)
    )
    one, other = (
        fg.debias(each, method, split=split) for each in (graph, replace(graph, labels=flipped))
    )
    assert (one.graph.adjacency != other.graph.adjacency).nnz == 0
    np.testing.assert_array_equal(one.sample_weights, other.sample_weights)
    assert not one.labels_read[split.test].any()


def test_aimed_rewiring_does_more_with_the_same_edges(graph, split):
    results = {
        guide: fg.debias(graph, fg.Transport(guide=guide), split=split) for guide in ("none", "sp")
    }
    assert all(each.edges_changed_share <= 0.1 for each in results.values())
    gaps = fg.compare(graph, results, split=split, backbones="gcn").table.set_index("variant")
    assert gaps["delta_sp"]["sp"] < 0.7 * gaps["delta_sp"]["none"]


def test_without_labels_it_says_what_is_needed(graph):
    with pytest.raises(fg.FairGraphError, match="Load the graph with a label"):
        fg.debias(replace(graph, labels=None), "weights")


@pytest.mark.parametrize("weighted", [False, True])
def test_the_surrogate_is_scikit_learns_logistic_regression(weighted):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(500, 4)).astype(np.float32)
    features /= np.sqrt(features.var(axis=0).mean())
    labels = (features @ [2, -1, 0, 0.5] + rng.normal(size=500) > 1).astype(int)
    weights = rng.uniform(0.2, 3, 500) if weighted else None
    direction, offset = fit_surrogate(features, labels, weights)
    balance = 250 / np.bincount(labels)[labels] * (weights if weighted else 1)
    oracle = LogisticRegression(C=1 / (0.003 * 500), tol=1e-9).fit(features, labels, balance)
    expected = [*oracle.coef_[0], *oracle.intercept_]
    np.testing.assert_allclose([*direction, offset], expected, 0, 2e-3)
