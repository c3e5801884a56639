"""Compare: the same models, trained before and after debiasing."""

import streamlit as st

from fairgraph_core import charts
from fairgraph_core.evaluation.metrics import METRICS
from fairgraph_core.evaluation.protocol import BACKBONES, ORIGINAL, PRESETS
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.wording import model_name, points
from fairgraph_core.ui import activity, controls, layout, navigation, steps, tasks, wording
from fairgraph_core.ui.cut_off import choose_cut_off, offer_cut_off
from fairgraph_core.ui.side_by_side import show_models
from fairgraph_core.ui.text import plain
from fairgraph_core.ui.visitors import current_workspace

BADGES = {"better": "green", "worse": "red", wording.COLLAPSED: "red"}


def training_controls(offer_training: bool) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown("**Models**", width="content")
        st.pills(
            "Models", list(BACKBONES), selection_mode="multi", format_func=backbone_name,
            label_visibility="collapsed", width="content",
            **controls.bound_to(workspace, "backbones"),
        )  # fmt: skip
        st.space("stretch")
        with st.popover("Advanced", type="tertiary"):
            with st.container(horizontal=True, vertical_alignment="bottom"):
                controls.seed_control(workspace, "training_seed")
                paper = (workspace, "protocol", PRESETS["paper"])
                st.button("Use the EDITS paper's protocol", on_click=setattr, args=paper)
            controls.setting_controls(workspace, "protocol")
            controls.advanced_controls(workspace, "protocol")
        if offer_training and st.button("Train and compare", type="primary"):
            activity.follow(tasks.compare(workspace, run))


def backbone_name(backbone: str) -> str:
    return plain(BACKBONES.get(backbone, backbone))


def model_cards(pair: Comparison, variant: str, outcomes: dict[str, str]) -> None:
    changes = pair.changes.set_index(["backbone", "metric"])
    grid = st.grid(max(len(outcomes), 3), min_column_width=200)
    for backbone, outcome in outcomes.items():
        gap, chances, auc = (
            "{} → {}".format(*map(points, changes.loc[(backbone, metric), ["before", "after"]]))
            for metric in ("delta_sp", "delta_eo", "auc")
        )
        with grid.container(border=True, gap=None):
            badge = f":{BADGES.get(outcome, 'gray')}-badge[{outcome}]"
            sentence = plain(pair.headlines[variant, backbone])
            st.metric(f"**{backbone_name(backbone)}** {badge}", f"ΔSP {gap}", help=sentence)
            st.caption(f"ΔEO {chances} · AUC {auc}")


def figures_table(shown: Comparison) -> None:
    rows = shown.table
    percent = (100 * rows[list(METRICS)]).assign(
        model=list(map(model_name, rows["variant"], rows["backbone"]))
    )
    columns = {"model": ("Model", None)} | {key: (name, "%.1f") for key, name in METRICS.items()}
    layout.table(percent, columns)


def ablation_section(comparison: Comparison) -> None:
    layout.section(
        "Which part did the work",
        "The method again, once changing only the attributes (w/o-SD in the paper) and once only "
        "the edges (w/o-AD).",
    )
    if ablation := workspace.ablation:
        trained = list(ablation.table["backbone"].unique())
        for tab, name in zip(st.tabs(list(map(backbone_name, trained))), trained, strict=True):
            with tab:
                layout.draw(charts.ablation, ablation.table, name, key=f"ablation-{name}")
    elif not activity.show_job("compare", tasks.ABLATING) and st.button(
        "Run the ablation", disabled=workspace.busy("compare")
    ):
        activity.follow(tasks.run_ablation(workspace, run, comparison))


workspace = current_workspace()
if workspace.graph is not None and workspace.graph.labels is None:
    layout.header(
        "Compare",
        "This graph has no label, so there is nothing for a model to predict.",
        "Everything else works without one.",
    )
    navigation.link("data", "Load it again with a label")
    navigation.next_step("review", "Review the changes")
    st.stop()

run = steps.need_run("compare")
comparison, variant = run.comparison, run.variant
if comparison is None or variant is None:
    layout.header(
        "Compare",
        "No model has been trained on this result yet.",
        f"Each model is trained on the original graph and on the one from {run.result.name}, with "
        "the same folds and seeds, and is tested on nodes whose labels it never saw.",
    )
    steps.mark_changed_settings(run)
    activity.show_job("compare")
    if not (workspace.busy("compare") or activity.show_job("debias", *tasks.NEW_RESULT)):
        training_controls(offer_training=True)
    navigation.next_step("review", "Review the changes")
    st.stop()

shown = choose_cut_off(workspace, comparison)
others = [name for name in shown.variants if name not in (ORIGINAL, variant)]
pair = workspace.remember(("pair", shown), lambda: shown.without(*others)) if others else shown
outcomes = wording.gap_outcomes(pair, variant)

layout.header(
    "Compare",
    wording.comparison_finding(list(outcomes.values())),
    f"The gap is ΔSP: how far apart the groups' chances of a yes are, in points, before and after "
    f"{run.result.name}.",
)
with st.container():
    steps.mark_changed_settings(run)
    activity.show_job("debias", *tasks.NEW_RESULT)
    current = activity.show_job("compare", tasks.COMPARING) or tasks.trained_as_set(
        workspace, comparison
    )
    if not current and steps.out_of_date(
        "The models or their training have changed.", "Train again"
    ):
        activity.follow(tasks.compare(workspace, run))
model_cards(pair, variant, outcomes)
layout.draw(charts.metric_intervals, pair)
with st.container():
    for warning in shown.warnings:
        layout.warn(warning)
training_controls(offer_training=not current)

layout.section("Who gets a yes", "Moving this rule trains nothing. All but the ablation follow it.")
offer_cut_off(workspace, run, shown)
for tab, backbone in zip(st.tabs(list(map(backbone_name, outcomes))), outcomes, strict=True):
    with tab:
        layout.draw(charts.group_rates, pair, backbone, key=f"rates-{backbone}")
        st.caption(plain(pair.headlines[variant, backbone]))

show_models(workspace, run, comparison, shown)
ablation_section(comparison)

layout.section("Every figure", "In percent, or percentage points.")
figures_table(shown)
with st.expander("How to read these figures"):
    layout.bullets(shown.notes)

navigation.next_step("review", "Review and sign off")
