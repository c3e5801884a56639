"""Labels with several classes, and scores."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import (
    MetricFrame,
    demographic_parity_difference,
    true_positive_rate_difference,
)
from scipy.special import softmax
from scipy.stats import wasserstein_distance
from sklearn import metrics
from torch_geometric.nn import GCN

import fairgraph_core as fg
from fairgraph_core.io import Upload, export

QUICK = fg.TrainingProtocol(folds=3, epochs=60)
TASKS = ["classes", "score"]


def graph_for(task, count=600):
    rng = np.random.default_rng(0)
    group, skill = rng.integers(3, size=count), rng.normal(size=count)
    proxy = group + rng.normal(scale=0.5, size=count)
    pay = 30_000 + 4000 * (skill + 0.6 * proxy + rng.normal(scale=0.3, size=count))
    label = pd.qcut(pay, 3, ["low", "middle", "top"]) if task == "classes" else pay
    nodes = pd.DataFrame({"group": group, "skill": skill, "proxy": proxy, "pay": label})
    edges = np.argsort(pay).reshape(-1, 2)
    return fg.from_pandas(nodes, edges, sensitive="group", label="pay", task=task)


def test_the_figures_of_classes_are_fairlearns_and_scikit_learns():
    graph = graph_for("classes")
    truth, groups = graph.label_codes, graph.group_codes
    chances = softmax(np.eye(3)[truth] + np.random.default_rng(1).normal(size=(600, 3)), axis=1)
    answers, row = chances.argmax(axis=1), fg.evaluate(graph, chances).table.iloc[0]

    def worst(gap):
        return max(gap(truth == k, answers == k, sensitive_features=groups) for k in range(3))

    expected = {
        "delta_sp": worst(demographic_parity_difference),
        "delta_eo": worst(true_positive_rate_difference),
        "auc": metrics.roc_auc_score(truth, chances, multi_class="ovr"),
        "f1": metrics.f1_score(truth, answers, average="macro"),
        "accuracy": metrics.accuracy_score(truth, answers),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, answers),
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    named = fg.evaluate(graph, np.array(graph.class_names)[answers])
    assert named.table.loc[0, "delta_sp"] == pytest.approx(row["delta_sp"])


def test_the_figures_of_a_score_are_scipys_and_scikit_learns():
    graph = graph_for("score")
    truth, groups = graph.labels.to_numpy(), graph.group_codes
    predicted = truth + np.random.default_rng(1).normal(scale=1000 * (1 + groups))
    found = fg.evaluate(graph, predicted)
    errors = MetricFrame(
        metrics=metrics.mean_absolute_error,
        y_true=truth,
        y_pred=predicted,
        sensitive_features=groups,
    )
    pairs = combinations([predicted[groups == code] for code in range(3)], 2)
    expected = {
        "score_distance": max(wasserstein_distance(*pair) for pair in pairs),
        "error_gap": errors.difference(),
        "mae": errors.overall,
        "rmse": metrics.root_mean_squared_error(truth, predicted),
        "r2": metrics.r2_score(truth, predicted),
    }
    assert found.table.iloc[0][list(expected)].to_dict() == pytest.approx(expected)
    assert found.rates["mae"].tolist() == pytest.approx(errors.by_group.tolist())


@pytest.mark.parametrize("task", TASKS)
def test_repair_narrows_the_gap_and_the_run_is_saved_reported_and_exported(task, tmp_path):
    graph = graph_for(task)
    result = fg.debias(graph, "transport")
    comparison = fg.compare(graph, result, protocol=QUICK, serve=["debiased", "applied"])
    gap, quality, least = (
        ("delta_sp", "auc", 0.85) if task == "classes" else ("score_distance", "r2", 0.7)
    )
    assert (comparison.table.query("variant == 'Original'")[quality] > least).all()
    assert (comparison.changes.query(f"metric == '{gap}'")["change"] < 0).all()
    fg.Run(graph, result, comparison).save(tmp_path / "run.fairgraph")
    opened = fg.Run.open(tmp_path / "run.fairgraph")
    pd.testing.assert_frame_equal(opened.comparison.table, comparison.table)
    report = opened.report()
    assert "Given a yes" not in report and "GCN (Transport repair)" in report
    again = fg.load(Upload("out.zip", export.zip_bytes(export.table_files(result.graph))))
    assert (again.task, again.fingerprint) == (task, result.graph.fingerprint)


@pytest.mark.parametrize("task", TASKS)
def test_your_own_model_and_loop_get_the_task(task):
    graph = graph_for(task)
    own = fg.compare(
        graph, backbones=lambda inputs, outputs: GCN(inputs, 8, 2, outputs), protocol=QUICK
    )
    assert own.table.loc[0, "auc" if task == "classes" else "r2"] > 0.7
    truth = np.eye(3)[graph.label_codes] if task == "classes" else graph.labels.to_numpy()
    perfect = fg.compare(graph, fit=lambda data: lambda _: truth, protocol=QUICK)
    assert perfect.table.loc[0, "auc" if task == "classes" else "r2"] == pytest.approx(1)


@pytest.mark.parametrize("task", TASKS)
def test_what_needs_a_yes_or_a_no_is_refused_before_any_work(task):
    graph, steps = graph_for(task), []
    for work in (
        lambda: fg.search(graph, fg.Policy("sp", 0.03), progress=steps.append),
        lambda: fg.debias(graph, "weights", progress=steps.append),
        lambda: fg.compare(graph, policy=fg.Policy("sp", 0.03), progress=steps.append),
        lambda: fg.compare(graph, baselines="nifty", progress=steps.append),
    ):
        with pytest.raises(fg.FairGraphError, match="a yes or a no"):
            work()
    assert all(step.fraction == 0 for step in steps)


def test_a_class_with_too_few_labels_is_named():
    nodes = pd.DataFrame({"group": [0, 1] * 20, "x": range(40), "y": ["a", "b"] * 19 + ["c"] * 2})
    graph = fg.from_pandas(nodes, [(0, 1)], sensitive="group", label="y", task="classes")
    with pytest.raises(fg.FairGraphError, match="The class 'c' of 'y' has 2 labelled"):
        fg.compare(graph)
