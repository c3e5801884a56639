"""Compare: the same models, trained before and after debiasing."""

from functools import partial

import streamlit as st

from fairgraph_core.evaluation.outcomes import Outcome, narrowed_to, outcomes
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.changes import COLLAPSED
from fairgraph_core.mitigation.methods import GRAPH_METHODS
from fairgraph_core.model.protocol import BACKBONES, PRESETS
from fairgraph_core.reporting import charts
from fairgraph_core.reporting import leads as wording
from fairgraph_core.review.record import variant_of
from fairgraph_core.run import Run
from fairgraph_core.ui import navigation, steps
from fairgraph_core.ui.compare import sections
from fairgraph_core.ui.compare import tasks as training
from fairgraph_core.ui.compare.cut_off import choose_cut_off, offer_cut_off
from fairgraph_core.ui.compare.side_by_side import show_models
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, controls, layout, verdict
from fairgraph_core.ui.widgets.text import plain
from fairgraph_core.wording.figures import points
from fairgraph_core.wording.policies import SERVINGS

BADGES = {"better": "green", "worse": "red", "mixed": "orange", COLLAPSED: "red"}


def training_controls(offer_training: bool) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown("**Models**", width="content")
        controls.tied(
            st.pills, "Models", list(BACKBONES), selection_mode="multi",
            format_func=BACKBONES.__getitem__, label_visibility="collapsed", width="content",
            **controls.field_of(study, "backbones"),
        )  # fmt: skip
        st.space("stretch")
        with st.popover("Advanced", type="tertiary"):
            with st.container(horizontal=True, vertical_alignment="bottom"):
                controls.seed_control(study, "training_seed")
                paper = (study, "protocol", PRESETS["paper"])
                st.button("Use the EDITS paper's protocol", on_click=setattr, args=paper)
            controls.setting_controls(study, "protocol")
            controls.advanced_controls(study, "protocol")
        if offer_training and st.button("Train and compare", type="primary", disabled=busy):
            activity.follow(training.compare(study, held))


def group_rates(pair: Comparison, variant: str, backbone: str) -> None:
    layout.draw(charts.group_rates, pair.leading, backbone)
    layout.note(pair.headlines[variant, backbone])


def model_cards(models: list[Outcome]) -> None:
    grid = st.grid(max(len(models), 3), min_column_width=230)
    for each in models:
        gap, chances, auc = (
            f"{points(change.before)} → {points(change.after)}"
            for change in (each.parity, each.opportunity, each.auc)
        )
        with grid.container(border=True, gap=None):
            badge = f":{BADGES.get(each.verdict, 'gray')}-badge[{each.verdict}]"
            st.metric(f"**{plain(each.model)}** {badge}", f"ΔSP {gap}")
            st.caption(f"ΔEO {chances} · AUC {auc}")


def show_target() -> None:
    """The latest search for a target on this graph, unless it is the run in view."""
    other = next((each for each in study.runs if each.run.search), None)
    if other is None or other is held or (found := other.run.search) is None:
        return
    with st.container(
        border=True, horizontal=True, vertical_alignment="center", key="target-found"
    ):
        st.markdown(f"**{plain(found.findings[0])}**  \n{plain(found.gist)}", width="stretch")
        if st.button("See what was found", type="primary"):
            study.pick(other)
            navigation.go_to("review")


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

audit = workspace.study.audit if workspace.study else None
steps.wait_for(
    "compare", workspace.study, tasks.RUNNING_DEMO, "Debiasing a made-up lending network.",
    f"The audit's verdict: {audit.headline}" if audit else "",
)  # fmt: skip
study, held = steps.need_run("compare")
if held.run.result is None:
    layout.header("Compare", "This run holds a model's scores, so there is no before and after.")
    navigation.link("debias", "Debias this graph")
    navigation.next_step("review", "Review the scores")
    st.stop()
result, comparison, busy = held.run.result, held.comparison, held.busy(training.MODELS)
variant = variant_of(comparison, result) if comparison else None

if comparison is None or variant is None:
    layout.header(
        "Compare",
        "No model has been trained on this result yet.",
        f"Each model is trained on the original graph and on the one from {result.name}, with "
        "the same folds and seeds, and is tested on nodes whose labels it never saw.",
    )
    steps.mark_if_out_of_date(study, held)
    steps.show_new_results(study)
    if not activity.show_job(training.MODELS, of=held):
        training_controls(offer_training=True)
    navigation.next_step("review", "Review the changes")
    st.stop()

shown = choose_cut_off(study, held, comparison)
pair = workspace.remember(("pair", shown), partial(narrowed_to, shown, variant))
seen = workspace.remember(("seen", shown, result), lambda: Run(study.graph, result, shown))
lead, rest = wording.lead_and_rest(verdict.summary_of(seen).headline)
layout.header("Compare", lead, rest)
with st.container():
    steps.mark_if_out_of_date(study, held)
    steps.show_new_results(study)
    current = activity.show_job(training.MODELS, training.COMPARING, of=held)
    current = current or study.trained_as_set(comparison)
    reason = "The models or their training have changed."
    if not current and steps.out_of_date(reason, "Train again", disabled=busy):
        activity.follow(training.compare(study, held))
if not shown.is_binary:
    sections.other_task_sections(study, held, seen, pair, variant)
    training_controls(offer_training=not current)
    navigation.next_step("review", "Review and sign off")
    st.stop()

models = outcomes(pair, variant)
show_target()
model_cards(models)
layout.note(
    f"For {SERVINGS[pair.leading.serve]}, before and after {result.name}. ΔSP is how far apart the "
    "groups' chances of a yes are, in points. ΔEO is that gap among those whose true outcome is "
    "the favourable one, and AUC is how well a model predicts."
)
layout.draw(charts.metric_intervals, pair.leading)
layout.warn_of(shown.warnings)
training_controls(offer_training=not current)
sections.servings_section(study, held, pair, variant)

layout.section("Who gets a yes", "Moving this rule trains nothing. All but the ablation follow it.")
offer_cut_off(study, held, shown)
sections.backbone_tabs(
    "rates", (each.parity.backbone for each in models), partial(group_rates, pair, variant)
)

layout.offer_table(shown.rates, "rates-by-group")

show_models(study, held, comparison, shown)
if result.method.key in GRAPH_METHODS:
    sections.ablation_section(held)

layout.section("Every figure", "In percent, or percentage points.")
sections.figures_table(shown)
with st.expander("How to read these figures"):
    layout.bullets(shown.notes)

navigation.next_step("review", "Review and sign off")
