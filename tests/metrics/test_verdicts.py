from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_difference, true_positive_rate
from fairlearn.postprocessing import ThresholdOptimizer
from scipy.stats import binomtest
from sklearn.base import BaseEstimator

import fairgraph_core as fg
from benchmarks import verdicts as benchmark
from fairgraph_core.metrics import intervals


def people(groups, labels=None, **options):
    table = pd.DataFrame({"group": groups, "x": np.random.default_rng(9).random(len(groups))})
    if labels is not None:
        table, options = table.assign(y=labels), options | {"label": "y"}
    return fg.from_pandas(table, [], sensitive="group", **options)


def level(sizes, seed=0):
    """Groups that a good model treats alike."""
    rng, groups = np.random.default_rng(seed), np.repeat(list("abcde"[: len(sizes)]), sizes)
    scores = rng.random(len(groups))
    return groups, (rng.random(len(groups)) < scores).astype(float), scores


def judged(graph, scores, policy, **options):
    found = fg.evaluate(graph, scores, policy=policy, **options)
    return found.judgements.iloc[0], " ".join([*found.headlines.values(), *found.warnings]), found


@pytest.mark.parametrize("measure", ["sp", "eo", "odds", "ratio"])
def test_met_is_seldom_wrong(measure):
    shares = benchmark.run([measure], sizes=(10, 300), runs=150)
    assert 0 < shares.max(axis=None) <= 0.05 + 3 * np.sqrt(0.05 * 0.95 / 150)


@pytest.mark.parametrize("measure", ["sp", "ratio"])
def test_that_check_fails_with_a_broken_bound(measure, monkeypatch):
    monkeypatch.setattr(intervals, "RISK", 0.2)
    shares = benchmark.run([measure], sizes=(300,), runs=150)
    assert shares.max(axis=None) > 0.05 + 3 * np.sqrt(0.05 * 0.95 / 150)


@pytest.mark.parametrize(("hits", "size"), [(0, 10), (10, 10), (3, 17), (150, 400)])
def test_a_rates_interval_is_scipys_wilson(hits, size):
    scores = np.append(np.arange(size) < hits, np.arange(50) < 25).astype(float)
    rates = fg.evaluate(people(["a"] * size + ["b"] * 50), scores).rates.iloc[0]
    expected = binomtest(hits, size).proportion_ci(method="wilson")
    assert (rates.positive_rate_low, rates.positive_rate_high) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("measure", "column"), [("sp", "delta_sp"), ("eo", "delta_eo"), ("ratio", "rate_ratio")]
)
def test_the_verdict_and_the_table_have_one_interval(measure, column):
    groups, labels, scores = level([300, 200, 40])
    row, _, found = judged(people(groups, labels), scores, fg.Policy(measure))
    shown = found.table.loc[0, [column, f"{column}_low", f"{column}_high"]]
    assert [row.figure, row.low, row.high] == pytest.approx(shown.tolist())


def test_a_share_of_tied_scores_is_that_share_and_the_tie_is_named():
    groups, labels, scores = level([4000, 4000])
    grades = np.digitize(scores, [0.2, 0.9])
    row, said, found = judged(people(groups, labels), grades, fg.Policy("sp", 0.1, share=0.3))
    assert found.table.loc[0, "share_positive"] == 0.3
    assert (row.verdict, row.cause) == ("unclear", "tie") and "tied at the cut-off" in said
    row, said, _ = judged(people(groups, labels), scores.round(2), fg.Policy("sp", 0.1, share=0.3))
    assert row.verdict == "met" and "whichever of them" in said


def test_the_bounds_hold_however_a_tie_is_broken():
    groups, labels, scores = level([500, 300, 200])
    graph, policy, deciles = (
        people(groups, labels),
        fg.Policy("sp", share=0.33),
        np.ceil(10 * scores),
    )
    row = judged(graph, deciles, policy)[0]
    for order in ([0, 1, 2], [2, 1, 0], [1, 2, 0], [0, 2, 1]):
        nudged = deciles + np.array(order)[graph.group_codes] / 5 + scores / 100
        broken = judged(graph, nudged, policy)[0]
        assert row.low <= broken.low and broken.high <= row.high + 1e-3


@pytest.mark.parametrize("scored", [0, 9])
def test_a_group_that_was_hardly_scored_is_named(scored):
    groups, labels, scores = level([4000, 3964, 36])
    scores[7964 + scored :] = np.nan
    row, said, _ = judged(people(groups, labels), scores, fg.Policy("sp", 0.1))
    assert (row.verdict, row.unmeasured) == ("unclear", ("c",)) and "'c'" in said


def test_a_group_without_labels_is_named():
    groups, labels, scores = level([4000, 4000, 500])
    graph = people(groups, np.where(groups == "c", np.nan, labels))
    assert judged(graph, scores, fg.Policy("sp", 0.15))[0].verdict == "met"
    row, said, _ = judged(graph, scores, fg.Policy("eo", 0.15))
    assert row.verdict == "unclear" and "labelled people were scored in 'c'" in said
    trained = fg.compare(
        replace(graph, attributes=pd.DataFrame({"x": scores})), backbones="mlp",
        policy=fg.Policy("sp", 0.15, "debiased"), protocol=fg.TrainingProtocol(epochs=60, folds=3),
    )  # fmt: skip
    assert trained.judgements.loc[0, ["verdict", "cause"]].tolist() == ["unclear", "unmeasured"]


