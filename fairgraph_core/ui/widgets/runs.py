"""The runs on one graph, side by side."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from fairgraph_core.mitigation.result import Result
from fairgraph_core.reporting import leads as wording
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import activity, layout

_COLUMNS = {
    "name": ("Run", None),
    "settings": ("Settings", None),
    "attribute_bias": ("Attribute bias left", "%.3f"),
    "structural_bias": ("Structural bias left", "%.3f"),
    "masked": ("Masked", "%d"),
    "values": ("Values changed, %", "%.1f"),
    "edges": ("Linked pairs changed, %", "%.1f"),
}


def results_table(results: Mapping[str, Result]) -> None:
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
        for name, result in results.items()
    ]
    layout.table(pd.DataFrame(rows), _COLUMNS, download="runs")


def show_runs(study: Study, held: HeldRun) -> None:
    """The runs so far, with the offer of each method that has not been run."""
    runs = sorted(study.runs, key=lambda each: each.number)
    if len(runs) > 1:
        results_table({each.name: each.run.result for each in runs if each.run.result})
    with layout.row():
        for key in [key for key in study.usable_methods if all(each.kind != key for each in runs)]:
            method = study.methods[key]
            if st.button(
                f"Run {method.name} beside it", icon=":material/add:", help=method.summary,
                disabled=study.busy(tasks.debiasing(method)),
            ):  # fmt: skip
                activity.follow(tasks.debias(study, method))
        for other in runs:
            if other is not held:
                st.button(f"Switch to run {other.number}", on_click=study.pick, args=(other,))
