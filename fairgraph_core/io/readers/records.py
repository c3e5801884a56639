"""The step that graph formats share: from one record per node and edge to a raw graph."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.schema import ROW_NUMBERS
from fairgraph_core.io.cells import (
    cell_text,
    column_from_cells,
    frame_from_columns,
    frame_from_records,
    keeping_as_text,
)
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph

Record = Mapping[Any, Any]


def graph_from_records(
    name: str,
    nodes: Sequence[tuple[Any, Record]],
    edges: Sequence[tuple[Any, Any, Record]],
    *,
    directed: bool,
    id_name: str = "id",
    both_ways: Sequence[tuple[Any, Any, Record]] = (),
) -> RawGraph:
    """`nodes` are (id, values) and `edges` are (source, target, values).

    If no node has an id, the edges refer to the nodes' places. Those of the edges that run
    `both_ways` are repeated the other way round, if others have a direction.
    """
    edges = [*edges, *((end, start, values) for start, end, values in both_ways if directed)]
    if not nodes:
        raise FairGraphError(f"'{name}' has no nodes. Export the graph again, with its nodes.")
    records = [_flattened(record) for _, record in nodes]
    values = frame_from_records(records, name)
    kinds = {(cell_text(key), type(cell)) for record in records for key, cell in record.items()}
    numeric = {key for key, kind in kinds if kind in (int, float)}
    if numeric:
        texts = {key for key, kind in kinds if kind is str and key in values}
        values = keeping_as_text(values, texts - numeric)
    ids = column_from_cells([node for node, _ in nodes])
    key = ROW_NUMBERS[0]
    if ids.notna().any():
        key = "node id" if id_name in values else id_name
        values = frame_from_columns([key, *values], [ids, *map(values.get, values)])
    extras = frame_from_records([edge[2] for edge in edges], name)
    ends = [column_from_cells([edge[end] for edge in edges]) for end in (0, 1)]
    table = frame_from_columns(["source", "target", *extras], [*ends, *map(extras.get, extras)])
    return RawGraph(nodes=values, edges=table, key=key, directed=directed, nodes_from=f"'{name}'")


def named_by(raw: RawGraph, column: str) -> RawGraph:
    """The graph with a column as its ids, if that can be, for programs that number the nodes."""
    names = raw.nodes.get(column)
    if names is None or names.hasnans or not names.is_unique:
        return raw
    return replace(raw, defaults=LoadOptions(id=column))


def noting_unused(
    raw: RawGraph, name: str, fields: Collection[str], *, warning: bool = True
) -> RawGraph:
    text = f"Did not use {quote_all(fields)} in '{name}'."
    return raw.noting("unused-fields", len(fields), text, warning=warning)


def _flattened(record: Record) -> Record:
    """A vector becomes a column for each entry, and any other list one text."""
    if not any(isinstance(cell, list | tuple) or hasattr(cell, "ndim") for cell in record.values()):
        return record
    flat: dict[Any, Any] = {}
    for name, cell in record.items():
        if not (isinstance(cell, list | tuple) or np.ndim(cell) == 1):
            flat[name] = cell
            continue
        entries = cell.tolist() if hasattr(cell, "tolist") else cell
        if all(isinstance(entry, Real) for entry in entries):
            flat |= {f"{cell_text(name)} {place}": entry for place, entry in enumerate(entries)}
        else:
            flat[name] = "; ".join(map(cell_text, entries))
    return flat
