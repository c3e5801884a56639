"""Facebook100 `.mat` files.

SciPy's reader is not used: it unpacks without a limit, and a damaged file can crash the process.
"""

import struct
import zlib
from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.graph.schema import ROW_NUMBERS
from fairgraph_core.io import limits
from fairgraph_core.io.cells import as_text
from fairgraph_core.io.limits import reading
from fairgraph_core.io.raw import RawGraph

COLUMNS = ("status", "gender", "major", "minor", "dorm", "year", "high school")
_HEADER_BYTES = 128
_NUMBER_TYPES = {
    1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8",
}  # fmt: skip
_MATRIX, _COMPRESSED = 14, 15
_SPARSE_CLASS = 5
_Element = tuple[int, memoryview]


def read_matlab(name: str, content: bytes) -> RawGraph:
    """The friendships in `A` and the people in `local_info`, where 0 is missing."""
    if content[124:_HEADER_BYTES] != b"\0\x01IM":
        raise FairGraphError(
            f"'{name}' is a kind of MATLAB file that is not read. Save it with -v7."
        )
    with reading(name):
        return _friendships(name, dict(_variables(name, memoryview(content)[_HEADER_BYTES:])))


def _friendships(name: str, variables: dict[str, list[_Element]]) -> RawGraph:
    if not {"A", "local_info"} <= set(variables):
        raise FairGraphError(
            f"'{name}' lacks 'A' or 'local_info', which a Facebook100 file has. "
            "Export other MATLAB graphs as a node table and an edge list."
        )
    people = _dense(variables["local_info"])
    if people.shape[1] != len(COLUMNS) or _shape(variables["A"]) != (len(people), len(people)):
        raise FairGraphError(
            f"In '{name}', 'local_info' must have {len(COLUMNS)} columns, and 'A' a row and a "
            "column for each of its rows. Export other graphs as a node table and an edge list."
        )
    nodes = pd.DataFrame(np.where(people == 0, np.nan, people), columns=COLUMNS)
    for column in nodes.columns.drop("year"):
        nodes[column] = as_text(nodes[column]).astype("category")
    text = "As in all Facebook100 files, 0 means missing and every column but 'year' holds codes."
    return RawGraph(
        nodes=nodes,
        edges=_edges(variables["A"]),
        key=ROW_NUMBERS[0],
        nodes_from=f"'{name}'",
        notices=(Notice("format", text, int((people == 0).sum())),),
    )


def _elements(data: memoryview) -> Iterator[_Element]:
    place = 0
    while place < len(data):
        kind, size = struct.unpack_from("<II", data, place)
        if kind >> 16:  # Up to four bytes are packed into the tag itself.
            yield kind & 0xFFFF, data[place + 4 : place + 4 + (kind >> 16)]
            place += 8
        else:
            yield kind, data[place + 8 : place + 8 + size]
            place += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _variables(name: str, data: memoryview) -> Iterator[tuple[str, list[_Element]]]:
    """Each variable's name and parts: flags, shape, name and then its values."""
    unpacked = 0
    for kind, body in _elements(data):
        if kind == _COMPRESSED:
            stream = zlib.decompressobj()
            inner = stream.decompress(body, limits.MOST_BYTES + 1 - unpacked)
            unpacked += len(inner)
            limits.check_bytes(unpacked, name)
            if not stream.eof:
                raise EOFError("it is cut short")
            kind, body = next(_elements(memoryview(inner)))
        if kind == _MATRIX and len(parts := list(_elements(body))) > 3:
            yield str(parts[2][1], "ascii"), parts


def _numbers(element: _Element) -> np.ndarray:
    return np.frombuffer(element[1], "<" + _NUMBER_TYPES[element[0]])


def _shape(parts: list[_Element]) -> tuple[int, ...]:
    return tuple(_numbers(parts[1]).tolist())


def _dense(parts: list[_Element]) -> np.ndarray:
    rows, columns = _shape(parts)
    return _numbers(parts[3]).reshape(columns, rows).T


def _edges(parts: list[_Element]) -> pd.DataFrame:
    if parts[0][1][0] == _SPARSE_CLASS:
        rows, starts, weights = (_numbers(part) for part in parts[3:6])
        counts = np.diff(starts).astype(np.int64)
        if (counts < 0).any() or counts.sum() > min(len(rows), len(weights)):
            raise ValueError("its sparse matrix is inconsistent")
        columns = np.repeat(np.arange(len(counts)), counts)
        rows, weights = rows[: len(columns)], weights[: len(columns)]
    else:
        matrix = _dense(parts)
        rows, columns = matrix.nonzero()
        weights = matrix[rows, columns]
    edges = pd.DataFrame({"source": rows, "target": columns, "weight": weights})[weights != 0]
    edges = edges.reset_index(drop=True)
    return edges.drop(columns="weight") if (edges["weight"] == 1).all() else edges
