"""A graph put back into the shape of the torch-geometric `Data` that it was made from."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.data import UNKNOWN, GraphData
from fairgraph_core.graph.ties import arcs, entries

if TYPE_CHECKING:
    from torch import Tensor
    from torch_geometric.data import Data


def shaped_like(like: Data, graph: GraphData, factors: pd.Series) -> Data:
    """A copy of `like` with the graph's values and edges.

    A column of `x` that is not an attribute, such as a masked one or the sensitive one, is 0. New
    nodes are in no mask, have no label, and get the old ones' median for a blank. Edges have the
    weights that spread along them, and a made-up one gets the median edge's other values.
    """
    import torch

    x = getattr(like, "x", None)
    if x is None or x[0].numel() != len(graph.x_columns) or len(x) > graph.node_count:
        raise FairGraphError(
            "'like' must be the Data that this graph was made from, with from_pyg. "
            "For any other graph, call to_pyg() without it."
        )
    data, newcomers = copy(like), graph.node_count - len(x)
    edge_index = torch.as_tensor(arcs(graph.weights)[0], device=x.device)
    for key, value in like.items():
        if not isinstance(value, torch.Tensor) or key in ("x", "edge_index", "adj_t"):
            continue
        if like.is_edge_attr(key):
            data[key] = _for_edges(value, like.edge_index, edge_index, graph.node_count)
        elif like.is_node_attr(key):
            data[key] = torch.cat([value, _blanks(value, newcomers)])
    data.x, data.edge_index = _features(x, graph, factors), edge_index
    sources, targets = edge_index.cpu().numpy()
    weights = torch.as_tensor(entries(graph.weights, targets, sources), device=x.device)
    if graph.ties and graph.ties.weight in like:
        own = like[graph.ties.weight]
        weights = weights.to(own.dtype) if own.is_floating_point() else weights
        data[graph.ties.weight] = weights.reshape(-1, *own.shape[1:])
    if "adj_t" in like:
        size = [graph.node_count] * 2
        data.adj_t = torch.sparse_coo_tensor(edge_index.flip(0), weights, size).to_sparse_csr()
    if "num_nodes" in like:
        data.num_nodes = graph.node_count
    return data


def own_features(graph: GraphData, fills: Mapping[str, float]) -> np.ndarray:
    """The user's `x` in its own units, with `fills` for blanks. Any column not among them is 0."""
    values = np.zeros((graph.node_count, len(graph.x_columns)), dtype=np.float32)
    for index, name in enumerate(graph.x_columns):
        if name in fills:
            values[:, index] = graph.attributes[name].astype(float).fillna(fills[name])
    return values


def _features(own: Tensor, graph: GraphData, factors: pd.Series) -> Tensor:
    import torch

    flat = own.detach().to_dense().reshape(len(own), -1)
    constant = (flat == flat[0]).all(dim=0)
    values = np.tile(
        (flat[0] * constant).double().nan_to_num().cpu().numpy(), (graph.node_count, 1)
    )
    for index, name in enumerate(graph.x_columns):
        if name in graph.attributes:
            column = graph.attributes[name].astype(float) * factors[name]
            column[len(own) :] = column[len(own) :].fillna(column[: len(own)].median())
            values[:, index] = column
    fits = own.is_floating_point() or np.array_equal(values, values.round())
    x = torch.tensor(values, dtype=own.dtype if fits else torch.float32, device=own.device)
    return x.reshape(-1, *own.shape[1:])


def _blanks(value: Tensor, count: int) -> Tensor:
    blank = np.nan if value.is_floating_point() else UNKNOWN if value.is_signed() else 0
    return value.new_full((count, *value.shape[1:]), blank)


def _for_edges(value: Tensor, old: Tensor, new: Tensor, node_count: int) -> Tensor:
    """Each new edge's row of `value`: its own, or else that of its other direction."""
    keys = pd.Series(np.arange(old.shape[1]), (old[0] * node_count + old[1]).cpu().numpy())
    keys = keys[~keys.index.duplicated()]
    forth, back = (
        keys.reindex((one * node_count + other).cpu().numpy()).to_numpy()
        for one, other in (new, new.flip(0))
    )
    rows = np.nan_to_num(np.where(np.isnan(forth), back, forth), nan=-1)
    found = value[rows.astype(np.int64)]
    found[rows < 0] = value.double().median(dim=0).values.to(value.dtype)
    return found
