"""The end of the Review page: the sign-off, the record, and what can be taken away."""

from functools import partial

import streamlit as st

from fairgraph_core.reporting.output.bundle import bundle_zip
from fairgraph_core.reporting.output.formats import FORMATS
from fairgraph_core.reporting.report import check_reportable
from fairgraph_core.reporting.words import status_in_words
from fairgraph_core.review import history
from fairgraph_core.review.saving.container import RUN_FILE
from fairgraph_core.run import Run
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import layout
from fairgraph_core.ui.widgets.text import plain

_STATE_BADGES = {"void": ":orange-badge[Void]", "replaced": ":gray-badge[Replaced]", "": ""}


def show_status(run: Run) -> None:
    """The sign-off, if there is one, and whether it still holds."""
    text = plain(status_in_words(run))
    if run.status == "approved":
        st.success(text, icon=":material/task_alt:")
    elif run.status == "rejected":
        st.error(text, icon=":material/block:")
    elif run.status == "void":
        st.warning(text, icon=":material/history:")


def show_sign_off(run: Run) -> None:
    signing, record = st.columns(2, gap="large")
    with signing:
        show_status(run)
        if run.status in ("approved", "rejected"):
            with st.expander("Sign again"):
                _form(run)
        else:
            _form(run)
    with record.container(border=True):
        _record(run)


def show_downloads(run: Run) -> None:
    report, saved, data = st.columns(3, border=True)
    download = partial(st.download_button, icon=":material/download:", on_click="ignore")
    with report:
        _describe(
            "The report", "Totals only, with no ids and no person's row. It can be passed on."
        )
        with layout.errors_shown():
            check_reportable(run)
            download("Download the report", run.report, "report.html", "text/html", type="primary")
    with saved:
        _describe("The run", "Opens here again with its decisions. It holds the people's data.")
        download("Download the run", run.to_bytes, RUN_FILE, "application/octet-stream")
    with data:
        _describe("The debiased data", "For training. It holds the people's data, and the run.")
        with layout.row(), st.popover("Download the data", icon=":material/download:"):
            for format, name in FORMATS.items():
                content = partial(bundle_zip, run, format)
                download(
                    name, content, f"debiased-{format}.zip", "application/zip", width="stretch"
                )


def _describe(title: str, text: str) -> None:
    with st.container(gap=None, height="stretch"):
        st.markdown(f"**{title}**")
        st.caption(text)


def _form(run: Run) -> None:
    # The key ties a click to the run that was on screen, so nobody signs what they did not see.
    key = f"sign-{run.fingerprint}-{len(run.history)}"
    with st.form(key, border=False, enter_to_submit=False):
        name = st.text_input("Your name", max_chars=history.LONGEST_NAME, key=f"{key}-name")
        note = st.text_input("Note (optional)", max_chars=history.LONGEST_NOTE, key=f"{key}-note")
        layout.note(history.NOT_AUTHENTICATED)
        with layout.row():
            approve = st.form_submit_button("Approve", type="primary", disabled=bool(run.pending))
            reject = st.form_submit_button("Reject")
            if run.pending:
                layout.note("To approve, first re-run with your decisions.")
    if approve or reject:
        with layout.errors_shown():
            current_workspace().set_run(run.sign(name.strip(), approve=approve, note=note))
            st.rerun()


def _record(run: Run) -> None:
    lines = [
        f"1. {plain(entry)} {_STATE_BADGES[state]}"
        + (f"  \n   :gray[“{plain(entry.note)}”]" if entry.note else "")
        for entry, state in history.with_states(run.history, run.status)
    ]
    st.markdown("**On record**")
    st.markdown("\n".join(lines) or "No decision has been recorded yet.")
    st.caption(
        f"Fingerprint `{run.fingerprint[:16]}`",
        help="It stands for the data, the settings, the decisions and the models. "
        "The report gives it in full.",
    )
