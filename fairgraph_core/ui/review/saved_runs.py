"""The runs that are kept on this machine, and opening a run from a file."""

from functools import partial

import streamlit as st

from fairgraph_core.review.saving.store import SUFFIX, KeptRun, RunStore
from fairgraph_core.run import Run
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, controls, layout
from fairgraph_core.ui.widgets.text import plain

_RUNS_PER_PAGE = 5
_STATUS_BADGES = {
    "approved": ":green-badge[Approved]",
    "rejected": ":red-badge[Rejected]",
    "void": ":orange-badge[Sign-off void]",
}


def open_run_file() -> None:
    """An uploader for a run's file, which is opened at once on the Review page."""
    if file := controls.new_file(f"Open a run{SUFFIX} file", "run-file"):
        read = partial(Run.open, file.getvalue())
        activity.follow(tasks.open_run(current_workspace(), read, file.file_id), on="review")


def list_kept_runs() -> None:
    """The runs on disk, newest first. A visitor for whom nothing is kept sees none of them."""
    workspace = current_workspace()
    if not workspace.keeper.saves:
        why = "This server is shared" if workspace.shared else "Saving is turned off"
        st.caption(f"{why}, so nothing is kept on disk. Download a run from Review to keep it.")
        return
    store = RunStore()
    runs = store.list_runs()
    if not runs:
        st.caption("None yet. Each finished run is kept on this machine, with its decisions.")
        return
    rows = st.container()
    pages = -(-len(runs) // _RUNS_PER_PAGE)
    first = (st.pagination(pages) - 1) * _RUNS_PER_PAGE if pages > 1 else 0
    with rows:
        for kept in runs[first : first + _RUNS_PER_PAGE]:
            _kept_run(store, kept)


def _kept_run(store: RunStore, kept: KeptRun) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            name = plain(kept.graph or "A file that cannot be opened")
            st.markdown(f"**{name}** {_STATUS_BADGES.get(kept.status, '')}")
            compared = " Compared." * kept.compared
            about = f"{kept.saved:%d %b %Y, %H:%M} · {kept.problem or kept.headline}{compared}"
            st.caption(plain(about))
        if not kept.problem and st.button("Open", key=f"open-{kept.key}"):
            read = partial(Run.open, store.path(kept.key))
            activity.follow(tasks.open_run(current_workspace(), read, kept, kept.key), on="review")
        with st.popover("Delete", type="tertiary", key=f"confirm-{kept.key}"):
            st.write("This deletes the run and its decisions from this machine.")
            if st.button("Delete for good", key=f"delete-{kept.key}", type="primary"):
                with layout.errors_shown():
                    current_workspace().delete_kept(kept.key)
                    st.rerun()
