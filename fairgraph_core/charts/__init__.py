"""Plotly figures, shared by the pages and the report.

With `private=True`, a figure leaves out whatever could rest on fewer than five people.
"""

from fairgraph_core.charts.audits import (
    attribute_ranking,
    bias_against_floors,
    group_mixing,
    hop_heat_map,
)
from fairgraph_core.charts.changes import (
    attribute_bias_before_after,
    attribute_weights,
    bias_before_after,
    edge_changes,
    training_curves,
    value_changes,
)
from fairgraph_core.charts.comparisons import group_rates, metric_intervals, utility_against_gap
from fairgraph_core.charts.experiments import ablation, frontier
from fairgraph_core.charts.histograms import (
    attribute_distribution,
    cumulative_curves,
    degree_distribution,
    distributions_before_after,
    hop_distributions,
)
from fairgraph_core.charts.networks import network

__all__ = [
    "ablation", "attribute_bias_before_after", "attribute_distribution", "attribute_ranking",
    "attribute_weights", "bias_against_floors", "bias_before_after", "cumulative_curves",
    "degree_distribution", "distributions_before_after", "edge_changes", "frontier",
    "group_mixing", "group_rates", "hop_distributions", "hop_heat_map", "metric_intervals",
    "network", "training_curves", "utility_against_gap", "value_changes",
]  # fmt: skip
