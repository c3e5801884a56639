"""The Debias page's search for settings: the frontier, and picking a point on it."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from fairgraph_core.graph import AttributedGraph
from fairgraph_core.mitigation.methods import Method
from fairgraph_core.reporting import charts
from fairgraph_core.reporting import leads as wording
from fairgraph_core.selection.tuning import OPTIMISM
from fairgraph_core.ui import steps
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.workspace import Tuning, Workspace
from fairgraph_core.ui.widgets import activity, layout


def tuning_of_method(workspace: Workspace) -> Tuning | None:
    """The search of the chosen method's settings, if there has been one."""
    found = workspace.tuning
    return found if found and type(found.frontier.best) is type(workspace.method) else None


def show_tuning(workspace: Workspace, graph: AttributedGraph, found: Tuning) -> None:
    frontier, busy = found.frontier, workspace.busy("debias")
    reason = "The seed, the audit's settings or the decisions have changed since this search."
    if found.conditions != workspace.conditions and steps.out_of_date(reason, "Search again"):
        activity.follow(tasks.tune(workspace, graph))

    layout.note(
        "Click a point to use its settings. The search never reads the labels. "
        f"It recommends {wording.changed_settings(frontier.best)}."
    )
    _pickable(workspace, graph, found, charts.frontier, frontier.table)
    with layout.row():
        in_use = workspace.method == frontier.best and workspace.current_run is not None
        st.button(
            "Use the recommended settings", disabled=busy or in_use,
            on_click=_apply, args=(workspace, graph, frontier.best),
        )  # fmt: skip
        can_score = graph.labels is not None and found.scores is None
        if can_score and st.button("Train a GCN at each best point", disabled=busy):
            activity.follow(tasks.score_frontier(workspace, graph, found))
    activity.show_job("debias", tasks.SCORING)
    if found.scores is not None:
        _pickable(workspace, graph, found, charts.frontier_scores, found.scores)
        layout.warn(OPTIMISM)


def _pickable(
    workspace: Workspace,
    graph: AttributedGraph,
    found: Tuning,
    build: Callable[..., Any],
    table: pd.DataFrame,
) -> None:
    key = build.__name__

    def pick() -> None:
        for point in st.session_state[key].selection.points[:1]:
            if "customdata" in point:
                _apply(workspace, graph, found.frontier.methods[int(point["customdata"][0])])

    layout.draw(build, table, on_select=pick, selection_mode="points")


def _apply(workspace: Workspace, graph: AttributedGraph, method: Method) -> None:
    workspace.method = method
    tasks.debias(workspace, graph)
