"""The inputs of the two baselines that give context: groups shown, and group means removed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fairgraph_core.graph import UNKNOWN, AttributedGraph
from fairgraph_core.graph.encoding import Channels, encode_for_training


def sensitive_attributes(graph: AttributedGraph) -> list[str]:
    """The attributes that are sensitive columns, kept at the user's wish."""
    sensitive = {graph.groups.name, *graph.targets.columns}
    label = None if graph.labels is None else graph.labels.name
    return [name for name in graph.attributes.columns if name in sensitive and name != label]


def with_groups(graph: AttributedGraph, groups: pd.Series | None = None) -> Channels:
    """The graph's channels and then its groups', which replace any kept sensitive columns."""
    others = graph.attributes.drop(columns=sensitive_attributes(graph))
    return encode_for_training(
        pd.concat([others, graph.groups if groups is None else groups], axis=1)
    )


def without_group_means(graph: AttributedGraph) -> Channels:
    """The graph's channels with every group moved to the same mean, and standardised again.

    This is Fairlearn's CorrelationRemover. Nodes of unknown group stay as they are.
    """
    channels = encode_for_training(graph.attributes)
    values, groups = channels.values, graph.group_codes
    known = groups != UNKNOWN
    means = pd.DataFrame(values[known]).groupby(groups[known]).mean().to_numpy()
    values[known] -= (means - values[known].mean(axis=0, dtype=np.float64))[groups[known]]
    spread = values.std(axis=0, dtype=np.float64)
    # A channel that was only the group now holds rounding error, which scaling would restore.
    values /= np.where(spread > 1e-4, spread, np.inf)
    return replace(channels, values=values)
