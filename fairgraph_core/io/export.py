"""A graph as files: CSV, Parquet, GraphML or tensors, each as bytes. The same graph gives the same.

`load` reads a folder or zip of `table_files`, or the GraphML, back into the same graph.
"""

import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from fairgraph_core._utils.words import counted
from fairgraph_core.errors import unknown_name
from fairgraph_core.graph import BINARY, AttributedGraph
from fairgraph_core.graph.encoding import encode_for_training
from fairgraph_core.graph.interop import node_table
from fairgraph_core.graph.schema import ROLES_MARK, TYPES, VERSION, ColumnSchema
from fairgraph_core.io.cells import as_text, escape_formulas, is_number
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.columns.targets import group_columns, read_groups, sensitive_column
from fairgraph_core.io.names import unique_names
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import GRAPHML_KEY, ROLES_FILE

TABLE_FORMATS = ("csv", "parquet")
_OWN_EDGE_COLUMNS = ("source", "target", "added")
_CHUNK_ROWS = 500_000
_NOT_XML = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}
_NOT_XML |= {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}


def graph_tables(
    graph: AttributedGraph,
    added: np.ndarray | None = None,
    sample_weights: np.ndarray | None = None,
) -> dict[str, pd.DataFrame]:
    """The tables "nodes", "edges" and "targets", in the user's ids, names and row order.

    `added` holds the made-up edges as rows of two node indices, in either order. The edge table's
    column of that name is 1 for them and 0 for the rest. The user's own edge columns follow it.
    The targets include the kinds, the split and the sample weights, if there are such.
    """
    ids = pd.Series(graph.ids, name=_id_name(graph))
    edges, cells = graph.edge_rows()
    pairs = np.sort(np.reshape([] if added is None else added, (-1, 2)).astype(np.int64))
    as_number = np.array([graph.node_count, 1], dtype=np.int64)
    ends = pd.DataFrame({"source": graph.ids[edges[:, 0]], "target": graph.ids[edges[:, 1]]})
    ends["added"] = np.isin(np.sort(edges) @ as_number, pairs @ as_number).astype(np.int8)
    training = _training_columns(graph, sample_weights).values()
    return {
        "nodes": pd.concat([ids, graph.attributes], axis="columns"),
        "edges": pd.concat([ends, cells.set_axis(_edge_names(cells), axis=1)], axis="columns"),
        "targets": pd.concat([ids, graph.targets, *training], axis="columns"),
    }


def table_files(
    graph: AttributedGraph,
    added: np.ndarray | None = None,
    format: str = "csv",
    sample_weights: np.ndarray | None = None,
) -> dict[str, bytes]:
    """The `graph_tables` by file name, and roles.json with each column's role and type."""
    files = {
        f"{name}.{format}": table_bytes(table, format)
        for name, table in graph_tables(graph, added, sample_weights).items()
    }
    return files | {ROLES_FILE: _manifest(graph, sample_weights).encode()}


def csv_caution(graph: AttributedGraph) -> str:
    """What to tell someone whose ids the guard against formulas changes, or else nothing."""
    ids = graph.ids.to_series()
    count = int((escape_formulas(ids) != ids).sum())
    if not count:
        return ""
    return (
        f"In CSV, {counted(count, 'id')} that a spreadsheet would run as a formula "
        f"{'gets' if count == 1 else 'get'} a leading apostrophe. FairGraph removes it on loading, "
        "but other programs do not: to join on the ids, take Parquet."
    )


