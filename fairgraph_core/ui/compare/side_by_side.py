"""Setting a run beside other runs, the other method and the baselines."""

import pandas as pd
import streamlit as st

from fairgraph_core._utils.words import counted
from fairgraph_core.evaluation.protocol import BASELINES
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.mitigation.methods import METHODS
from fairgraph_core.reporting import charts
from fairgraph_core.reporting import leads as wording
from fairgraph_core.review.record import variant_of
from fairgraph_core.run import Run
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.workspace import Workspace
from fairgraph_core.ui.widgets import activity, layout

_ADD = ":material/add:"
_FOR_TWO_GROUPS = ("fairgnn", "nifty")
_BASELINE_HELP = {
    "sensitive": "What happens when the model is simply given each node's group.",
    "means": "The simple remedy: take each group's mean out of every attribute.",
    "fairgnn": "A GNN trained against an adversary that guesses the group.",
    "nifty": "A GNN trained to ignore changes to the group and small changes to the graph.",
}


def show_runs(workspace: Workspace, run: Run) -> None:
    """On Debias: the runs on this graph, with the offer of the method that has not been run."""
    layout.section("Runs side by side")
    if workspace.other_runs:
        runs = [run, *workspace.other_runs]
        _runs_table(runs, [f"{place}. {each.result.name}" for place, each in enumerate(runs, 1)])
    with layout.row():
        _offer_other_method(workspace, "debias", run)
        for place, other in enumerate(workspace.other_runs, start=2):
            st.button(f"Switch to run {place}", on_click=workspace.switch_to, args=(other,))
    activity.show_job("debias", tasks.RUNNING_BESIDE)


def show_models(workspace: Workspace, run: Run, comparison: Comparison, shown: Comparison) -> None:
    """On Compare: one click for each alternative. `shown` is `comparison` at the chosen cut."""
    layout.section("Beside the alternatives", "Each one is trained on the same folds and seeds.")
    busy = workspace.busy("compare")
    names = {each: variant_of(comparison, each.result) for each in (run, *workspace.other_runs)}
    with layout.row():
        _offer_other_method(workspace, "compare", run)
        missing = [each.result for each, name in names.items() if name is None]
        label = f"Your {counted(len(missing), 'other run')}"
        if missing and st.button(label, icon=_ADD, disabled=busy):
            activity.follow(tasks.add_models(workspace, run, comparison, *missing))
        for key, name in BASELINES.items():
            unsuited = key in _FOR_TWO_GROUPS and len(comparison.base_rates) != 2
            about = _BASELINE_HELP[key] + " It needs exactly two groups." * unsuited
            offered = name not in comparison.variants
            if offered and st.button(name, icon=_ADD, help=about, disabled=busy or unsuited):
                activity.follow(tasks.add_models(workspace, run, comparison, baselines=[key]))
    activity.show_job("compare", tasks.ADDING, tasks.RUNNING_BESIDE)

    if len(comparison.variants) > 2:
        layout.draw(charts.metric_intervals, shown, key="all_intervals")
    layout.draw(charts.utility_against_gap, shown)
    compared = {each: name for each, name in names.items() if name is not None}
    if len(compared) > 1:
        _runs_table(list(compared), list(compared.values()))


def _offer_other_method(workspace: Workspace, page: str, run: Run) -> None:
    tried = {each.result.method.key for each in (run, *workspace.other_runs)}
    for method in (each for key, each in METHODS.items() if key not in tried):
        label = method.name if page == "compare" else f"Run {method.name} beside it"
        if st.button(label, icon=_ADD, help=method.summary, disabled=workspace.busy(page)):
            activity.follow(tasks.run_beside(workspace, page, run, method()))


def _runs_table(runs: list[Run], names: list[str]) -> None:
    rows = [
        {
            "name": name,
            "settings": wording.changed_settings(result.method),
            "attribute_bias": result.after.attribute_bias,
            "structural_bias": result.after.structural_bias,
            "masked": len(result.masked),
            "values": 100 * result.values_changed_share,
            "edges": 100 * result.edges_changed_share,
        }
        for name, result in zip(names, (each.result for each in runs), strict=True)
    ]
    columns = {
        "name": ("Run", None),
        "settings": ("Settings", None),
        "attribute_bias": ("Attribute bias left", "%.3f"),
        "structural_bias": ("Structural bias left", "%.3f"),
        "masked": ("Masked", "%d"),
        "values": ("Values changed", "%.1f%%"),
        "edges": ("Edges changed", "%.1f%%"),
    }
    layout.table(pd.DataFrame(rows), columns)
