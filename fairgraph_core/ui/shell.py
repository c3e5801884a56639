"""The frame of every page: navigation, and a sidebar with the current graph and running jobs."""

import streamlit as st

from fairgraph_core.ui import navigation
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.layout import ASSETS
from fairgraph_core.ui.widgets.text import plain

st.set_page_config(page_icon=ASSETS / "mark.svg", layout="wide", initial_sidebar_state=240)
st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "mark.svg", size="large")
st.html(ASSETS / "style.css")

page = st.navigation(
    [
        st.Page(navigation.script(name), title=name.title(), icon=icon, default=name == "home")
        for name, icon in navigation.ICONS.items()
    ]
)
st.set_page_config(page_title=f"{page.title} · FairGraph")

workspace = current_workspace()
with st.sidebar:
    with st.container(gap=None):
        if graph := workspace.graph:
            st.markdown(f"**{plain(graph.name)}**")
            st.caption(f"{graph.node_count:,} nodes · {graph.edge_count:,} edges")
            if run := workspace.current_run:
                st.caption(f"Debiased with {run.result.name}")
        else:
            st.caption("No graph yet")
    activity.show_running_jobs()
    if workspace.saving_problem:
        st.warning(plain(workspace.saving_problem), title="The run was not kept on disk")

with layout.errors_shown():
    page.run()
