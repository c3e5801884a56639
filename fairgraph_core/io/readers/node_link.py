"""JSON: node-link data as networkx, D3, Cytoscape and Sigma write it, or a list of rows."""

import json
from dataclasses import replace
from typing import Any

from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.cells import frame_from_records
from fairgraph_core.io.options import ROW_NUMBERS, LoadOptions
from fairgraph_core.io.raw import RawGraph, Table
from fairgraph_core.io.readers.records import graph_from_records

_WRAPPERS = ("data", "attributes", "properties", "metadata")
_ID_KEYS = ("id", "key", "name")
_END_KEYS = (("source", "target"), ("from", "to"))


def read_json(name: str, content: bytes) -> RawGraph | Table:
    document = _parse(name, content.decode())
    if isinstance(document, list):
        return Table(name=name, frame=frame_from_records(_records(name, document), name))
    for wrapper in ("elements", "graph"):
        if "nodes" not in document and isinstance(document.get(wrapper), dict):
            document = document[wrapper]
    if "nodes" not in document:
        raise FairGraphError(
            f"'{name}' is JSON, but not node-link data. It needs a list of 'nodes' and a list of "
            "'edges' or 'links'."
        )
    listed = document["nodes"]
    if isinstance(listed, dict):
        listed = [{"id": node, **values} for node, values in listed.items()]
    nodes = _records(name, listed)
    edges = _records(name, document.get("edges") or document.get("links") or [])
    if "adjacency" in document:
        edges = [
            {**neighbour, "source": node.get("id"), "target": neighbour.pop("id", None)}
            for node, neighbours in zip(nodes, document["adjacency"], strict=True)
            for neighbour in neighbours
        ]
    id_name = next((key for key in _ID_KEYS if any(key in node for node in nodes)), "id")
    ids = [node.pop(id_name, None) for node in nodes]
    links = [_split_edge(edge) for edge in edges]
    directed = document.get("directed") is True
    raw = graph_from_records(
        name, list(zip(ids, nodes, strict=True)), links, directed=directed, id_name=id_name
    )
    worded = all(isinstance(node, str) and not node.isdigit() for node in ids)
    if worded and all(isinstance(source, int) for source, _, _ in links):
        # Older D3 and networkx link nodes by their places.
        return replace(raw, key=ROW_NUMBERS[0], defaults=LoadOptions(id=id_name))
    return raw


def _parse(name: str, text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and text.lstrip().startswith("{") and "}\n{" in text:
            return [json.loads(line) for line in text.split("\n") if line.strip()]
        raise FairGraphError(f"'{name}' is not valid JSON ({error}). Export it again.") from None


def _records(name: str, listed: Any) -> list[dict[str, Any]]:
    """Each object with its wrapped values lifted out. A bare pair is an edge."""
    records = []
    for item in listed:
        if isinstance(item, list) and len(item) >= 2:
            item = {"source": item[0], "target": item[1]}
        if not isinstance(item, dict):
            raise FairGraphError(
                f"'{name}' lists a node or edge that is not an object. Write each as an object, "
                'such as {"id": "a", "age": 31}.'
            )
        for wrapper in _WRAPPERS:
            if isinstance(item.get(wrapper), dict):
                item = item.pop(wrapper) | item
        records.append(item)
    return records


def _split_edge(edge: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
    keys = next((keys for keys in _END_KEYS if keys[0] in edge), _END_KEYS[0])
    # D3 replaces each end by its node while it draws.
    source, target = (
        end.get("id") if isinstance(end := edge.pop(key, None), dict) else end for key in keys
    )
    return source, target, edge
