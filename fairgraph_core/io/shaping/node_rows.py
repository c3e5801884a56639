"""A node table's header, and the rows around it that are not people."""

import re
from dataclasses import replace

import pandas as pd

from fairgraph_core._utils.words import counted
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.graph.schema import Schema
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text, cell_text, frame_from_columns, is_text
from fairgraph_core.io.columns.categories import LOOK_MISSING
from fairgraph_core.io.notices import noted
from fairgraph_core.io.raw import RawGraph, Table
from fairgraph_core.io.readers.layout import SAMPLE_ROWS, looks_numeric

_NEO4J_ID = re.compile(r":ID(\(.*\))?(\{.*\})?$")
_TOTAL = re.compile(r"(grand )?totals?|sum|summe|gesamt|average|mean", re.IGNORECASE)


def with_first_row(table: Table, header: tuple[str, ...] = ()) -> pd.DataFrame:
    columns = (
        pd.concat([pd.Series([cell or None], dtype="str"), as_text(cells)], ignore_index=True)
        for cell, (_, cells) in zip(table.first_row, table.frame.items(), strict=True)
    )
    return frame_from_columns(header or [""] * len(table.first_row), columns)


def node_frame(table: Table, schema: Schema | None = None) -> tuple[pd.DataFrame, list[Notice]]:
    frame, name, notices = table.frame, table.name, list(table.notices)
    if table.long_lines:
        raise FairGraphError(
            f"'{name}' has {counted(len(table.long_lines), 'line')} with more fields than its "
            f"header, first line {table.long_lines[0]:,}. Name every column, and put quotes "
            "around values that contain the separator."
        )
    known = [] if schema is None or table.commented_header else list(schema.columns)[:50]
    unnamed = bool(known and table.first_row) and all(map(names.is_unnamed, known))
    has_header = any(names.match_column(each, table.first_row) for each in known)
    if not has_header and (unnamed or _first_row_is_data(table)):
        frame = with_first_row(table, table.commented_header)
        text = (
            f"'{name}' has no header, so its columns are called 'column 1', 'column 2' and so on."
        )
        notices += noted("no-header", not table.commented_header, text)
    frame, dropped = _without_other_rows(frame)
    kinds = "units, captions, totals, notes or repeated headers"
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
    other.iloc[: max(_starts_with_units(frame), _count_captions(frame))] = True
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


def _count_captions(frame: pd.DataFrame) -> int:
    """The rows below a survey's header that repeat its questions or hold its import ids."""
    top = frame.head(SAMPLE_ROWS).apply(as_text)
    for row in reversed(range(min(2, len(top) - 1))):
        if top.iloc[row].str.startswith('{"ImportId"').any():
            return row + 1
    if len(top) < 6:
        return 0
    first, below, signs = top.iloc[0], top.iloc[1:], []
    for name, cell in first[first.notna() & ~first.str.lower().isin(LOOK_MISSING)].items():
        cells = below[name].dropna()
        if looks_numeric(cell) or cells.eq(cell).any():
            return 0
        is_numbers = len(cells) > 0 and all(map(looks_numeric, cells))
        signs.append(2 if is_numbers else int(cells.nunique() <= len(cells) / 2))
    return int(2 in signs and sum(signs) > 2)


def with_plain_names(raw: RawGraph, has_edges: bool) -> RawGraph:
    """A node table without Neo4j's types in its header, and with any edges that stand below it."""
    if key := next((plain_name(name) for name in raw.nodes if _NEO4J_ID.search(name)), None):
        plain = names.unique_names(map(plain_name, raw.nodes))
        raw = replace(raw, nodes=raw.nodes.set_axis(plain, axis="columns"), key=key)
    if has_edges or not {"_start", "_end", "_type"} <= set(raw.nodes):
        return raw
    is_edge = raw.nodes["_start"].notna()
    nodes, edges = (
        raw.nodes[rows].dropna(axis="columns", how="all").reset_index(drop=True)
        for rows in (~is_edge, is_edge)
    )
    edges = edges.reindex(columns=edges.columns.union(pd.Index(["_start", "_end"]), sort=False))
    return replace(
        raw,
        nodes=nodes,
        edges_from=raw.nodes_from,
        edges=edges.rename(columns={"_start": "START_ID", "_end": "END_ID"}),
    )


def plain_name(name: str) -> str:
    return "id" if _NEO4J_ID.match(name) else names.NEO4J_TYPE.sub("", name) or name
