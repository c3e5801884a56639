"""Neo4j's ways of writing tables."""

import re
from dataclasses import replace

import pandas as pd

from fairgraph_core.io import names
from fairgraph_core.io.raw import RawGraph

_ID = re.compile(r":ID(\(.*\))?(\{.*\})?$")
_EDGE_COLUMNS = ["_start", "_end", "_type"]


def end_name(name: str) -> str:
    found = re.search(r":(START_ID|END_ID)", name)
    return found[1] if found else _plain_name(name)


def with_plain_names(raw: RawGraph, has_edges: bool) -> RawGraph:
    """A node table without the types in its header, and with any edges that stand below it."""
    if key := next((_plain_name(name) for name in raw.nodes if _ID.search(name)), None):
        plain = names.unique_names(map(_plain_name, raw.nodes))
        raw = replace(raw, nodes=raw.nodes.set_axis(plain, axis="columns"), key=key)
    if has_edges or not set(_EDGE_COLUMNS) <= set(raw.nodes):
        return raw
    is_edge = raw.nodes["_start"].notna()
    nodes, edges = (
        raw.nodes[rows].dropna(axis="columns", how="all").reset_index(drop=True)
        for rows in (~is_edge, is_edge)
    )
    edges = edges.reindex(columns=edges.columns.union(pd.Index(["_start", "_end"]), sort=False))
    return replace(
        raw, nodes=nodes, edges=edges.rename(columns={"_start": "START_ID", "_end": "END_ID"})
    )


def _plain_name(name: str) -> str:
    return "id" if _ID.match(name) else names.NEO4J_TYPE.sub("", name) or name
