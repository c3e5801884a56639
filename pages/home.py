"""Home: what FairGraph is, the demo in one click, and the runs kept on this machine."""

import streamlit as st

from fairgraph_core.ui import navigation
from fairgraph_core.ui.review import saved_runs
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, layout

WAYS_IN = {
    "data": ("Audit your own graph", "Find where its bias is, remove it, and see what that costs."),
    "review": ("Review a result", "See which attributes were masked and why, then decide."),
    "learn": ("Teach it", "Ten minutes on how a network alone can make a model unfair."),
}

workspace = current_workspace()

words, picture = st.columns([3, 2], gap="large", vertical_alignment="center")
picture.image(layout.ASSETS / "mixing.svg", width="stretch")
with words:
    layout.header(
        "FairGraph",
        "Find and remove bias in a graph before a model learns it.",
        "A graph neural network picks up bias from people's attributes, and from who is linked to "
        "whom. FairGraph measures both and takes out what it can. Then it trains the same models "
        "before and after, to show what changed and what it cost.",
    )
    if not (workspace.study and activity.show_job(tasks.RUNNING_DEMO, of=workspace.study)):
        with layout.row():
            if st.button("Run the demo", type="primary", icon=":material/play_arrow:"):
                activity.follow(tasks.run_demo(workspace), on="compare")
            st.caption("From the audit to a decision, on a made-up network of loan applicants.")

st.space("small")
for column, (page, (title, promise)) in zip(
    st.columns(3, border=True), WAYS_IN.items(), strict=True
):
    with column.container(key=f"way-in-{page}", gap="xsmall"):
        navigation.link(page, title)
        st.caption(promise)

layout.section("Recent runs")
saved_runs.list_kept_runs()
saved_runs.open_run_file()

navigation.next_step("data", "Choose a graph")
