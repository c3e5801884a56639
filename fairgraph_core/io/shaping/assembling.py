"""Telling which table holds the nodes and which the edges, and using or naming the others."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.interop import with_targets
from fairgraph_core.graph.schema import Schema
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text, is_among
from fairgraph_core.io.edges.keys import are_whole, named_ends, possible_ids
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import Part, RawGraph, Table
from fairgraph_core.io.readers.layout import SAMPLE_ROWS
from fairgraph_core.io.shaping.rows import edge_frame, end_name, node_frame, with_plain_names
from fairgraph_core.io.shaping.stacking import of_kinds, one_below_another, stacked

_EDGE_NAME = re.compile(r"\b(edge|link|rel|relation|relationship|tie|connection|arc)(s|list)?\b")
_NODE_NAME = re.compile(r"\b(nodes?|nodelist|vertices|people|persons|users|features)\b")
_TARGET_NAME = re.compile(r"\b(targets|labels)\b")


def assemble(
    parts: dict[Part, str], edge_parts: dict[Part, str], options: LoadOptions, schema: Schema
) -> tuple[RawGraph, list[str]]:
    """One raw graph, and what the user called the files that its nodes and edges came from."""
    tables = [part for part in parts if isinstance(part, Table)]
    edge_parts = stacked(edge_parts)
    # Several tables of nodes are kinds, unless one alone has the column that tells kinds apart.
    kind = options.node_type
    if kind and len(tables) + bool(edge_parts) > 2 and sum(_has(t, kind) for t in tables) != 1:
        free = [each for each in tables if each not in _holding_roles(tables, options, Schema())]
        repeating = [each for each in free if not each.frame.iloc[:, 0].is_unique]
        linking = list(edge_parts) or repeating or [t for t in free if _refers(t, tables)] or free
        return _of_kinds(parts | edge_parts, tables, linking, kind, schema)
    parts = stacked(parts, options.file_column)
    graphs = [part for part in parts if isinstance(part, RawGraph)]
    tables = [part for part in parts if isinstance(part, Table)]
    if len(graphs) > 1:
        raise FairGraphError("The files hold several graphs. Give one at a time.")
    nodes: Part = graphs[0] if graphs else _likeliest_nodes(tables)
    asked = _holding_roles(tables, options, schema)
    others = [table for table in tables if table is not nodes]
    free = [] if graphs else [table for table in others if table not in asked]
    edges = _likeliest_edges(list(edge_parts) or free, required=bool(edge_parts))
    if options.swap_tables and isinstance(edges, Table):
        nodes, edges = edges, nodes
    elif not (edges or graphs or nodes in asked or options.links_by_similarity) and asked:
        nodes, edges = asked[0], nodes
    raw = nodes if isinstance(nodes, RawGraph) else _from_node_table(nodes, edges, schema)
    if isinstance(edges, RawGraph):
        raw = replace(raw, edges=edges.edges, directed=edges.directed, edges_from=edges.edges_from)
    elif edges is not None:
        text = f"The edges of '{edges.name}' take the place of the graph file's own."
        unused = 0 if raw.edges is None else len(raw.edges)
        raw = raw.noting("unused-edges", unused, text, warning=True)
        raw = _with_edges(raw, _without(edges, options.file_column), schema)
    seen = [part.name for part in (nodes, edges) if isinstance(part, Table)]
    for table in (t for t in (*tables, *edge_parts) if isinstance(t, Table) and t.name not in seen):
        raw = _joined(raw, table, table in asked or bool(options.tables), table in tables)
    return raw, [(parts | edge_parts)[part] for part in (nodes, edges) if part]


def _of_kinds(
    origins: dict[Part, str],
    tables: list[Table],
    linking: Sequence[Part],
    column: str,
    schema: Schema,
) -> tuple[RawGraph, list[str]]:
    edges = _likeliest_edges(linking, required=True)
    if not isinstance(edges, Table):
        raise FairGraphError("With a table for each kind of node, give the edges as a table too.")
    kinds = [table for table in tables if table is not edges]
    read = {each.stem: node_frame(each, schema) for each in kinds}
    frames = {kind: frame for kind, (frame, _) in read.items()}
    raw = RawGraph(
        nodes=one_below_another(list(frames.values())),
        nodes_from=quote_all(each.name for each in kinds),
        decimal=kinds[0].decimal,
        notices=tuple(notice for _, said in read.values() for notice in said),
    )
    raw = of_kinds(_with_edges(raw, edges, schema), frames, column)
    return raw, [origins[kinds[0]], origins[edges]]


def _with_edges(raw: RawGraph, table: Table, schema: Schema) -> RawGraph:
    frame, notices = edge_frame(table, raw.nodes, schema)
    return replace(
        raw, edges=frame, edges_from=table.shown, directed=False, notices=(*raw.notices, *notices)
    )


def _without(table: Table, column: str | None) -> Table:
    if column != table.frame.columns[-1]:
        return table
    return replace(table, frame=table.frame.iloc[:, :-1], first_row=table.first_row[:-1])


def _has(table: Table, column: str) -> bool:
    return bool(names.match_column(column, table.frame))


def _holding_roles(tables: list[Table], options: LoadOptions, schema: Schema) -> list[Table]:
    """The tables that alone have a column that the options or the schema give the nodes."""
    roles = [re.split("[<>≤≥]", rule)[0] for rule in options.sensitive]
    roles += [*filter(None, [options.label, options.split]), *list(schema.columns)[:20]]
    holders = ([t for t in tables if _has(t, role) or t.stem == role] for role in roles)
    return list(dict.fromkeys(each[0] for each in holders if len(each) == 1))


def _likeliest_nodes(tables: list[Table]) -> Table:
    return min(
        _with_two_columns(tables),
        key=lambda each: (_edge_likeness(each), _refers(each, tables), -each.frame.size),
    )


def _likeliest_edges(parts: Sequence[Part], required: bool) -> Part | None:
    if graphs := [part for part in parts if isinstance(part, RawGraph)]:
        return graphs[0]
    tables = [part for part in parts if isinstance(part, Table)]
    rest = [t for t in tables if t.frame.shape[1] >= 2 and not _is_named(t, _TARGET_NAME)]
    likely = _with_two_columns(tables) if required else rest
    return max(likely, key=lambda table: (_edge_likeness(table), len(table.frame)), default=None)


def _from_node_table(table: Table, edges: Part | None, schema: Schema) -> RawGraph:
    has_ends = named_ends(list(table.frame)[:3]) and table.frame.shape[1] <= 4
    if has_ends and edges is None and not schema.columns:
        raise FairGraphError(
            f"'{table.name}' is a list of edges. Give a table of the nodes too, with their ids, "
            "groups and attributes, and this file as the edges (--edges)."
        )
    nodes, notices = node_frame(table, schema)
    raw = RawGraph(nodes=nodes, decimal=table.decimal, drawn=table.drawn, notices=notices)
    return with_plain_names(replace(raw, nodes_from=table.shown), edges is not None)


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
    """By its own name or, if that says nothing, by its folders'."""
    says = any(each.search(names.words(table.stem)) for each in (_EDGE_NAME, _NODE_NAME))
    return bool(pattern.search(names.words(table.stem if says else table.name.rpartition(": ")[2])))


