"""A run's summary, and what its verdict rests on."""

from functools import partial

import streamlit as st

from fairgraph_core.graph import BINARY
from fairgraph_core.reporting import charts, model_tables
from fairgraph_core.reporting.summary import Summary, summarise
from fairgraph_core.run import Run
from fairgraph_core.selection.search.found import Search
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import layout
from fairgraph_core.ui.widgets.text import plain


def summary_of(run: Run) -> Summary:
    evidence = ("summary", run.result, run.comparison, run.search, *run.second_columns)
    return current_workspace().remember(evidence, partial(summarise, run))


def show_key_figures(summary: Summary) -> None:
    grid = st.grid(4, min_column_width=150)
    for figure in summary.figures:
        with grid.container(border=True, gap=None, height="stretch"):
            st.metric(plain(figure.label), plain(figure.value))
            layout.note(figure.detail)


def show_parts(summary: Summary) -> None:
    with st.container(border=True, key="summary"):
        for title, sentences in summary.parts.items():
            question, answer = st.columns((1, 4))
            question.markdown(f"**{plain(title)}**")
            answer.markdown(plain(" ".join(sentences)))


def show_groups(run: Run, summary: Summary) -> None:
    if not (tables := list(model_tables.by_group_for(run, summary.brief))):
        return
    layout.section("Group by group", model_tables.BY_GROUP_EXPLAINED * (run.graph.task == BINARY))
    for place, (model, table) in enumerate(tables, start=1):
        st.markdown(f"**{plain(model)}**" + ", before → after" * (run.result is not None))
        layout.table(table, download=f"groups-{place}")


def show_alternatives(found: Search) -> None:
    if found.options is not None:
        layout.section("The options", model_tables.OPTIONS_EXPLAINED)
        layout.table(model_tables.options(found), download="options")
    if len(found.table) > 1:
        layout.section("What else was tried", "As measured before the check, on other people.")
        layout.draw(charts.trials, found)
        layout.table(model_tables.alternatives(found), download="best-trials")
        layout.offer_table(found.table, "trials", "Download every trial")
