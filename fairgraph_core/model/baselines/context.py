"""What a model is shown by a baseline: the groups too, or the attributes with group means removed.

Each function is fitted on a graph, and returns the function that encodes any people alike.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from fairgraph_core.graph import UNKNOWN, AttributedGraph
from fairgraph_core.graph.encoding import Channels, Encoder

Encode = Callable[[pd.DataFrame, pd.Series], Channels]
"""From attributes and groups to channels."""


def sensitive_attributes(graph: AttributedGraph) -> list[str]:
    """The attributes that are sensitive columns, kept at the user's wish."""
    sensitive = {graph.groups.name, *graph.targets.columns}
    label = None if graph.labels is None else graph.labels.name
    return [name for name in graph.attributes.columns if name in sensitive and name != label]


def with_groups(graph: AttributedGraph, unknown: Collection[str] = ()) -> Encode:
    """The graph's channels and then its groups', which replace any kept sensitive columns."""

    def joined(attributes: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
        others = attributes.drop(columns=sensitive_attributes(graph))
        left_out = groups.cat.categories.intersection(list(unknown))
        return pd.concat([others, groups.cat.remove_categories(left_out)], axis=1)

    encoder = Encoder.fit(joined(graph.attributes, graph.groups))
    return lambda attributes, groups: encoder.encode(joined(attributes, groups))


def without_group_means(graph: AttributedGraph) -> Encode:
    """The graph's channels with every group moved to the same mean, and standardised again.

    This is Fairlearn's CorrelationRemover. Nodes of unknown group stay as they are.
    """
    encoder = Encoder.fit(graph.attributes)
    values, codes = encoder.encode(graph.attributes).values, graph.group_codes
    known = codes != UNKNOWN
    means = pd.DataFrame(values[known]).groupby(codes[known]).mean().to_numpy()
    shifts = np.vstack([means - values[known].mean(axis=0, dtype=np.float64), 0 * means[0]])
    spread = (values - shifts[codes]).std(axis=0)
    # A channel that was only the group now holds rounding error, which scaling would restore.
    spread[spread < 1e-4] = np.inf

    def encode(attributes: pd.DataFrame, groups: pd.Series) -> Channels:
        channels = encoder.encode(attributes)
        moved = channels.values - shifts[groups.cat.set_categories(graph.group_names).cat.codes]
        return replace(channels, values=(moved / spread).astype(np.float32))

    return encode
