"""The sidebar: which graph and run the pages show, and the jobs that are under way."""

import os
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TypeVar

import streamlit as st

from fairgraph_core._utils.devices import has_gpu_driver
from fairgraph_core._utils.resources import DEVICE_VARIABLE
from fairgraph_core._utils.words import join_words
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.workspace import Workspace
from fairgraph_core.ui.widgets import activity, controls
from fairgraph_core.ui.widgets.text import plain

Numbered = TypeVar("Numbered", bound=Study | HeldRun)


def show_sidebar(workspace: Workspace) -> None:
    with st.container(gap="xsmall"):
        if study := workspace.study:
            _graph(workspace, study)
            if held := study.shown:
                _run(study, held)
        else:
            st.caption("No graph yet")
    activity.show_running_jobs()
    if not workspace.shared and has_gpu_driver():
        _device()
    if workspace.keeper.problem:
        st.warning(plain(workspace.keeper.problem), title="The run was not kept on disk")


def _device() -> None:
    def choose(on: bool) -> None:
        os.environ[DEVICE_VARIABLE] = "auto" if on else "cpu"

    controls.tied(
        st.toggle, "Train large graphs on the graphics card", key="device", assign=choose,
        value=os.environ.get(DEVICE_VARIABLE) != "cpu",
        help="On the card, the same seed may not give exactly the same result.",
    )  # fmt: skip


def _graph(workspace: Workspace, study: Study) -> None:
    graph, several = study.graph, len(workspace.studies) > 1
    if several:
        _picker("Graph", workspace.studies, study, _graph_name, workspace.turn_to)
    else:
        st.markdown(f"**{plain(graph.name)}**")
    st.caption(f"{graph.node_count:,} nodes · {graph.link_count:,} edges")
    if several:
        with st.popover("Close this graph", type="tertiary", key=f"closing-{study.number}"):
            lost = join_words(["the results that are not on disk", *workspace.would_lose(study)])
            st.write(f"This discards {lost}.")
            st.button("Close it", on_click=workspace.close_study, args=(study,), type="primary")


def _run(study: Study, held: HeldRun) -> None:
    if len(study.runs) > 1:
        _picker("Run", study.runs, held, _run_name, study.pick)
    else:
        st.caption(plain(f"Run {_run_name(held)}"))
    if held.deleted:
        st.warning("This run has been deleted from the disk. Download it from Review to keep it.")


def _graph_name(study: Study) -> str:
    return f"{study.number}. {study.graph.name}"


def _run_name(held: HeldRun) -> str:
    return held.name + f", {held.run.status}" * held.is_signed


def _picker(
    label: str,
    choices: Sequence[Numbered],
    current: Numbered,
    name: Callable[[Numbered], str],
    choose: Callable[[Numbered], None],
) -> None:
    named = {name(each): each for each in sorted(choices, key=attrgetter("number"))}
    controls.tied(
        st.selectbox, label, list(named), key=f"shown-{label.lower()}", value=name(current),
        assign=lambda chosen: choose(named[chosen]),
    )  # fmt: skip