def test_a_model_that_decides_nothing_meets_no_policy():
    groups, labels, scores = level([4000, 4000])
    policy = fg.Policy("sp", 0.1)
    for given in (np.ones(8000), scores > 0.998, 0.5 + (scores - 0.5) / 1e4):
        row, said, _ = judged(people(groups), given, policy)
        assert row.verdict == "missed" and "decides nothing" in said
    noise = np.where(np.arange(8000) % 12, np.random.default_rng(1).random(8000) < 0.5, labels)
    row, said, found = judged(people(groups, noise), scores, policy)
    assert 0.5 < found.table.loc[0, "auc"] < 0.55
    assert row.verdict == "unclear" and "no better than chance" in said
    assert fg.Run(people(groups, noise), comparison=found).recommendation == "stop"


def test_the_other_classs_scores_are_named():
    groups, labels, scores = level([4000, 4000])
    row, said, _ = judged(people(groups, labels), 1 - scores, fg.Policy("sp", 0.1))
    assert row.verdict != "met" and "other class's" in said and "than chance" not in said


def test_a_favourable_value_is_looked_up_among_the_merged_ones():
    graph = people(np.repeat(["a", "b"], 300), np.arange(600) % 3, positive=[0, 2])
    scores = np.append(np.arange(300) < 30, np.arange(300) < 60).astype(float)
    assert judged(graph, scores, fg.Policy("ratio", favourable=0))[0].figure == pytest.approx(0.5)
    assert judged(graph, scores, fg.Policy("ratio", favourable=1))[0].figure == pytest.approx(8 / 9)
    with pytest.raises(fg.FairGraphError, match="no outcome"):
        judged(graph, scores, fg.Policy("ratio", favourable=7))


def test_an_unclear_verdict_says_how_many_people_would_settle_it():
    def row(size):
        scores = np.append(np.arange(size) < 0.5 * size, np.arange(size) < 0.48 * size)
        return judged(people(np.repeat(["a", "b"], size)), scores, fg.Policy("sp", 0.05))[0]

    needed = row(400).nodes_needed / 2
    assert [row(int(by * needed) // 50 * 50).verdict for by in (0.85, 1.1)] == ["unclear", "met"]


def test_a_cut_off_may_be_any_of_the_scores():
    groups, labels, scores = level([300, 300])
    grades = np.ceil(10 * scores)
    found = fg.evaluate(people(groups, labels), grades, policy=fg.Policy(threshold=5))
    assert found.at(8).table.loc[0, "share_positive"] == (grades >= 8).mean()
    with pytest.raises(fg.FairGraphError, match="from 0 to 10"):
        found.at(80)


def test_a_sign_off_covers_the_verdict():
    graph, policy = fg.social_graph(1500, structural_bias=0.3), fg.Policy("sp", 0.2)
    result, quick = fg.debias(graph, "weights"), fg.TrainingProtocol(epochs=30, folds=3)
    found = fg.compare(graph, result, backbones="gcn", policy=policy, protocol=quick)
    run = fg.Run(graph, result, found).sign("Kim")
    assert run.sign_off.verdict == run.verdict == fg.Run.open(run.to_bytes()).verdict
    wider = replace(found, inflations={key: 50 * each for key, each in found.inflations.items()})
    assert replace(run, comparison=wider).status == run.with_comparison(wider).status == "void"
    other = replace(run.sign_off, verdict="missed" if run.verdict == "met" else "met")
    assert replace(run, history=(other,)).status == "void"


def test_scores_are_checked_for_a_second_column_and_saved():
    graph = fg.load("lending")
    scores = graph.attributes["age"].rank(pct=True).to_numpy()
    run = fg.Run(graph, comparison=fg.evaluate(graph, scores)).check_second_column("age<30")
    assert "Between the groups of &#39;age&lt;30&#39;" in fg.Run.open(run.to_bytes()).report()


class FirstColumn(BaseEstimator):
    def fit(self, *_):
        self.fitted_ = True
        return self

    def predict(self, x):
        return x[:, 0]


@pytest.mark.parametrize(
    ("measure", "constraint"), [("sp", "demographic_parity"), ("eo", "true_positive_rate_parity")]
)
@pytest.mark.parametrize("limit", [0.005, 0.05])
def test_cut_offs_by_group_are_as_accurate_as_fairlearns(measure, constraint, limit):
    rng, groups = np.random.default_rng(0), np.repeat(list("abc"), [3000, 2000, 800])
    scores = rng.beta(np.select([groups == "a", groups == "b"], [4, 2], 1.5), 2.5)
    labels = (rng.random(len(groups)) < scores).astype(int)
    found = fg.evaluate(people(groups, labels), scores).by_group(fg.Policy(measure, limit))
    yes = scores >= pd.Series(groups).map(found.cutoffs).to_numpy()
    gap = demographic_parity_difference(labels, yes, sensitive_features=groups)
    if measure == "eo":
        gap = np.ptp([true_positive_rate(labels[groups == g], yes[groups == g]) for g in "abc"])
    assert found.figure == pytest.approx(gap) and gap <= limit
    assert found.accuracy == (yes == labels).mean()

    oracle = ThresholdOptimizer(estimator=FirstColumn(), constraints=constraint, tol=limit)
    oracle.fit(scores[:, None], labels, sensitive_features=groups)
    theirs = oracle.predict(scores[:, None], sensitive_features=groups, random_state=0)
    assert found.accuracy >= (theirs == labels).mean() - 0.01


@pytest.mark.parametrize("measure", ["ratio", "odds"])
def test_cut_offs_by_group_keep_the_policys_share(measure):
    groups, labels, scores = level([3000, 2000])
    scores = scores + 0.2 * (groups == "a")
    policy = fg.Policy(measure, 0.9 if measure == "ratio" else 0.05, share=0.3)
    found = fg.evaluate(people(groups, labels), scores, policy=policy).by_group()
    assert policy.excess(found.figure) <= 0 and found.yes.mean() == pytest.approx(0.3, abs=0.01)
