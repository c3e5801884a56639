"""The Debias page's search for settings: the frontier, and picking a point on it."""

from typing import Any

import streamlit as st

from fairgraph_core import charts
from fairgraph_core.experiments.tuning import OPTIMISM
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.mitigation.settings import Method
from fairgraph_core.ui import activity, layout, steps, tasks, wording
from fairgraph_core.ui.text import plain
from fairgraph_core.ui.workspace import Tuning, Workspace


def show_tuning(workspace: Workspace, graph: AttributedGraph) -> None:
    """The frontier of the chosen method, if its settings have been searched."""
    found = workspace.tuning
    if found is None or type(found.frontier.best) is not type(workspace.method):
        return
    frontier, busy = found.frontier, workspace.busy("debias")
    layout.section(
        "Settings worth trying",
        "Found from the bias and the amount changed alone, never from the labels. "
        "Click a point to use its settings.",
    )
    reason = "The seed, the audit's settings or the decisions have changed since this search."
    if found.conditions != workspace.conditions and steps.out_of_date(reason, "Search again"):
        activity.follow(tasks.tune(workspace, graph))

    if found.scores is None:
        _pickable(workspace, graph, found, charts.frontier, frontier.table)
    else:
        left, right = st.columns(2, gap="large")
        with left:
            _pickable(workspace, graph, found, charts.frontier, frontier.table)
        with right:
            _pickable(workspace, graph, found, charts.frontier_scores, found.scores)
        layout.warn(OPTIMISM)

    with layout.row():
        in_use = workspace.method == frontier.best and workspace.current_run is not None
        st.button(
            "Use the recommended settings", disabled=busy or in_use,
            on_click=_apply, args=(workspace, graph, frontier.best),
        )  # fmt: skip
        can_score = graph.labels is not None and found.scores is None
        if can_score and st.button("Train a GCN at each best point", disabled=busy):
            activity.follow(tasks.score_frontier(workspace, graph, found))
        st.caption(plain(f"Recommended: {wording.changed_settings(frontier.best)}."))
    activity.show_job("debias", tasks.SCORING)


def _pickable(
    workspace: Workspace, graph: AttributedGraph, found: Tuning, build: Any, table: Any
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
