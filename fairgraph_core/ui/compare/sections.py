"""The sections of the Compare page that follow its first screen."""

from collections.abc import Callable, Iterable
from functools import partial

import streamlit as st

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.measures import METRICS
from fairgraph_core.metrics.policy import SERVES
from fairgraph_core.model.protocol import BACKBONES, model_name
from fairgraph_core.reporting import charts, model_tables
from fairgraph_core.run import Run
from fairgraph_core.ui import steps
from fairgraph_core.ui.compare import tasks as training
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import activity, layout, verdict
from fairgraph_core.wording.policies import SERVINGS


def backbone_tabs(key: str, backbones: Iterable[str], view: Callable[[str], None]) -> None:
    layout.tabs(key, {BACKBONES.get(name, name): partial(view, name) for name in backbones})


def servings_section(study: Study, held: HeldRun, pair: Comparison, variant: str) -> None:
    layout.section(
        "Who keeps the gain",
        "For new people, the repair and the model are made again without those who are tested.",
    )
    if pair.also_served:
        layout.table(model_tables.by_serving(pair, variant), download="servings")
    if activity.show_job(tasks.NEW_PEOPLE, of=held) or pair.serves == SERVES:
        return
    asked = st.button("Score it in the other ways too", disabled=not pair.built_in)
    if asked and (job := tasks.score_new_people(study, held)):
        activity.follow(job)


def figures_table(shown: Comparison) -> None:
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


def other_task_sections(
    study: Study, held: HeldRun, seen: Run, pair: Comparison, variant: str
) -> None:
    """For a label with several classes, or a score."""
    layout.table(model_tables.leading_figures(pair.leading), download="models")
    layout.note(f"For {SERVINGS[pair.leading.serve]}, with 95% intervals. {pair.notes[0]}")
    layout.warn_of(pair.warnings)
    servings_section(study, held, pair, variant)
    verdict.show_groups(seen, verdict.summary_of(seen))


def ablation_section(held: HeldRun) -> None:
    layout.section(
        "Which part did the work",
        "The method again, once changing only the attributes (w/o-SD in the paper) and once only "
        "the edges (w/o-AD).",
    )
    ablation = held.ablation
    if activity.show_job(training.ABLATING, of=held):
        return
    if ablation is None:
        asked = st.button("Run the ablation")
    else:
        reason = "The result or the models' training has changed since."
        current = training.ablation_is_current(held, ablation)
        asked = not current and steps.out_of_date(reason, "Run the ablation again")
        view = partial(layout.draw, charts.ablation, ablation.table)
        backbone_tabs("ablated", ablation.table["backbone"], view)
        layout.offer_table(ablation.table, "ablation")
    if asked:
        activity.follow(training.run_ablation(held))
