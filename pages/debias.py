"""Debias: choose a method, run it, and see what it changed."""

import pandas as pd
import streamlit as st

from fairgraph_core.mitigation.methods import METHODS
from fairgraph_core.mitigation.result import Result
from fairgraph_core.reporting import charts
from fairgraph_core.reporting import leads as wording
from fairgraph_core.ui import navigation, steps
from fairgraph_core.ui.compare.side_by_side import show_runs
from fairgraph_core.ui.debias.tuning_panel import show_tuning, tuning_of_method
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, controls, layout
from fairgraph_core.ui.widgets.downloads import offer_downloads

FATES = {
    "name": ("Attribute", None),
    "fate": ("Fate", None),
    "weight": ("Weight", "%.2f"),
    "attribute_bias_before": ("Bias before", "%.3f"),
    "attribute_bias_after": ("Bias after", "%.3f"),
    "reason": ("Why", None),
}
WHAT_TO_EXPECT = """
**The defaults are a good start.**

- Debiasing reads the attributes, the edges and the groups, but never the label.
- It makes a new graph. Yours stays as it is.
- Most sliders can be moved afterwards, and the result follows without training again.
"""


def settings_card() -> None:
    method = workspace.method
    st.segmented_control(
        "Method", list(METHODS), format_func=lambda key: METHODS[key].name, required=True,
        width="stretch", label_visibility="collapsed",
        **controls.bound("method", method.key, workspace.choose_method),
    )  # fmt: skip
    st.caption(method.summary)
    controls.setting_controls(
        workspace, "method", columns=1, highs={"masked": graph.attributes.shape[1] - 1},
        chosen=run.result.chosen if run else None,
    )  # fmt: skip
    busy = workspace.busy("debias")
    if st.button(f"Run {method.name}", type="primary", width="stretch", disabled=busy):
        activity.follow(tasks.debias(workspace, graph))
    with st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall"):
        search_help = "Tries many settings, and shows the best trade-offs of bias against change."
        if st.button("Find good settings", type="tertiary", help=search_help, disabled=busy):
            activity.follow(tasks.tune(workspace, graph))
        with st.popover("Advanced", type="tertiary"):
            controls.seed_control(workspace, "seed")
            controls.advanced_controls(workspace, "method")


def live_curves(job: Job) -> None:
    if points := job.points.copy():
        layout.chart(charts.training_curves(pd.DataFrame(points)), "live_curves")


def show_outcome() -> None:
    if run is None:
        st.markdown(WHAT_TO_EXPECT)
        if workspace.audit is not None:
            layout.draw(charts.bias_against_floors, workspace.audit)
        return
    layout.draw(charts.bias_before_after, run.result)
    for note in run.result.notes:
        layout.note(note)
    if len(run.result.history):
        st.markdown("**How training went**")
        layout.draw(charts.training_curves, run.result.history)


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
        "Table": lambda: layout.table(result.attributes, FATES),
    }
    layout.tabs("attribute-changes", views)


def edge_changes(result: Result) -> None:
    if not result.edges_changed_share:
        layout.section("What happened to the edges", "None was added or removed.")
        return
    share = f"The changes come to {result.edges_changed_share:.1%} of the original edges."
    layout.section("What happened to the edges", share)
    views = {
        "By pair of groups": lambda: layout.draw(charts.edge_changes, result),
        "Degrees": lambda: layout.draw(charts.degree_distribution, graph, result.graph),
    }
    layout.tabs("edge-changes", views)


graph = steps.need_graph("debias")
workspace = current_workspace()
run = workspace.current_run
if job := tasks.revise_if_instant(workspace, graph):
    activity.follow(job)

if run is None:
    layout.header("Debias", "This graph has not been debiased yet.")
else:
    layout.header("Debias", run.result.headline, wording.bias_moves(run.result))

settings, outcome = st.columns([5, 11], gap="large")
with settings.container(border=True):
    settings_card()
with outcome:
    with st.container():
        steps.offer_last_run()
        activity.show_job("debias", tasks.REVISING, tasks.TUNING, tasks.RUNNING_DEMO)
        training = activity.show_job("debias", tasks.DEBIASING, live=live_curves)
        if run is not None:
            steps.mark_changed_settings(run)
    if found := tuning_of_method(workspace):
        worth_trying, made = st.tabs(["Settings worth trying", "Result"])
        with worth_trying:
            show_tuning(workspace, graph, found)
        with made:
            show_outcome()
    elif not training:
        show_outcome()

if run is not None:
    attribute_changes(run.result)
    edge_changes(run.result)
    show_runs(workspace, run)
    offer_downloads(run)
    if graph.labels is None:
        navigation.next_step("review", "Review the changes")
    else:
        navigation.next_step("compare", "See what it does to a model")
