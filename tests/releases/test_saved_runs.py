"""Runs that 1.0.0 saved, in format 1. Never make these files again: add others beside them.

`runs/contents.json` has what they held when they were saved. Opening a run trains nothing, so its
models' figures are the same on every machine.
"""

import json
from pathlib import Path

import pytest

import fairgraph_core as fg

RUNS = Path(__file__).parent / "runs"
CONTENTS = json.loads((RUNS / "contents.json").read_text(encoding="utf-8"))
DECISIONS = {
    "age": ("keep", "The law requires it."),
    "height": ("mask", "A proxy for gender."),
    "income": ("accept", "Looked at, and fine."),
}


@pytest.fixture(scope="module", params=CONTENTS)
def name(request):
    return request.param


@pytest.fixture(scope="module", params=["as released", "saved again"])
def run(request, name, tmp_path_factory):
    opened = fg.Run.open(RUNS / name)
    if request.param == "as released":
        return opened
    return fg.Run.open(opened.save(tmp_path_factory.mktemp("runs") / name))


@pytest.fixture
def held(name):
    return CONTENTS[name]


def near(figures):
    return pytest.approx(figures, abs=1e-6)


def biases(audit):
    return [audit.attribute_bias, audit.structural_bias]


def test_the_decisions_and_their_notes_are_there(run, held):
    assert {name: (each.choice, each.note) for name, each in run.decisions.items()} == DECISIONS
    assert (run.keep, run.mask, run.pending) == (("age",), ("height",), [])
    assert len(run.history) == held["history"]


def test_the_sign_off_still_holds(run, held):
    signed = run.sign_off
    assert run.status == held["status"]
    assert run.fingerprint == signed.fingerprint == held["fingerprint"]
    assert (signed.name, signed.note) == ("Credit committee", "Minutes, item 4.")
    assert signed.time == held["signed_at"]


def test_a_new_decision_voids_the_sign_off(run):
    assert run.decide("region", "mask").status == "void"


def test_the_settings_are_there(run, held):
    settings = run.settings
    assert (settings["key"], settings["seed"], settings["audit"]["hops"]) == (held["method"], 3, 1)
    assert held["settings"].items() <= settings["method"].items()


def test_the_graph_and_its_changes_are_there(run, held):
    graph, result = run.graph, run.result
    assert list(graph.ids) == [f"p{row:02}" for row in range(60)]
    assert list(graph.attributes) == ["income", "height", "age", "region"]
    assert graph.adjacency.nnz == 2 * held["edges"]
    assert (result.masked, result.repaired) == (held["masked"], held["repaired"])
    assert (len(result.added_edges), len(result.removed_edges)) == (held["added"], held["removed"])


def test_the_figures_are_there(run, held):
    assert biases(run.result.before) == near(held["before"])
    assert biases(run.result.after) == near(held["after"])
    for metric in ("auc", "delta_sp"):
        assert list(run.comparison.table[metric]) == near(held[metric])


def test_the_second_column_is_there(run, held):
    (second,) = run.second_columns
    assert second.column == "age<30"
    assert biases(second.before) == near(held["second_before"])
    assert biases(second.after) == near(held["second_after"])


def test_the_report_has_the_review(run):
    page = run.report()
    assert "</html>" in page and "<script" not in page
    assert "Credit committee" in page
    for _, note in DECISIONS.values():
        assert note in page
