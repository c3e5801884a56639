"""Compare: the same models, trained before and after debiasing."""

from dataclasses import replace
from functools import partial

import streamlit as st

from fairgraph_core.mitigation.methods import GRAPH_METHODS
from fairgraph_core.reporting import charts, model_tables
from fairgraph_core.ui import navigation, steps
from fairgraph_core.ui.compare import sections
from fairgraph_core.ui.compare.cut_off import choose_cut_off, offer_cut_off
from fairgraph_core.ui.compare.side_by_side import show_models
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, layout, verdict
from fairgraph_core.ui.widgets.explanation import show_explanation
from fairgraph_core.ui.widgets.text import plain
from fairgraph_core.wording.names import SERVINGS


def audit_so_far(_: Job) -> None:
    if workspace.study and (audit := workspace.study.audit):
        st.markdown(f"**The audit:** {plain(audit.headline)}")


workspace = current_workspace()
if workspace.study is not None and workspace.study.graph.labels is None:
    layout.header(
        "Compare",
        "This graph has no label, so there is nothing for a model to predict.",
        "Everything else works without one.",
    )
    navigation.link("data", "Load it again with a label")
    navigation.next_step("review", "Review the changes")
    st.stop()

steps.wait_for(
    "compare", workspace.study, tasks.RUNNING_DEMO, "Debiasing a made-up lending network.",
    "It is audited first. Then the search looks for the most accurate model that keeps the gap "
    "between groups within 5 points.", live=audit_so_far,
)  # fmt: skip
study, held = steps.need_run("compare")
if held.run.result is None:
    layout.header("Compare", "This run holds a model's scores, so there is no before and after.")
    navigation.link("debias", "Debias this graph")
    navigation.next_step("review", "Review the scores")
    st.stop()
result, comparison, is_target = held.run.result, held.comparison, held.run.search is not None

if comparison is None:
    layout.header(
        f"Compare · Run {held.name}",
        "No model has been trained on this result yet.",
        f"{result.headline} Each model is trained on the graph before and after that, in the same "
        "way, and is tested on people whose outcomes it never saw.",
    )
    steps.mark_if_out_of_date(study, held)
    if not activity.show_job(tasks.MODELS, of=held):
        sections.training_controls(study, held, offer_training=True)
    steps.show_new_results(study)
    navigation.next_step("review", "Review the changes")
    st.stop()

shown = choose_cut_off(study, held, comparison)
run = held.run if shown is held.run.comparison else replace(held.run, comparison=shown)
summary = verdict.summary_of(run)
first = summary.effects[0]
verdict.header("Compare", held, run)
with st.container():
    steps.mark_if_out_of_date(study, held)
    steps.show_new_results(study)
    current = activity.show_job(tasks.MODELS, tasks.COMPARING, of=held)
    current = current or is_target or study.trained_as_set(comparison)
    reason, cannot = "The models or their training have changed.", not study.backbones
    if not current and steps.out_of_date(
        reason, "Train again", disabled=cannot or held.busy(tasks.MODELS)
    ):
        activity.follow(tasks.compare(study, held))

gaps, why = st.columns((5, 6), gap="medium")
with why:
    if run is held.run:
        show_explanation(study, held)
    else:
        layout.note("The gap is explained once the review has taken these figures.")
with gaps:
    verdict.show("groups", run)
    verdict.show_key_figures(summary)
if shown.is_binary:
    gaps.caption(
        f"For {SERVINGS[first.board.serve]}, before → after. ΔSP is the gap in the chance of a "
        "yes, in points. ΔEO is that gap among those who truly qualify, and AUC is a model's "
        "quality: 50 is guessing, and 100 is perfect."
    )
else:
    gaps.caption(plain(f"For {SERVINGS[first.board.serve]}, before → after. {shown.notes[0]}"))

with layout.fold("Each model, with its margin of error"):
    if is_target:
        layout.note(f"Among the {len(shown.labels):,} people who were set aside from training.")
    if shown.is_binary:
        layout.draw(charts.metric_intervals, first.board)
    else:
        layout.table(model_tables.leading_figures(shown.leading), download="models")
    layout.warn_of(shown.warnings)
with layout.fold("Who gets a yes" if shown.is_binary else "Group by group"):
    if shown.is_binary and not is_target:
        offer_cut_off(study, held, shown)
        views = {each.name: partial(sections.group_rates, shown, each) for each in summary.effects}
        layout.tabs("rates", dict(sorted(views.items())))
    else:
        verdict.show_groups(summary)
    layout.offer_table(shown.rates, "rates-by-group")
if not is_target:
    with layout.fold("Do new people keep the gain?"):
        sections.servings_section(study, held, shown, first.variant)
    with layout.fold("The models and their training"):
        sections.training_controls(study, held, offer_training=not current)
if shown.is_binary and not is_target:
    with layout.fold("Beside other methods and baselines"):
        show_models(study, held, comparison, shown)
    if result.method.key in GRAPH_METHODS and shown.built_in:
        with layout.fold("Which part did the work"):
            sections.ablation_section(held)
with layout.fold("Every figure, and how to read them"):
    if shown.is_binary:
        sections.figures_table(shown)
    layout.bullets(shown.notes)

navigation.next_step("review", "Review and sign off")
