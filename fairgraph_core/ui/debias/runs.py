"""The Debias page's list of the runs on a graph."""

import streamlit as st

from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.runs import results_table


def show_runs(study: Study, held: HeldRun) -> None:
    """The runs so far, with the offer of each method that has not been run."""
    layout.section("Runs side by side")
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
