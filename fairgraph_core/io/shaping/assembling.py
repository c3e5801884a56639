"""Telling which table holds the nodes and which the edges, and using or naming the others."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.interop import with_targets
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text
from fairgraph_core.io.edges.keys import named_ends
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import how_to_set
from fairgraph_core.io.raw import RawGraph, Table
from fairgraph_core.io.readers.layout import SAMPLE_ROWS
from fairgraph_core.io.shaping import neo4j
from fairgraph_core.io.shaping.edge_rows import edge_frame, with_nominations
from fairgraph_core.io.shaping.node_kinds import of_kinds
from fairgraph_core.io.shaping.node_rows import node_frame
from fairgraph_core.io.shaping.stacking import one_below_another

Part = Table | RawGraph

_EDGE_NAME = re.compile(r"\b(edge|link|rel|relation|relationship|tie|connection|arc)(s|list)?\b")
_NODE_NAME = re.compile(r"\b(nodes?|nodelist|vertices|people|persons|users|features)\b")
_TARGET_NAME = re.compile(r"\b(targets|labels)\b")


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
        frame, notices = edge_frame(edges, raw.nodes)
        replaced = f"The edges of '{edges.name}' take the place of the graph file's own."
        notices += noted(
            "unused-edges", 0 if raw.edges is None else len(raw.edges), replaced, warning=True
        )
        raw = replace(raw, edges=frame, directed=False, notices=(*raw.notices, *notices))
    for table in others:
        if edges is None or table.name != edges.name:
            raw = _joined(raw, table)
    for part in edge_parts:
        if (
            part is not edges
            and isinstance(part, Table)
            and part.name not in [t.name for t in tables]
        ):
            raw = _unused(raw, part)
    raw = raw if raw.edges is not None else with_nominations(raw)
    return raw, [nodes] if edges is None else [nodes, edges]


def assemble_kinds(
    tables: list[Table], edge_parts: list[Part], column: str
) -> tuple[RawGraph, list[Part]]:
    """Likewise, where each table but the edges' holds one kind of node."""
    repeating = [each for each in tables if not each.frame.iloc[:, 0].is_unique]
    edges = _likeliest_edges(edge_parts or repeating or tables, required=True)
    if not isinstance(edges, Table):
        raise FairGraphError("With a table for each kind of node, give the edges as a table too.")
    kinds = [table for table in tables if table is not edges]
    read = {PurePath(each.name.rpartition(": ")[2]).stem: node_frame(each) for each in kinds}
    frames = {kind: frame for kind, (frame, _) in read.items()}
    frame, notices = edge_frame(edges, one_below_another(list(frames.values())))
    notices += [notice for _, said in read.values() for notice in said]
    raw = RawGraph(nodes=frame, edges=frame, decimal=kinds[0].decimal, notices=(*notices,))
    return of_kinds(raw, frames, column), [kinds[0], edges]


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
    raw = RawGraph(nodes=nodes, decimal=table.decimal, drawn=table.drawn, notices=(*notices,))
    return neo4j.with_plain_names(raw, has_edges)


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
    has_ends = bool(named_ends([neo4j.end_name(name) for name in frame]))
    return (
        2 * (_is_named(table, _EDGE_NAME) - _is_named(table, _NODE_NAME))
        + _is_named(table, _TARGET_NAME)
        + (3 if frame.shape[1] <= 8 else 1) * has_ends
        + recurs
    )


def _joined(raw: RawGraph, table: Table) -> RawGraph:
    """The nodes with the columns of a further table about them, if it is one."""
    nodes, more = raw.nodes, table.frame
    shared = str(more.columns[0]) if more.shape[1] > 1 else ""
    keys = [shared] if shared in nodes else [raw.defaults.id, raw.key]
    usable = shared and not table.long_lines and more[shared].is_unique
    for ids in (as_text(nodes[key]) for key in keys if usable and key in nodes):
        if ids.isin(as_text(more[shared])).mean() > 0.5:
            more = more.set_index(as_text(more[shared])).drop(columns=shared)
            more = more.reindex(ids).reset_index(drop=True)
            unused = len(table.frame) - ids.isin(as_text(table.frame[shared])).sum()
            text = f"Joined '{table.name}' to the nodes by '{shared}'."
            if unused > 0:
                text += f" Dropped {counted(unused, 'row')} of it that matched no node."
            notices = (*raw.notices, *table.notices, *noted("joined", len(nodes), text))
            return replace(raw, nodes=with_targets(nodes, more), notices=notices)
    return _unused(raw, table)


def _unused(raw: RawGraph, table: Table) -> RawGraph:
    text = (
        f"Did not use '{table.name}': it is not the node table or the edge table. To choose, name "
        f"those to use, as in {how_to_set('tables', table.name.rpartition(': ')[2])}."
    )
    return replace(raw, notices=(*raw.notices, *noted("unused-table", 1, text, warning=True)))
