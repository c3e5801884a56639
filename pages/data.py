"""Data: choose a graph or bring one, confirm its columns' roles, and see what was loaded."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from fairgraph_core._utils.words import counted
from fairgraph_core.datasets.registry import DATASETS
from fairgraph_core.graph.schema import Schema
from fairgraph_core.reporting import charts
from fairgraph_core.reporting import leads as wording
from fairgraph_core.ui import navigation
from fairgraph_core.ui.data import roles_form, sources
from fairgraph_core.ui.data import tasks as data_tasks
from fairgraph_core.ui.state.draft import Draft
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.text import plain

PREVIEW_ROWS = 6
PREVIEW_COLUMNS = 200


def preview(rows: pd.DataFrame, hide_index: bool = True) -> None:
    st.dataframe(rows.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS], placeholder="–", hide_index=hide_index)


def show_tables(draft: Draft) -> None:
    raw = draft.raw
    nodes, edges, columns = st.tabs(["Nodes", "Edges", "How each column is read"])
    with nodes:
        preview(raw.nodes)
    with edges:
        if raw.edges is None:
            st.caption("These files hold no edges.")
        else:
            preview(raw.edges)
    with columns:
        found = draft.check.suggestion.columns.values()
        counts = [(each.name, each.distinct, each.missing) for each in found]
        show_columns(draft.check.suggestion.schema, counts)


def show_columns(schema: Schema, counts: Sequence[tuple[str, int, int]] = ()) -> None:
    columns = [*schema.columns.items(), *schema.edge_columns.items()]
    rows = pd.DataFrame(
        [(name, each.role, each.reason or each.read_as) for name, each in columns],
        columns=["Column", "Role", "Read as, or why it is left out"],
    )
    if counts:
        figures = pd.DataFrame(counts, columns=["Column", "Distinct values", "Missing"])
        rows = rows.join(rows[: len(schema.columns)].merge(figures, how="left").iloc[:, -2:])
    layout.table(rows, download="columns")


def show_facts(facts: dict[str, str], *, apart: bool = False) -> None:
    between = "\n\n" if apart else "  \n"
    st.markdown(between.join(f"**{title}:** {plain(text)}" for title, text in facts.items()))


def show_loading() -> bool:
    """Show the page's job. Returns whether a graph is being loaded, and so none can be chosen."""
    with st.container():
        activity.show_job("data", data_tasks.READING)
        return activity.show_job("data", data_tasks.LOADING)


def confirm_roles(draft: Draft) -> None:
    if job := data_tasks.check_if_changed(workspace, draft):
        activity.follow(job)
    nodes = counted(len(draft.raw.nodes), "node")
    rows = 0 if draft.raw.edges is None else len(draft.raw.edges)
    edges = f"{counted(rows, 'row')} of edges" if rows else "no edges"
    roles = "those of your schema" if draft.raw.schema.columns else "suggestions"
    read = f"Read {nodes} and {edges}. The roles below are {roles}."
    layout.header("Data", "Check what each column is for.", read)
    with st.container(border=True, key="what-was-read"):
        st.subheader("What was read", anchor=False)
        show_facts(draft.check.suggestion.schema.facts())
        layout.warn_of(draft.cautions)
        roles_form.table_controls(workspace, draft)
    show_tables(draft)
    groups, label, links = st.columns(3, border=True)
    with groups:
        roles_form.group_controls(draft)
        roles_form.kind_control(workspace, draft)
    with label:
        roles_form.label_controls(draft)
    with links:
        roles_form.edge_controls(draft)
    with st.container():
        roles_form.degree_preview(workspace, draft)
    with st.expander("Column types, missing values and faults in the files"):
        roles_form.reading_controls(workspace, draft)
    with st.container():
        problem = draft.check.problem or draft.check.suggestion.doubt
        if problem and not workspace.has_tried("data", draft.options):
            layout.warn(problem)
        activity.show_job("data")
    with layout.row():
        roles_form.offer_loading(workspace, draft)
        st.button("Back", type="tertiary", on_click=workspace.leave_draft)


def offer_roles(study: Study) -> None:
    dataset = next((name for name in study.graph.source[:1] if name in DATASETS), None)
    if (study.draft or dataset) and st.button("Change the roles", icon=":material/edit:"):
        if study.draft is not None:
            workspace.draft = replace(study.draft)
            st.rerun()
        activity.follow(data_tasks.read(workspace, str(dataset)))


def show_graph(study: Study) -> None:
    graph = study.graph
    picture, facts = st.columns(2, gap="large")
    with picture:
        layout.draw(charts.network, graph)
    with facts:
        st.subheader("What was read", anchor=False)
        show_facts(graph.schema.facts() | wording.graph_facts(graph), apart=True)
        offer_roles(study)

    layout.warn_of(notice for notice in graph.notices if notice.warning)
    layout.bullets(each for each in graph.notices if not each.warning)
    with st.expander("Each column's role and type"):
        show_columns(graph.schema)
    layout.download(
        "Save how it was read", graph.schema.to_json, "schema.json",
        help="Upload this file with next month's, and they are read just as these were.",
    )  # fmt: skip
    layout.section("The first rows")
    first = slice(PREVIEW_ROWS)
    targets = graph.targets.drop(columns=graph.attributes.columns, errors="ignore")
    rows = pd.concat([targets[first], graph.attributes[first]], axis=1)
    preview(rows.set_index(graph.ids[first]), hide_index=False)


workspace = current_workspace()
if workspace.draft is not None:
    confirm_roles(workspace.draft)
elif workspace.study is None:
    layout.header("Data", "Choose a graph, or bring your own.")
    if not show_loading():
        sources.choose_source(workspace)
else:
    current = workspace.study
    layout.header("Data", wording.graph_finding(current.graph), current.graph.description)
    with st.container():
        if not show_loading():
            # A key for each graph, so that the choice folds away once it has been made.
            with st.expander("Choose another graph", key=f"sources-{current.number}"):
                sources.choose_source(workspace)
    show_graph(current)
    navigation.next_step("audit", "Audit this graph")
