"""The Audit page's first screen: who is worse off, and whether through attributes or links."""

import streamlit as st

from fairgraph_core.bias.audit import Audit
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.reporting import charts
from fairgraph_core.ui.widgets import layout


def main_pictures(graph: AttributedGraph, audit: Audit) -> None:
    has_rates = "label_rate" in audit.groups
    *who, through = st.columns([2, 3] if has_rates else 1, gap="large")
    if has_rates:
        with who[0]:
            st.markdown("**Who is worse off?**")
            layout.draw(charts.label_rates, graph, audit)
    with through:
        st.markdown("**Through attributes or links?**")
        segregated = any(finding.kind == "segregation" for finding in audit.findings)
        if "links" in audit.evidence or (segregated and audit.verdict == "none"):
            layout.draw(charts.group_mixing, graph, audit, key="leading_mixing")
        else:
            layout.draw(charts.bias_against_floors, audit)
