"""GraphML and GEXF, parsed without entities and one element at a time."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.raw import GRAPHML_KEY, RawGraph, parse_schema
from fairgraph_core.io.readers.records import graph_from_records, named_by

_NUMBER_TYPES = ("byte", "short", "int", "integer", "long", "float", "double", "bigdecimal")
_WAYS = {"true": "directed", "false": "undirected"}
_DECLARATION = re.compile(rb"\A\s*<\?xml[^>]*\?>")


@dataclass
class _Declared:
    """The names and defaults of the values that nodes, edges or the graph may have."""

    names: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    numeric: set[str] = field(default_factory=set)
    changing: set[str] = field(default_factory=set)

    def add(self, element: Element, name: str | None) -> None:
        key = element.get("id", "")
        self.names[key] = name = name or key
        if (element.get("attr.type") or element.get("type")) in _NUMBER_TYPES:
            self.numeric.add(key)
        default = next((child.text for child in element if _tag(child) == "default"), None)
        self.defaults[name] = self._typed(key, default)

    def _typed(self, key: str, text: str | None) -> Any:
        if text is not None and key in self.numeric:
            with suppress(ValueError):
                if "0x" in text:  # As graph-tool writes floats, so that nothing is rounded.
                    return float.fromhex(text)
                return int(text) if text.lstrip("-").isdecimal() else float(text)
        return text

    def values(self, element: Element) -> dict[str, Any]:
        values = dict(self.defaults)
        if "label" in element.attrib and "label" not in values:
            values["label"] = element.get("label")
        for child in element:
            if _tag(child) == "data" and not len(child):
                key = child.get("key", "")
                values[self.names.get(key, key)] = self._typed(key, child.text)
            elif _tag(child) == "attvalues":
                # Of the values that an attribute has over time, the one that starts last counts.
                seen = set[str]()
                for each in sorted(child, key=_start):
                    key = each.get("for") or each.get("id", "")
                    values[name := self.names.get(key, key)] = self._typed(key, each.get("value"))
                    self.changing |= {name} & seen
                    seen.add(name)
        return values


def _start(value: Element) -> tuple[float, str]:
    start = value.get("start") or value.get("timestamp") or ""
    return float(start) if re.fullmatch(r"-?\d+(\.\d*)?", start) else -math.inf, start


def read_markup(name: str, content: bytes) -> RawGraph:
    """The graph in GraphML or GEXF that has been recoded as UTF-8."""
    declared: dict[str, _Declared] = defaultdict(_Declared)
    nodes, edges, ways, manifest, usual = [], [], [], None, ""
    for element in _elements(name, content):
        tag, get = _tag(element), element.get
        if tag == "node":
            nodes.append((get("id"), declared["node"].values(element)))
            element.clear()
        elif tag == "edge":
            values = declared["edge"].values(element)
            if get("weight"):
                values["weight"] = get("weight")
            ways.append(get("type") or _WAYS.get(get("directed", "")))
            edges.append((get("source"), get("target"), values))
            element.clear()
        elif tag == "key" and not get("yfiles.type"):
            owner = get("for", "all")
            for each in ("node", "edge") if owner == "all" else (owner,):
                declared[each].add(element, get("attr.name"))
        elif tag == "attributes":
            for child in element:
                declared[get("class", "node")].add(child, child.get("title"))
        elif tag == "graph":
            usual = get("edgedefault") or get("defaultedgetype") or ""
            manifest = declared["graph"].values(element).get(GRAPHML_KEY)
        elif tag == "hyperedge":
            raise FairGraphError(f"'{name}' has hyperedges. Export it with two ends to each edge.")
    both = [e for e, way in zip(edges, ways, strict=True) if (way or usual) != "directed"]
    directed = bool({"directed", "mutual"} & {usual, *ways})
    raw = graph_from_records(name, nodes, edges, directed=directed, both_ways=both)
    changing = sorted(declared["node"].changing | declared["edge"].changing)
    text = f"In '{name}', the values of {quote_all(changing)} change over time. The latest count."
    raw = raw.noting("unused-fields", len(changing), text, warning=True)
    raw = replace(raw, weighs_one=tag == "gexf")
    if manifest:
        return replace(raw, schema=parse_schema(manifest, name))
    by_igraph = all(node == f"n{place}" for place, (node, _) in enumerate(nodes))
    return named_by(raw, "name") if by_igraph or "SUID" in raw.nodes else raw


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _elements(name: str, content: bytes) -> Iterator[Element]:
    """Each element once it is complete."""
    try:
        events = ElementTree.iterparse(
            io.BytesIO(_DECLARATION.sub(b"", content)), events=("start", "end")
        )
        if _tag(next(events)[1]) not in ("graphml", "gexf"):
            raise FairGraphError(
                f"'{name}' is XML or a web page, but neither GraphML nor GEXF. "
                "Export the graph in one of those formats, or as CSV."
            )
        yield from (element for event, element in events if event == "end")
    except DefusedXmlException:
        raise FairGraphError(
            f"'{name}' declares XML entities, which are not read because they can be unsafe. "
            "Export it again without its DOCTYPE."
        ) from None
    except ElementTree.ParseError as error:
        raise FairGraphError(f"'{name}' is not valid XML ({error}). Export it again.") from None
