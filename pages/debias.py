"""Debias: choose a method, run it, and see what it changed."""

import pandas as pd
import streamlit as st

from fairgraph_core.mitigation.methods import GRAPH_METHODS, METHODS
from fairgraph_core.mitigation.result import Result
from fairgraph_core.reporting import change_tables, charts
from fairgraph_core.reporting import leads as wording
from fairgraph_core.reporting.summary import what_changed
from fairgraph_core.ui import navigation, steps
from fairgraph_core.ui.debias import target
from fairgraph_core.ui.debias.tuning_panel import show_tuning
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import TARGET
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.widgets import activity, controls, layout, verdict
from fairgraph_core.ui.widgets.downloads import offer_graph
from fairgraph_core.ui.widgets.runs import show_runs

FATES = {
    "name": ("Attribute", None),
    "fate": ("Fate", None),
    "weight": ("Weight", "%.2f"),
    "attribute_bias_before": ("Bias before", "%.3f"),
    "attribute_bias_after": ("Bias after", "%.3f"),
    "reason": ("Why", None),
}
WAYS = {key: method.name for key, method in METHODS.items()} | {TARGET: "Meet a target"}
WHAT_TO_EXPECT = """
**The defaults are a good start.**

- As they come, EDITS and transport repair never read the label. Sample weights do.
- It makes a new graph. Yours stays as it is.
- Most sliders can be moved afterwards, and the result follows without training again.
"""


def settings_card() -> None:
    method = study.method
    st.caption(method.summary)
    usable = method.key in study.usable_methods
    if not usable:
        layout.warn("As it is set, this method needs a label that is a yes or a no.")
    controls.setting_controls(
        study, "method", columns=1, highs={"masked": graph.attributes.shape[1] - 1},
        chosen=result.chosen if held and result and held.kind == method.key else None,
    )  # fmt: skip
    busy = study.busy(tasks.debiasing(method)) or not usable
    if st.button(f"Run {method.name}", type="primary", width="stretch", disabled=busy):
        activity.follow(tasks.debias(study))
    with st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall"):
        if method.key in GRAPH_METHODS and st.button(
            "Find good settings", type="tertiary", disabled=study.busy(tuning_slot),
            help="Tries many settings, and shows the best trade-offs of bias against change.",
        ):  # fmt: skip
            activity.follow(tasks.tune(study))
        with st.popover("Advanced", type="tertiary"):
            controls.seed_control(study, "seed")
            controls.advanced_controls(study, "method")


def live_curves(job: Job) -> None:
    if points := job.points.copy():
        layout.chart(charts.training_curves(pd.DataFrame(points)), f"live_curves-{job.title}")


def show_outcome() -> None:
    if held and held.run.search and study.kind == TARGET:
        layout.bullets(what_changed(held.run.debiased))
        verdict.show("groups", held.run)
        verdict.show("options", held.run)
        return
    if study.kind == TARGET:
        st.markdown(target.WHAT_TO_EXPECT)
        return
    if result is None:
        st.markdown(WHAT_TO_EXPECT)
        if study.audit is not None:
            layout.draw(charts.bias_against_floors, study.audit)
        return
    layout.bullets(what_changed(result))
    layout.draw(charts.bias_before_after, result)
    for note in result.notes:
        layout.note(note)


def distributions(result: Result) -> None:
    name = st.selectbox("Attribute", result.attributes["name"], width=320, key="debiased")
    layout.draw(charts.distributions_before_after, result, name)
    if name not in result.masked:
        st.markdown("**Spread along the edges, before debiasing**")
        layout.draw(charts.hop_distributions, graph, result.before, name, key="hops_before")
        st.markdown("**And after**")
        layout.draw(charts.hop_distributions, result.graph, result.after, name)


def attribute_changes(result: Result) -> None:
    layout.section("What happened to each attribute")
    changes = charts.value_changes if result.repaired else charts.attribute_weights
    views = {
        "Changes": lambda: layout.draw(changes, result),
        "Bias": lambda: layout.draw(charts.attribute_bias_before_after, result),
        "Distributions": lambda: distributions(result),
        "Table": lambda: layout.table(result.attributes, FATES, download="attributes"),
    }
    layout.tabs("attribute-changes", views)


def edge_changes(result: Result) -> None:
    if not result.edges_changed_share:
        layout.note("None was added or removed.")
        return
    layout.note(f"The changes come to {result.edges_changed_share:.1%} of the original edges.")
    views = {
        "By pair of groups": lambda: layout.draw(charts.edge_changes, result),
        "Degrees": lambda: layout.draw(charts.degree_distribution, graph, result.graph),
        "Table": lambda: layout.table(
            change_tables.links_by_group(result.edge_changes_by_group), download="edge-changes"
        ),
    }
    layout.tabs("edge-changes", views)


study = steps.need_graph("debias")
if job := tasks.revise_if_instant(study):
    activity.follow(job)
graph, held = study.graph, study.shown
result = held.run.result if held else None
tuning_slot = tasks.tuning_slot(study.method)

if held is None or result is None:
    layout.header("Debias", "This graph has not been debiased yet.")
elif held.run.search:
    verdict.header("Debias", held, held.run)
else:
    layout.header(f"Debias · Run {held.name}", result.headline, wording.bias_moves(result))

controls.tied(
    st.segmented_control, "Method", list(WAYS), format_func=WAYS.__getitem__, required=True,
    label_visibility="collapsed", key="method", assign=study.turn_to,
    value=TARGET if study.kind == TARGET else study.method.key,
)  # fmt: skip
settings, outcome = st.columns([5, 11], gap="large")
with settings.container(border=True):
    if study.kind == TARGET:
        target.target_card(study)
    else:
        settings_card()
with outcome:
    with st.container():
        activity.show_job(tuning_slot, tasks.TUNING, of=study)
        steps.show_new_results(study, live=live_curves)
        training = study.busy(
            tasks.SEARCHING if study.kind == TARGET else tasks.debiasing(study.method)
        )
        if held and result:
            steps.mark_if_out_of_date(study, held)
            if held.kind != study.kind != TARGET and not training:
                layout.note(f"{study.method.name} has not been run yet. This is run {held.name}.")
    if found := study.tunings.get(study.kind):
        worth_trying, made = st.tabs(["Settings worth trying", "Result"])
        with worth_trying:
            show_tuning(study, found)
        with made:
            show_outcome()
    elif not training:
        show_outcome()

if held and result:
    if result.masked or result.repaired or held.kind in GRAPH_METHODS:
        attribute_changes(result)
    if result.edges_changed_share or held.kind in GRAPH_METHODS:
        with layout.fold("What happened to the edges"):
            edge_changes(result)
    if held.run.search:
        verdict.show_trials(held.run.search)
    elif len(result.history):
        with layout.fold("How training went"):
            layout.draw(charts.training_curves, result.history)
    with layout.fold("Runs side by side"):
        show_runs(study, held)
    layout.section("Take the debiased graph with you")
    offer_graph(held.run)
    if graph.labels is None or held.run.search:
        navigation.next_step("review", "Review the changes")
    else:
        navigation.next_step("compare", "See what it does to a model")
