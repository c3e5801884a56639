import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from benchmarks import drift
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
    assert f"{100 * gap:.1f} points less often" in Path("audited/report.html").read_text("utf-8")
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
    assert "What must be true when it is used" in again.out
    assert fg.Run.open("found/run.fairgraph").fingerprint == run.fingerprint


def test_debias_scores_new_people_and_exits_1_if_they_miss_the_policy(fairgraph, tmp_path):
    arguments = ["biased-attributes", "--method", "transport", "--compare", "gcn", *BRIEF]
    outcome = fairgraph(
        "debias", *arguments, "--serve", "raw,debiased", "--limit", 0.01, "--out", tmp_path / "out"
    )
    assert outcome.status == 1
    assert (
        "for new people, without using their group" in outcome.out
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


@pytest.mark.usefixtures("scores")
def test_a_pipeline_can_stop_on_unclear(fairgraph, people):
    arguments = ["evaluate", *people, "--scores", "scores.csv"]
    gap = fairgraph(*arguments, "--json").json["comparison"][0]["delta_sp"]
    assert fairgraph(*arguments, "--limit", gap, "--json").json["verdict"] == "unclear"
    assert fairgraph(*arguments, "--limit", gap, "--fail-unless-met").status == 1
    assert fairgraph(*arguments, "--limit", 0.95, "--fail-unless-met").status == 0
    assert "needs a policy" in fairgraph(*arguments, "--fail-unless-met").err


def test_score_gives_the_checked_models_decisions_in_a_new_process(
    fairgraph, spawn, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    fairgraph("search", "biased-attributes", "--limit", 0.2, *BRIEF, "--out", "found")
    assert {"model.pt", "model.py"} <= {each.name for each in Path("found").iterdir()}
    _, nodes, edges = drift.old_and_new(0, ["May", "June"])
    nodes.to_csv("new.csv", index=False)
    edges = edges[~edges.isin([*map(str, range(1000, 2000))]).any(axis=1)]
    edges.to_csv("links.csv", index=False)
    arguments = ["score", "found/run.fairgraph", "new.csv", "--edges", "links.csv", "--out"]
    process = spawn(*arguments, "decided", python=["-X", "importtime"])
    assert b" torch" not in process.communicate()[1] and process.returncode == 0
    model = fg.Run.open("found/run.fairgraph").model
    written = pd.read_csv("decided/decisions.csv", dtype={"id": str}, index_col="id")
    pd.testing.assert_frame_equal(written, model.predict(nodes, edges))

    watched = fairgraph(*arguments, "decided", "--by", "month")
    watch = model.monitor(nodes, edges, by="month")
    assert watch.headline in watched.out and watched.status == (watch.verdict == "missed")
    assert pd.read_csv("decided/batches.csv")["batch"].tolist() == ["May", "June", "all"]
    nodes.drop(columns="skill 2").to_csv("new.csv", index=False)
    assert "'skill 2'" in fairgraph(*arguments, "refused").err and not Path("refused").exists()
    old = Path(__file__).parents[1] / "releases" / "runs" / "1.1.0-search.fairgraph"
    assert "holds no model" in fairgraph("score", old, "new.csv", "--out", "refused").err


def test_the_main_job_runs_on_a_directed_weighted_chain(fairgraph, people):
    keys = pd.read_csv("nodes.csv")["key"]
    chain = {"a": keys[:-1].array, "b": keys[1:].array, "sum": 1 + np.arange(199) % 7}
    pd.DataFrame(chain).to_csv("edges.csv", index=False)
    source = [*people, "--label", "hired", "--positive", "in", "--directed", "--edge-weight", "sum"]
    assert fairgraph("audit", *source).status == 0
    assert fairgraph("debias", *source, "--compare", "gcn", *BRIEF, "--out", "out").status == 0
    fg.Run.open("out/run.fairgraph").sign("Kim").save("signed.fairgraph")
    assert fairgraph("report", "signed.fairgraph").status == 0
    assert "Approved by Kim" in Path("report.html").read_text("utf-8")
