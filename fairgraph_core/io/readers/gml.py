"""GML. networkx refuses what other programs write: repeated edges, accents and missing labels."""

import html
import re
from dataclasses import replace
from typing import Any

from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph
from fairgraph_core.io.readers.records import graph_from_records

_TOKEN = re.compile(r'"[^"]*"|#[^\r\n]*|[\[\]]|[^\s\[\]]+')
_Pairs = list[tuple[str, Any]]


def read_gml(name: str, content: bytes) -> RawGraph:
    pairs = _parse(name, content.decode())
    graph = next((value for key, value in pairs if key == "graph" and isinstance(value, list)), [])
    nodes = [(node.pop("id", None), node) for node in _records(graph, "node")]
    edges = [
        (edge.pop("source", None), edge.pop("target", None), edge)
        for edge in _records(graph, "edge")
    ]
    raw = graph_from_records(name, nodes, edges, directed=("directed", "1") in graph)
    labels = raw.nodes.get("label")
    # GML's ids must be integers, so programs put the user's own ids in the labels.
    if labels is not None and labels.is_unique and not labels.hasnans:
        return replace(raw, defaults=LoadOptions(id="label"))
    return raw


def _records(graph: _Pairs, kind: str) -> list[dict[str, str]]:
    """The plain values of each node or edge. Nested ones say how to draw it."""
    return [
        {name: value for name, value in pairs if isinstance(value, str)}
        for key, pairs in graph
        if key == kind and isinstance(pairs, list)
    ]


def _parse(name: str, text: str) -> _Pairs:
    open_lists: list[_Pairs] = [[]]
    key = None
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token.startswith("#"):
            continue
        if key is None and token == "]" and len(open_lists) > 1:
            open_lists.pop()
        elif key is None and token[0] not in '[]"':
            key = token
        elif key is None or token == "]":
            line = text.count("\n", 0, match.start()) + 1
            raise FairGraphError(f"Line {line:,} of '{name}' is not valid GML. Export it again.")
        else:
            value: Any = [] if token == "[" else html.unescape(token.strip('"'))
            open_lists[-1].append((key, value))
            if token == "[":
                open_lists.append(value)
            key = None
    if len(open_lists) > 1:
        raise FairGraphError(f"'{name}' is cut short: a bracket is never closed. Export it again.")
    return open_lists[0]
