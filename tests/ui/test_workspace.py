import gc
import weakref

import pytest

import fairgraph_core as fg
from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.visitors import Visitors
from fairgraph_core.ui.state.workspace import Workspace


def small_graph(seed=0):
    return fg.social_graph(120, attribute_bias=1.0, seed=seed)


def finished(job):
    assert job.wait(120)
    assert (job.state, job.error) == ("done", "")


def debias(workspace, **settings):
    workspace.method = workspace.method.updated(epochs=5, **settings)
    finished(tasks.debias(workspace, workspace.graph))
    return workspace.run


@pytest.fixture
def workspace():
    return Workspace(graph=small_graph(), saves=True, backbones=["mlp"])


def test_a_double_click_starts_one_job(workspace, gate):
    outcomes = []
    first, second = (workspace.start("debias", "Held", gate, outcomes.append) for _ in range(2))
    gate.opened.set()
    finished(second)
    assert first is second
    assert outcomes == ["passed"]


def test_another_request_takes_the_place_of_the_last(workspace, gate):
    outcomes = []
    first = workspace.start("debias", "Held", gate, outcomes.append, request=1)
    finished(workspace.start("debias", "Held", lambda _: "newer", outcomes.append, request=2))
    assert (first.state, outcomes) == ("cancelled", ["newer"])


def test_work_on_the_last_graph_never_lands_on_the_next(workspace):
    outcomes = []

    def work(_):  # It never reports progress, so only the last check can stop it.
        workspace.set_graph(small_graph(seed=1))

    job = workspace.start("debias", "Debiasing", work, outcomes.append)
    assert job.wait(30)
    finished(workspace.start("learn", "Next in line", lambda _: None, lambda _: None))
    assert (job.state, outcomes) == ("cancelled", [])


def test_moving_a_slider_leaves_no_trail_of_runs(workspace):
    for masked in (1, 2, 3):
        run = debias(workspace, masked=masked)
    assert workspace.other_runs == []
    assert [kept.headline for kept in RunStore().list_runs()] == [run.result.headline]


def test_a_compared_run_outlives_a_slider_and_its_models_come_back(workspace):
    finished(tasks.compare(workspace, debias(workspace, masked=1)))
    comparison = workspace.run.comparison
    assert debias(workspace, masked=2).comparison is None
    assert [each.comparison for each in workspace.other_runs] == [comparison]
    assert debias(workspace, masked=1).comparison is comparison


def test_decisions_are_honoured_and_running_again_keeps_a_sign_off(workspace):
    workspace.set_run(debias(workspace).decide("skill 1", "mask"))
    assert "skill 1" in debias(workspace).result.masked
    workspace.set_run(workspace.run.sign("A name"))
    assert debias(workspace).status == "approved"
    assert debias(workspace, masked=4).status == "void"


def test_nothing_is_written_where_saving_is_off(workspace, home):
    workspace.saves = False
    assert debias(workspace) is not None
    assert not home.exists()


def test_a_folder_that_cannot_be_written_loses_no_result(workspace, home):
    home.write_text("A file stands where the folder should be.")
    assert debias(workspace) is workspace.current_run
    assert "Could not write" in workspace.saving_problem


def test_twenty_runs_leave_only_a_few_in_memory(workspace):
    workspace.saves, results = False, []
    for workspace.seed in range(20):
        result = debias(workspace, masked=workspace.seed % 7, structure_module=False).result
        workspace.remember(("figure", result), lambda: "a figure")
        results.append(weakref.ref(result))
    gc.collect()
    assert sum(each() is not None for each in results) == 1 + len(workspace.other_runs) == 4


def test_only_the_latest_things_are_remembered(workspace):
    for number in range(1000):
        workspace.remember((number,), lambda: "first")
        workspace.remember(("in use",), lambda number=number: number)
    assert workspace.remember(("in use",), lambda: "again") == 0
    assert workspace.remember((0,), lambda: "again") == "again"


def test_the_visitor_unseen_for_longest_makes_room(gate):
    visitors = Visitors(most=2)
    regular, absent = visitors.workspace("regular"), visitors.workspace("absent")
    job = absent.start("debias", "Held", gate, print)
    visitors.workspace("regular")
    visitors.workspace("new")
    assert visitors.workspace("regular") is regular
    assert visitors.workspace("absent") is not absent
    assert job.state == "cancelled"
