"""The Compare page's rule for saying yes: from a score, or to a share of the people."""

import streamlit as st

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.ui.state.held import CutOff, HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import controls

_RULES = {"threshold": "From a score", "share": "To a share of people"}


def choose_cut_off(study: Study, held: HeldRun, comparison: Comparison) -> Comparison:
    """The comparison under the rule that the visitor has set. Nothing is trained."""
    chosen = _chosen(held, comparison)
    rule, value = chosen.rule, getattr(chosen, chosen.rule)
    if (rule, value) == _rule_of(comparison):
        return comparison
    return study.memory.recall((comparison, rule, value), lambda: comparison.at(**{rule: value}))


def offer_cut_off(study: Study, held: HeldRun, shown: Comparison) -> None:
    chosen = _chosen(held, shown)
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        controls.tied(
            st.segmented_control, "Say yes", list(_RULES), format_func=_RULES.__getitem__,
            required=True, **controls.field_of(chosen, "rule"),
        )  # fmt: skip
        label = "Lowest score for a yes" if chosen.rule == "threshold" else "Share given a yes"
        tie = controls.field_of(chosen, chosen.rule)
        controls.tied(st.slider, label, 0.0, 1.0, step=0.01, width=320, **tie)
        if shown is not held.run.comparison:
            st.button(
                "Use these figures in the review" + " (voids the sign-off)" * held.is_signed,
                on_click=study.review_models, args=(held, shown), disabled=bool(held.active_jobs),
            )  # fmt: skip


def _chosen(held: HeldRun, comparison: Comparison) -> CutOff:
    if held.cut_off is None:
        share = comparison.share
        if share is None:
            share = round(float(comparison.labels.mean()), 2)
        held.cut_off = CutOff(_rule_of(comparison)[0], comparison.threshold, share)
    return held.cut_off


def _rule_of(comparison: Comparison) -> tuple[str, float]:
    if comparison.share is None:
        return "threshold", comparison.threshold
    return "share", comparison.share
