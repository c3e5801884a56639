"""Review: do we use it? For someone who must accept or refuse a run."""

import streamlit as st

from fairgraph_core.metrics.verdicts import USE
from fairgraph_core.reporting import change_tables, charts, model_tables
from fairgraph_core.reporting.summary import APPENDIX
from fairgraph_core.run import Run
from fairgraph_core.ui import navigation, steps
from fairgraph_core.ui.review import checks as review_checks
from fairgraph_core.ui.review import sign_off as review_sign_off
from fairgraph_core.ui.review.attributes import show_attributes
from fairgraph_core.ui.review.newcomers import offer_for_new_people
from fairgraph_core.ui.review.saved_runs import list_kept_runs, open_run_file
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, downloads, layout, verdict
from fairgraph_core.ui.widgets.explanation import show_explanation
from fairgraph_core.ui.widgets.text import plain


def offer_next_step(study: Study, held: HeldRun) -> None:
    run = held.run
    if activity.show_job(tasks.MODELS, of=held) or run.graph.labels is None:
        return
    if held.comparison is None:
        if st.button("Measure the effect on models", type="primary", disabled=not study.backbones):
            activity.follow(tasks.compare(study, held))
    elif run.recommendation != USE:
        verdict.offer_target(study, held)


def show_links(run: Run) -> None:
    result = run.debiased
    if not result.edges_changed_share:
        layout.note("No link was added or removed.")
        return
    layout.note("A graph model judges people partly by their links. An added one is made up.")
    layout.draw(charts.edge_changes, result)
    layout.table(change_tables.links_by_group(result.edge_changes_by_group), download="links")
    for note in result.notes:
        layout.note(note)


def show_evidence(study: Study, held: HeldRun) -> None:
    run, summary = held.run, verdict.summary_of(held.run)
    with layout.fold("What was found, and what is uncertain"):
        for title in (each for each in summary.parts if each in APPENDIX):
            st.markdown(f"**{title}**")
            layout.bullets(summary.parts[title])
    if first := summary.effect:
        with layout.fold("Group by group"):
            verdict.show_groups(summary)
        if run.result and first.comparison.also_served:
            with layout.fold("Do new people keep the gain?"):
                table = model_tables.by_serving(first.comparison, first.variant)
                layout.table(table, download="servings")
    if run.search:
        verdict.show_trials(run.search)
    if run.result:
        with layout.fold("The links, and one person's changes"):
            show_links(run)
            review_checks.show_look_up(run)
        review_checks.show_restoring(study, held)
    with layout.fold("Is anyone else worse off?"):
        layout.note(f"This run is about '{run.graph.groups.name}' alone. Name another column.")
        review_checks.show_second_columns(study, held)


workspace = current_workspace()
steps.wait_for("review", workspace, tasks.OPENING, "The run is being opened.")
study = workspace.study
held = study.shown if study else None
opening = workspace.jobs.get(tasks.OPENING)
if opening is not None and opening.state == "failed":
    # Nothing of the run in view is shown, lest it be taken for the one that was asked for.
    layout.header("Review", "That run could not be opened.")
    activity.show_job(tasks.OPENING)
    open_run_file()
    back = "Back" if held is None else plain(f"Back to run {held.name}")
    st.button(back, on_click=workspace.dismiss, args=(tasks.OPENING,))
    st.stop()
if study is None or held is None:
    layout.header(
        "Review",
        "There is no result to review yet.",
        "Open a saved run that you were sent, or make one here.",
    )
    open_run_file()
    steps.offer_run()
    layout.section("Recent runs")
    list_kept_runs()
    st.stop()

run = held.run
verdict.header("Review", held, run)
with st.container():
    review_sign_off.show_status(run)
    review_sign_off.show_what_came_later(study, held)
    if not (run.pending or held.is_signed):
        steps.mark_changed_settings(study, held)
    steps.show_new_results(study)
verdict.show("opening", run)
with st.container():
    if run.result and run.comparison and not run.explanations:
        show_explanation(study, held)
    offer_next_step(study, held)
verdict.show("terms", run)
with st.container():
    if run.result:
        layout.section(
            "Attributes",
            "Open one to see how the groups differ in it. If you disagree, overrule its fate.",
        )
        show_attributes(study, held)
layout.section("The evidence")
with st.container():
    show_evidence(study, held)

layout.section("Sign off", "Any later change to the result or the decisions voids a sign-off.")
review_sign_off.show_sign_off(study, held)

layout.section("Take it with you")
downloads.offer_run(run)
if run.result:
    offer_for_new_people(study, held)
with st.expander("Open another run"):
    open_run_file()
navigation.next_step("home", "Back to the start")
