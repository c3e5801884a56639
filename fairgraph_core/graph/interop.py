"""A graph as other libraries hold it. Each library is imported only when it is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.data import GraphData
from fairgraph_core.graph.encoding import Encoder
from fairgraph_core.graph.own_data import shaped_like
from fairgraph_core.graph.split import Split
from fairgraph_core.graph.ties import arcs, entries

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


def to_pyg(
    graph: GraphData,
    weights: np.ndarray | None = None,
    *,
    like: Data | GraphData | None = None,
    sample_weights: np.ndarray | None = None,
) -> Data:
    """The graph as Compare trains on it, with each attribute's channels times its weight."""
    import torch

    factors = pd.Series(1.0 if weights is None else weights, graph.attributes.columns)
    if like is None or isinstance(like, GraphData):
        encoder = encoder_of(like or graph)
        if lacking := [name for name in encoder.attributes if name not in graph.attributes]:
            raise FairGraphError(
                f"The graph has no column {quote_all(lacking)}, which the graph given as 'like' "
                "has. Load it with the same columns."
            )
        channels = encoder.encode(graph.attributes)
        x = channels.values * factors[encoder.attributes].to_numpy(np.float32)[channels.owners]
        labels = graph.label_codes if graph.true_scores is None else graph.true_scores
        data = pyg_data(x, graph.weights, labels, graph.group_codes, graph.split)
    else:
        data = shaped_like(like, graph, factors)
    if sample_weights is not None:
        data.sample_weights = torch.tensor(sample_weights, dtype=torch.float32).to(data.x.device)
    return data


def pyg_data(
    x: np.ndarray,
    weights: sparse.csr_array,
    labels: np.ndarray,
    groups: np.ndarray,
    split: Split | None,
) -> Data:
    import torch
    from torch_geometric.data import Data

    edge_index, edge_weight = arcs(weights)
    data = Data(
        x=torch.tensor(x),
        edge_index=torch.from_numpy(edge_index),
        edge_weight=None if edge_weight is None else torch.tensor(edge_weight),
        y=torch.tensor(labels, dtype=torch.float32 if labels.dtype.kind == "f" else torch.long),
        sens=torch.tensor(groups, dtype=torch.long),
    )
    if split is not None:
        masks = map(torch.tensor, (split.train, split.validation, split.test))
        data.train_mask, data.val_mask, data.test_mask = masks
    return data


def to_networkx(graph: GraphData) -> nx.Graph:
    """The graph with attributes, sensitive columns and label on its nodes, where not missing."""
    import networkx as nx

    table = pd.concat([node_table(graph), graph.kinds], axis=1)
    ids = graph.ids.to_numpy(dtype=object)
    network = (nx.DiGraph if graph.ties and graph.ties.directed else nx.Graph)(name=graph.name)
    network.add_nodes_from(
        (node, {name: value for name, value in row.items() if pd.notna(value)})
        for node, row in zip(ids, table.to_dict("records"), strict=True)
    )
    ends, cells = graph.edge_rows()
    if graph.ties and graph.ties.weight:  # Repeated rows become one edge, with their sum.
        cells[graph.ties.weight] = entries(graph.weights, ends[:, 1], ends[:, 0])
    for pair, row in zip(ids[ends].tolist(), cells.to_dict("index").values(), strict=True):
        network.add_edges_from([(*pair, {k: each for k, each in row.items() if pd.notna(each)})])
    return network


def encoder_of(graph: GraphData) -> Encoder:
    """The encoder that the graph carries from the one that it grew from, or else its own."""
    if graph.encoder is not None and graph.encoder.attributes == list(graph.attributes):
        return graph.encoder
    return Encoder.fit(graph.attributes)


def _spelled(column: pd.Series) -> pd.Series:
    return column.astype("str").str.removesuffix(".0")
