"""A graph as files: CSV, Parquet, GraphML or tensors, each as bytes. The same graph gives the same.

`load` reads a folder or zip of `table_files`, or the GraphML, back into the same graph.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, parquet

from fairgraph_core.errors import unknown_name
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import encode_for_training
from fairgraph_core.graph.interop import node_table
from fairgraph_core.io.cells import as_text, escape_formulas, is_number
from fairgraph_core.io.manifest import GRAPHML_KEY, ROLES_FILE, write_manifest
from fairgraph_core.io.names import unique_names

TABLE_FORMATS = ("csv", "parquet")
_CHUNK_ROWS = 500_000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graph_tables(
    graph: AttributedGraph, added: np.ndarray | None = None
) -> dict[str, pd.DataFrame]:
    """The tables "nodes", "edges" and "targets", in the user's ids, names and row order.

    `added` holds the made-up edges as rows of two node indices, in either order. The edge table's
    column of that name is 1 for them and 0 for the rest.
    """
    ids = pd.Series(graph.ids, name=_id_name(graph))
    edges = graph.edges
    ends = {"source": graph.ids.take(edges[:, 0]), "target": graph.ids.take(edges[:, 1])}
    return {
        "nodes": pd.concat([ids, graph.attributes], axis="columns"),
        "edges": pd.DataFrame(ends | {"added": _is_added(graph, edges, added).astype(np.int8)}),
        "targets": pd.concat([ids, graph.targets], axis="columns"),
    }


def table_files(
    graph: AttributedGraph, added: np.ndarray | None = None, format: str = "csv"
) -> dict[str, bytes]:
    """The `graph_tables` by file name, and roles.json with each column's role and type."""
    files = {
        f"{name}.{format}": table_bytes(table, format)
        for name, table in graph_tables(graph, added).items()
    }
    return files | {ROLES_FILE: write_manifest(graph, _id_name(graph)).encode()}


def table_bytes(table: pd.DataFrame, format: str) -> bytes:
    """Any table, without its index, in one of `TABLE_FORMATS`."""
    if format not in TABLE_FORMATS:
        raise unknown_name("format", format, TABLE_FORMATS)
    return csv_bytes(table) if format == "csv" else parquet_bytes(table)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 CSV in which no cell or header is a formula to a spreadsheet.

    >>> print(csv_bytes(pd.DataFrame({"=a": ["@b", "c,d"], "n": [-1.0, None]})).decode(), end="")
    '=a,n
    '@b,-1
    "c,d",
    """
    header = _csv_cells(pd.Series([str(name) for name in table.columns], dtype="str"))
    content = io.BytesIO()
    content.write(",".join(header.to_pylist()).encode() + b"\n")
    for start in range(0, len(table) if len(header) else 0, _CHUNK_ROWS):
        rows = table.iloc[start : start + _CHUNK_ROWS]
        cells = [_csv_cells(column) for _, column in rows.items()]
        lines = compute.binary_join_element_wise(*cells, _text(","))
        whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
        content.write(compute.binary_join(whole, _text("\n"))[0].as_buffer())
        content.write(b"\n")
    return content.getvalue()


def parquet_bytes(table: pd.DataFrame) -> bytes:
    """Parquet, which keeps every value and type exactly."""
    content = io.BytesIO()
    parquet.write_table(pa.Table.from_pandas(table, preserve_index=False), content)
    return content.getvalue()


def graphml_bytes(graph: AttributedGraph, added: np.ndarray | None = None) -> bytes:
    """GraphML with the attributes, sensitive columns and label on the nodes."""
    return _NOT_XML.sub("\ufffd", "".join(_graphml_lines(graph, added))).encode()


def tensor_bytes(graph: AttributedGraph) -> bytes:
    """A dict that `torch.load(weights_only=True)` opens.

    It holds `x`, `edge_index`, `y` and `sens` as `to_pyg` gives them, and the lists `ids`,
    `channels`, `groups` and `classes`, which name their rows, columns and codes.
    """
    import torch

    saved = graph.to_pyg().to_dict() | {
        "ids": graph.ids.tolist(),
        "channels": encode_for_training(graph.attributes).names,
        "groups": graph.group_names,
        "classes": [] if graph.labels is None else list(graph.labels.cat.categories),
    }
    content = io.BytesIO()
    torch.save(saved, content)
    return content.getvalue()


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    """The files in one archive, which does not record the time."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return content.getvalue()


def _id_name(graph: AttributedGraph) -> str:
    others = dict.fromkeys([*graph.attributes, *graph.targets])
    return unique_names([*others, graph.ids.name])[-1]


def _is_added(graph: AttributedGraph, edges: np.ndarray, added: np.ndarray | None) -> np.ndarray:
    pairs = np.sort(np.reshape([] if added is None else added, (-1, 2)).astype(np.int64))
    weights = np.array([graph.node_count, 1], dtype=np.int64)
    return np.isin(edges @ weights, pairs @ weights)


def _text(value: str) -> pa.Scalar:
    return pa.scalar(value, pa.large_string())


def _csv_cells(column: pd.Series) -> pa.Array:
    text = as_text(column.reset_index(drop=True))
    if not is_number(column):
        text = escape_formulas(text)
        # Other locales' spreadsheets split at semicolons, which would lay a formula bare.
        special = text.str.contains('[",;|\t\r\n]')
        if special.any():
            text = text.mask(special, '"' + text.str.replace('"', '""') + '"')
    cells = pa.chunked_array(pa.array(text.fillna("")))
    return cells.combine_chunks()


def _graphml_lines(graph: AttributedGraph, added: np.ndarray | None) -> Iterator[str]:
    table = node_table(graph)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    keys = [("roles", "graph", GRAPHML_KEY, "string"), ("added", "edge", "added", "boolean")]
    for place, (name, column) in enumerate(table.items()):
        kind = {"i": "long", "u": "long", "f": "double"}.get(column.dtype.kind, "string")
        keys.append((f"d{place}", "node", str(name), kind))
    for key, owner, name, kind in keys:
        yield f'<key id="{key}" for="{owner}" attr.name={quoteattr(name)} attr.type="{kind}"/>\n'
    yield '<graph edgedefault="undirected">\n'
    yield f'<data key="roles">{escape(write_manifest(graph, _id_name(graph)))}</data>\n'
    ids = [quoteattr(node) for node in graph.ids]
    columns = [as_text(column).fillna("").tolist() for _, column in table.items()]
    for node, *cells in zip(ids, *columns, strict=True):
        data = (
            f'<data key="d{place}">{escape(cell, {chr(13): "&#13;"})}</data>'
            for place, cell in enumerate(cells)
            if cell
        )
        yield f"<node id={node}>{''.join(data)}</node>\n"
    edges = graph.edges
    for (first, second), new in zip(edges.tolist(), _is_added(graph, edges, added), strict=True):
        mark = '<data key="added">true</data>' if new else ""
        yield f"<edge source={ids[first]} target={ids[second]}>{mark}</edge>\n"
    yield "</graph>\n</graphml>\n"
