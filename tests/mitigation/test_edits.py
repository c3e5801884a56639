from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.optimize import minimize_scalar

import fairgraph_core as fg
from fairgraph_core._utils.devices import array_module
from fairgraph_core.bias.groups import measured_groups
from fairgraph_core.graph.encoding import encode
from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.mitigation.debias import is_instant, revise
from fairgraph_core.mitigation.edits import critic, plan, training
from fairgraph_core.mitigation.edits.binarise import Ranking
from fairgraph_core.mitigation.edits.objective import Objective
from fairgraph_core.mitigation.edits.products import CpuProducts, GpuProducts
from tests.graphs import TORCH, shifted_graph, with_columns
from tests.mitigation.dense_oracle import dense_loss


@pytest.fixture(scope="module")
def lending():
    return fg.debias(fg.load("lending"))


@pytest.mark.parametrize("device", ["cpu", TORCH])
@pytest.mark.parametrize(("hops", "alpha"), [(1, 0.5), (2, 0.5), (3, 0.9)])
def test_loss_and_gradients_match_the_dense_oracle_with_all_pairs_as_candidates(
    hops, alpha, device, monkeypatch
):
    monkeypatch.setattr(critic, "_CACHED_UNITS", 2 * 8 * 40)
    graph = shifted_graph(0, inside=0.8, nodes=40)
    pairs = Pairs.of(graph, np.column_stack(np.triu_indices(40, 1)))
    channels, settings = encode(graph.attributes), fg.Edits(hops=hops, alpha=alpha, probe=0)
    steering = np.ones(4, dtype=bool)
    objective = Objective(channels, steering, measured_groups(graph, 2), pairs, settings, 0, device)
    generator = torch.Generator().manual_seed(0)
    critics = [
        torch.as_tensor(each).uniform_(-0.02, 0.02, generator=generator).clone().requires_grad_()
        for each in objective.critics.parameters
    ]
    theta = torch.rand(4, generator=generator).requires_grad_()
    weights = torch.rand(len(pairs.linked), generator=generator)
    weights[pairs.first == 0] *= 0.02  # A degree below 1,
    weights[(pairs.first == 1) | (pairs.second == 1)] = 0  # and an isolated node.
    weights.requires_grad_()

    upper = torch.zeros(40, 40).index_put(tuple(torch.triu_indices(40, 40, 1)), weights)
    expected = dense_loss(
        torch.tensor(channels.values), theta, upper + upper.T, torch.tensor(graph.group_codes == 0),
        critics, settings.clip, alpha, hops,
    )  # fmt: skip
    spread = objective.spread(array_module(device).asarray(weights.detach()))
    loss = objective(array_module(device).asarray(theta.detach()), spread, objective.batches()[0])

    assert loss.distance == pytest.approx(expected.item(), rel=1e-4, abs=1e-8)
    found = [loss.by_theta, spread.by_pair(loss.by_hop), *loss.by_critic]
    for ours, theirs in zip(
        found, torch.autograd.grad(expected, [theta, weights, *critics]), strict=True
    ):
        torch.testing.assert_close(
            torch.as_tensor(ours), theirs, rtol=1e-3, atol=1e-4 * theirs.abs().max().item()
        )


def test_the_critics_start_from_torchs_draws_and_climb_as_its_rmsprop_does():
    critics, generator = critic.Critics((1, 3, 8, 2), 0.02, 0.003, 7, "cpu"), torch.Generator()
    generator.manual_seed(7)
    theirs = [
        ((2 * torch.rand(1, 8, size, generator=generator) - 1) * 0.02).requires_grad_()
        for size in (3, 1, 2)
    ]
    optimiser = torch.optim.RMSprop(theirs, lr=0.003, maximize=True)
    for step in range(1, 120):
        optimiser.param_groups[0]["alpha"] = min(1 - 1 / step, 0.99)
        for each in theirs:
            each.grad = torch.randn(each.shape, generator=generator)
        critics.ascend([each.grad.numpy() for each in theirs])
        optimiser.step()
        for ours, each in zip(critics.parameters, theirs, strict=True):
            np.testing.assert_allclose(ours, each.data.clamp_(-0.02, 0.02), atol=1e-6)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_products_for_cuda_are_those_for_the_processor(weighted):
    pairs = Pairs.of(shifted_graph(0, inside=0.8, nodes=40), np.array([[0, 39]]))
    generator = torch.Generator().manual_seed(0)
    strengths, *sizes = torch.rand(3, len(pairs.linked), generator=generator)
    pairs = replace(pairs, weights=np.column_stack(sizes) if weighted else None)
    a, b, c, d = blocks = torch.rand(4, 40, 3, generator=generator)
    ours, torchs = CpuProducts(pairs), GpuProducts(pairs, TORCH)
    by_pair = ours.by_pair(*map(list, np.split(blocks.numpy(), 2)))
    torch.testing.assert_close(torchs.by_pair([a, b], [c, d]), torch.tensor(by_pair))
    factors = a, b[:, :1], c[:, :1], d[:, :1]
    for one, other in zip(
        ours.matrices(strengths.numpy()), torchs.matrices(strengths), strict=True
    ):
        torch.testing.assert_close(torch.tensor(one.degrees), other.degrees)
        product = one.times(*(each.numpy() for each in factors))
        torch.testing.assert_close(torch.tensor(product), other.times(*factors))


