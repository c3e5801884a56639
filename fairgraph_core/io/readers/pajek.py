"""Pajek's networks, partitions and vectors. networkx reads one block of edges, and no partition."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import limits
from fairgraph_core.io.cells import frame_from_records
from fairgraph_core.io.raw import RawGraph, Table
from fairgraph_core.io.readers.layout import looks_numeric
from fairgraph_core.io.readers.records import graph_from_records, named_by

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")
_DRAWN = ("x", "y", "z", "shape", "x_fact", "y_fact", "s_size", "ic", "bc", "bw", "lc", "fos")
_KEY = "vertex"
_UNKNOWN = re.compile(r"^(9{6}|9{8})8(\.0*)?$")
"""What Pajek writes for a missing value."""

_Edge = tuple[str, str, dict[str, str]]
_Block = tuple[list[str], list[list[str]]]
"""The words of a line that starts with a star, and of each line below it."""


def read_pajek(name: str, content: bytes) -> RawGraph | Table:
    """A network, or a lone partition or vector as a table that joins one."""
    blocks, nodes, edges = _blocks(content.decode()), dict[str, dict[str, str]](), list[_Edge]()
    is_network = any(head[0].startswith(("*edge", "*arc", "*matrix")) for head, _ in blocks)
    column, codes = "" if is_network else PurePosixPath(name).stem, []
    both_ways, first_mode = list[_Edge](), 0
    for (kind, *title), lines in blocks:
        if kind in ("*partition", "*vector"):
            column = PurePosixPath(" ".join(title).replace("\\", "/")).stem or kind[1:]
            codes += [column] * (kind == "*partition")
        elif kind == "*vertices":
            count = int(title[0]) if title and title[0].isdecimal() else len(lines)
            limits.check_nodes(count)
            first_mode = int(title[1]) if title[1:] and title[1].isdecimal() else first_mode
            if (nodes and (not column or count != len(nodes))) or (column and len(lines) != count):
                raise FairGraphError(
                    f"'{name}' holds several networks, or values that do not fit its nodes. Save "
                    "one network, with its own partitions and vectors."
                )
            nodes = nodes or {str(number): {} for number in range(1, count + 1)}
            for place, words in enumerate(lines, start=1):
                values = {column: _UNKNOWN.sub("", words[0])} if column else _vertex(words[1:])
                nodes.setdefault(str(place) if column else words[0], {}).update(values)
        elif kind in ("*edges", "*arcs", "*edgeslist", "*arcslist"):
            found = [edge for words in lines for edge in _edges(words, kind.endswith("list"))]
            edges, both_ways = edges + found, both_ways + found * kind.startswith("*edge")
        elif kind == "*matrix":
            # With two modes, the rows are the first and the columns the second.
            edges += [
                (str(row), str(end), _weight([cell]))
                for row, words in enumerate(lines, 1)
                for end, cell in enumerate(words, 1 + first_mode * (len(words) < len(nodes)))
                if cell.strip("0.")
            ]
        elif kind != "*network":
            raise FairGraphError(f"'{name}' has a block '{kind}', which is not read. Remove it.")
    if not is_network:
        frame = frame_from_records([{_KEY: node, **values} for node, values in nodes.items()], name)
        is_codes = nodes and (codes or name.lower().endswith(".clu"))
        return Table(name=name, frame=frame.astype({column: "category"}) if is_codes else frame)
    directed = any(head[0].startswith(("*arc", "*matrix")) and lines for head, lines in blocks)
    raw = graph_from_records(
        name, list(nodes.items()), edges, directed=directed, id_name=_KEY, both_ways=both_ways
    )
    typed = raw.nodes.astype(dict.fromkeys(set(codes) & set(raw.nodes), "category"))
    return named_by(replace(raw, nodes=typed, drawn=_DRAWN, weighs_one=True), "label")


def _blocks(text: str) -> list[_Block]:
    blocks: list[_Block] = []
    for line in text.splitlines():
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        if line.lstrip().startswith("*"):
            blocks.append(([words[0].lower(), *words[1:]], []))
        elif words and blocks and not line.lstrip().startswith("%"):
            blocks[-1][1].append(words)
    return blocks


def _vertex(words: list[str]) -> dict[str, str]:
    """A label, a place and a shape, and then pairs of a name and a value."""
    values, rest = dict(zip(["label"], words, strict=False)), words[1:]
    for axis in "xyz":
        if rest and looks_numeric(rest[0]):
            values[axis] = rest.pop(0)
    if rest and rest[0].lower() in _SHAPES:
        values["shape"] = rest.pop(0)
    return values | dict(zip(rest[::2], rest[1::2], strict=False))


def _edges(words: list[str], is_list: bool) -> list[_Edge]:
    """The edges of one line, which may open with the number of its relation, as in '2: 14 31'."""
    relation, colon, start = words[0].rpartition(":")
    start, *rest = [start, *words[1:]] if start else words[1:] or [""]
    values = {"relation": relation} if colon else {}
    if is_list:
        return [(start, end, values) for end in rest]
    return [(start, "".join(rest[:1]), _weight(rest[1:2]) | values)]


def _weight(words: list[str]) -> dict[str, str]:
    return {"weight": words[0]} if words and looks_numeric(words[0]) else {}
