"""Starting jobs from a page, and showing them while they run."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from fairgraph_core._utils.progress import Progress
from fairgraph_core._utils.words import counted
from fairgraph_core.ui import navigation
from fairgraph_core.ui.state import jobs
from fairgraph_core.ui.state.jobs import Job, JobOwner
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets.names import in_app_words
from fairgraph_core.ui.widgets.text import plain

_POLL_SECONDS = 0.6
_BLINK_SECONDS = 0.4  # Work that ends within this is shown as done, with no progress bar.


def start(
    page: str,
    title: str,
    work: Callable[[Progress], Any],
    done: Callable[[Any], None],
    *,
    trains: bool = True,
    request: object = None,
) -> None:
    """Start a job that follows a page's controls, in place of the last, and draw the page again."""
    workspace = current_workspace()
    follow(
        workspace.start(page, title, work, done, trains=trains, request=request, supersedes=True)
    )


def follow(job: Job, on: str | None = None) -> None:
    """Draw the page again, or go to the page `on`, now that `job` has been started.

    The switch cannot wait for the job's end. A poll of its progress would still be on its way from
    the old page, and Streamlit answers that by emptying the new one.
    """
    job.wait(_BLINK_SECONDS)
    if on is not None:
        navigation.go_to(on)
    st.rerun()


def show_job(
    slot: str,
    *titles: str,
    of: JobOwner | None = None,
    live: Callable[[Job], None] | None = None,
) -> bool:
    """Show a slot's job with Cancel, or how it failed. Returns whether it is under way.

    The slot is the workspace's, unless it is `of` a study or a run. Given `titles`, only such a
    job is shown. `live` draws more beneath the bar, as it moves.
    """
    job = (of or current_workspace()).jobs.get(slot)
    if job is None or (titles and job.title not in titles):
        return False
    if job.active:
        _progress_panel(job, slot, live)
        return True
    if job.state == "failed":
        error = plain(in_app_words(job.error))
        st.error(error, title=plain(f"{job.title} failed"), icon=":material/error:")
    elif job.state == "cancelled":
        st.caption(plain(f"{job.title} was cancelled. Nothing has changed."))
    return False


def show_running_jobs() -> None:
    """The sidebar's list of jobs. It redraws the page when one of them ends."""
    if running := current_workspace().all_active_jobs():
        _progress_bars(running)


@st.fragment(run_every=_POLL_SECONDS)
def _progress_bars(running: list[Job]) -> None:
    for job in running:
        if not job.active:
            st.rerun()
        st.progress(_fraction(job), plain(job.title))


@st.fragment(run_every=_POLL_SECONDS)
def _progress_panel(job: Job, slot: str, live: Callable[[Job], None] | None) -> None:
    if not job.active:
        st.rerun()
    with st.container(border=True, key=f"job-{slot}"):
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            st.progress(_fraction(job), f"**{plain(job.title)}** · {plain(_status(job))}")
            st.button("Cancel", key=f"cancel-{slot}", on_click=job.cancel)
        if live is not None:
            live(job)


def _fraction(job: Job) -> float:
    return min(max(float(job.step.fraction), 0.0), 1.0)


def _status(job: Job) -> str:
    ahead = max(lane.jobs_ahead(job) for lane in jobs.LANES)
    if job.state == "waiting" and ahead:
        return f"Waiting for {counted(ahead, 'other job')}"
    return job.step.message
