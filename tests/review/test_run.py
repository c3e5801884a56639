from dataclasses import replace

import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.errors import FairGraphError
from fairgraph_core.review.history import Decision, with_states
from fairgraph_core.run import Run


def test_rerun_honours_decisions_and_keeps_the_record(run, proxy):
    assert run.result.masked == [proxy]
    decided = run.check_second_column("age<40").decide(proxy, "keep", "why").decide("debt", "mask")
    assert decided.pending == [proxy, "debt"]
    assert run.history == ()

    again = decided.rerun()
    assert again.pending == []
    assert "debt" not in again.result.graph.attributes
    pd.testing.assert_series_equal(
        again.result.graph.attributes[proxy], run.graph.attributes[proxy]
    )
    assert again.history[:2] == decided.history
    assert again.comparison.variants == ["Original", "EDITS"]
    assert again.comparison.fingerprints["EDITS"] == again.result.graph.fingerprint
    assert proxy in again.second_columns[0].after.attributes["name"].tolist()


def test_must_keep_stops_a_repair(repaired_run, proxy):
    assert proxy in repaired_run.result.repaired
    assert proxy not in repaired_run.decide(proxy, "keep").rerun().result.repaired


def test_keep_and_mask_from_the_library_are_decisions(graph):
    run = Run(graph, fg.debias(graph, keep=["age"], mask=["job"], epochs=1))
    assert run.history == (Decision("age", "keep"), Decision("job", "mask"))
    assert run.pending == []
    assert run.decide("job", "accept").pending == ["job"]


@pytest.mark.parametrize(
    "change",
    [
        lambda run, other: run.decide("age", "accept"),
        lambda run, other: run.with_result(other.result),
        lambda run, other: run.with_comparison(run.comparison.at(0.6)),
        lambda run, other: run.with_comparison(None).with_comparison(run.comparison),
        lambda run, other: replace(run, result=other.result, comparison=None),
        lambda run, other: replace(run, result=replace(run.result, seed=1)),
    ],
    ids=["decision", "result", "threshold", "undone", "swapped result", "swapped seed"],
)
def test_any_later_change_voids_a_sign_off_but_leaves_it_on_record(run, repaired_run, change):
    signed = run.sign("Kim")
    changed = change(signed, repaired_run)
    assert (run.status, signed.status, changed.status) == ("unsigned", "approved", "void")
    assert changed.sign_off == signed.sign_off
    assert next(with_states(changed.history, changed.status)) == (signed.sign_off, "void")


def test_looking_closer_voids_nothing(run):
    signed = run.decide("age", "accept").sign("Kim", approve=False)
    assert signed.check_second_column("job").decide("age", "accept").status == "rejected"


def test_superseded_entries_are_marked(run):
    run = run.decide("age", "mask").decide("age", "accept").sign("A", approve=False).sign("B")
    states = [state for _, state in with_states(run.history, run.status)]
    assert states == ["replaced", "", "replaced", ""]


def test_an_unapplied_decision_blocks_approval_only(run, proxy):
    decided = run.decide(proxy, "keep")
    assert decided.sign("Kim", approve=False).status == "rejected"
    with pytest.raises(FairGraphError, match="Re-run"):
        decided.sign("Kim")


def test_bad_input_is_named(run, repaired_run):
    with pytest.raises(FairGraphError, match="Did you mean 'age'"):
        run.decide("Agee", "keep")
    with pytest.raises(FairGraphError, match="no decision 'drop'"):
        run.decide("age", "drop")
    with pytest.raises(FairGraphError, match="Shorten"):
        run.decide("age", "keep", "x" * 5000)
    with pytest.raises(FairGraphError, match="needs a name"):
        run.sign("  ")
    with pytest.raises(FairGraphError, match="another graph"):
        Run(fg.social_graph(nodes=40), run.result)
    with pytest.raises(FairGraphError, match="does not include this result"):
        Run(run.graph, repaired_run.result, run.comparison)
    with pytest.raises(FairGraphError, match="Masking every attribute"):
        for name in run.graph.attributes:
            run = run.decide(name, "mask")
