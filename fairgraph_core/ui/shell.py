"""The frame of every page: navigation, and a sidebar with the current graph and running jobs."""

import streamlit as st

from fairgraph_core.ui import navigation
from fairgraph_core.ui.sidebar import show_sidebar
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import layout
from fairgraph_core.ui.widgets.layout import ASSETS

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

with st.sidebar:
    show_sidebar(current_workspace())

with layout.errors_shown():
    page.run()
