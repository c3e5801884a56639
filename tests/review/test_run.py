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


def test_a_result_never_overrules_a_newer_decision(graph):
    kept = fg.debias(graph, "transport", keep=["age"])
    other = fg.debias(graph, "transport", keep=["age"], strength=0.5)
    run = Run(graph, kept).decide("age", "mask", "On second thoughts.")
    run = run.with_result(other).with_result(kept)
    assert (run.decisions["age"], run.pending) == (run.history[1], ["age"])
    with pytest.raises(FairGraphError, match="Re-run"):
        run.sign("Kim")


def test_a_decision_made_during_a_rerun_stays_pending(repaired_run):
    started = repaired_run.check_second_column("job").decide("age", "keep")
    made, latest = started.rerun(), started.decide("age", "mask")
    merged = latest.with_result(made.result, made.comparison).with_checks(made)
    assert (merged.mask, merged.pending) == (("age",), ["age"])
    assert merged.second_columns == made.second_columns
    assert latest.with_checks(made) is latest


def test_the_same_result_again_changes_nothing(repaired_run):
    signed = repaired_run.check_second_column("job").sign("Kim")
    again = signed.rerun()
    assert again.result is not signed.result
    assert (again.status, again.history) == ("approved", signed.history)
    assert again.second_columns == signed.second_columns


def test_a_comparison_with_equal_scores_is_taken_and_voids_nothing(run):
    other = replace(run.comparison, protocol=run.comparison.protocol.updated(epochs=41))
    changed = run.sign("Kim").with_comparison(other)
    assert changed.comparison is other
    assert changed.status == "approved"


def test_a_signer_who_saw_another_run_is_told(run):
    changed = run.decide("age", "accept")
    with pytest.raises(FairGraphError, match="changed since you looked"):
        changed.sign("Kim", seen=run.fingerprint)
    assert changed.sign("Kim", seen=changed.fingerprint).status == "approved"


def test_rerun_never_swaps_the_users_model(repaired_run, graph):
    from torch_geometric.nn import GCNConv

    mine, protocol = {"mine": GCNConv}, fg.TrainingProtocol(folds=3, epochs=2)
    comparison = fg.compare(graph, repaired_run.result, backbones=mine, protocol=protocol)
    saved = Run.open(repaired_run.with_comparison(comparison).decide("age", "mask").to_bytes())
    without = saved.rerun()
    assert without.comparison is None
    assert "no longer compared: 'mine'" in str(without.history[-1])
    again = saved.rerun(backbones=mine)
    assert (again.comparison.backbones, again.pending) == (["mine"], [])
