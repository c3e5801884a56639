"""JSON: node-link data as networkx, D3, Cytoscape, Sigma and Neo4j write it, or a list of rows."""

import json
import re
from dataclasses import replace
from typing import Any

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.schema import ROW_NUMBERS
from fairgraph_core.io.cells import frame_from_records
from fairgraph_core.io.options import LoadOptions, how_to_set
from fairgraph_core.io.raw import RawGraph, Table
from fairgraph_core.io.readers.records import graph_from_records, named_by, noting_unused

_WRAPPERS = ("data", "attributes", "properties", "metadata")
_ID_KEYS = ("id", "key", "name")
_END_KEYS = (("source", "target"), ("from", "to"), ("start", "end"), ("startNode", "endNode"))
_EDGE_LISTS = ("edges", "links", "rels", "relationships")
_KIND_MARKS = (("type", "node"), ("type", "relationship"), ("group", "nodes"), ("group", "edges"))
_ABOUT_THE_FILE = {"directed", "multigraph", "graph", "options", "attributes", "label", "type"}


def read_json(name: str, content: bytes) -> RawGraph | Table:
    document = _parse(name, content.decode())
    if isinstance(document, dict) and isinstance(document.get("elements"), list):
        document = document["elements"]
    if isinstance(document, list):
        links = [item for item in document if _is_edge(item)]
        if not 0 < len(links) < len(document):
            return Table(name=name, frame=frame_from_records(_records(name, document), name))
        document = {"nodes": [item for item in document if not _is_edge(item)], "edges": links}
    for wrapper in ("elements", "graph"):
        if "nodes" not in document and isinstance(document.get(wrapper), dict):
            document = document[wrapper]
    if "nodes" not in document:
        raise FairGraphError(
            f"'{name}' is JSON, but not node-link data. It needs a list of 'nodes' and a list of "
            "'edges' or 'links'."
        )
    unused = set(document) - {"nodes", "adjacency", *_EDGE_LISTS, *_ABOUT_THE_FILE}
    return noting_unused(_graph(name, document), name, sorted(unused))


def _graph(name: str, document: dict[str, Any]) -> RawGraph:
    listed = document["nodes"]
    if isinstance(listed, dict):
        records = _records(name, list(listed.values()))
        listed = [{"id": node, **values} for node, values in zip(listed, records, strict=True)]
    nodes = list(map(_without_its_kind, _records(name, listed)))
    edges = [edge for key in _EDGE_LISTS for edge in _records(name, document.get(key) or [])]
    for node, neighbours in zip(nodes, _listed(name, document.get("adjacency", [])), strict=False):
        ends = _records(name, neighbours)
        edges += [{"source": node.get("id"), "target": end.pop("id", None)} | end for end in ends]
    id_name = next((key for key in _ID_KEYS if any(key in node for node in nodes)), "id")
    ids = [node.pop(id_name, None) for node in nodes]
    directed = document.get("directed") is True or any(
        _end_keys(edge)[0] == "start" for edge in edges[:1]
    )
    links = [_split_edge(_without_its_kind(edge)) for edge in edges]
    raw = graph_from_records(
        name, list(zip(ids, nodes, strict=True)), links, directed=directed, id_name=id_name
    )
    if {"SUID", "position"} & set(raw.nodes):
        raw = replace(raw, drawn=("position", "selected", "SUID", "classes"))
    ends = [end for link in links for end in link[:2]]
    are_places = all(type(end) is int and 0 <= end < len(ids) for end in ends)
    if ends and are_places and raw.key in raw.nodes and ids != list(range(len(ids))):
        # D3, and older networkx, link nodes by their places.
        if not set(map(str, ends)) <= set(map(str, ids)):
            text = (
                f"The edges of '{name}' are not all ids, so they were read as places in its list."
            )
            raw = replace(raw, key=ROW_NUMBERS[0], defaults=LoadOptions(id=raw.key))
            return raw.noting("id", 1, text, warning=any(type(each) is int for each in ids))
        if "multigraph" not in document:
            text = (
                f"The edges of '{name}' were read as ids. If they are places in its list of nodes, "
                f"as D3 has them, set {how_to_set('id', ROW_NUMBERS[0])}."
            )
            raw = raw.noting("id", 1, text, warning=True)
    return named_by(raw, "name" if "SUID" in raw.nodes else "own id")


def _parse(name: str, text: str) -> Any:
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data" or not re.search(r"\}\s*\n\s*\{", text):
                raise
            return [json.loads(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError) as error:
        raise FairGraphError(f"'{name}' is not valid JSON ({error}). Export it again.") from None


def _is_edge(item: Any) -> bool:
    """Neo4j keeps the user's properties apart, so they may be called anything."""
    if not isinstance(item, dict):
        return True
    row = item["data"] | item if isinstance(item.get("data"), dict) else item
    return isinstance(row.get("start"), dict) or {"source", "target"} <= set(row)


def _without_its_kind(row: dict[str, Any]) -> dict[str, Any]:
    """Neo4j and Cytoscape mark each object as a node or an edge."""
    return {key: cell for key, cell in row.items() if (key, cell) not in _KIND_MARKS}


def _listed(name: str, value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise FairGraphError(
            f"'{name}' has something else where a list of nodes or edges belongs. Write a list."
        )
    return value


def _records(name: str, listed: Any) -> list[dict[str, Any]]:
    """Each object with its wrapped values lifted out. A bare pair is an edge."""
    records = []
    for item in _listed(name, listed):
        if isinstance(item, list) and len(item) >= 2:
            item = {"source": item[0], "target": item[1]}
        if not isinstance(item, dict):
            raise FairGraphError(
                f"'{name}' lists a node or edge that is not an object. Write each as an object, "
                'such as {"id": "a", "age": 31}.'
            )
        for wrapper in _WRAPPERS:
            if isinstance(item.get(wrapper), dict):
                inner = item.pop(wrapper)
                # The user's own 'id' or 'group' may stand beside the program's.
                marks = _without_its_kind(item)
                clashing = {f"own {key}": inner[key] for key in inner if key in marks}
                item = item | inner | clashing | marks
        records.append(item)
    return records


def _end_keys(edge: dict[str, Any]) -> tuple[str, str]:
    """Ends that are objects are Neo4j's, beside which a 'source' or a 'from' is a property."""
    present = [keys for keys in _END_KEYS if keys[0] in edge] or [_END_KEYS[0]]
    return max(
        present, key=lambda keys: (keys[0] == "startNode", isinstance(edge.get(keys[0]), dict))
    )


def _split_edge(edge: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
    # D3 replaces each end by its node while it draws.
    source, target = (
        end.get("id") if isinstance(end := edge.pop(key, None), dict) else end
        for key in _end_keys(edge)
    )
    return source, target, edge
