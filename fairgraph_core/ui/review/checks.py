"""The questions that a reviewer can put to a result on the Review page."""

from functools import partial

import numpy as np
import streamlit as st

from fairgraph_core.io import is_number
from fairgraph_core.reporting.checks import second_column_effect
from fairgraph_core.review.checks.lookup import look_up
from fairgraph_core.review.checks.retraining import restoring_effects
from fairgraph_core.run import Run
from fairgraph_core.ui.review import tasks as review_tasks
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.text import plain

_MOST_UNCUT_VALUES = 6


def show_restoring(run: Run) -> None:
    """What putting each masked attribute back would do, or the offer to find out."""
    workspace = current_workspace()
    if not run.result.masked or run.graph.labels is None:
        return
    layout.section(
        "What if a masked attribute were put back?",
        "A model is trained with each one in turn, on the same changed links.",
    )
    if run.restored is not None:
        layout.bullets(restoring_effects(run.result, run.restored).values())
    elif not activity.show_job("review", review_tasks.RESTORING) and st.button(
        "Try each masked attribute", disabled=workspace.busy("review")
    ):
        activity.follow(review_tasks.check_restoring(workspace, run))


def show_look_up(run: Run) -> None:
    graph = run.graph
    node_id = st.text_input(
        "Look up one person's changes", key="review-look-up", width=320, icon=":material/search:",
        placeholder=f"Their id, such as {graph.ids[0]}",
    )  # fmt: skip
    if not node_id:
        return
    with layout.errors_shown():
        changes = look_up(run.result, node_id)
        st.markdown(plain(changes.headline))
        for column, table in zip(st.columns(2), (changes.values, changes.links), strict=True):
            if len(table):
                column.dataframe(table, hide_index=True)


def show_second_columns(run: Run) -> None:
    workspace = current_workspace()
    for second in run.second_columns:
        effect = workspace.remember(
            ("effect", second, run.comparison), partial(second_column_effect, run, second)
        )
        with st.container(border=True):
            icon = ":orange[:material/warning:] " * effect.worse
            st.markdown(f"{icon}**{plain(effect.headline)}**")
            layout.bullets(effect.details)
    if activity.show_job("review", review_tasks.CHECKING):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = _choose_column(run)
        clicked = st.button("Check this column", disabled=not column or workspace.busy("review"))
    if clicked and column:
        activity.follow(review_tasks.check_second_column(workspace, run, column))


def _choose_column(run: Run) -> str | None:
    """A column, with a cut such as "age<40" if it holds many different numbers."""
    table = run.graph.attributes
    names = [name for name, column in table.items() if column.dtype.kind != "M"]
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
