"""GML. networkx refuses what other programs write: repeated edges, accents and missing labels."""

import html
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.raw import RawGraph
from fairgraph_core.io.readers.records import graph_from_records, named_by, noting_unused

_TOKEN = re.compile(r'"[^"]*"|#[^\r\n]*|[\[\]]|[^\s\[\]]+')
_DRAWING = {"graphics", "LabelGraphics", "edgeAnchor"}
_LIST_START = "_networkx_list_start"
_Pairs = list[tuple[str, Any]]


def read_gml(name: str, content: bytes) -> RawGraph:
    pairs = _parse(name, content.decode())
    graph = next(iter(_blocks(pairs, "graph")), [])
    node_pairs, edge_pairs = _blocks(graph, "node"), _blocks(graph, "edge")
    nodes = [(node.pop("id", None), node) for node in map(_record, node_pairs)]
    edges = [(e.pop("source", None), e.pop("target", None), e) for e in map(_record, edge_pairs)]
    raw = graph_from_records(name, nodes, edges, directed=("directed", 1) in graph)
    nested = {key for each in node_pairs + edge_pairs for key, value in each if type(value) is list}
    raw = noting_unused(raw, name, sorted(nested), warning=not nested <= _DRAWING)
    # GML's ids must be integers, so programs put the user's own ids in the labels, or the names.
    by_igraph = any(key == "Creator" and "igraph" in str(value) for key, value in pairs)
    return named_by(raw, "name" if by_igraph and "name" in raw.nodes else "label")


def _blocks(pairs: _Pairs, name: str) -> list[_Pairs]:
    return [value for key, value in pairs if key == name and isinstance(value, list)]


def _record(pairs: _Pairs) -> dict[str, Any]:
    """The plain values of a node or edge. A key that repeats holds a list."""
    lists = defaultdict(list)
    for name, value in pairs:
        if not isinstance(value, list):
            lists[name].append(value)
    return {
        name: each[0] if len(each) == 1 else [one for one in each if one != _LIST_START]
        for name, each in lists.items()
    }


def _value(token: str) -> Any:
    if token.startswith('"'):
        return html.unescape(token.strip('"'))
    with suppress(ValueError):
        return int(token) if token.lstrip("-").isdecimal() else float(token)
    return token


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
            value: Any = [] if token == "[" else _value(token)
            open_lists[-1].append((key, value))
            if token == "[":
                open_lists.append(value)
            key = None
    if len(open_lists) > 1:
        raise FairGraphError(f"'{name}' is cut short: a bracket is never closed. Export it again.")
    return open_lists[0]
