import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.reporting.command import reproducing_command

BRIEF = ["--train-epochs", "20", "--train-learning-rate", "0.05", "--train-folds", "3"]


@pytest.fixture
def scores(people):
    nodes = pd.read_csv("nodes.csv")
    table = pd.DataFrame({"key": nodes["key"], "risk": 1 / (1 + np.exp(1 - nodes["[/proxy]"]))})
    table.sample(frac=1, random_state=0).to_csv("scores.csv", index=False)
    return table["risk"]


def test_evaluate_agrees_with_the_library_and_writes_a_run_with_its_report(
    fairgraph, people, scores
):
    found = fairgraph(
        "evaluate", *people, "--scores", "scores.csv", "--out", "audited", "--json"
    ).json
    gap = abs(scores[::2].ge(0.5).mean() - scores[1::2].ge(0.5).mean())
    assert found["comparison"][0]["delta_sp"] == pytest.approx(gap) and found["verdict"] is None
    run = fg.Run.open("audited/run.fairgraph")
    assert run.sign("Kim").status == "approved"
    assert f"differ by {100 * gap:.1f} points" in Path("audited/report.html").read_text("utf-8")
    assert fairgraph("report", "audited/run.fairgraph").status == 0


@pytest.mark.parametrize(("limit", "status", "words"), [(0.1, 1, "is missed"), (0.95, 0, "is met")])
@pytest.mark.usefixtures("scores")
def test_a_policy_sets_the_exit_status(fairgraph, people, limit, status, words):
    outcome = fairgraph("evaluate", *people, "--scores", "scores.csv", "--limit", limit)
    assert outcome.status == status and f"The target {words}" in outcome.out.splitlines()[-1]


def test_scores_can_be_a_column(fairgraph, people):
    found = fairgraph("evaluate", *people, "--score-column", "noise", "--share", 0.3, "--json").json
    assert found["comparison"][0]["share_positive"] == pytest.approx(0.3, abs=0.01)
    assert "Give the scores" in fairgraph("evaluate", *people).err


def test_search_writes_the_best_with_its_weights_and_can_be_repeated(
    fairgraph, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    found = fairgraph(
        "search", "biased-attributes", "--limit", 0.25, *BRIEF, "--out", "best", "--json"
    )
    run = fg.Run.open("best/run.fairgraph")
    assert found.json["verdict"] == run.search.verdict and len(found.json["trials"]) > 3
    targets = pd.read_csv("best/targets.csv")
    np.testing.assert_allclose(targets["sample_weight"], run.result.sample_weights)
    assert (targets["split"] == "test").sum() == 250
    assert "sample_weight" not in fg.load("best").attributes
    again = fairgraph(*shlex.split(reproducing_command(run))[1:])
    assert "What must be true at decision time" in again.out
    assert fg.Run.open("found/run.fairgraph").fingerprint == run.fingerprint


def test_debias_scores_new_people_and_exits_1_if_they_miss_the_policy(fairgraph, tmp_path):
    arguments = ["biased-attributes", "--method", "transport", "--compare", "gcn", *BRIEF]
    outcome = fairgraph(
        "debias", *arguments, "--serve", "raw,debiased", "--limit", 0.01, "--out", tmp_path / "out"
    )
    assert outcome.status == 1
    assert (
        "for new people as they come" in outcome.out
        and "for the people in this graph" in outcome.out
    )


def test_apply_writes_nothing_on_bad_input_and_asks_an_old_run_to_run_again(fairgraph, people):
    assert fairgraph("debias", *people, "--method", "transport", "--out", "out").status == 0
    pd.read_csv("nodes.csv").head(3).to_csv("new.csv", index=False)
    outcome = fairgraph("apply", "out/run.fairgraph", "new.csv", "--out", "new")
    assert outcome.status == 2 and "already has" in outcome.err
    old = Path(__file__).parents[1] / "review" / "version-1.fairgraph"
    assert "Run the method again" in fairgraph("apply", old, "new.csv", "--out", "new").err
    assert not Path("new").exists()
    assert (
        "did not write"
        in fairgraph("evaluate", *people, "--score-column", "noise", "--out", "out").err
    )
