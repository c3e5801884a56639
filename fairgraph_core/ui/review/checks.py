"""The questions that a reviewer can put to a result on the Review page."""

from functools import partial

import numpy as np
import streamlit as st

from fairgraph_core.io import is_number
from fairgraph_core.reporting.checks import restoring_effects, second_column_effect
from fairgraph_core.review.checks.lookup import look_up
from fairgraph_core.run import Run
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.tasks import REVIEW
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.text import plain

_MOST_UNCUT_VALUES = 6


def show_restoring(study: Study, held: HeldRun) -> None:
    """What putting each masked attribute back would do, or the offer to find out."""
    run = held.run
    if not run.debiased.masked or not run.graph.class_names:
        return
    with layout.fold("What if a masked attribute were put back?"):
        layout.note("A model is trained with each one in turn, on the same changed links.")
        _restoring(study, held)


def _restoring(study: Study, held: HeldRun) -> None:
    if effects := restoring_effects(held.run):
        layout.bullets(effects.values())
    elif not activity.show_job(REVIEW, tasks.RESTORING, of=held) and st.button(
        "Try each masked attribute", disabled=held.busy(REVIEW)
    ):
        activity.follow(tasks.check(study, held))


def show_look_up(run: Run) -> None:
    graph = run.graph
    node_id = st.text_input(
        "Look up one person's changes", key="review-look-up", width=320, icon=":material/search:",
        placeholder=f"Their id, such as {graph.ids[0]}",
    )  # fmt: skip
    if not node_id:
        return
    with layout.errors_shown():
        changes = look_up(run.debiased, node_id)
        st.markdown(plain(changes.headline))
        tables = {"changed-values": changes.values, "changed-links": changes.links}
        for column, (name, table) in zip(st.columns(2), tables.items(), strict=True):
            if len(table):
                with column:
                    layout.table(table, download=name)


def show_second_columns(study: Study, held: HeldRun) -> None:
    run = held.run
    for second in run.second_columns:
        effect = study.memory.recall(
            ("effect", second, run.comparison), partial(second_column_effect, run, second)
        )
        with st.container(border=True):
            icon = ":orange[:material/warning:] " * effect.worse
            st.markdown(f"{icon}**{plain(effect.headline)}**")
            layout.bullets(effect.details)
    if activity.show_job(REVIEW, tasks.CHECKING, of=held):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = _choose_column(run)
        clicked = st.button("Check this column", disabled=not column or held.busy(REVIEW))
    if clicked and column:
        activity.follow(tasks.check(study, held, column))


def _choose_column(run: Run) -> str | None:
    """A column, with a cut such as "age<40" if it holds many different numbers."""
    table = run.graph.attributes
    names = [name for name, column in table.items() if column.dtype.kind != "M"]
    names = [name for name in names if name != run.graph.groups.name and table[name].nunique() > 1]
    name = st.selectbox(
        "Second sensitive column", names, index=None, placeholder="Choose a column", width=320
    )
    if name is None or not is_number(table[name]) or table[name].nunique() <= _MOST_UNCUT_VALUES:
        return name
    values = table[name].dropna()
    middle = float(values[values > values.min()].quantile(0.5, interpolation="lower"))
    cut = st.number_input(
        "Divide people at", value=middle, step=1.0, format="%.10g", width=200,
        key=f"review-cut-{name}", help="Those under this value form one group, the rest another.",
    )  # fmt: skip
    return f"{name}<{np.format_float_positional(cut, trim='-')}"
