from dataclasses import replace
from functools import cache
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
import torch
from fairlearn.metrics import (
    demographic_parity_difference,
    equal_opportunity_difference,
    equalized_odds_difference,
)
from scipy.special import expit

import fairgraph_core as fg
from fairgraph_core.graph import adjacency_from_edges
from fairgraph_core.inspection import shapley

QUICK = fg.TrainingProtocol(epochs=40)


def table_graph(columns, groups, **others):
    count = len(groups)
    edges = np.random.default_rng(9).integers(count, size=(2 * count, 2))
    return fg.AttributedGraph(
        ids=pd.RangeIndex(count), attributes=pd.DataFrame(columns), groups=pd.Series(groups),
        adjacency=adjacency_from_edges(edges, count), **others,
    )  # fmt: skip


@pytest.fixture(scope="module")
def three_groups():
    rng = np.random.default_rng(0)
    groups = rng.integers(3, size=1500)
    columns = {
        name: rng.normal(size=1500) + shift * groups
        for name, shift in zip("abcd", (0.6, -0.3, 0, 3), strict=True)
    }
    labels = pd.Series(columns["a"] + rng.normal(size=1500) > 0.6, name="y")
    return table_graph(columns, groups, labels=labels)


def interacting(x):
    return 2 * x[:, 0] + x[:, 1] + x[:, 0] * x[:, 2] - 0.3


def chances(data):
    return interacting(data.x).sigmoid()


def test_values_are_those_of_enumeration(three_groups):
    why = fg.explain(three_groups, chances)
    x, rng = three_groups.to_pyg().x.numpy(), np.random.default_rng(1)
    draws = [rng.permutation(len(x)) for _ in range(200)]
    lower, higher = (three_groups.groups.eq(name).to_numpy() for name in why.groups)

    @cache
    def worth(present):
        yes = [interacting(np.where(np.isin(range(4), present), x, x[each])) > 0 for each in draws]
        return np.mean(yes, axis=0)[higher].mean() - np.mean(yes, axis=0)[lower].mean()

    for player, name in enumerate("abcd"):
        others = [each for each in range(4) if each != player]
        exact = sum(
            (worth(tuple(sorted((*some, player)))) - worth(some)) / comb(3, size) / 4
            for size in range(4)
            for some in combinations(others, size)
        )
        row = why.table.loc[name]
        assert row["low"] - 1e-12 <= exact <= row["high"] + 1e-12
        assert row["total"] == pytest.approx(exact, abs=0.015)
    assert abs(why.links - worth(())) < why.links_margin < 0.03
    assert why.table.loc["d"].tolist() == [0] * 5, "the strongest proxy is never read"
    assert not why.table["neighbours"].any()


@pytest.mark.parametrize(
    ("measure", "oracle"),
    [
        ("sp", demographic_parity_difference),
        ("ratio", demographic_parity_difference),
        ("eo", equal_opportunity_difference),
        ("odds", equalized_odds_difference),
    ],
)
def test_the_gap_is_the_policys(three_groups, measure, oracle):
    why = fg.explain(three_groups, chances, fg.Policy(measure, share=0.3), orders=4)
    scores = chances(three_groups.to_pyg()).numpy()
    yes = scores > np.quantile(scores, 0.7)
    expected = oracle(three_groups.label_codes, yes, sensitive_features=three_groups.groups)
    assert why.gap == pytest.approx(expected)
    assert why.groups == ("0", "2")
    assert len(why.headline.split()) <= 70


def test_a_favourable_no_turns_the_groups_round(three_groups):
    why = fg.explain(three_groups, chances, fg.Policy(favourable="no"), orders=4)
    assert why.groups == ("2", "0")
    assert "says no to '2'" in why.headline


def test_logits_and_two_columns_read_as_chances_do(three_groups):
    def two_columns(data):
        return torch.stack([data.x[:, 3], data.x[:, 3] + interacting(data.x)], 1).log_softmax(1)

    expected = fg.explain(three_groups, chances, orders=4).table
    for model in (lambda data: interacting(data.x).numpy(), two_columns):
        pd.testing.assert_frame_equal(fg.explain(three_groups, model, orders=4).table, expected)


@pytest.mark.parametrize(("kind", "part"), [("attribute", "own"), ("structural", "neighbours")])
def test_a_gcn_shows_each_kind_of_bias(kind, part):
    graph = fg.social_graph(3000, **{f"{kind}_bias": 1.0})
    model = fg.train(graph)
    why = fg.explain(graph, model, orders=6)
    rates = model.predict()["decision"].groupby(graph.groups.to_numpy()).mean()
    assert why.gap == pytest.approx(np.ptp(rates))
    assert why.table[part].sum() > 0.8 * why.gap
    assert set(why.table.index[:2]) == {"trait 1", "trait 2"}


