"""Auditing a model that exists, from its scores."""

import streamlit as st

from fairgraph_core._utils.progress import Progress
from fairgraph_core.evaluation.given_scores import evaluate
from fairgraph_core.graph import BINARY
from fairgraph_core.io import Upload, is_number, read_scores
from fairgraph_core.metrics.policy import GIVEN
from fairgraph_core.run import Run
from fairgraph_core.ui import navigation
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import SCORES
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import activity, layout, verdict
from fairgraph_core.ui.widgets.policy import policy_controls
from fairgraph_core.ui.widgets.text import plain

MEASURING = "Measuring the scores"


def offer_to_evaluate(study: Study) -> None:
    layout.section(
        "Audit a model that you already have", "Give its scores. Nothing is debiased or trained."
    )
    graph = study.graph
    upload, choice = st.columns(2, gap="large")
    file = upload.file_uploader(
        "A table of ids, with a column of scores for each model", key="scores"
    )
    with choice:
        numbers = [name for name, column in graph.attributes.items() if is_number(column)]
        columns = st.multiselect(
            "Or columns of this graph", numbers, placeholder="Choose columns", select_all=False,
            disabled=file is not None, key=f"score-columns-{study.number}",
        )  # fmt: skip
        targeted = graph.task == BINARY and st.toggle(
            "Hold them against a target", key="scores-targeted"
        )
    if targeted:
        policy_controls(study, graph, [GIVEN], columns=3)
    if st.button("Measure the scores", disabled=not (file or columns) or study.busy(MEASURING)):
        source = Upload(file.name, file.getvalue()) if file else None
        activity.follow(_evaluate(study, source, [] if file else columns, targeted))
    held = next((each for each in study.runs if each.kind == SCORES), None)
    if activity.show_job(MEASURING, of=study) or held is None:
        return
    if study.jobs.get(MEASURING) and study.jobs[MEASURING].state != "done":
        return
    summary = verdict.summary_of(held.run)
    with st.container(border=True):
        st.markdown(f"**{plain(summary.headline)}**")
        verdict.show_key_figures(summary)
        if st.button("Review it, and get the report", type="primary"):
            study.pick(held)
            navigation.go_to("review")


def _evaluate(study: Study, source: Upload | None, columns: list[str], targeted: bool) -> Job:
    graph, policy = study.graph, study.policy if targeted else None

    def work(progress: Progress) -> Run:
        scores = evaluate(graph, read_scores(graph, source, columns), policy=policy)
        return Run(graph, None, tasks.measured(scores, progress))

    def done(run: Run) -> None:
        study.add(run)

    return study.start(MEASURING, MEASURING, work, done, trains=False)
