"""Telling which table holds the nodes and which the edges, and whether each has a header."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.graph.interop import with_targets
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text, cell_text, frame_from_columns, is_text
from fairgraph_core.io.edges.ids import plain_spelling
from fairgraph_core.io.edges.keys import named_ends, possible_ids
from fairgraph_core.io.notices import noted
from fairgraph_core.io.raw import RawGraph, Table
from fairgraph_core.io.readers.layout import SAMPLE_ROWS, looks_numeric

Part = Table | RawGraph
_EDGE_NAME = re.compile(r"\b(edge|link|rel|relation|relationship|tie|connection|arc)(s|list)?\b")
_NODE_NAME = re.compile(r"\b(nodes?|nodelist|vertices|people|persons|users|features)\b")
_TARGET_NAME = re.compile(r"\b(targets|labels)\b")
_TOTAL = re.compile(r"(grand )?totals?|sum|summe|gesamt|average|mean", re.IGNORECASE)
_NEO4J_ID = re.compile(r":ID(\(.*\))?(\{.*\})?$")
_NEO4J_EDGE_COLUMNS = ["_start", "_end", "_type"]


def assemble(parts: list[Part], edge_parts: list[Part]) -> tuple[RawGraph, list[Part]]:
    """One raw graph, and the parts that its nodes and edges came from."""
    graphs = [part for part in parts if isinstance(part, RawGraph)]
    tables = [part for part in parts if isinstance(part, Table)]
    if len(graphs) > 1:
        raise FairGraphError("The files hold several graphs. Give one at a time.")
    nodes: Part = graphs[0] if graphs else _likeliest_nodes(tables)
    others = [table for table in tables if table is not nodes]
    edges = _likeliest_edges(edge_parts or ([] if graphs else others), required=bool(edge_parts))
    raw = nodes if isinstance(nodes, RawGraph) else _from_node_table(nodes, edges is not None)
    if isinstance(edges, RawGraph):
        raw = replace(raw, edges=edges.edges, directed=edges.directed)
    elif edges is not None:
        frame, notices = edge_frame(edges, raw.nodes), raw.notices + edges.notices
        raw = replace(raw, edges=frame, directed=False, notices=notices)
    for table in others:
        if edges is None or table.name != edges.name:
            raw = _joined(raw, table)
    return raw, [nodes] if edges is None else [nodes, edges]


def _likeliest_nodes(tables: list[Table]) -> Table:
    return min(_with_two_columns(tables), key=lambda each: (_edge_likeness(each), -each.frame.size))


def _likeliest_edges(parts: Sequence[Part], required: bool) -> Part | None:
    if graphs := [part for part in parts if isinstance(part, RawGraph)]:
        return graphs[0]
    tables = [part for part in parts if isinstance(part, Table)]
    rest = [t for t in tables if t.frame.shape[1] >= 2 and not _is_named(t, _TARGET_NAME)]
    likely = _with_two_columns(tables) if required else rest
    return max(likely, key=lambda table: (_edge_likeness(table), len(table.frame)), default=None)


def _from_node_table(table: Table, has_edges: bool) -> RawGraph:
    if not has_edges and named_ends(list(table.frame)[:3]) and table.frame.shape[1] <= 4:
        raise FairGraphError(
            f"'{table.name}' is a list of edges. Give a table of the nodes too, with their ids, "
            "groups and attributes, and this file as the edges (--edges)."
        )
    nodes, notices = node_frame(table)
    key, edges = next((_neo4j_name(name) for name in nodes if _NEO4J_ID.search(name)), None), None
    if key:
        nodes = nodes.set_axis(names.unique_names(map(_neo4j_name, nodes)), axis="columns")
    if not has_edges and set(_NEO4J_EDGE_COLUMNS) <= set(nodes):
        nodes, edges = _split_neo4j_dump(nodes)
    return RawGraph(nodes=nodes, edges=edges, key=key, decimal=table.decimal, notices=(*notices,))


def edge_frame(table: Table, nodes: pd.DataFrame) -> pd.DataFrame:
    """The edges, with the first row among them unless it is a header."""
    frame = table.frame
    if len(nodes) > 8 and all(abs(size - len(nodes)) <= 1 for size in frame.shape):
        raise FairGraphError(
            f"'{table.name}' looks like an adjacency matrix. Give the edges as a list, with the "
            "ids of two nodes in each row."
        )
    if any(name.startswith(":") or ":START_ID" in name for name in frame):
        return frame.set_axis(names.unique_names(map(_neo4j_end_name, frame)), axis="columns")
    first = pd.Series(table.first_row[:2], dtype="str")
    has_unnamed_index = frame.shape[1] > 2 and table.first_row[:1] == ("",)
    if first.empty or named_ends(list(frame)) or has_unnamed_index:
        return frame
    first = plain_spelling(first[first != ""])
    if all(map(looks_numeric, first)) and first.tolist() != ["0", "1"]:
        return _with_first_row(table)
    known = [frame.iloc[:, 0], frame.iloc[:, 1], *(nodes[name] for name in possible_ids(nodes))]
    is_edge = any(as_text(cells).isin(first).any() for cells in known)
    return _with_first_row(table) if is_edge else frame


def _with_two_columns(tables: list[Table]) -> list[Table]:
    usable = [table for table in tables if table.frame.shape[1] >= 2]
    if not usable:
        found = quote_all(table.name for table in tables)
        raise FairGraphError(
            f"Found no table with two or more columns in {found or 'the file'}. Separate the "
            "columns by commas, semicolons, tabs or spaces."
        )
    return usable


def _is_named(table: Table, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(names.words(table.name.rpartition(": ")[2])))


def _edge_likeness(table: Table) -> int:
    """Evidence from the table's name, its header, and ids that recur in its first two columns."""
    frame = table.frame.head(10 * SAMPLE_ROWS)
    first, second = (as_text(frame.iloc[:, place]).dropna() for place in (0, 1))
    recurs = not first.is_unique and second.nunique() > 2 and second.isin(first).any()
    has_ends = bool(named_ends([_neo4j_end_name(name) for name in frame]))
    return (
        2 * (_is_named(table, _EDGE_NAME) - _is_named(table, _NODE_NAME))
        + _is_named(table, _TARGET_NAME)
        + (3 if frame.shape[1] <= 8 else 1) * has_ends
        + recurs
    )


