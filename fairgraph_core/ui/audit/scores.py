"""Auditing a model that exists, from its scores."""

import re
from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from fairgraph_core._utils.progress import Progress
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.given_scores import evaluate
from fairgraph_core.graph import BINARY
from fairgraph_core.io import Upload, read_scores
from fairgraph_core.io.scores import read_score_table
from fairgraph_core.metrics.policy import GIVEN
from fairgraph_core.run import Run
from fairgraph_core.ui import navigation
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import SCORES, HeldRun
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, layout, verdict
from fairgraph_core.ui.widgets.policy import policy_controls
from fairgraph_core.ui.widgets.text import plain

MEASURING = "Measuring the scores"
_KEPT_FILE = "scores-file"
_FLAG = re.compile(r" \(--score-[^)]*\)")


def offer_to_evaluate(study: Study) -> None:
    layout.section(
        "Audit a model that you already have", "Give its scores. Nothing is debiased or trained."
    )
    upload, choice = st.columns(2, gap="large")
    with upload:
        source, file_id = _chosen_file(study)
    with choice:
        if source:
            columns, id_column = _columns_of_file(study, source, file_id)
        else:
            columns, id_column = _columns_of_graph(study), None
        targeted = study.graph.task == BINARY and st.toggle(
            "Hold them against a target", key="scores-targeted", persist_state="session"
        )
    if targeted:
        policy_controls(study, study.graph, [GIVEN], columns=3)
    if st.button("Measure the scores", disabled=not (source or columns) or study.busy(MEASURING)):
        activity.follow(_evaluate(study, source, columns, id_column, targeted))
    held = next((each for each in study.runs if each.kind == SCORES), None)
    if activity.show_job(MEASURING, of=study) or held is None:
        return
    if not study.jobs.get(MEASURING) or study.jobs[MEASURING].state == "done":
        _show(study, held)


def _chosen_file(study: Study) -> tuple[Upload | None, str]:
    """The file and its id. The uploader forgets it on a visit to another page, so it is kept."""

    def keep(file: UploadedFile | None) -> None:
        study.dismiss(MEASURING)
        st.session_state[_KEPT_FILE] = file and (study.number, file)

    shown = st.file_uploader(
        "A table of ids, with a column of scores for each model", key="scores",
        on_change=lambda: keep(st.session_state["scores"]),
    )  # fmt: skip
    number, file = st.session_state.get(_KEPT_FILE) or (study.number, None)
    file = shown or (file if number == study.number else None)
    if file is None:
        return None, ""
    if shown is None:
        with layout.row():
            st.text(file.name)
            st.button("Remove the file", type="tertiary", on_click=keep, args=(None,))
    return Upload(file.name, file.getvalue()), file.file_id


def _columns_of_graph(study: Study) -> list[str]:
    return st.multiselect(
        "Or columns of this graph", list(study.graph.attributes), placeholder="Choose columns",
        select_all=False, key=f"score-columns-{study.number}", persist_state="session",
        on_change=study.dismiss, args=(MEASURING,),
    )  # fmt: skip


def _columns_of_file(study: Study, source: Upload, file_id: str) -> tuple[list[str], str | None]:
    names: list[str] = []
    with layout.errors_shown():
        names = current_workspace().remember(
            ("score columns", file_id, study.number),
            lambda: list(read_score_table(source, study.graph)[0]),
        )
    id_column = st.selectbox(
        "Column of ids", names, index=None, placeholder="Find it for me", key=f"score-id-{file_id}",
        persist_state="session", on_change=study.dismiss, args=(MEASURING,),
    )  # fmt: skip
    columns = st.multiselect(
        "Columns of scores", names, placeholder="Every model in the file", select_all=False,
        key=f"score-columns-{file_id}", persist_state="session",
        on_change=study.dismiss, args=(MEASURING,),
    )  # fmt: skip
    return columns, id_column


def _show(study: Study, held: HeldRun) -> None:
    summary, comparison = verdict.summary_of(held.run), held.run.comparison
    assert comparison is not None
    with st.container(border=True):
        st.markdown(f"**{plain(summary.headline)}**")
        if len(comparison.backbones) > 1:
            layout.bullets(comparison.headlines.values())
        else:
            verdict.show_key_figures(summary)
        layout.note(" ".join(comparison.remarks))
        if st.button("Review it, and get the report", type="primary"):
            study.pick(held)
            navigation.go_to("review")


def _evaluate(
    study: Study,
    source: Upload | None,
    columns: Sequence[str],
    id_column: str | None,
    targeted: bool,
) -> Job:
    graph, policy = study.graph, study.policy if targeted else None

    def work(progress: Progress) -> Run:
        try:
            scores = evaluate(graph, read_scores(graph, source, columns, id_column), policy=policy)
        except FairGraphError as error:
            raise FairGraphError(_FLAG.sub("", str(error))) from error
        return Run(graph, None, tasks.measured(scores, progress))

    def done(run: Run) -> None:
        study.add(run)

    return study.start(MEASURING, MEASURING, work, done, trains=False)
