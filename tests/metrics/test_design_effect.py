import numpy as np
import pytest

import fairgraph_core as fg
from benchmarks.graphs import community_graph
from fairgraph_core.metrics import design_effect

PEOPLE = 1200
GROUPS = np.arange(PEOPLE) // (PEOPLE // 2)


def scores_in_circles(values, size, stays=True):
    """Each person's score is the mean of those who stay in their circle, and a little their own."""
    circles, stays = np.arange(PEOPLE) // size, np.broadcast_to(stays, PEOPLE)
    means = np.bincount(circles, values * stays) / np.bincount(circles, stays).clip(1)
    return np.where(stays, means[circles] + values / size, np.nan)


@pytest.mark.parametrize("size", [1, 6, 20])
def test_the_inflation_is_near_that_over_fresh_draws_of_everyone(size):
    rng = np.random.default_rng(0)
    answers = np.array([scores_in_circles(rng.normal(size=PEOPLE), size) > 0 for _ in range(2000)])
    gaps = answers[:, GROUPS == 0].mean(axis=1) - answers[:, GROUPS == 1].mean(axis=1)
    found = []
    for values in rng.normal(size=(20, PEOPLE)):
        stays = rng.random((design_effect.ROUNDS, PEOPLE)) < design_effect.KEPT_SHARE
        rescored = np.array([scores_in_circles(values, size, each) for each in stays])
        curve = design_effect.jackknife_curve(scores_in_circles(values, size), rescored, GROUPS)
        found.append(design_effect.at_share(curve, 0.5))
    true = gaps.var() * PEOPLE
    assert 0.8 * true < np.mean(found) < 2 * true


def test_close_communities_widen_the_bounds_of_a_gcn_but_not_of_an_mlp():
    graph, policy = fg.social_graph(2000, structural_bias=1.0), fg.Policy("sp", 0.15, "raw")
    part = np.arange(2000) % 4
    split = fg.Split(part > 1, part == 1, part == 0)
    result = fg.debias(graph, "weights", split=split)
    options = {"backbones": ["gcn", "mlp"], "split": split}
    measured = fg.compare(graph, result, policy=policy, **options)
    afterwards = fg.compare(graph, result, serve="raw", **options).under(policy)

    gcn, plain = (each.judgement(result.name, "gcn") for each in (measured, afterwards))
    assert gcn.figure == pytest.approx(plain.figure)
    assert gcn.inflation > 2 and gcn.high - gcn.figure > 1.3 * (plain.high - plain.figure)
    assert measured.judgement(result.name, "mlp").inflation < gcn.inflation / 2
    assert "people as one" in measured.notes[-2]
    assert fg.Comparison.from_parts(*measured.to_parts()).judgements.equals(measured.judgements)


@pytest.mark.parametrize("communities", [30, 300])
def test_the_cluster_robust_effect_is_near_that_over_new_networks(communities):
    gaps, variances = [], []
    for seed in range(60):
        graph = community_graph(3000, communities, 0.0, seed)
        yes, groups = graph.attributes["wealth"].to_numpy() > 0, graph.group_codes
        gaps.append(yes[groups == 0].mean() - yes[groups == 1].mean())
        effect = design_effect.cluster_robust(yes, groups, design_effect.find_communities(graph))
        variances.append(effect * (0.25 / np.bincount(groups)).sum())
    assert 0.75 < np.mean(variances) / np.var(gaps) < 1.8
