from itertools import combinations

import numpy as np
import pytest
from fairlearn import metrics as fairlearn
from scipy.stats import bootstrap, wasserstein_distance
from sklearn import metrics as sklearn


def people(seed, count=400, group_count=2, shift=0.1):
    generator = np.random.default_rng(seed)
    labels, groups = generator.integers(0, 2, count), generator.integers(0, group_count, count)
    scores = 0.2 * labels + shift * groups / (group_count - 1) + generator.uniform(0, 0.7, count)
    return labels, groups, scores


@pytest.mark.parametrize(
    ("seed", "group_count", "digits"), [(0, 2, 9), (1, 2, 1), (2, 5, 9), (3, 3, 2)]
)
def test_figures_agree_with_fairlearn_sklearn_and_scipy(seed, group_count, digits, scored):
    labels, groups, scores = people(seed, group_count=group_count)
    scores = scores.round(digits)
    groups[:20] = -1
    yes, known = scores >= 0.5, groups >= 0
    by_group = {"y_true": labels[known], "y_pred": yes[known], "sensitive_features": groups[known]}
    samples = [scores[groups == group] for group in range(group_count)]
    expected = {
        "auc": sklearn.roc_auc_score(labels, scores),
        "f1": sklearn.f1_score(labels, yes),
        "balanced_accuracy": sklearn.balanced_accuracy_score(labels, yes),
        "accuracy": sklearn.accuracy_score(labels, yes),
        "delta_sp": fairlearn.demographic_parity_difference(**by_group),
        "delta_eo": fairlearn.equal_opportunity_difference(**by_group),
        "rate_ratio": fairlearn.demographic_parity_ratio(**by_group),
        "score_distance": max(wasserstein_distance(*pair) for pair in combinations(samples, 2)),
        "share_positive": yes.mean(),
    }
    comparison = scored(labels, groups, scores)
    assert comparison.table.loc[0, list(expected)].to_dict() == pytest.approx(expected)

    rates = {
        "positive_rate": fairlearn.selection_rate,
        "true_positive_rate": fairlearn.true_positive_rate,
        "false_positive_rate": fairlearn.false_positive_rate,
    }
    frame = fairlearn.MetricFrame(metrics=rates, **by_group).by_group
    np.testing.assert_allclose(comparison.rates[list(rates)], frame)


@pytest.mark.parametrize("count", [400, 4000])
def test_intervals_agree_with_scipys_bootstrap(count, scored):
    def figures(labels, groups, scores):
        first, second = scores[groups == 0], scores[groups == 1]
        parity = (second >= 0.5).mean() - (first >= 0.5).mean()
        return sklearn.roc_auc_score(labels, scores), parity, wasserstein_distance(first, second)

    data = people(0, count)
    options = {"paired": True, "vectorized": False, "method": "percentile", "n_resamples": 300}
    expected = bootstrap(data, figures, rng=0, **options).confidence_interval
    row = scored(*data).table.iloc[0]
    for metric, low, high in zip(["auc", "delta_sp", "score_distance"], *expected, strict=True):
        ours = row[f"{metric}_low"], row[f"{metric}_high"]
        assert ours == pytest.approx((low, high), abs=0.15 * (high - low))


@pytest.mark.parametrize("group_count", [2, 8])
def test_a_gap_that_is_only_chance_seldom_looks_real(group_count, scored):
    tables = [scored(*people(seed, 240, group_count, shift=0)).table for seed in range(25)]
    assert sum(table.loc[0, "delta_sp_low"] > 0 for table in tables) <= 3
    assert scored(*people(0, 240, group_count, shift=0.3)).table.loc[0, "delta_sp_low"] > 0


def test_changes_are_paired(scored):
    labels, groups, scores = people(0, 2000)
    comparison = scored(labels, groups, scores, scores - 0.015 * groups)
    before, after = comparison.table.itertuples()
    change = comparison.changes.set_index("metric").loc["delta_sp"]
    assert after.delta_sp_high > before.delta_sp
    assert change.change == pytest.approx(after.delta_sp - before.delta_sp)
    assert change.outcome == "better"


def test_outcomes_follow_each_metrics_direction(scored):
    labels, groups, scores = people(0, 2000)
    unchanged = scored(labels, groups, scores, scores).changes
    assert set(unchanged["outcome"]) == {"within noise"}
    by_group_alone = scored(labels, groups, scores, 0.1 + 0.8 * groups).changes
    assert set(by_group_alone["outcome"]) == {"worse"}
