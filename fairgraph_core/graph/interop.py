"""A graph as other libraries hold it. Each library is imported only when it is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fairgraph_core.graph.data import GraphData
from fairgraph_core.graph.encoding import encode_for_training

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data


def node_table(graph: GraphData) -> pd.DataFrame:
    """The attributes, sensitive columns and label in one table."""
    return with_targets(graph.attributes, graph.targets)


def with_targets(attributes: pd.DataFrame, targets: pd.DataFrame) -> pd.DataFrame:
    """Both tables' columns. A sensitive column that debiasing altered gets a name of its own."""
    twice = attributes.columns.intersection(targets.columns)
    altered = {
        name: f"{name} (attribute)"
        for name in twice
        if not _spelled(attributes[name]).equals(_spelled(targets[name]))
    }
    attributes = attributes.rename(columns=altered)
    return pd.concat(
        [attributes, targets.drop(columns=attributes.columns, errors="ignore")], axis=1
    )


def to_pyg(graph: GraphData, weights: np.ndarray | None = None) -> Data:
    """The graph as Compare trains on it, with each attribute's channels times its weight."""
    import torch
    from torch_geometric.data import Data

    channels = encode_for_training(graph.attributes)
    values = channels.values
    if weights is not None:
        values = values * weights.astype(np.float32)[channels.owners]
    return Data(
        x=torch.from_numpy(values),
        edge_index=torch.from_numpy(np.stack(graph.adjacency.nonzero()).astype(np.int64)),
        y=torch.tensor(graph.label_codes, dtype=torch.long),
        sens=torch.tensor(graph.group_codes, dtype=torch.long),
    )


def to_networkx(graph: GraphData) -> nx.Graph:
    """The graph with attributes, sensitive columns and label on its nodes, where not missing."""
    import networkx as nx

    table = node_table(graph)
    ids = graph.ids.to_numpy(dtype=object)
    network = nx.Graph(name=graph.name)
    network.add_nodes_from(
        (node, {name: value for name, value in row.items() if pd.notna(value)})
        for node, row in zip(ids, table.to_dict("records"), strict=True)
    )
    network.add_edges_from(ids[graph.edges].tolist())
    return network


def _spelled(column: pd.Series) -> pd.Series:
    return column.astype("str").str.removesuffix(".0")
