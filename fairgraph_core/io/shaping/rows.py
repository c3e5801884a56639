"""A table's header, the rows that are not data, and edges written as lists of neighbours."""

import re
from dataclasses import replace

import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.graph.schema import Schema
from fairgraph_core.io import names
from fairgraph_core.io.cells import (
    as_text,
    cell_text,
    frame_from_columns,
    is_among,
    is_text,
    occurs,
)
from fairgraph_core.io.columns.categories import LOOK_MISSING
from fairgraph_core.io.edges.ids import plain_spelling
from fairgraph_core.io.edges.keys import named_ends, possible_ids
from fairgraph_core.io.notices import noted
from fairgraph_core.io.raw import RawGraph, Table
from fairgraph_core.io.readers.layout import SAMPLE_ROWS, looks_numeric

_NEO4J_ID = re.compile(r":ID(\(.*\))?(\{.*\})?$")
_TOTAL = re.compile(r"(grand )?totals?|sum|summe|gesamt|average|mean", re.IGNORECASE)
_NEARLY_ALL = 0.9
_IN_A_LIST = r"\s*[;,|]\s*"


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
    edges = edges.rename(columns={"_start": "START_ID", "_end": "END_ID"})
    return replace(raw, nodes=nodes, edges=edges, edges_from=raw.nodes_from)


def plain_name(name: str) -> str:
    return "id" if _NEO4J_ID.match(name) else names.NEO4J_TYPE.sub("", name) or name


def edge_frame(
    table: Table, nodes: pd.DataFrame, schema: Schema
) -> tuple[pd.DataFrame, list[Notice]]:
    """The edges, with the first row among them unless it is a header."""
    if (listed := _from_uneven_lines(table, nodes)) is not None:
        text = f"Read each line of '{table.name}' as a node and then its neighbours."
        return listed, noted("adjacency-list", len(listed), text)
    ends, notices = schema.keys.ends[:2], list(table.notices)
    has_header = bool(ends) and all(names.match_column(end, table.first_row) for end in ends)
    frame = table.frame if has_header else _with_its_header(table, nodes)
    if table.long_lines:
        text = f"Left out the fields of '{table.name}' that have no column."
        lines = (f"line {number}" for number in table.long_lines)
        notices += noted("long-rows", len(table.long_lines), text, lines, warning=True)
    name = frame.columns[1]
    if (split := _split_lists(frame[name], nodes)) is not None:
        frame = frame.assign(**{name: split}).explode(name).dropna(subset=name)
        frame = frame.astype({name: "str"}).reset_index(drop=True)
        notices += noted("adjacency-list", len(frame), f"Read '{name}' as lists of neighbours.")
    return frame, notices


def with_nominations(
    raw: RawGraph, key: str = "", everyone: pd.DataFrame | None = None
) -> RawGraph:
    """A lone node table, with its columns such as friend1 and friend2 as the edges.

    The columns name people by the column `key`, and may name any of `everyone`.
    """
    stored = raw.schema.nominations
    nodes = names.renamed_like(raw.nodes, [*stored, raw.schema.keys.key])
    related = [name for name in stored if name in nodes] or [
        name for name in nodes if names.suggests_relation(name) and not names.suggests_value(name)
    ]
    keys = (
        [key or raw.schema.keys.key] if key or stored else possible_ids(nodes.drop(columns=related))
    )
    for key in (each for each in keys[:3] if related and each in nodes):
        ends, ids = {}, nodes[[key]] if everyone is None else everyone
        for name in related:
            split = _split_lists(nodes[name], ids)
            cells = as_text(nodes[name]).dropna() if split is None else split.explode().dropna()
            # A lone column of numbers may be a count, such as of friends.
            telling = split is not None or names.are_numbered(related) or names.suggests_id(name)
            telling = telling or not all(map(looks_numeric, cells[:SAMPLE_ROWS]))
            if name in stored or (telling and _are_ids(cells, ids)):
                ends[name] = cells.astype("str")
        if ends:
            targets = pd.concat(ends.values())
            sources = nodes[key][targets.index]
            edges = pd.DataFrame({"source": sources.array, "target": targets.array})
            raw = replace(raw, nodes=nodes.drop(columns=list(ends)), edges=edges, key=key)
            text = f"Linked each node to those in its {quote_all(ends, 3)}."
            return replace(raw, nominations=tuple(ends)).noting("nominations", len(edges), text)
    return raw


