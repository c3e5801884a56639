"""The step that graph formats share: from one record per node and edge to a raw graph."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.cells import column_from_cells, frame_from_columns, frame_from_records
from fairgraph_core.io.options import ROW_NUMBERS
from fairgraph_core.io.raw import RawGraph

Record = Mapping[Any, Any]


def graph_from_records(
    name: str,
    nodes: Sequence[tuple[Any, Record]],
    edges: Sequence[tuple[Any, Any, Record]],
    *,
    directed: bool,
    id_name: str = "id",
) -> RawGraph:
    """`nodes` are (id, values) and `edges` are (source, target, values).

    If no node has an id, the edges refer to the nodes' places.
    """
    if not nodes:
        raise FairGraphError(f"'{name}' has no nodes. Export the graph again, with its nodes.")
    values = frame_from_records([record for _, record in nodes], name)
    ids = column_from_cells([node for node, _ in nodes])
    key = ROW_NUMBERS[0]
    if ids.notna().any():
        key = "node id" if id_name in values else id_name
        values = frame_from_columns([key, *values], [ids, *(values[each] for each in values)])
    extras = frame_from_records([edge[2] for edge in edges], name)
    ends = [column_from_cells([edge[end] for edge in edges]) for end in (0, 1)]
    return RawGraph(
        nodes=values,
        edges=frame_from_columns(
            ["source", "target", *extras], [*ends, *(extras[each] for each in extras)]
        ),
        key=key,
        directed=directed,
    )
