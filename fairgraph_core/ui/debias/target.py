"""The Debias page's fourth way: state a target, and search for what meets it."""

import streamlit as st

from fairgraph_core.graph import BINARY
from fairgraph_core.metrics.policy import SERVES
from fairgraph_core.model.folds import TEST_SHARE
from fairgraph_core.model.protocol import BACKBONES
from fairgraph_core.ui import navigation
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import activity, controls, layout
from fairgraph_core.ui.widgets.policy import policy_controls

WHAT_TO_EXPECT = """
**State your rule, and see what meets it.**

- Some people are set aside first, such as your own test part.
- On the others, it tries doing nothing, masking, sample weights and, where people can be repaired,
  EDITS and transport repair.
- It takes the most accurate model that keeps to the limit, and checks that very model. You can
  then sign it, and score new people with it.
"""


def target_card(study: Study) -> None:
    if study.graph.task != BINARY:
        layout.note("A target is about who gets a yes, so it needs a label that is a yes or a no.")
        return
    if study.graph.labels is None:
        st.write("A target is about a model's decisions, so it needs a label.")
        navigation.link("data", "Load the graph with one")
        return
    policy_controls(study, study.graph, SERVES)
    if st.button("Search", type="primary", width="stretch", disabled=study.busy(tasks.SEARCHING)):
        activity.follow(tasks.search(study))
    with st.popover("Advanced", type="tertiary"):
        controls.tied(
            st.selectbox, "Model", list(dict.fromkeys([*BACKBONES, study.searched_backbone])),
            format_func=lambda name: BACKBONES.get(name, name),
            **controls.field_of(study, "searched_backbone"),
        )  # fmt: skip
        controls.seed_control(study, "seed")
        if study.graph.split is None:
            controls.setting_widget(TEST_SHARE, **controls.field_of(study, "test_share"))
