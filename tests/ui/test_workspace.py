import gc
import weakref

import pytest

import fairgraph_core as fg
from fairgraph_core.io import Upload
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.ui.state import tasks, visitors
from fairgraph_core.ui.state.draft import read_draft
from fairgraph_core.ui.state.held import Keeper
from fairgraph_core.ui.state.jobs import JobOwner
from fairgraph_core.ui.state.study import MOST_RUNS
from fairgraph_core.ui.state.visitors import Visitors
from fairgraph_core.ui.state.workspace import MOST_STUDIES, Workspace


def small_graph(seed=0):
    return fg.social_graph(120, attribute_bias=1.0, seed=seed)


def finished(job):
    assert job.wait(120)
    assert (job.state, job.error) == ("done", "")


def debias(study, **settings):
    """Move the controls, and run the method unless the result follows by itself."""
    study.method = study.method.updated(epochs=5, **settings)
    finished(tasks.revise_if_instant(study) or tasks.debias(study))
    return study.shown


def sign(study, held, approve=True):
    study.sign(held, held.run.fingerprint, "A name", approve=approve)


@pytest.fixture
def workspace():
    return Workspace(keeper=Keeper(saves=True))


@pytest.fixture
def study(workspace):
    study = workspace.add_graph(small_graph())
    study.backbones, study.protocol = ["mlp"], TrainingProtocol(epochs=10)
    return study


def test_a_second_click_neither_starts_a_job_nor_cancels_one(gate):
    owner, outcomes = JobOwner(), []
    first, second = (owner.start("slot", "Held", gate, outcomes.append, request=n) for n in (1, 2))
    gate.opened.set()
    finished(second)
    assert first is second
    assert outcomes == ["passed"]


def test_a_job_that_follows_a_control_takes_the_place_of_the_last(gate):
    owner, outcomes = JobOwner(), []
    first = owner.start("slot", "Held", gate, outcomes.append, request=1)
    finished(owner.start("slot", "Held", lambda _: "newer", outcomes.append, supersedes=True))
    assert (first.state, outcomes) == ("cancelled", ["newer"])


def test_a_job_adds_to_the_graph_that_it_was_started_for(workspace, study, gate, hold_training):
    hold_training()
    study.method = fg.Edits(epochs=2)
    job, other = tasks.debias(study), workspace.add_graph(small_graph(seed=1))
    gate.opened.set()
    finished(job)
    assert (workspace.study, other.runs, len(study.runs)) == (other, [], 1)
    assert workspace.add_graph(small_graph()) is study


def test_moving_a_slider_leaves_no_trail_of_runs(study):
    for masked in (1, 2, 3):
        held = debias(study, masked=masked)
    assert study.runs == [held]
    assert [kept.headline for kept in RunStore().list_runs()] == [held.run.result.headline]


def test_a_compared_run_outlives_a_slider_and_comes_back(study):
    compared = debias(study, masked=1)
    finished(tasks.compare(study, compared))
    assert debias(study, masked=2).comparison is None
    assert debias(study, masked=1) is compared
    assert compared.comparison is not None


def test_decisions_are_honoured_and_no_later_run_touches_a_sign_off(study):
    study.decide(debias(study), "skill 1", "mask")
    signed = debias(study)
    assert "skill 1" in signed.run.result.masked
    sign(study, signed)
    assert debias(study) is signed
    assert debias(study, masked=4).run.status == "unsigned"
    assert signed in study.runs and signed.run.status == "approved"


def test_a_decision_entered_during_a_rerun_stands(study, gate, monkeypatch):
    held, learn = debias(study), fg.Edits.learn
    study.decide(held, "trait 1", "keep")
    monkeypatch.setattr(fg.Edits, "learn", lambda *given: gate(given[-1]) and learn(*given))
    job = tasks.rerun(study, held)
    assert gate.entered.wait(30)
    study.decide(held, "trait 1", "mask")
    gate.opened.set()
    finished(job)
    assert (held.run.mask, held.run.result.keep) == (("trait 1",), ("trait 1",))
    with pytest.raises(fg.FairGraphError, match="Re-run"):
        sign(study, held)