def _with_first_row(table: Table, header: tuple[str, ...] = ()) -> pd.DataFrame:
    columns = (
        pd.concat([pd.Series([cell or None], dtype="str"), as_text(cells)], ignore_index=True)
        for cell, (_, cells) in zip(table.first_row, table.frame.items(), strict=True)
    )
    return frame_from_columns(header or [""] * len(table.first_row), columns)


def node_frame(table: Table) -> tuple[pd.DataFrame, list[Notice]]:
    frame, name, notices = table.frame, table.name, list(table.notices)
    if table.long_lines:
        raise FairGraphError(
            f"'{name}' has {counted(len(table.long_lines), 'line')} with more fields than its "
            f"header, first line {table.long_lines[0]:,}. Name every column, and put quotes "
            "around values that contain the separator."
        )
    if _first_row_is_data(table):
        frame = _with_first_row(table, table.commented_header)
        text = (
            f"'{name}' has no header, so its columns are called 'column 1', 'column 2' and so on."
        )
        notices += noted("no-header", not table.commented_header, text)
    frame, dropped = _without_other_rows(frame)
    kinds = "units, totals, notes or repeated headers"
    text = f"Skipped {counted(len(dropped), 'row')} of {kinds} in '{name}'."
    notices += noted("not-data", len(dropped), text, dropped)
    short = table.short_lines[: max(0, len(table.short_lines) - len(dropped))]
    text = (
        f"'{name}' has {counted(len(short), 'line')} with fewer fields than its header. "
        "The last columns count as missing there."
    )
    notices += noted("short-rows", len(short), text, (f"line {n}" for n in short), warning=True)
    if frame.empty:
        raise FairGraphError(f"'{name}' has a header but no rows. Export the data again.")
    return frame, notices


