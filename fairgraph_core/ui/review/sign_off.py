"""The Review page's sign-off, and the record of decisions."""

import streamlit as st

from fairgraph_core.errors import FairGraphError
from fairgraph_core.metrics.verdicts import STOP
from fairgraph_core.reporting.words import status_in_words
from fairgraph_core.review import history
from fairgraph_core.run import Run
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import layout
from fairgraph_core.ui.widgets.text import plain

_REFUSAL = "sign-off-refusal"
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


def show_what_came_later(study: Study, held: HeldRun) -> None:
    """Decisions and models that a signed run has not taken in, each with the offer to."""
    voids = " (voids the sign-off)" * held.is_signed
    if missed := study.missed_by(held):
        with layout.row(key="out-of-date-missed"):
            decided = plain(" ".join(map(str, missed)))
            st.markdown(f"Decided on another run since this was signed: {decided}", width="stretch")
            st.button(f"Add to this run{voids}", on_click=study.catch_up, args=(held,))
    if (models := held.comparison) is not held.run.comparison:
        with layout.row(key="out-of-date-models"):
            st.markdown("Compare has newer models than this review.", width="stretch")
            st.button(
                f"Use them here{voids}", on_click=study.review_models, args=(held, models),
                disabled=bool(held.active_jobs),
            )  # fmt: skip


def show_sign_off(study: Study, held: HeldRun) -> None:
    signing, record = st.columns(2, gap="large")
    with signing:
        show_status(held.run)
        with st.container():
            if refusal := st.session_state.pop(_REFUSAL, ""):
                st.error(plain(refusal), title="Nothing was signed", icon=":material/error:")
        with st.expander("Sign again") if held.is_signed else st.container():
            _form(study, held)
    with record.container(border=True):
        _record(held.run)


def _form(study: Study, held: HeldRun) -> None:
    run, key = held.run, f"sign-{study.number}-{held.number}"

    # A callback belongs to the page as it was drawn, so nobody signs what they did not see.
    def sign(approve: bool) -> None:
        name, note = (st.session_state[f"{key}-{part}"] for part in ("name", "note"))
        try:
            study.sign(held, run.fingerprint, name.strip(), approve=approve, note=note)
        except FairGraphError as error:
            st.session_state[_REFUSAL] = str(error)

    with st.form(key, border=False, enter_to_submit=False):
        st.text_input("Your name", max_chars=history.LONGEST_NAME, key=f"{key}-name")
        why = "Why? Needed to approve a run that misses its target"
        label = why if run.recommendation == STOP else "Note (optional)"
        st.text_input(label, max_chars=history.LONGEST_NOTE, key=f"{key}-note")
        layout.note(history.NOT_AUTHENTICATED)
        seen = f"{key}-{run.fingerprint}-{len(run.history)}"
        with layout.row():
            st.form_submit_button(
                "Approve", type="primary", disabled=bool(run.pending), key=f"{seen}-approve",
                on_click=sign, args=(True,),
            )  # fmt: skip
            st.form_submit_button("Reject", key=f"{seen}-reject", on_click=sign, args=(False,))
            if run.pending:
                layout.note("To approve, first re-run with your decisions.")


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
