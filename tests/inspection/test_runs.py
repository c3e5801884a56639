"""Explanations in a run, in its file, in the waterfall, in words and at the command line."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.cli import main
from fairgraph_core.reporting.charts import waterfall
from fairgraph_core.reporting.charts.explanations import waterfall_rows
from fairgraph_core.wording import explanations as words

QUICK = fg.TrainingProtocol(epochs=40)
MARKUP = "<b>%{x}</b> and a great many more words than any name should have"


@pytest.fixture(scope="module")
def graph():
    graph = fg.social_graph(400, attribute_bias=0.6, structural_bias=0.5, label_lean=1.0)
    return replace(
        graph, attributes=graph.attributes.iloc[:, :4].rename(columns={"trait 2": MARKUP})
    )


@pytest.fixture(scope="module")
def run(graph):
    result = fg.debias(graph, fg.Weights(tilt=0), mask=["trait 1"])
    comparison = fg.compare(graph, result, backbones="gcn", protocol=QUICK)
    return fg.Run(graph, result, comparison).sign("Kim")


@pytest.fixture(scope="module")
def explained(run):
    return run.explained()


def test_explaining_leaves_the_sign_off_and_is_saved(run, explained):
    opened = fg.Run.open(explained.to_bytes())
    assert (opened.fingerprint, opened.status) == (run.fingerprint, "approved")
    assert opened.explanations.trained == ("before", "after")
    for side in ("before", "after"):
        old, new = (getattr(each.explanations, side) for each in (explained, opened))
        pd.testing.assert_frame_equal(old.table, new.table)
        assert (old.headline, old.groups, old.links) == (new.headline, new.groups, new.links)
    assert opened.explanations.after.table.loc["trait 1"].tolist() == [0] * 5
    assert fg.Run.open(run.to_bytes()).explanations is None


def test_explanations_last_as_long_as_what_they_explain(graph, run, explained):
    both, other_rule = explained.explanations, run.comparison.at(share=0.2)
    assert run.decide("skill 1", "keep").with_checks(explained).explanations is both
    assert explained.with_checks(run).explanations is both
    assert explained.with_comparison(replace(run.comparison)).explanations is both
    assert explained.with_comparison(other_rule).explanations is None
    assert run.with_comparison(other_rule).with_checks(explained).explanations is None
    assert explained.with_result(fg.debias(graph, "transport")).explanations is None


def test_a_search_explains_the_models_that_it_checked(graph):
    run = fg.Run.of_search(fg.search(graph, fg.Policy("sp", 0.1), protocol=QUICK))
    both = fg.Run.open(run.to_bytes()).explained().explanations
    assert both.trained == ()
    assert "the run's own model" in words.source(both)
    for why, model in [(both.before, run.comparison.model()), (both.after, run.model)]:
        rates = model.predict()["decision"].groupby(graph.groups.to_numpy()).mean()
        assert why.gap == pytest.approx(np.ptp(rates))


def test_without_a_change_there_is_no_after(graph):
    own = fg.Run.of_model(fg.train(graph, "mlp", protocol=QUICK)).explained().explanations
    assert (own.after, own.trained, own.before.backbone) == (None, (), "mlp")
    scores = 600 + 50 * graph.attributes["trait 1"].to_numpy()
    given = fg.Run(graph, None, fg.evaluate(graph, scores, policy=fg.Policy(threshold=600)))
    both = given.with_checks(given.explained()).explanations
    assert both.after is None
    assert both.before.gap > 0.2
    assert "a GCN was trained" in words.source(both)


def test_each_waterfall_runs_unbroken_from_zero_to_its_gap(explained):
    before, after = explained.explanations.before, explained.explanations.after
    turned = replace(after, groups=after.groups[::-1])
    for second, gap in [(after, after.gap), (turned, -after.gap)]:
        bars = waterfall_rows(before, second, most=2)
        stages = [[bar for bar in bars if bar.stage == each] for each in ("before", "after")]
        assert [bar.label for bar in stages[0]] == [bar.label for bar in stages[1]]
        for (*parts, whole), expected in zip(stages, (before.gap, gap), strict=True):
            assert [bar.start for bar in parts] == [0, *(bar.end for bar in parts[:-1])]
            assert parts[-1].end == pytest.approx(expected) == whole.end
    own = [bar.end - bar.start for bar in waterfall_rows(before) if bar.kind == "own"]
    assert sum(own) == pytest.approx(before.table["own"].sum())
    assert "%{x}" not in str(waterfall(before, after).to_dict())


def test_the_sentences_follow_the_figures(explained):
    why = explained.explanations.before
    made = f"{100 * why.table['total']['trait 1']:.1f} points"
    assert f"It made {made} of a gap of {100 * why.gap:.1f}" in words.attribute(why, "trait 1")
    assert words.made_much(why, ["trait 1"]) == [MARKUP]
    parts = pd.DataFrame([[-0.2, 0.9, 0.7, 0.6, 0.8]], [MARKUP], why.table.columns)
    wordy = replace(why, groups=(MARKUP, MARKUP), truth=MARKUP, table=parts, rates=(0.1, 0.5))
    assert "own attributes take away 20.0 and the links alone take away 30.0" in wordy.headline
    assert len(wordy.headline.split()) <= 70
    assert "could be chance" in replace(why, margin=1.0).headline
    unclear = replace(explained.explanations, before=replace(why, margin=1.0))
    assert "no clear gap before the change" in words.lead(unclear)
    assert "no gap" in replace(why, rates=(0.3, 0.3)).headline


def test_the_command_explains_a_saved_run_or_files(explained, graph, tmp_path, capsys):
    path = str(explained.save(tmp_path / "run.fairgraph"))
    assert main(["explain", path]) == 0
    printed = capsys.readouterr().out
    assert explained.explanations.after.headline in printed
    assert printed.count(words.CAVEAT) == 1
    assert main(["explain", path, "--measure", "eo"]) == 2

    pd.concat([graph.attributes, graph.targets], axis=1).to_csv(
        tmp_path / "n.csv", index_label="id"
    )
    pd.DataFrame(graph.edges, columns=["source", "target"]).to_csv(tmp_path / "e.csv", index=False)
    files = [str(tmp_path / "n.csv"), "--edges", str(tmp_path / "e.csv")]
    roles = ["--sensitive", "gender", "--label", "selected"]
    assert main(["explain", *files, *roles, "--measure", "eo", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["measure"] == "eo"
    parts = sum(each["total"] for each in found["attributes"])
    assert parts + found["links"] == pytest.approx(found["gap"])
