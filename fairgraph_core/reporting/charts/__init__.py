"""Plotly figures for the pages. Each takes the users' text as it is, and escapes it."""

from fairgraph_core.reporting.charts.audits import (
    attribute_ranking,
    bias_against_floors,
    group_mixing,
    hop_heat_map,
    label_rates,
)
from fairgraph_core.reporting.charts.changes import (
    attribute_bias_before_after,
    attribute_weights,
    bias_before_after,
    edge_changes,
    training_curves,
    value_changes,
)
from fairgraph_core.reporting.charts.comparisons import (
    group_rates,
    metric_intervals,
    utility_against_gap,
)
from fairgraph_core.reporting.charts.experiments import (
    ablation,
    batches,
    frontier,
    frontier_scores,
    trials,
)
from fairgraph_core.reporting.charts.explanations import waterfall
from fairgraph_core.reporting.charts.histograms import (
    cumulative_curves,
    degree_distribution,
    degree_preview,
    distributions_before_after,
    hop_distributions,
)
from fairgraph_core.reporting.charts.networks import network

__all__ = [
    "ablation",
    "attribute_bias_before_after",
    "attribute_ranking",
    "attribute_weights",
    "batches",
    "bias_against_floors",
    "bias_before_after",
    "cumulative_curves",
    "degree_distribution",
    "degree_preview",
    "distributions_before_after",
    "edge_changes",
    "frontier",
    "frontier_scores",
    "group_mixing",
    "group_rates",
    "hop_distributions",
    "hop_heat_map",
    "label_rates",
    "metric_intervals",
    "network",
    "training_curves",
    "trials",
    "utility_against_gap",
    "value_changes",
    "waterfall",
]
