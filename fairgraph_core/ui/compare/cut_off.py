"""The Compare page's rule for saying yes: from a score, to a share of the people, or a policy's."""

import streamlit as st

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.policy import Policy
from fairgraph_core.ui.state.held import CutOff, HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import controls
from fairgraph_core.ui.widgets.policy import policy_controls

_RULES = {"threshold": "From a score", "share": "To a share of people", "policy": "Under a target"}


def choose_cut_off(study: Study, held: HeldRun, comparison: Comparison) -> Comparison:
    """The comparison under the rule that the visitor has set. Nothing is trained."""
    if held.run.search is not None or not comparison.is_binary:
        return comparison
    chosen = _chosen(study, held, comparison)
    rule, value = chosen.rule, getattr(chosen, chosen.rule)
    if (rule, value) == _rule_of(comparison):
        return comparison

    def ruled() -> Comparison:
        if rule == "policy":
            return comparison.under(value)
        return comparison.under(None).at(**{rule: value})

    return study.memory.recall((comparison, rule, value), ruled)


def offer_cut_off(study: Study, held: HeldRun, shown: Comparison) -> None:
    chosen = _chosen(study, held, shown)
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        controls.tied(
            st.segmented_control, "Say yes", list(_RULES), format_func=_RULES.__getitem__,
            required=True, **controls.field_of(chosen, "rule"),
        )  # fmt: skip
        if chosen.rule != "policy":
            label = "Lowest score for a yes" if chosen.rule == "threshold" else "Share given a yes"
            tie = controls.field_of(chosen, chosen.rule)
            controls.tied(st.slider, label, 0.0, 1.0, step=0.01, width=320, **tie)
        if shown is not held.run.comparison:
            st.button(
                "Use these figures in the review" + " (voids the sign-off)" * held.is_signed,
                on_click=study.review_models, args=(held, shown), disabled=bool(held.active_jobs),
            )  # fmt: skip
    if chosen.rule == "policy":
        policy_controls(chosen, study.graph, shown.serves, columns=3)


def _chosen(study: Study, held: HeldRun, comparison: Comparison) -> CutOff:
    if held.cut_off is None:
        share = comparison.share
        if share is None:
            share = round(
                float((comparison.labels == 1).sum() / max((comparison.labels >= 0).sum(), 1)), 2
            )
        policy = comparison.policy or study.policy
        held.cut_off = CutOff(_rule_of(comparison)[0], comparison.threshold, share, policy)
    return held.cut_off


def _rule_of(comparison: Comparison) -> tuple[str, float | Policy]:
    if comparison.policy is not None:
        return "policy", comparison.policy
    if comparison.share is None:
        return "threshold", comparison.threshold
    return "share", comparison.share
