from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics
from sklearn.metrics import roc_auc_score

import fairgraph_core as fg

ORACLES = {
    "delta_sp": metrics.demographic_parity_difference,
    "delta_eo": metrics.equal_opportunity_difference,
    "delta_odds": metrics.equalized_odds_difference,
    "rate_ratio": metrics.demographic_parity_ratio,
}


@pytest.fixture(scope="module")
def graph():
    return fg.load("lending")


@pytest.fixture(scope="module")
def scores(graph):
    noise = np.random.default_rng(0).random(graph.node_count)
    return pd.Series(0.3 * graph.label_codes + 0.05 * graph.group_codes + 0.6 * noise, graph.ids)


def assert_fairlearns(row, graph, scores):
    nodes = graph.ids.get_indexer(scores.index)
    labels, groups = graph.label_codes[nodes], graph.group_codes[nodes]
    for column, oracle in ORACLES.items():
        assert row[column] == pytest.approx(
            oracle(labels, scores >= 0.5, sensitive_features=groups)
        )
    assert row["auc"] == pytest.approx(roc_auc_score(labels, scores))


@pytest.mark.parametrize("share", [1.0, 0.3])
def test_shuffled_or_partial_scores_give_fairlearns_figures(graph, scores, share):
    some = scores.sample(frac=share, random_state=0)
    forms = [
        fg.evaluate(graph, some),
        fg.evaluate(graph, some.reindex(graph.ids).to_numpy()),
        fg.evaluate(graph, scores.to_numpy(), nodes=graph.ids.isin(some.index)),
        fg.evaluate(graph, some.to_numpy(), nodes=some.index),
    ]
    for found in forms:
        assert_fairlearns(found.table.iloc[0], graph, some)


def test_each_model_is_measured_on_those_whom_it_scored(graph, scores):
    models = {"early": scores[:900], "late": 1 - scores[600:]}
    table = fg.evaluate(graph, models).table.set_index("backbone")
    for name, own in models.items():
        assert_fairlearns(table.loc[name], graph, own)


def test_it_gives_what_compare_gives(biased, quick):
    trained = fg.compare(biased, backbones="gcn", protocol=quick)
    given = fg.evaluate(biased, trained.scores["Original", "gcn"])
    pd.testing.assert_frame_equal(
        *(each.table.select_dtypes("number") for each in (trained, given))
    )


def test_without_labels_there_is_still_parity(graph, scores):
    found = fg.evaluate(replace(graph, labels=None), scores, policy=fg.Policy("ratio", 0.9))
    row, labelled = found.table.iloc[0], fg.evaluate(graph, scores).table.iloc[0]
    assert (row.delta_sp, row.rate_ratio) == (labelled.delta_sp, labelled.rate_ratio)
    assert np.isnan(row.auc) and "without labels" in row.why_undefined
    with pytest.raises(fg.FairGraphError, match="has no label"):
        fg.evaluate(replace(graph, labels=None), scores, policy=fg.Policy("eo"))


def test_where_a_yes_is_adverse_the_ratio_is_about_getting_a_no(graph, scores):
    found = fg.evaluate(graph, scores, policy=fg.Policy("ratio", favourable="no"))
    expected = metrics.demographic_parity_ratio(
        graph.label_codes, scores < 0.5, sensitive_features=graph.group_codes
    )
    assert found.table.loc[0, "rate_ratio"] == pytest.approx(expected)
    assert found.judgements.loc[0, "figure"] == pytest.approx(expected)


def test_the_headline_says_how_many_people_the_gap_covers(graph, scores):
    half = replace(graph, groups=graph.groups.where(np.arange(graph.node_count) % 2 == 0))
    (headline,) = fg.evaluate(half, scores).headlines.values()
    assert "cover only the 50%" in headline


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda s: s.to_numpy()[1:], "2,399 scores, but there are 2,400"),
        (lambda s: s.rename({"A0001": "nobody"}), "'nobody'"),
        (lambda s: pd.concat([s, s[:1]]), "several scores for 'A0001'"),
        (lambda s: 10 * s, "from 0 to 1"),
        (lambda s: s.astype(object).mask(s > 0.8, "high"), "must be numbers"),
        (lambda s: s * np.nan, "no score"),
    ],
)
def test_bad_scores_are_refused_with_their_cause(graph, scores, spoil, message):
    with pytest.raises(fg.FairGraphError, match=message):
        fg.evaluate(graph, spoil(scores))