def end_name(name: str) -> str:
    """A column's name without the type that Neo4j gives it."""
    found = re.search(r":(START_ID|END_ID)", name)
    return found[1] if found else plain_name(name)


def _with_its_header(table: Table, nodes: pd.DataFrame) -> pd.DataFrame:
    frame = table.frame
    if len(nodes) > 8 and all(abs(size - len(nodes)) <= 1 for size in frame.shape):
        raise FairGraphError(
            f"'{table.name}' looks like an adjacency matrix. Give the edges as a list, with the "
            "ids of two nodes in each row."
        )
    if any(name.startswith(":") or ":START_ID" in name for name in frame):
        return frame.set_axis(names.unique_names(map(end_name, frame)), axis="columns")
    first = pd.Series(table.first_row[:2], dtype="str")
    has_unnamed_index = frame.shape[1] > 2 and table.first_row[:1] == ("",)
    if first.empty or named_ends(list(frame)) or has_unnamed_index:
        return frame
    first = plain_spelling(first[first != ""])
    if all(map(looks_numeric, first)) and first.tolist() != ["0", "1"]:
        return with_first_row(table)
    known = [frame.iloc[:, 0], frame.iloc[:, 1], *(nodes[name] for name in possible_ids(nodes))]
    is_edge = any(as_text(cells).isin(first).any() for cells in known)
    return with_first_row(table) if is_edge else frame


def _from_uneven_lines(table: Table, nodes: pd.DataFrame) -> pd.DataFrame | None:
    """The edges, if each line is a different node followed by any number of nodes."""
    if table.all_rows is None:
        return None
    first = table.frame.iloc[:SAMPLE_ROWS, 0].dropna()
    if not first.is_unique:
        return None
    rows = [[row[0].removesuffix(":"), *filter(None, row[1:])] for row in table.all_rows()]
    starts = pd.Series([row[0] for row in rows], dtype="str")
    if not _are_ids(starts[:1], nodes):
        rows, starts = rows[1:], starts[1:]
    later = pd.Series([cell for row in rows for cell in row[2:]], dtype="str")
    lengths = set(map(len, rows))
    # Lines of two and three whole numbers may be edges, of which some have a weight.
    weighted = lengths <= {2, 3} and all(map(looks_numeric, later[:SAMPLE_ROWS]))
    if weighted or len(lengths) < 2 or not starts.is_unique or not _are_ids(later, nodes):
        return None
    pairs = [(row[0], end) for row in rows for end in row[1:]]
    return pd.DataFrame(pairs, columns=["source", "target"], dtype="str")


def _split_lists(cells: pd.Series, nodes: pd.DataFrame) -> pd.Series | None:
    """Each cell as a list, if some hold several ids."""
    top = cells.head(10 * SAMPLE_ROWS).dropna()
    if not is_text(cells) or not occurs(r"[;,|\s\[]", top) or _are_ids(top, nodes, least=1):
        return None
    for between in (_IN_A_LIST, r"\s+"):
        bare = cells.str.replace(r"^\[|\]$|['\"]", "", regex=True).replace("", None)
        split = bare.str.split(between, regex=True)
        if _are_ids(split[top.index].explode().dropna().astype("str"), nodes):
            return split
    return None


def _are_ids(cells: pd.Series, nodes: pd.DataFrame, least: float = _NEARLY_ALL) -> bool:
    text = plain_spelling(as_text(cells.head(10 * SAMPLE_ROWS)))
    keys = (plain_spelling(as_text(nodes[name])) for name in possible_ids(nodes))
    return len(text) > 0 and any(is_among(text, key).mean() >= least for key in keys)
