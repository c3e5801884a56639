"""Messages that a slow browser sends late move nothing."""

import pandas as pd

import fairgraph_core as fg
from fairgraph_core.reporting import charts


def late_message(app):
    """What a browser that has not yet drawn the next page will say of its widgets."""
    states = app.test._tree.get_widget_states()
    return lambda: app.test._run(states)


def test_a_late_message_does_not_undo_restoring_the_defaults(working):
    working.open("debias").set("Edits-masked", 4).set("Edits-threshold", 0.3)
    send = late_message(working)
    working.click("Restore the defaults")
    send()
    assert working.run().study.method == fg.Edits()
    assert working.get_by_key("Edits-masked-auto").value


def test_a_tab_left_open_does_not_undo_a_move_in_another(working):
    working.open("debias").set("Edits-epochs", 11)
    working.second_tab().open("debias").set("Edits-epochs", 12)
    assert working.run().study.method.epochs == working.get_by_key("Edits-epochs").value == 12


def test_a_control_stays_the_same_one_while_the_user_moves_it(working):
    key = working.open("debias").get_by_key("Edits-masked").key
    assert (
        working.set("Edits-masked", 4).set("Edits-masked", 3).get_by_key("Edits-masked").key == key
    )
    assert len(working.held.run.result.masked) == 3


def test_the_frontier_hides_no_trial_under_another_and_names_the_controls():
    table = pd.DataFrame(
        {
            "masked": [0, 1, 2, 3],
            "changed": [0.0, 0.5, 0.501, 1.0],
            "bias": [1.0, 0.2, 0.201, 0.6],
            "on_frontier": [True, True, False, False],
            "recommended": [False, True, False, False],
        }
    ).assign(edges_changed=0.0, values_changed=0.0)
    dots = charts.frontier(table, fg.Edits).data[1:]
    assert sorted(row for trace in dots for (row,) in trace.customdata) == [0, 1, 3]
    assert dots[-1].hovertext[0].startswith("Attributes to mask = 1")
