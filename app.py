"""The FairGraph app. Start it with `streamlit run app.py`, or `fairgraph app` from any folder."""

import streamlit as st

from fairgraph_core.ui import server

app = st.App(
    server.SHELL,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=server.show_error,
)
