"""Graphs that are already in memory. They take the same path as files, and are never changed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import UNKNOWN, AttributedGraph, Split
from fairgraph_core.graph.matching import as_array
from fairgraph_core.graph.schema import ROW_NUMBERS
from fairgraph_core.io.cells import as_text, tidy_frame, with_index
from fairgraph_core.io.files_to_tables import read_schema, with_features
from fairgraph_core.io.limits import check_table
from fairgraph_core.io.names import unique_names
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph
from fairgraph_core.io.readers.records import graph_from_records, noting_unused
from fairgraph_core.io.shaping.rows import with_nominations
from fairgraph_core.io.shaping.stacking import of_kinds, one_below_another
from fairgraph_core.io.tables_to_graph import build_graph

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data

_KIND = "kind"
_MASKS = {"train_mask": "train", "val_mask": "validation", "test_mask": "test"}
_READ_KEYS = ("x", "edge_index", "adj_t", "edge_weight", "edge_attr", "num_nodes", *_MASKS)


def from_pandas(
    nodes: pd.DataFrame | Mapping[str, pd.DataFrame],
    edges: Any = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> AttributedGraph:
    """Make a graph from a DataFrame of nodes, and a DataFrame or list of pairs of ids.

    The ids may be a column or the index. `nodes` may also map each kind of node to its frame.
    `options` are those of `load`.

    Args:
        nodes: A frame, or a mapping from each kind of node to its frame.
        edges: A frame, or a list of pairs of ids.
        progress, **options: As for `load`.

    Returns:
        The graph.

    Examples:
        >>> people = pd.DataFrame({"id": list("abcd"), "sex": list("ffmm"), "age": [31, 45, 27, 9]})
        >>> from_pandas(people, [("a", "b"), ("b", "c")], sensitive="sex")
        <AttributedGraph 'graph': 4 nodes, 2 edges, 1 attributes, 2 groups>
    """
    raw = RawGraph(nodes=pd.DataFrame(), edges=None if edges is None else edge_table(edges))
    if not isinstance(nodes, Mapping):
        return _build(replace(raw, nodes=node_table(nodes)), options, progress)
    tables = {str(kind): node_table(table) for kind, table in nodes.items()}
    raw = of_kinds(raw, tables, options.setdefault("node_type", _KIND))
    return _build(raw, options, progress)


def from_networkx(
    network: nx.Graph, *, progress: Progress | None = None, **options: Any
) -> AttributedGraph:
    """Make a graph from any kind of networkx graph, with its node attributes as the columns.

    An attribute that is a vector becomes one column for each entry. `options` are those of `load`.

    Args:
        network: Any networkx graph.
        progress, **options: As for `load`.

    Returns:
        The graph.

    Examples:
        >>> import networkx as nx
        >>> club = nx.karate_club_graph()
        >>> nx.set_node_attributes(club, dict(club.degree), "friends")
        >>> from_networkx(club, sensitive="club").group_sizes
        {'Mr. Hi': 17, 'Officer': 17}
    """
    import networkx as nx

    if not isinstance(network, nx.Graph):
        raise FairGraphError(f"Expected a networkx graph, not a {type(network).__name__}.")
    raw = graph_from_records(
        "the networkx graph",
        list(network.nodes(data=True)),
        list(network.edges(data=True)),
        directed=network.is_directed(),
    )
    return _build(replace(raw, name=str(network.name or raw.name)), options, progress)


def from_pyg(
    data: Data,
    *,
    sensitive: Any = None,
    label: Any = None,
    names: list[str] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> AttributedGraph:
    """Make a graph from a torch-geometric `Data`.

    Args:
        data: With `x`, and `edge_index` or `adj_t`. Its masks become the graph's split.
            A `HeteroData` gives kinds of node, with ids such as "shop:7"; roles are then keys.
        sensitive: A key of `data`, a column of `x` by index or name, or an array with one value
            for each node. By default `data.sens`, in which −1 is unknown.
        label: Likewise. By default `data.y` if there is one; "" for none.
        names: The names of the columns of `x`. By default x0, x1 and so on.
        progress: As for `load`.
        **options: Those of `load`.

    Returns:
        The graph, which `to_pyg(like=data)` turns back into such a `Data`.

    Examples:
        >>> import fairgraph_core as fg
        >>> from_pyg(fg.social_graph(nodes=200).to_pyg()).node_count
        200
    """
    if hasattr(data, "node_types"):
        return _from_kinds(data, sensitive, label, progress, options)
    x, edges = getattr(data, "x", None), _edges(data, options.get("edge_weight"))
    if x is None or edges is None:
        raise FairGraphError(
            "Expected a torch-geometric Data with 'x', and 'edge_index' or 'adj_t'."
        )
    features = as_array(x).reshape(len(x), -1)
    features = features.astype(np.int8) if features.dtype == bool else features
    if names is not None and len(names) != features.shape[1]:
        raise FairGraphError(f"'x' has {features.shape[1]} columns, so give as many names.")
    nodes = tidy_frame(pd.DataFrame(features, columns=names).add_prefix("" if names else "x"))
    columns = list(nodes)
    if sensitive is None and "sens" in data:
        sensitive = "sens"
    if label is None and "y" in data and len(np.unique(as_array(data.y))) > 1:
        label = "y"
    several = isinstance(sensitive, list | tuple) and len(sensitive) != len(nodes)
    rules = [] if sensitive is None else sensitive if several else [sensitive]
    options["sensitive"] = [_add_role(nodes, columns, data, rule, "group") for rule in rules]
    _blank_unknown(nodes, set(options["sensitive"]) - set(columns))
    options["label"] = None if label is None else _add_role(nodes, columns, data, label, "label")
    split = _add_split(nodes, data)
    unused = sorted({*data.keys()} - {*nodes, *edges, *_READ_KEYS})
    # A model's inputs are numbers whatever they are called, and to_pyg must give them back.
    defaults = LoadOptions(number=tuple(columns), split=split)
    raw = RawGraph(nodes=nodes, edges=edges, key=ROW_NUMBERS[0], defaults=defaults)
    raw = _from_stores(raw, [data])
    graph = _build(noting_unused(raw, "the Data", unused), options, progress)
    return replace(graph, x_columns=tuple(columns))


def _from_kinds(
    data: Any, sensitive: Any, label: Any, progress: Progress | None, options: dict[str, Any]
) -> AttributedGraph:
    tables, rows, split = {}, [], None
    for kind, store in data.node_items():
        count = store.num_nodes
        x = as_array(store.x).reshape(count, -1) if "x" in store else np.empty((count, 0))
        nodes = tidy_frame(pd.DataFrame(x, dtype=float).add_prefix(f"{kind} x"))
        nodes = nodes.reindex(range(count))
        nodes.insert(0, "id", [f"{kind}:{place}" for place in range(count)])
        for key in sorted({*store.keys()} - {*_READ_KEYS}):
            if as_array(store[key]).size == count:
                nodes[key] = _one_per_node(store[key], count, key)
        tables[kind], split = nodes, _add_split(nodes, store) or split
    for (sender, relation, receiver), store in data.edge_items():
        if (edges := _edges(store, options.get("edge_weight"))) is not None:
            edges.insert(2, "relation", relation)
            ends = {"source": f"{sender}:", "target": f"{receiver}:"}
            rows.append(edges.assign(**{end: ends[end] + as_text(edges[end]) for end in ends}))
    raw = RawGraph(nodes=pd.DataFrame(), edges=one_below_another(rows) if rows else None)
    raw = _from_stores(raw, data.node_stores)
    raw = of_kinds(raw, tables, options.setdefault("node_type", _KIND))
    options["sensitive"] = "sens" if sensitive is None else sensitive
    options["label"] = "y" if label is None and "y" in raw.nodes else label
    _blank_unknown(raw.nodes, {"sens"})
    defaults = LoadOptions(number=tuple(raw.nodes.filter(regex=r" x\d+$")), split=split)
    return _build(replace(raw, defaults=defaults), options, progress)


def _blank_unknown(nodes: pd.DataFrame, sensitive: set[str]) -> None:
    """−1 is an unknown group, unless it stands beside only one other."""
    for name in sensitive & set(nodes):
        if nodes[name].nunique() > 2:
            nodes[name] = nodes[name].mask(nodes[name] == UNKNOWN)


def _from_stores(raw: RawGraph, stores: list[Any]) -> RawGraph:
    """In torch-geometric an edge runs one way, and a mask may have a column for each split."""
    widths = [as_array(store[key])[:1].size for store in stores for key in _MASKS if key in store]
    count = max(widths, default=1)
    text = f"The masks hold {count:,} splits, one in each column. The first was taken."
    return replace(raw, directed=True).noting("several-splits", count - 1, text, warning=True)


def _edges(store: Any, weight: str | None) -> pd.DataFrame | None:
    """The ends and what else the store has for each edge. The values of `adj_t` are weights."""
    keys = ("edge_weight", "edge_attr", weight)
    values = {key: store[key] for key in keys if key and key in store}
    if "edge_index" in store:
        sources, targets = as_array(store["edge_index"])
    elif "adj_t" not in store:
        return None
    elif hasattr(transposed := store["adj_t"], "coo"):
        targets, sources, amounts = transposed.coo()
    else:
        transposed = transposed.to_sparse_coo().coalesce()
        (targets, sources), amounts = transposed.indices(), transposed.values()
    if "edge_index" not in store and amounts is not None and (weight or (amounts != 1).any()):
        values.setdefault("edge_weight", amounts)
    edges = edge_table(np.column_stack([as_array(sources), as_array(targets)]))
    for key, cells in values.items():
        if len(cells) == len(edges) > 0:
            columns = as_array(cells).reshape(len(edges), -1).T
            for place, column in enumerate(columns):
                edges[f"{key} {place}" if len(columns) > 1 else key] = column
    return edges.astype(dict.fromkeys(edges.select_dtypes("floating"), float))


def _add_split(nodes: pd.DataFrame, data: Data) -> str | None:
    """The column that the masks become, if there are any. Of several splits it takes the first."""
    masks = {part: as_array(data[key]) for key, part in _MASKS.items() if key in data}
    if not masks:
        return None
    firsts = {part: each.reshape(len(each), -1)[:, 0] for part, each in masks.items()}
    name = unique_names([*nodes, "split"])[-1]
    nodes[name] = Split(**firsts).on(pd.RangeIndex(len(nodes)).astype("str")).to_column()
    return name


def _build(raw: RawGraph, options: dict[str, Any], progress: Progress | None) -> AttributedGraph:
    raw = with_features(raw, options.pop("features", None))
    if schema := read_schema(options.pop("schema", None)):
        if raw.edges is None and schema.nominations:
            raw = with_nominations(replace(raw, schema=schema))
        raw = raw.with_schema(schema)
    return build_graph(raw, LoadOptions.chosen(options, raw.defaults), progress)


def node_table(nodes: pd.DataFrame) -> pd.DataFrame:
    """A user's frame in the readers' form. An index that says anything becomes a column."""
    if not isinstance(nodes, pd.DataFrame) or not len(nodes):
        raise FairGraphError("'nodes' must be a DataFrame with one row for each node.")
    check_table(len(nodes), nodes.shape[1], "nodes")
    return tidy_frame(with_index(nodes))


def edge_table(edges: Any) -> pd.DataFrame:
    """A frame, array or list of pairs in the readers' form."""
    try:
        if not isinstance(edges, pd.DataFrame | np.ndarray):
            edges = pd.DataFrame(list(edges) or np.empty((0, 2)), dtype=object)
        table = pd.DataFrame(edges)
    except (TypeError, ValueError):
        table = pd.DataFrame()
    if isinstance(edges, pd.DataFrame | np.ndarray) and not any(table.shape):
        table = pd.DataFrame(np.empty((0, 2)))
    if table.shape[1] < 2 or (len(table) == 2 and table.shape[1] > 8):
        raise FairGraphError(
            "Give the edges as one row for each edge, with the ids of its two ends."
        )
    if table.columns.equals(pd.RangeIndex(table.shape[1])):
        table = table.rename(columns={0: "source", 1: "target", 2: "weight"})
    return tidy_frame(table)


def _one_per_node(values: Any, node_count: int, name: str) -> pd.Series:
    array = as_array(values)
    if array.size != node_count:
        raise FairGraphError(
            f"'{name}' has {array.size:,} values, but there are {node_count:,} nodes. "
            "Give one value for each node."
        )
    return tidy_frame(pd.DataFrame(array.reshape(-1))).iloc[:, 0]


def _add_role(nodes: pd.DataFrame, columns: list[str], data: Data, role: Any, name: str) -> str:
    """The column that a role refers to, which is added to `nodes` unless it is part of x."""
    if isinstance(role, int | np.integer):
        if not -len(columns) <= role < len(columns):
            raise FairGraphError(f"'x' has no column {role}. Choose from 0 to {len(columns) - 1}.")
        return columns[role]
    if isinstance(role, str):
        if role not in nodes and role in data:
            nodes[role] = _one_per_node(data[role], len(nodes), role)
        return role
    while name in nodes:
        name += "'"
    nodes[name] = _one_per_node(role, len(nodes), name)
    return name
