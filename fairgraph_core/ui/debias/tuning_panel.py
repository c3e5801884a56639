"""The Debias page's search for settings: the frontier, and picking a point on it."""

import secrets
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from fairgraph_core.mitigation.methods import Method
from fairgraph_core.reporting import charts
from fairgraph_core.reporting import leads as wording
from fairgraph_core.selection.tuning import OPTIMISM
from fairgraph_core.ui import steps
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.study import Study, Tuning
from fairgraph_core.ui.widgets import activity, layout

_NEXT_PICK = "frontier-pick"


def show_tuning(study: Study, found: Tuning) -> None:
    frontier, slot = found.frontier, tasks.tuning_slot(study.method)
    busy = study.busy(slot)
    reason = "The seed, the audit's settings or the decisions have changed since this search."
    if found.conditions != study.conditions and steps.out_of_date(
        reason, "Search again", disabled=busy
    ):
        activity.follow(tasks.tune(study))

    layout.note(
        "Click a point to use its settings. The search never reads the labels. "
        f"It recommends {wording.changed_settings(frontier.best)}."
    )
    _pickable(study, found, charts.frontier, frontier.table)
    with layout.row():
        made = [each.run.result.method for each in study.runs if each.run.result]
        st.button(
            "Use the recommended settings", on_click=_apply, args=(study, frontier.best),
            disabled=study.method == frontier.best and frontier.best in made,
        )  # fmt: skip
        can_score = bool(study.graph.class_names) and found.scores is None
        if can_score and st.button("Train a GCN at each best point", disabled=busy):
            activity.follow(tasks.score_frontier(study, found))
        layout.offer_table(frontier.table, "frontier")
    activity.show_job(slot, tasks.SCORING, of=study)
    if found.scores is not None:
        _pickable(study, found, charts.frontier_scores, found.scores)
        layout.offer_table(found.scores, "frontier-models")
        layout.warn(OPTIMISM)


def _pickable(study: Study, found: Tuning, build: Callable[..., Any], table: pd.DataFrame) -> None:
    """A chart is good for one pick. The next starts blank, and a late message picks nothing."""
    turn = st.session_state.setdefault(_NEXT_PICK, secrets.token_hex(4))
    key = f"{build.__name__}-{turn}"

    def pick() -> None:
        points = [each for each in st.session_state[key].selection.points if "customdata" in each]
        if points and st.session_state.get(_NEXT_PICK) == turn:
            del st.session_state[_NEXT_PICK]
            _apply(study, found.frontier.methods[int(points[0]["customdata"][0])])

    method = type(found.frontier.best)
    layout.draw(build, table, method, key=key, on_select=pick, selection_mode="points")


def _apply(study: Study, method: Method) -> None:
    study.method = method
    held = study.shown
    follows = held is not None and held.kind == method.key and tasks.is_instant(study, held)
    if not (follows or study.busy(tasks.debiasing(method))):
        tasks.debias(study, method)
