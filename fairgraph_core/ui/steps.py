"""What a page shows when it needs an earlier step: why, and that step in one click."""

import streamlit as st

from fairgraph_core.graph import AttributedGraph
from fairgraph_core.run import Run
from fairgraph_core.ui import navigation
from fairgraph_core.ui.data import tasks as data_tasks
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.text import plain


def need_graph(page: str) -> AttributedGraph:
    """The current graph. Without one, the page offers the demo and stops."""
    workspace = current_workspace()
    graph = workspace.graph
    if graph is None:
        layout.header(page.title(), "This page needs a graph first.")
        if not activity.show_job("data"):
            with layout.row():
                if st.button("Use the lending demo", type="primary"):
                    activity.follow(data_tasks.load_named(workspace, tasks.DEMO))
                navigation.link("data", "Choose or upload a graph")
        st.stop()
    return graph


def need_run(page: str) -> Run:
    """The current graph's run. Without one, the page offers to make it and stops."""
    run = current_workspace().current_run
    if run is None:
        layout.header(page.title(), "This page needs a debiased graph first.")
        offer_run()
        st.stop()
    return run


def wait_for(page: str, job_page: str, title: str, finding: str) -> None:
    """While this job is making what the page will show, show its progress alone, and stop."""
    job = current_workspace().jobs.get(job_page)
    if job is not None and job.active and job.title == title:
        layout.header(page.title(), finding)
        if not activity.show_job(job_page):
            st.rerun()
        st.stop()


def offer_run() -> None:
    """Offer to debias the current graph, or to run the demo if there is none."""
    workspace = current_workspace()
    if activity.show_job("debias"):
        return
    offer_last_run()
    with layout.row():
        if workspace.graph is None:
            if st.button("Run the demo", type="primary"):
                activity.follow(tasks.run_demo(workspace))
            navigation.link("data", "Choose or upload a graph")
        else:
            if st.button(f"Debias with {workspace.method.name}", type="primary"):
                activity.follow(tasks.debias(workspace, workspace.graph))
            navigation.link("debias", "Choose the settings")


def offer_last_run() -> None:
    """Say that the last result belongs to another graph, if it does, and offer the way back."""
    workspace = current_workspace()
    if workspace.run and not workspace.current_run:
        text = f"The last result was made from another graph, {workspace.run.graph.name}."
        if out_of_date(text, "Go back to it"):
            workspace.open_run(workspace.run)
            st.rerun()


def mark_changed_settings(run: Run) -> None:
    """Mark the run as out of date if the settings or the decisions have moved on."""
    workspace = current_workspace()
    current = workspace.method == run.result.method and workspace.conditions_match(run.result)
    reason = "The settings or the decisions have changed since this result was made."
    if not (current or workspace.busy("debias")) and out_of_date(reason, "Debias again"):
        activity.follow(tasks.debias(workspace, run.graph))


def out_of_date(reason: str, remedy: str) -> bool:
    """Mark a result as out of date. Returns whether the `remedy` button was clicked."""
    with layout.row(key=f"out-of-date-{remedy}"):
        st.markdown(f"**Out of date.** {plain(reason)}", width="stretch")
        return st.button(remedy)
