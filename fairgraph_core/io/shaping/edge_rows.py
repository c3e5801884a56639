"""An edge table's header, and edges that are written as each node's list of neighbours."""

import re
from dataclasses import replace

import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.graph.schema import Schema
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text, is_among, is_text, occurs
from fairgraph_core.io.edges.ids import plain_spelling
from fairgraph_core.io.edges.keys import named_ends, possible_ids
from fairgraph_core.io.notices import noted
from fairgraph_core.io.raw import RawGraph, Table
from fairgraph_core.io.readers.layout import SAMPLE_ROWS, looks_numeric
from fairgraph_core.io.shaping.node_rows import plain_name, with_first_row

_NEARLY_ALL = 0.9
_IN_A_LIST = r"\s*[;,|]\s*"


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
            edges = pd.DataFrame(
                {"source": nodes[key][targets.index].array, "target": targets.array}
            )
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
