"""What a page shows when it needs an earlier step: why, and that step in one click."""

from collections.abc import Callable

import streamlit as st

from fairgraph_core.mitigation.methods import METHODS
from fairgraph_core.ui import navigation
from fairgraph_core.ui.data import tasks as data_tasks
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.jobs import Job, JobOwner
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.text import plain


def need_graph(page: str) -> Study:
    """The study in view. Without one, the page offers the demo and stops."""
    workspace = current_workspace()
    study = workspace.study
    if study is None:
        layout.header(page.title(), "This page needs a graph first.")
        if not activity.show_job("data"):
            with layout.row():
                if st.button("Use the lending demo", type="primary"):
                    activity.follow(data_tasks.load_named(workspace, tasks.DEMO))
                navigation.link("data", "Choose or upload a graph")
        st.stop()
    return study


def need_run(page: str) -> tuple[Study, HeldRun]:
    """The run in view. Without one, the page offers to make it and stops."""
    study = current_workspace().study
    held = study.shown if study else None
    if study is None or held is None:
        layout.header(page.title(), "This page needs a debiased graph first.")
        offer_run()
        st.stop()
    return study, held


def wait_for(
    page: str,
    owner: JobOwner | None,
    slot: str,
    finding: str,
    detail: str = "",
    live: Callable[[Job], None] | None = None,
) -> None:
    """While this job is making what the page will show, show its progress alone, and stop."""
    if owner is not None and owner.busy(slot):
        layout.header(page.title(), finding, detail)
        if not activity.show_job(slot, of=owner, live=live):
            st.rerun()
        st.stop()


def show_new_results(study: Study, live: Callable[[Job], None] | None = None) -> bool:
    """Show the jobs that are making a run. Returns whether any is under way."""
    slots = [tasks.RUNNING_DEMO, tasks.REVISING, tasks.SEARCHING]
    slots += map(tasks.debiasing, METHODS.values())
    shown = [activity.show_job(slot, of=study, live=live) for slot in slots]
    return any(shown)


def offer_run() -> None:
    """Offer to debias the graph in view, or to run the demo if there is none."""
    workspace = current_workspace()
    study = workspace.study
    if study is not None and show_new_results(study):
        return
    with layout.row():
        if study is None:
            if st.button("Run the demo", type="primary"):
                activity.follow(tasks.run_demo(workspace))
            navigation.link("data", "Choose or upload a graph")
        else:
            usable = study.method.key in study.usable_methods
            if usable and st.button(f"Debias with {study.method.name}", type="primary"):
                activity.follow(tasks.debias(study))
            navigation.link("debias", "Choose the settings")


def mark_if_out_of_date(study: Study, held: HeldRun) -> None:
    """Say so if the decisions or the settings have moved on from a run's result."""
    if activity.show_job(tasks.REVIEW, tasks.RERUNNING, of=held):
        return
    if not held.run.pending:
        mark_changed_settings(study, held)
    elif out_of_date(
        "The result does not follow the review's decisions yet.", "Re-run with my decisions",
        disabled=held.busy(tasks.REVIEW),
    ):  # fmt: skip
        activity.follow(tasks.rerun(study, held))


def mark_changed_settings(study: Study, held: HeldRun) -> None:
    if not study.settings_moved(held):
        return
    if held.run.search is not None:
        reason = "The target or its settings have changed since this search."
        if not study.busy(tasks.SEARCHING) and out_of_date(reason, "Search again"):
            activity.follow(tasks.search(study))
        return
    method = study.methods[held.kind]
    under_way = study.busy(tasks.REVISING) or study.busy(tasks.debiasing(method))
    reason = "The settings have changed since this result was made."
    if not under_way and held.kind in study.usable_methods and out_of_date(reason, "Debias again"):
        activity.follow(tasks.debias(study, method))


def out_of_date(reason: str, remedy: str, *, disabled: bool = False) -> bool:
    """Mark a result as out of date. Returns whether the `remedy` button was clicked."""
    with layout.row(key=f"out-of-date-{remedy}"):
        st.markdown(f"**Out of date.** {plain(reason)}", width="stretch")
        return st.button(remedy, disabled=disabled)
