"""The Compare page's rule for saying yes: from a score, or to a share of the people."""

import streamlit as st

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.run import Run
from fairgraph_core.ui.state.workspace import CutOff, Workspace
from fairgraph_core.ui.widgets import controls

_RULES = {"threshold": "From a score", "share": "To a share of people"}


def choose_cut_off(workspace: Workspace, comparison: Comparison) -> Comparison:
    """The comparison under the rule that the visitor has set. Nothing is trained."""
    chosen = _chosen(workspace, comparison)
    rule, value = chosen.rule, getattr(chosen, chosen.rule)
    if (rule, value) == _rule_of(comparison):
        return comparison
    return workspace.remember((comparison, rule, value), lambda: comparison.at(**{rule: value}))


def offer_cut_off(workspace: Workspace, run: Run, shown: Comparison) -> None:
    chosen = _chosen(workspace, shown)
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        st.segmented_control(
            "Say yes", list(_RULES), format_func=_RULES.__getitem__, required=True,
            **controls.bound_to(chosen, "rule"),
        )  # fmt: skip
        label = "Lowest score for a yes" if chosen.rule == "threshold" else "Share given a yes"
        st.slider(label, 0.0, 1.0, step=0.01, width=320, **controls.bound_to(chosen, chosen.rule))
        if shown is not run.comparison:
            st.button(
                "Use this rule in the review", on_click=workspace.set_run,
                args=(run.with_comparison(shown),),
            )  # fmt: skip


def _chosen(workspace: Workspace, comparison: Comparison) -> CutOff:
    if workspace.cut_off is None:
        share = comparison.share
        if share is None:
            share = round(float(comparison.labels.mean()), 2)
        workspace.cut_off = CutOff(_rule_of(comparison)[0], comparison.threshold, share)
    return workspace.cut_off


def _rule_of(comparison: Comparison) -> tuple[str, float]:
    if comparison.share is None:
        return "threshold", comparison.threshold
    return "share", comparison.share
