import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import energy_distance

import fairgraph_core as fg
from fairgraph_core.bias.groups import measured_groups
from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.mitigation.debias import is_instant, revise
from fairgraph_core.mitigation.transport.gcn_view import GcnView
from fairgraph_core.mitigation.transport.slices import sliced_loss
from fairgraph_core.mitigation.transport.views import Views
from tests.graphs import awkward_graph, make_graph, shifted_graph


def test_the_pair_gradient_matches_dense_autograd():
    graph = shifted_graph(0, inside=0.5, nodes=30)
    pairs = Pairs.of(graph, np.column_stack(np.triu_indices(30, 1)))
    values = graph.attributes.to_numpy(dtype=np.float32)
    view = GcnView(graph.adjacency, values)
    upstream = np.random.default_rng(0).normal(size=view.features.shape).astype(np.float32)

    weights = torch.tensor(pairs.linked, dtype=torch.float32, requires_grad=True)
    upper = torch.zeros(30, 30).index_put(tuple(torch.triu_indices(30, 30, 1)), weights)
    looped = upper + upper.T + torch.eye(30)
    degrees, x = looped.sum(dim=1, keepdim=True), torch.tensor(values)
    operator = looped / (degrees * degrees.T).sqrt()
    features = torch.cat([x, operator @ x, operator @ operator @ x, degrees.log()], dim=1)
    (features * torch.tensor(upstream)).sum().backward()

    np.testing.assert_allclose(view.features, features.detach(), atol=1e-5)
    np.testing.assert_allclose(view.pair_gradient(pairs, upstream), weights.grad, atol=1e-4)


def test_the_loss_is_the_energy_distance_and_its_gradient_predicts_a_step():
    graph = shifted_graph(0, inside=0.0, shift=0.5, nodes=20_000)
    groups = measured_groups(graph, 2)
    features = graph.attributes.to_numpy(dtype=np.float32)[:, :1]
    views = Views(np.ones((1, 1), dtype=np.float32), np.zeros(1, dtype=np.float32), np.ones(1))
    loss = sliced_loss(features, groups, views)
    energy = energy_distance(*(features[nodes, 0] for nodes in groups.members))
    assert loss.value == pytest.approx(np.prod(groups.sizes / 20_000) * energy**2 / 2, rel=0.01)

    step = -0.01 * np.sign(loss.gradient)
    change = sliced_loss(features + step, groups, views).value - loss.value
    assert change == pytest.approx((loss.gradient * step).sum(), rel=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_repaired_values_are_valid_for_their_column(seed):
    graph = awkward_graph(seed)
    result = fg.debias(graph, fg.Transport(strength=(1.0, 0.4)[seed % 2]), seed=seed)
    old, new = graph.attributes, result.graph.attributes
    assert new.dtypes.equals(old.dtypes)
    assert new.isna().equals(old.isna())
    assert all(new[name].isin(old[name]).all() for name in old)
    pd.testing.assert_frame_equal(new[:9], old[:9])  # Of unknown or too small a group.
    assert set(result.repaired) == set(old) - {"constant", "empty"}


def test_no_strength_and_no_budget_is_the_identity():
    graph = awkward_graph(0)
    result = fg.debias(graph, fg.Transport(strength=0, edge_budget=0))
    assert result.graph.fingerprint == graph.fingerprint
    assert result.headline == "Transport repair changed nothing."


def test_the_joint_step_evens_out_how_attributes_go_together():
    rng = np.random.default_rng(0)
    groups = np.arange(2000) % 2
    first, noise = rng.normal(size=(2, 2000))
    graph = make_graph({"a": first + groups, "b": np.where(groups, first, -first) + noise}, groups)
    alone, jointly = (fg.debias(graph, "transport", repair_rounds=rounds) for rounds in (0, 10))
    assert alone.after.attribute_auc > 0.75
    assert jointly.after.attribute_auc < 0.55


def test_a_smaller_budget_is_a_prefix_and_needs_no_training():
    graph = fg.load("lending")
    large, small = (fg.debias(graph, "transport", edge_budget=budget) for budget in (0.1, 0.03))
    assert is_instant(large, small.method)
    assert not is_instant(small, large.method)
    revised = revise(large, small.method)
    assert revised.graph.fingerprint == small.graph.fingerprint
    assert revised.history.equals(small.history)


def test_value_changes_are_counted_by_attribute_and_group():
    graph = fg.load("lending")
    result = fg.debias(graph, "transport")
    row = result.value_changes.set_index(["name", "group"]).loc["years at bank", "Coast"]
    moves = result.graph.attributes["years at bank"] - graph.attributes["years at bank"]
    moves = moves[(graph.groups == "Coast") & (moves != 0)]
    assert row["changed"] == len(moves)
    assert row["mean_shift"] == pytest.approx(moves.mean())
    assert row["mean_shift"] > 2
