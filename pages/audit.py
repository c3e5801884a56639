"""Audit: whether the graph is biased, and where."""

import streamlit as st

from fairgraph_core.reporting import charts
from fairgraph_core.reporting import leads as wording
from fairgraph_core.reporting.charts.audits import most_biased
from fairgraph_core.ui import navigation, steps
from fairgraph_core.ui.audit.pictures import main_pictures
from fairgraph_core.ui.audit.scores import offer_to_evaluate
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.widgets import activity, controls, layout


def measuring_controls() -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="medium"):
        controls.setting_controls(study, "audit_settings")
        with st.popover("Advanced"):
            controls.advanced_controls(study, "audit_settings")


def keep_open_tab() -> None:
    """Tabs have no `persist_state`."""
    st.session_state["open-audit-tab"] = st.session_state["audit-tabs"]


study = steps.need_graph("audit")
graph, audit = study.graph, study.audit

is_current = audit is not None and audit.settings == study.audit_settings
if is_current:
    study.dismiss(tasks.AUDITING)  # A slider may have been moved away and back.
elif not study.has_tried(tasks.AUDITING, study.audit_settings):
    activity.follow(tasks.audit(study))

if audit is None:
    layout.header("Audit", "This graph has not been audited yet.")
    if not activity.show_job(tasks.AUDITING, of=study):
        measuring_controls()
        if st.button("Run the audit", type="primary"):
            activity.follow(tasks.audit(study))
    st.stop()

title, detail, other_findings = wording.audit_finding(audit)
layout.header("Audit", title, detail)
with st.container():
    reason = "This audit was made with other settings."
    if not (activity.show_job(tasks.AUDITING, of=study) or is_current) and steps.out_of_date(
        reason, "Audit again"
    ):
        activity.follow(tasks.audit(study))

main_pictures(graph, audit)
layout.bullets(other_findings)
layout.warn_of(finding for finding in audit.findings if finding.warning)
with layout.fold("How bias is measured"):
    measuring_controls()

layout.section(
    "Which attributes carry it",
    "How far apart the groups are on each attribute (W₁), before and after it spreads along the "
    "edges. The noise floor is how far apart groups drawn at random would be.",
)
ranked, by_hop, figures, tests = st.tabs(
    ["Ranked", "Hop by hop", "Table", "Behind the verdict"], key="audit-tabs",
    default=st.session_state.get("open-audit-tab"), on_change=keep_open_tab,
)  # fmt: skip
with tests:
    layout.table(wording.evidence(audit), download="evidence")
with ranked:
    layout.draw(charts.attribute_ranking, audit)
with by_hop:
    layout.draw(charts.hop_heat_map, audit)
with figures:
    columns = {
        "name": ("Attribute", None),
        "attribute_bias": ("Attribute bias", "%.4f"),
        "attribute_floor": ("Attribute floor", "%.4f"),
        "attribute_flagged": ("Attribute stands out", None),
        "attribute_first": ("Between", None),
        "attribute_second": ("And", None),
        "structural_bias": ("Structural bias", "%.4f"),
        "structural_floor": ("Structural floor", "%.4f"),
        "structural_flagged": ("Structure stands out", None),
    }
    layout.table(audit.attributes, columns, download="audit")

layout.section(
    "One attribute up close",
    "At each hop, every node takes in its neighbours' values, as in a layer of a GNN.",
)
name = st.selectbox(
    "Attribute", most_biased(audit)["name"], width=320, key="audited-attribute",
    persist_state="session",
)  # fmt: skip
layout.draw(charts.hop_distributions, graph, audit, name)
with layout.row():
    st.caption("The area between the groups' cumulative curves is their distance, W₁.")
    hop = st.segmented_control(
        "Hop", range(audit.settings.hops + 1), default=0, required=True, key="audited-hop",
        format_func="Hop {}".format, label_visibility="collapsed", persist_state="session",
    )  # fmt: skip
layout.draw(charts.cumulative_curves, graph, audit, name, hop)

layout.section("Who is linked to whom")
mixing, degrees = st.columns(2, gap="large")
with mixing:
    layout.draw(charts.group_mixing, graph, audit)
with degrees:
    layout.draw(charts.degree_distribution, graph)

offer_to_evaluate(study)
navigation.next_step("debias", "Debias this graph")
