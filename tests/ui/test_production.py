"""A target, a model's scores and new people, in the app."""

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.wording.figures import points

BRIEF = fg.TrainingProtocol(epochs=15, learning_rate=0.05, folds=3)


@pytest.fixture
def loaded(app):
    app.workspace.add_graph(
        fg.social_graph(400, attribute_bias=1.0, label_lean=0.6)
    ).protocol = BRIEF
    return app


def upload(app, key, table):
    app.get_by_key(key).set_value(("table.csv", table.to_csv(index=False).encode(), "text/csv"))
    return app.run()


def test_a_target_is_searched_shown_and_reviewed(loaded):
    loaded.open("debias").set("method", "target").set("policy-limit", 20.0).click("Search")
    expected = fg.search(loaded.study.graph, fg.Policy("sp", 0.2), protocol=BRIEF)
    for page in ("debias", "review", "compare"):
        assert loaded.open(page).finding == expected.findings[0]
    judged = expected.comparison.judgement(expected.variant, "gcn")
    (card,) = loaded.metric
    assert judged.verdict in card.label and card.value.endswith(points(judged.figure))
    assert not [
        each for each in loaded.button if "Train" in each.label or "Use these" in each.label
    ]
    assert "What must be true when it is used" in loaded.open("review").text
    assert "Out of date" not in loaded.text
    loaded.open("debias").set("policy-measure", "ratio")
    assert loaded.study.policy == fg.Policy("ratio", 0.8) and "Out of date" in loaded.text
    loaded.click("Search again")
    assert "used for 2 checks" in loaded.open("review").text


def test_a_search_can_be_cancelled(loaded, hold_training):
    hold_training()
    loaded.open("debias").set("method", "target").click("Search", wait=False).click("Cancel")
    assert "was cancelled" in loaded.text and not loaded.study.runs


def test_compare_goes_on_to_new_people_and_review_shows_all_three(loaded):
    loaded.open("debias").set("method", "transport").click("Run Transport repair")
    loaded.open("compare").set("backbones", ["gcn"]).click("Train and compare")
    serves = ["debiased", "applied", "raw"]
    expected = fg.compare(
        loaded.study.graph, loaded.held.run.result, backbones="gcn", serve=serves, protocol=BRIEF
    )
    figures = expected.changes.query("metric == 'delta_sp'")
    cells = [f"{points(row.before)} → {points(row.after)}" for row in figures.itertuples()]
    for page in ("compare", "review"):
        tables = [each.value for each in loaded.open(page).dataframe]
        table = next(each for each in tables if "New people, without using their group" in each)
        assert table.iloc[0, 2:].tolist() == cells
    loaded.open("compare").set("rule", "policy")
    assert loaded.finding == "Do not use it. The target is missed."
    loaded.click("Use these figures").open("review")
    held = loaded.held
    with pytest.raises(fg.FairGraphError, match="Say why"):
        loaded.study.sign(held, held.run.fingerprint, "Kim", approve=True, note=" ")
    loaded.study.sign(held, held.run.fingerprint, "Kim", approve=True, note="A trial only.")
    assert held.run.status == "approved"
    assert "holds no model" in loaded.text
    loaded.click("Search for a gap within 3 points")
    assert loaded.held.run.model is not None and "Score them" in [of.label for of in loaded.button]


def test_sample_weights_are_a_method_like_the_others(loaded):
    loaded.open("debias").set("method", "weights").click("Run Sample weights")
    assert loaded.finding.startswith("No data was changed. In training, some people counted")
    loaded.set("Weights-tilt", 1.0)
    assert loaded.held.run.result.method.tilt == 1.0
    assert "made up" not in loaded.open("review").text


def test_uploaded_scores_become_a_run_that_can_be_signed(loaded):
    graph = loaded.study.graph
    scores = pd.DataFrame({"id": graph.ids, "model": 0.2 + 0.5 * graph.group_codes})[::-1]
    upload(loaded.open("audit"), "scores", scores).click("Measure the scores")
    assert "100.0 points less often" in loaded.text
    loaded.click("Review it")
    assert "Who is worse off" in loaded.text
    loaded.study.sign(loaded.held, loaded.held.run.fingerprint, "Kim", approve=False)
    assert "no before and after" in loaded.open("compare").finding
    loaded.open("debias").click("Run EDITS")
    assert loaded.finding.startswith("EDITS masked")


def test_a_file_of_newcomers_comes_back_repaired(loaded):
    loaded.open("debias").set("method", "transport").click("Run Transport repair")
    graph, result = loaded.study.graph, loaded.held.run.result
    new = graph.attributes.assign(gender=graph.groups, id=np.arange(400, 800)).head(50)
    assert "needs their group" in loaded.open("review").text
    upload(loaded, "newcomers-1-1-nodes", new).click("Repair them")
    assert loaded.held.newcomers[1].fingerprint == result.apply(new).fingerprint
    upload(loaded, "newcomers-1-1-nodes", new.drop(columns="trait 1")).click("Repair them")
    assert "lack the column 'trait 1'" in loaded.text and loaded.held.newcomers is None