def _first_row_is_data(table: Table) -> bool:
    """Names do not recur in their own columns, and numbers as names count upwards."""
    top = table.frame.head(SAMPLE_ROWS)
    numbers = [cell for cell in table.first_row if looks_numeric(cell)]
    if len(numbers) > 2 and all(map(str.isdigit, numbers)):
        counting = range(int(numbers[0]), int(numbers[0]) + len(numbers))
        if list(map(int, numbers)) == list(counting):
            return False
    as_data = 0
    for cell, (_, cells) in zip(table.first_row, top.items(), strict=False):
        below = as_text(cells).dropna()
        below = below[below != cell] if not looks_numeric(cell) else below
        if cell and not looks_numeric(cell) and len(below) and all(map(looks_numeric, below)):
            return False
        as_data += looks_numeric(cell) or (len(below) < cells.count() - 1)
    return as_data > (0 if table.commented_header else len(table.first_row) / 2)


def _without_other_rows(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Drop repeated headers, units above the data, and the totals and notes below it."""
    other = pd.Series(True, frame.index)
    for name, cells in frame.iloc[:, :3].items():
        other &= cells == name if is_text(cells) else False
    other.iloc[:1] |= _starts_with_units(frame)
    for row in reversed(frame.index[1:][-10:]):
        filled = [cell_text(cell) for cell in frame.loc[row].dropna()]
        is_note = len(filled) == 1 and frame.shape[1] > 2 and re.search(r": |( .*){3}", filled[0])
        is_total = filled and _TOTAL.fullmatch(filled[0].rstrip(":"))
        if not (is_note or (is_total and all(map(looks_numeric, filled[1:])))):
            break
        other[row] = True
    if not other.any():
        return frame, []
    shown = [cell_text(cells.dropna().iloc[0]) for _, cells in frame[other].iterrows()]
    return frame[~other].reset_index(drop=True), shown


def _starts_with_units(frame: pd.DataFrame) -> bool:
    """Whether the first row has words above columns of numbers, and nothing anywhere else."""
    if len(frame) < 3:
        return False
    units = frame.iloc[0].dropna().map(cell_text)
    # One word in every column is more likely a node whose values are all missing.
    alike_throughout = len(units) == frame.shape[1] and units.nunique() == 1
    if len(units) < 2 or alike_throughout or any(map(looks_numeric, units)):
        return False
    below = (as_text(frame[name].iloc[1:SAMPLE_ROWS]).dropna() for name in units.index)
    return all(len(cells) and all(map(looks_numeric, cells)) for cells in below)


def _neo4j_end_name(name: str) -> str:
    found = re.search(r":(START_ID|END_ID)", name)
    return found[1] if found else _neo4j_name(name)


def _neo4j_name(name: str) -> str:
    if _NEO4J_ID.match(name):
        return "id"
    return names.NEO4J_TYPE.sub("", name) or name


def _split_neo4j_dump(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Neo4j's export of a whole database has the relationships below the nodes."""
    is_edge = rows["_start"].notna()
    nodes, edges = (
        part.dropna(axis="columns", how="all") for part in (rows[~is_edge], rows[is_edge])
    )
    edges = edges.reindex(columns=edges.columns.union(["_start", "_end"], sort=False))
    edges = edges.rename(columns={"_start": "START_ID", "_end": "END_ID"})
    return nodes.reset_index(drop=True), edges.reset_index(drop=True)


def _joined(raw: RawGraph, table: Table) -> RawGraph:
    """The nodes with the columns of a further table about them, if it is one."""
    nodes, more = raw.nodes, table.frame
    shared = str(more.columns[0]) if more.shape[1] > 1 else ""
    if shared in nodes and not table.long_lines and more[shared].is_unique:
        ids = as_text(nodes[shared])
        more = more.set_index(as_text(more[shared])).drop(columns=shared)
        if ids.isin(more.index).mean() > 0.5:
            more = more.reindex(ids).reset_index(drop=True)
            unused = len(table.frame) - ids.isin(as_text(table.frame[shared])).sum()
            text = f"Joined '{table.name}' to the nodes by '{shared}'."
            if unused > 0:
                text += f" Dropped {counted(unused, 'row')} of it that matched no node."
            notices = (*raw.notices, *table.notices, *noted("joined", len(nodes), text))
            return replace(raw, nodes=with_targets(nodes, more), notices=notices)
    text = f"Did not use '{table.name}': it is not the node table or the edge table."
    unused = noted("unused-table", 1, text, warning=table.frame.shape[1] > 1)
    return replace(raw, notices=(*raw.notices, *unused))