@pytest.mark.parametrize("name", ["lending", "payments"])
def test_the_code_for_cuda_learns_what_that_for_the_processor_does(name, monkeypatch):
    graph, method = fg.load(name), fg.Edits(epochs=12, critic_nodes=400)
    ours = fg.debias(graph, method)._plan
    monkeypatch.setattr(plan, "resolve_device", lambda *_: TORCH)
    torchs = fg.debias(graph, method)._plan
    np.testing.assert_allclose(torchs.theta, ours.theta, atol=1e-4)
    np.testing.assert_allclose(torchs.history, ours.history, atol=1e-4)
    assert len(np.intersect1d(torchs.ranking.pairs[:200], ours.ranking.pairs[:200])) > 195


@pytest.mark.parametrize(("start", "gradient"), [(1.0, 0.8), (0.0, -2.0), (0.0, 0.1), (1.0, -9.0)])
def test_the_proximal_step_solves_its_problem(start, gradient):
    def problem(value):
        return (
            (value - (0.4 - 0.3 * gradient)) ** 2 / 0.6 + 0.7 * (value - start) ** 2 + 1.2 * value
        )

    variable = np.array([0.4])
    training.proximal_step(variable, np.array([gradient]), start, 0.3, 0.7, 1.2)
    assert variable.item() == pytest.approx(minimize_scalar(problem, bounds=(0, 1)).x, abs=1e-4)


@pytest.mark.parametrize("threshold", [0.0, 0.3, 0.9, 1.0])
def test_binarising_follows_the_papers_rule(threshold):
    delta = np.random.default_rng(0).uniform(-0.8, 0.1, 500)
    expected = (delta > threshold * delta.max()) | (delta < threshold * delta.min())
    ranking = Ranking.of(delta)
    flipped = ranking.pairs[: ranking.count_above(threshold)]
    assert sorted(flipped) == np.flatnonzero(expected).tolist()


def test_the_proxies_are_masked_and_the_rest_is_unchanged(lending):
    assert set(lending.masked) == {"district", "years at bank"}
    assert lending.graph.attributes.equals(lending.original.attributes.drop(columns=lending.masked))
    assert len(lending.added_edges) > 0 < len(lending.removed_edges)


def test_moving_z_or_r_trains_nothing_and_equals_a_fresh_run(lending, monkeypatch):
    method = fg.Edits(masked=4, threshold=0.7, edge_budget=0.1)
    fresh = fg.debias(lending.original, method)
    monkeypatch.setattr(training, "train", None)
    revised = revise(lending, method)
    assert revised.graph.fingerprint == fresh.graph.fingerprint
    assert set(revised.masked) == set(revised.attributes.nsmallest(4, "weight")["name"])
    assert not is_instant(lending, fg.Edits(epochs=3))


def test_keeping_a_proxy_costs_no_other_attribute(lending):
    assert fg.debias(lending.original, keep="years at bank").masked == ["district"]


def test_weighted_tensors_are_scaled_by_theta(lending):
    weight = lending.attributes.set_index("name")["weight"]["age"]
    assert 0 < weight < 1
    plain, weighted = lending.to_pyg().x, lending.to_pyg(weighted=True).x
    torch.testing.assert_close(weighted[:, 0], plain[:, 0] * weight)


def test_explicit_settings_win_on_a_fair_graph_but_respect_the_budget():
    result = fg.debias(fg.social_graph(), masked=3, threshold=0.0)
    assert result.before.verdict == "none"
    assert len(result.masked) == 3
    assert result.edges_changed_share == pytest.approx(0.2, abs=0.001)
    assert any("edge budget" in note for note in result.notes)


def test_a_proxy_with_hundreds_of_rare_levels_is_masked_and_a_random_one_is_not():
    graph = shifted_graph(0, inside=0.0)
    draws = np.random.default_rng(0).integers(200, size=(2, 1000))
    graph = with_columns(
        graph, postcode=(draws[0] + 200 * graph.group_codes).astype(str), bus=draws[1].astype(str)
    )
    assert fg.debias(graph).masked == ["postcode"]


def test_masking_everything_is_refused(lending):
    with pytest.raises(fg.FairGraphError, match=r"Cannot mask 9 of 9 .* at most 8"):
        fg.debias(lending.original, masked=9)


def test_the_automatic_device_agrees_with_the_processor(lending):
    on_cpu = fg.debias(lending.original, device="cpu")
    np.testing.assert_allclose(on_cpu.attributes["weight"], lending.attributes["weight"], atol=0.01)
    assert on_cpu.after.structural_bias == pytest.approx(lending.after.structural_bias, rel=0.05)