def _edge_likeness(table: Table) -> int:
    """Evidence from the table's name, its header, and ids that recur in its first two columns."""
    frame = table.frame.head(10 * SAMPLE_ROWS)
    first, second = (as_text(frame.iloc[:, place]).dropna() for place in (0, 1))
    recurs = not first.is_unique and second.nunique() > 2 and second.isin(first).any()
    has_ends = bool(named_ends([end_name(name) for name in frame]))
    return (
        2 * (_is_named(table, _EDGE_NAME) - _is_named(table, _NODE_NAME))
        + _is_named(table, _TARGET_NAME)
        + (3 if frame.shape[1] <= 8 else 1) * has_ends
        + recurs
    )


def _refers(table: Table, tables: list[Table]) -> bool:
    """Whether two of its columns repeat the other tables' ids, as ages and counts do not."""
    others = [each.frame.iloc[:, :5] for each in tables if each is not table]
    keys = [as_text(each[name]) for each in others for name in possible_ids(each)[:1]]
    if not keys or len(table.frame) <= max(map(len, keys)) / 2:
        return False
    ids, top = pd.concat(keys), table.frame.iloc[: 100 * SAMPLE_ROWS, :12].apply(as_text)
    ends = [c for _, c in top.items() if not c.is_unique and is_among(c, ids).mean() >= 0.9]
    reach = pd.concat(ends).nunique() if len(ends) >= 2 else 0
    return reach > (min(len(ids), len(top)) / 2 if are_whole(ids) else 0)


def _joined(raw: RawGraph, table: Table, asked: bool, of_nodes: bool) -> RawGraph:
    """The nodes with the columns of a further table about them, if it is one.

    A table that was asked for may cover only some nodes, name its ids otherwise, or have none.
    """
    nodes, more = raw.nodes, table.frame
    if asked and of_nodes and table.first_row and not table.long_lines and len(more):
        more = node_frame(table)[0]
    raw = replace(raw, notices=(*raw.notices, *table.notices))
    if asked and more.shape == (len(nodes), 1):
        more = more.rename(columns={"column 1": table.stem})
        text = f"Joined '{table.name}' to the nodes row by row, since it has no ids."
        return replace(raw, nodes=with_targets(nodes, more)).noting("joined", 1, text, warning=True)
    shared = next(filter(names.suggests_id, more), more.columns[0]) if asked else more.columns[0]
    keys = [shared] if shared in nodes else [raw.defaults.id, raw.key]
    keys += sorted(possible_ids(nodes), key=names.suggests_id, reverse=True)[:1] * asked
    usable = of_nodes and more.shape[1] > 1 and not table.long_lines and more[shared].is_unique
    for key in (key for key in keys if usable and key in nodes):
        ids, theirs = as_text(nodes[key]), as_text(more[shared])
        found = is_among(ids, theirs)
        if found.mean() > 0.5 or (asked and found.sum() > len(more) / 2):
            more = more.set_index(theirs).drop(columns=shared).reindex(ids).reset_index(drop=True)
            more = more.rename(columns=lambda name: name.replace("column ", f"{table.stem} "))
            text = f"Joined '{table.name}' to the nodes by '{key}'."
            unused = max(len(theirs) - found.sum(), 0)
            text += f" Dropped {counted(unused, 'row')} of it that matched no node." * bool(unused)
            return replace(raw, nodes=with_targets(nodes, more)).noting("joined", len(nodes), text)
    text = f"Did not use '{table.name}': it is not the node table or the edge table. "
    if asked:
        text += "To join it to the nodes, give it a first column with each one's id, once."
    else:
        text += "To choose, name all the sheets and files to use with tables (--tables)."
    return raw.noting("unused-table", 1, text, warning=True)