def table_bytes(table: pd.DataFrame, format: str) -> bytes:
    """Any table, without its index, as CSV or as Parquet, which keeps every value and type."""
    if format not in TABLE_FORMATS:
        raise unknown_name("format", format, TABLE_FORMATS)
    return csv_bytes(table) if format == "csv" else table.to_parquet(index=False)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 CSV in which no cell or header is a formula to a spreadsheet.

    >>> print(csv_bytes(pd.DataFrame({"=a": ["@b", "c,d"], "n": [-1.0, None]})).decode(), end="")
    '=a,n
    '@b,-1
    "c,d",
    """
    header = _csv_cells(pd.Series([str(name) for name in table.columns], dtype="str"))
    comma, newline = pa.array([",", "\n"], pa.large_string())
    content = io.BytesIO()
    content.write(",".join(header.to_pylist()).encode() + b"\n")
    for start in range(0, len(table) if len(header) else 0, _CHUNK_ROWS):
        rows = table.iloc[start : start + _CHUNK_ROWS]
        cells = [_csv_cells(column) for _, column in rows.items()]
        lines = compute.binary_join_element_wise(*cells, comma)
        whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
        content.write(compute.binary_join(whole, newline)[0].as_buffer())
        content.write(b"\n")
    return content.getvalue()


def graphml_bytes(
    graph: AttributedGraph,
    added: np.ndarray | None = None,
    sample_weights: np.ndarray | None = None,
) -> bytes:
    """GraphML with the attributes, sensitive columns and label on the nodes.

    XML has no way to write most control characters, so each is written as its picture, such as ␛.
    """
    return "".join(_graphml_lines(graph, added, sample_weights)).translate(_NOT_XML).encode()


def tensor_bytes(graph: AttributedGraph, sample_weights: np.ndarray | None = None) -> bytes:
    """A dict that `torch.load(weights_only=True)` opens.

    It holds `x`, `edge_index`, `y` and `sens` as `to_pyg` gives them, and the lists `ids`,
    `channels`, `groups` and `classes`, which name their rows, columns and codes. It has
    the split's masks and `sample_weights` if there are such.
    """
    import torch

    saved = graph.to_pyg().to_dict() | {
        "ids": graph.ids.tolist(),
        "channels": encode_for_training(graph.attributes).names,
        "groups": graph.group_names,
        "classes": graph.class_names,
    }
    if sample_weights is not None:
        saved["sample_weights"] = torch.tensor(sample_weights, dtype=torch.float32)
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


def _training_columns(graph: AttributedGraph, weights: np.ndarray | None) -> dict[str, pd.Series]:
    """The kinds, split and weights, each under the option that gives it its role on loading."""
    taken = list(dict.fromkeys([_id_name(graph), *graph.attributes, *graph.targets]))
    split, weight = unique_names([*taken, "split", "sample_weight"])[-2:]
    columns = {} if graph.kinds is None else {"node_type": graph.kinds}
    if graph.split is not None:
        columns["split"] = pd.Series(graph.split.to_column(), name=split)
    if weights is not None:
        columns["ignore"] = pd.Series(weights, name=weight)
    return columns


def _manifest(graph: AttributedGraph, weights: np.ndarray | None) -> str:
    """As JSON, the options and names that make `graph` from the tables that are written."""
    options = LoadOptions(id=_id_name(graph), decimal=".", sensitive=graph.sensitive_rules)
    reread = read_groups(group_columns(ColumnReader(graph.targets, options)), options.sensitive)[0]
    names = pd.DataFrame({"shown": graph.groups, "read": reread}).dropna().drop_duplicates()
    attributes = node_table(graph).iloc[:, : graph.attributes.shape[1]]
    kinds = {name: ColumnSchema.of(column).type for name, column in attributes.items()}
    sensitive = (sensitive_column(rule, graph.targets) for rule in options.sensitive)
    options = options.updated(
        keep_sensitive=any(name in kinds for name in sensitive),
        **{kind: [name for name in kinds if kinds[name] == kind] for kind in TYPES},
        **_label_options(graph),
        **{role: column.name for role, column in _training_columns(graph, weights).items()},
    )
    if (ties := graph.ties) is not None:
        written = dict(zip(ties.columns, _edge_names(ties.columns), strict=True))
        options = options.updated(edge_weight=written.get(ties.weight), directed=ties.directed)
    manifest = {
        ROLES_MARK: VERSION,
        "name": graph.name,
        "description": graph.description,
        "options": options.changes(),
        "group_names": {read: shown for shown, read in names.sort_values("shown").to_numpy()},
        "class_names": graph.class_names,
    }
    if graph.encoder is not None:
        manifest["scales"] = graph.encoder.to_json()
    return json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"


def _label_options(graph: AttributedGraph) -> dict[str, Any]:
    if graph.labels is None:
        return {}
    written, codes = graph.targets[graph.labels.name], graph.label_codes
    positive = sorted(as_text(written[codes == 1]).unique()) if graph.task == BINARY else []
    if is_number(written) and written.nunique() > 2 and positive:
        yes, no = written[codes == 1], written[codes == 0]
        if yes.min() > no.max():
            positive = [f">={yes.min()}"]
        elif yes.max() < no.min():
            positive = [f"<={yes.max()}"]
    unlabelled = sorted(as_text(written[codes < 0]).dropna().unique())
    roles = {"label": graph.labels.name, "task": graph.task}
    return roles | {"positive": positive, "unlabelled": unlabelled or [""]}


def _edge_names(cells: pd.DataFrame) -> list[str]:
    return unique_names([*_OWN_EDGE_COLUMNS, *cells])[3:]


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


def _as_written(manifest: str) -> str:
    """JSON escapes control characters, so it must be told of their pictures."""

    def picture(found: re.Match[str]) -> str:
        character = json.loads(f'"{found[0]}"')
        return character if ord(character) in _NOT_XML else found[0]

    return re.sub(r"\\(?:u[0-9a-f]{4}|.)", picture, manifest)


def _graphml_lines(
    graph: AttributedGraph, added: np.ndarray | None, weights: np.ndarray | None
) -> Iterator[str]:
    table = pd.concat([node_table(graph), *_training_columns(graph, weights).values()], axis=1)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    keys = [("roles", "graph", GRAPHML_KEY, "string"), ("added", "edge", "added", "boolean")]
    cells = graph_tables(graph, added)["edges"]
    starts, ends, made_up = (cells.pop(name).tolist() for name in _OWN_EDGE_COLUMNS)
    for owner, prefix, owned in (("node", "d", table), ("edge", "e", cells)):
        for place, (name, column) in enumerate(owned.items()):
            kind = {"i": "long", "u": "long", "f": "double"}.get(column.dtype.kind, "string")
            keys.append((f"{prefix}{place}", owner, str(name), kind))
    for key, owner, name, kind in keys:
        yield f'<key id="{key}" for="{owner}" attr.name={quoteattr(name)} attr.type="{kind}"/>\n'
    direction = "directed" if graph.ties and graph.ties.directed else "undirected"
    yield f'<graph edgedefault="{direction}">\n'
    yield f'<data key="roles">{escape(_as_written(_manifest(graph, weights)))}</data>\n'
    ids = {node: quoteattr(node) for node in graph.ids}
    for node, data in zip(ids.values(), _graphml_data(table, "d"), strict=True):
        yield f"<node id={node}>{data}</node>\n"
    for start, end, new, data in zip(starts, ends, made_up, _graphml_data(cells, "e"), strict=True):
        mark = '<data key="added">true</data>' if new else ""
        yield f"<edge source={ids[start]} target={ids[end]}>{mark}{data}</edge>\n"
    yield "</graph>\n</graphml>\n"


def _graphml_data(table: pd.DataFrame, prefix: str) -> Iterator[str]:
    columns = [as_text(column).fillna("").tolist() for _, column in table.items()]
    for _, *cells in zip(table.index, *columns, strict=True):
        yield "".join(
            f'<data key="{prefix}{place}">{escape(cell, {chr(13): "&#13;"})}</data>'
            for place, cell in enumerate(cells)
            if cell
        )
