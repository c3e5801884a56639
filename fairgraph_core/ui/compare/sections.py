"""The sections of the Compare page that are folded away."""

from collections.abc import Callable, Iterable
from functools import partial

import streamlit as st

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.measures import METRICS
from fairgraph_core.metrics.policy import SERVES
from fairgraph_core.model.protocol import BACKBONES, PRESETS, model_name
from fairgraph_core.reporting import charts, model_tables
from fairgraph_core.ui import steps
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import activity, controls, layout
from fairgraph_core.wording.effects import Effect
from fairgraph_core.wording.names import SERVINGS


def backbone_tabs(key: str, backbones: Iterable[str], view: Callable[[str], None]) -> None:
    layout.tabs(key, {BACKBONES.get(name, name): partial(view, name) for name in backbones})


def training_controls(study: Study, held: HeldRun, offer_training: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.tied(
            st.pills, "Models", list(BACKBONES), selection_mode="multi",
            format_func=BACKBONES.__getitem__, width="content",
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
        busy = held.busy(tasks.MODELS)
        if not study.backbones:
            layout.note("Choose at least one model.")
        elif offer_training and st.button("Train and compare", type="primary", disabled=busy):
            activity.follow(tasks.compare(study, held))


def group_rates(shown: Comparison, effect: Effect) -> None:
    layout.draw(charts.group_rates, effect.board, effect.backbone)
    layout.note(shown.headlines[effect.variant, effect.backbone])


def servings_section(study: Study, held: HeldRun, shown: Comparison, variant: str) -> None:
    layout.note("For new people, the repair and the model are made again without those tested.")
    if shown.also_served:
        layout.table(model_tables.by_serving(shown, variant), download="servings")
    if activity.show_job(tasks.NEW_PEOPLE, of=held) or shown.serves == SERVES:
        return
    asked = st.button("Score it in the other ways too", disabled=not shown.built_in)
    if asked and (job := tasks.score_new_people(study, held)):
        activity.follow(job)


def figures_table(shown: Comparison) -> None:
    layout.note("In percent, or percentage points.")
    rows = shown.table.sort_values(
        "backbone", key=lambda names: names.factorize()[0], kind="stable"
    )
    percent = (100 * rows[list(METRICS)]).assign(
        model=list(map(model_name, rows["variant"], rows["backbone"])),
        serve=rows["serve"].map(SERVINGS),
    )
    columns: dict[str, tuple[str, str | None]] = {"model": ("Model", None), "serve": ("For", None)}
    columns |= {key: (name, "%.1f") for key, name in METRICS.items()}
    layout.table(percent, columns, download="models")
    layout.offer_table(shown.table, "models-with-intervals", "Download them with their intervals")


def ablation_section(held: HeldRun) -> None:
    layout.note(
        "The method again, once changing only the attributes (w/o-SD in the paper) and once only "
        "the edges (w/o-AD)."
    )
    ablation = held.ablation
    if activity.show_job(tasks.ABLATING, of=held):
        return
    if ablation is None:
        asked = st.button("Run the ablation")
    else:
        reason = "The result or the models' training has changed since."
        current = tasks.ablation_is_current(held, ablation)
        asked = not current and steps.out_of_date(reason, "Run the ablation again")
        view = partial(layout.draw, charts.ablation, ablation.table)
        backbone_tabs("ablated", ablation.table["backbone"], view)
        layout.offer_table(ablation.table, "ablation")
    if asked:
        activity.follow(tasks.run_ablation(held))
