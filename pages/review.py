"""Review: what was changed and why, for someone who must accept or refuse it."""

import streamlit as st

from fairgraph_core.reporting import change_tables, charts, model_tables
from fairgraph_core.reporting import leads as wording
from fairgraph_core.run import Run
from fairgraph_core.ui import navigation, steps
from fairgraph_core.ui.compare import tasks as training
from fairgraph_core.ui.review import checks as review_checks
from fairgraph_core.ui.review import sign_off as review_sign_off
from fairgraph_core.ui.review.attributes import show_attributes
from fairgraph_core.ui.review.saved_runs import list_kept_runs, open_run_file
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, layout, verdict
from fairgraph_core.ui.widgets.newcomers import offer_for_new_people
from fairgraph_core.ui.widgets.text import plain


def offer_models(study: Study, held: HeldRun) -> None:
    activity.show_job(tasks.NEW_PEOPLE, of=held)
    if activity.show_job(training.MODELS, of=held) or held.comparison or study.graph.labels is None:
        return
    with layout.row():
        if st.button("Measure the effect on models", type="primary"):
            activity.follow(training.compare(study, held))
        layout.note("Trains the same models on the data before and after.")


def show_links(run: Run) -> None:
    result = run.debiased
    if not result.edges_changed_share:
        layout.section("Links between people", "No link was added or removed.")
        return
    layout.section(
        "Links between people",
        "A graph model judges people partly by their links (edges). An added one is made up.",
    )
    by_pair, by_group = st.columns((2, 3), gap="medium")
    with by_pair:
        layout.draw(charts.edge_changes, result)
    with by_group:
        layout.table(change_tables.links_by_group(result.edge_changes_by_group), download="links")
        for note in result.notes:
            layout.note(note)


def show_changes(study: Study, held: HeldRun) -> None:
    run = held.run
    layout.section(
        "Attributes",
        "Open one to see how the groups differ in it. If you disagree with its fate, overrule it.",
    )
    show_attributes(study, held)
    with st.container():
        review_checks.show_restoring(study, held)

    with st.container():
        show_links(run)
        review_checks.show_look_up(run)

    layout.section(
        "Did it make things worse for anyone else?",
        f"The data was debiased for '{run.graph.groups.name}' alone. Name another column that "
        "matters, such as age.",
    )
    with st.container():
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
summary = verdict.summary_of(run)
layout.header("Review", *wording.lead_and_rest(summary.headline))
with st.container():
    review_sign_off.show_status(run)
    review_sign_off.show_what_came_later(study, held)
    if not (run.pending or held.is_signed):
        steps.mark_changed_settings(study, held)
    steps.show_new_results(study)
    offer_models(study, held)
verdict.show_key_figures(summary)
verdict.show_parts(summary)
verdict.show_groups(run, summary)
if run.comparison and run.variant and run.comparison.also_served:
    layout.section("Who keeps the gain", "Each model before → after, in points.")
    layout.table(model_tables.by_serving(run.comparison, run.variant), download="servings")
if run.search:
    verdict.show_alternatives(run.search)
if run.result:
    show_changes(study, held)

layout.section("Sign off", "Any later change to the result or the decisions voids a sign-off.")
review_sign_off.show_sign_off(study, held)

layout.section("Take it with you")
review_sign_off.show_downloads(run)
if run.result:
    offer_for_new_people(held)
with st.expander("Open another run"):
    open_run_file()
navigation.next_step("home", "Back to the start")
