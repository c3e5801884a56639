"""Setting a run beside other runs, the other method and the baselines."""

from functools import partial

import streamlit as st

from fairgraph_core._utils.words import counted
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.model.protocol import BASELINES
from fairgraph_core.reporting import charts
from fairgraph_core.review.consistency import variant_of
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.runs import results_table

_ADD = ":material/add:"
_FOR_TWO_GROUPS = ("fairgnn", "nifty")
_BASELINE_HELP = {
    "sensitive": "What happens when the model is simply given each node's group.",
    "means": "The simple remedy: take each group's mean out of every attribute.",
    "fairgnn": "A GNN trained against an adversary that guesses the group.",
    "nifty": "A GNN trained to ignore changes to the group and small changes to the graph.",
}


def show_models(study: Study, held: HeldRun, comparison: Comparison, shown: Comparison) -> None:
    """One click for each alternative. `shown` is `comparison` at the chosen cut."""
    layout.note("Each one is trained on the same folds and seeds.")
    offer = partial(st.button, icon=_ADD, disabled=held.busy(tasks.MODELS))
    results = [each.run.result for each in study.runs if each.run.result]
    names = {each: variant_of(comparison, each) for each in results}
    with layout.row():
        for key, method in study.usable_methods.items():
            untried = all(each.method.key != key for each in results)
            if untried and offer(method.name, help=method.summary):
                activity.follow(tasks.add_method(study, held, method))
        missing = [each for each, name in names.items() if name is None]
        if missing and offer(f"Your {counted(len(missing), 'other run')}"):
            activity.follow(tasks.add_models(study, held, *missing))
        for key, name in BASELINES.items():
            unsuited = key in _FOR_TWO_GROUPS and len(comparison.base_rates) != 2
            about = _BASELINE_HELP[key] + " It needs exactly two groups." * unsuited
            button = partial(offer, disabled=True) if unsuited else offer
            if name not in comparison.variants and button(name, help=about):
                activity.follow(tasks.add_models(study, held, baselines=[key]))
    activity.show_job(tasks.MODELS, tasks.ADDING, of=held)

    if len(comparison.variants) > 2:
        layout.draw(charts.metric_intervals, shown.leading, key="all_intervals")
    layout.draw(charts.utility_against_gap, shown.leading)
    compared = {name: each for each, name in names.items() if name is not None}
    if len(compared) > 1:
        results_table(compared)