def test_a_model_of_degrees_is_explained_by_the_links_alone():
    groups = np.arange(400) % 2
    edges = 2 * np.random.default_rng(0).integers(200, size=(900, 2))
    graph = table_graph({"a": groups + np.arange(400) / 400}, groups)
    graph = replace(graph, adjacency=adjacency_from_edges(edges, 400))
    why = fg.explain(graph, lambda data: data.edge_index[0].bincount(minlength=400) > 0, orders=4)
    assert why.links == why.gap == 1
    assert "The links alone make 100.0 points" in why.headline


def test_a_model_that_reads_the_group_is_told_so(three_groups):
    why = fg.explain(three_groups, lambda data: (data.x[:, 2] + data.sens - 1).sigmoid())
    assert why.table.index[0] == "group"
    assert why.table["own"].iloc[0] == pytest.approx(why.gap, abs=0.06)


def test_your_own_training_is_given_your_own_columns(three_groups):
    data = three_groups.to_pyg()
    data.x = 10 + 3 * data.x
    graph = fg.from_pyg(data, sensitive="sens")

    def scores(given):
        return (given.x[:, 0] - 10).sigmoid()

    for why in (
        fg.explain(graph, fg.train(graph, fit=lambda _: scores), orders=4),
        fg.explain(graph, scores, like=data, orders=4),
    ):
        assert why.table["total"].iloc[0] == pytest.approx(why.gap, abs=0.05)
        assert why.gap > 0.3
        assert not why.table["total"].iloc[1:].any()


def test_a_wide_graph_pools_what_does_little_at_a_fixed_number_of_calls():
    rng, groups, calls = np.random.default_rng(0), np.arange(1000) % 2, []
    values = rng.normal(size=(1000, 300)) + groups[:, None] * (np.arange(300) % 5 == 0)
    values[:, 151] *= 1 + 2 * groups

    def model(data):
        calls.append(1)
        return (data.x[:, 200] + data.x[:, 295] + 2 * data.x[:, 151].abs() - 1.5).sigmoid()

    why = fg.explain(table_graph(values, groups), model, named=["7"], orders=4)
    assert set(why.table.index[:3]) == {"151", "200", "295"}
    assert "7" in why.table.index
    assert why.table.index[-1] == "270 other attributes"
    assert sorted([*why.named.index, *why.pooled]) == sorted(map(str, range(300)))
    assert len(calls) < 10 * (shapley.MOST_PLAYERS + 1)


def test_a_category_is_one_player_and_kinds_of_node_stay_apart():
    graph = fg.load("payments")
    assert not graph.is_plain
    first, seen = graph.to_pyg(), []

    def model(data):
        seen.append(data.x.numpy())
        assert torch.equal(data.edge_weight, first.edge_weight)
        return data.x.sum(1)

    why = fg.explain(graph, model, orders=4)
    assert sorted(why.table.index) == sorted(graph.attributes)
    for x in seen[5:]:
        people = (np.sort(each[graph.is_person], axis=0) for each in (x, first.x.numpy()))
        np.testing.assert_array_equal(*people)


@pytest.mark.parametrize("task", ["classes", "score"])
def test_classes_and_scores(three_groups, task):
    values = three_groups.attributes["a"].rename("y")
    labels = values if task == "score" else pd.qcut(values, 3, ["low", "middle", "high"])
    graph = replace(three_groups, labels=labels, task=task)
    model = fg.train(graph, "mlp", protocol=QUICK)
    why, decided = fg.explain(graph, model, orders=4), model.predict()["decision"]
    outcomes = decided.to_frame() if task == "score" else pd.get_dummies(decided)
    means = outcomes.groupby(graph.groups.to_numpy()).mean()
    assert why.gap == pytest.approx((means.max() - means.min()).max())
    assert why.table.index[0] == "a"
    assert ("points" in why.headline) == (task == "classes")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda data: 1 / 0, "It raised ZeroDivisionError"),
        (lambda data: data.x, r"shape \(1500, 4\)"),
        (lambda data: None, "a score for each node"),
        (lambda data: data.x[:, 0].log(), "not numbers"),
        (lambda data: torch.rand(1500), "dropout"),
        (lambda data: expit(np.arange(1500) - 700), "do not follow the Data"),
        ("gcn", "not str"),
    ],
)
def test_a_model_that_fails_gets_a_clear_error(three_groups, model, message):
    with pytest.raises(fg.FairGraphError, match=message):
        fg.explain(three_groups, model)


def test_progress_rises_and_can_cancel(three_groups):
    fractions = []
    fg.explain(
        three_groups, chances, orders=4, progress=lambda step: fractions.append(step.fraction)
    )
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1

    def cancel(step):
        if step.fraction > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        fg.explain(three_groups, chances, progress=cancel)
