import pytest

from fairgraph_core._utils.progress import report
from fairgraph_core.lesson import steps as computations
from fairgraph_core.lesson.dials import Dials
from fairgraph_core.ui.learn import state as lesson
from fairgraph_core.ui.state.jobs import Cancelled


@pytest.fixture
def trained(monkeypatch):
    """The graphs that step 4 has trained on, with a stand-in for the training."""
    cases = []

    def cures(case, method, budget, progress):
        report(progress, 0.5, "Epoch 1")
        cases.append(case)
        return case

    monkeypatch.setattr(computations, "cures", cures)
    return cases


def test_equal_settings_are_trained_once(trained):
    shared = lesson.Trained()
    for dials in (Dials(), Dials(hops=5, yes=1), Dials(structural_bias=0.5)):
        shared.train(dials)
    assert [(case.letter, case.strength) for case in trained] == [("A", 1), ("B", 1), ("B", 0.5)]
    assert shared.find(Dials(budget=0.1)) == [None, None]


def test_only_the_latest_results_are_kept(trained):
    shared = lesson.Trained(most=4)
    for seed in (0, 1, 0, 2):
        shared.train(Dials(seed=seed))
    assert [all(shared.find(Dials(seed=seed))) for seed in range(3)] == [True, False, True]


def test_cancelling_keeps_the_graph_that_was_finished(trained):
    def cancel_at_b(step):
        if step.message == "Graph B: Epoch 1":
            raise Cancelled

    shared = lesson.Trained()
    with pytest.raises(Cancelled):
        shared.train(Dials(), cancel_at_b)
    assert shared.find(Dials()) == [Dials().cases[0], None]


def test_the_quick_steps_are_computed_once_for_equal_dials():
    first, again, other = (lesson.spreading(Dials(seed=seed).cases[0], 2) for seed in (3, 3, 4))
    assert first is again
    assert first.own.gap != other.own.gap