def test_a_signed_run_takes_a_decision_made_elsewhere_only_when_asked(study):
    signed = debias(study, masked=1)
    sign(study, signed)
    study.decide(debias(study, masked=2), "skill 1", "mask")
    assert (signed.run.status, len(study.missed_by(signed))) == ("approved", 1)
    with pytest.raises(fg.FairGraphError, match="newer decisions"):
        sign(study, signed)
    study.catch_up(signed)
    assert (signed.run.status, signed.run.pending) == ("void", ["skill 1"])


def test_an_opened_run_neither_gives_nor_takes_decisions(workspace, study):
    held = debias(study)
    sent = held.run.decide("skill 1", "mask")
    study.decide(held, "skill 1", "keep")
    assert workspace.open_run(sent).run is sent
    assert (held.run.keep, workspace.study.conditions["mask"]) == (("skill 1",), {"skill 1"})


def test_a_run_that_another_browser_deleted_is_not_written_again(study):
    held = debias(study)
    Workspace().delete_kept(held.key)
    study.decide(held, "skill 1", "keep")
    sign(study, held)
    assert held.deleted and RunStore().list_runs() == []


def test_nothing_is_written_where_saving_is_off(workspace, study, home):
    workspace.keeper.saves = False
    assert debias(study) is not None
    assert not home.exists()


def test_a_folder_that_cannot_be_written_loses_no_result(workspace, study, home):
    home.write_text("A file stands where the folder should be.")
    assert debias(study) is not None
    assert "Could not write" in workspace.keeper.problem


def test_many_runs_leave_only_a_few_in_memory_and_the_signed_one(workspace, study):
    workspace.keeper.saves, results = False, []
    sign(study, signed := debias(study))
    for study.seed in range(1, 15):
        result = debias(study, structure_module=False).run.result
        workspace.remember(("figure", result), lambda: "a figure")
        results.append(weakref.ref(result))
    gc.collect()
    assert sum(each() is not None for each in results) == MOST_RUNS - 1
    assert signed in study.runs


def test_many_graphs_leave_only_a_few_and_each_upload_and_unsaved_review(workspace, study):
    workspace.keeper.saves = False
    sign(study, debias(study))
    table = b"id,sex,age\n" + b"".join(b"%d,%d,%d\n" % (n, n % 2, n * n) for n in range(30))
    draft = read_draft([Upload("people.csv", table)], LoadOptions(), lambda _: None)
    uploaded = workspace.add_graph(small_graph(seed=99), draft)
    for seed in range(1, 9):
        workspace.add_graph(small_graph(seed))
    assert len(workspace.studies) == MOST_STUDIES
    assert {study, uploaded} < set(workspace.studies)


def test_only_the_latest_things_are_remembered(workspace):
    for number in range(1000):
        workspace.remember((number,), lambda: "first")
        workspace.remember(("in use",), lambda number=number: number)
    assert workspace.remember(("in use",), lambda: "again") == 0
    assert workspace.remember((0,), lambda: "again") == "again"


def test_the_visitor_unseen_for_longest_makes_room(gate):
    known = Visitors(most=2)
    regular, absent = known.workspace("regular"), known.workspace("absent")
    job = absent.add_graph(small_graph()).start("slot", "Held", gate, print)
    known.workspace("regular")
    known.workspace("new")
    assert known.workspace("regular") is regular
    assert known.workspace("absent") is not absent
    assert job.state == "cancelled"


def test_work_lasts_twelve_hours_from_the_last_visit(monkeypatch):
    known, hours = Visitors(), [0.0]
    monkeypatch.setattr(visitors, "monotonic", lambda: 3600 * hours[0])
    workspace = known.workspace("one")
    for hours[0] in (11.9, 23.8):
        assert known.workspace("one") is workspace
    hours[0] = 35.9
    assert known.workspace("one") is not workspace
