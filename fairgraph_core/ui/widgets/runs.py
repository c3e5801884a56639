"""A table of runs on one graph, side by side."""

from collections.abc import Mapping

import pandas as pd

from fairgraph_core.mitigation.result import Result
from fairgraph_core.reporting import leads as wording
from fairgraph_core.ui.widgets import layout

_COLUMNS = {
    "name": ("Run", None),
    "settings": ("Settings", None),
    "attribute_bias": ("Attribute bias left", "%.3f"),
    "structural_bias": ("Structural bias left", "%.3f"),
    "masked": ("Masked", "%d"),
    "values": ("Values changed, %", "%.1f"),
    "edges": ("Edges changed, %", "%.1f"),
}


def results_table(results: Mapping[str, Result]) -> None:
    rows = [
        {
            "name": name,
            "settings": wording.changed_settings(result.method),
            "attribute_bias": result.after.attribute_bias,
            "structural_bias": result.after.structural_bias,
            "masked": len(result.masked),
            "values": 100 * result.values_changed_share,
            "edges": 100 * result.edges_changed_share,
        }
        for name, result in results.items()
    ]
    layout.table(pd.DataFrame(rows), _COLUMNS, download="runs")
