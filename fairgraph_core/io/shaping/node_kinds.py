"""A table for each kind of node, such as customers and shops, made into one."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text
from fairgraph_core.io.edges.keys import possible_ids
from fairgraph_core.io.raw import RawGraph
from fairgraph_core.io.shaping.stacking import one_below_another

_ID = "id"


def of_kinds(raw: RawGraph, tables: Mapping[str, pd.DataFrame], column: str) -> RawGraph:
    """`raw` with these tables for its nodes, and each one's name in `column` unless it has that.

    Where two kinds use the same id, every id is led by its kind, as in "shop:7".
    """
    if not tables:
        raise FairGraphError("There are no nodes. Give a table for each of the several kinds.")
    keys = {kind: _id_column(kind, table) for kind, table in tables.items()}
    ids = {kind: as_text(table[keys[kind]]) for kind, table in tables.items()}
    shared = pd.concat([each.dropna().drop_duplicates() for each in ids.values()]).duplicated()
    edges = raw.edges
    if shared.any():
        ids = {kind: f"{kind}:" + each for kind, each in ids.items()}
        edges = None if edges is None else _with_kinds(edges, keys)
    key = next(iter(keys.values())) if len(set(keys.values())) == 1 else _ID
    frames = [
        table.drop(columns=keys[kind]).assign(**{key: ids[kind], column: table.get(column, kind)})
        for kind, table in tables.items()
    ]
    text = f"Took {quote_all(tables, 8)} for kinds of node, in the column '{column}'."
    text += " They share ids, so each id is led by its kind." * bool(shared.any())
    raw = replace(raw, nodes=one_below_another(frames), edges=edges, key=key)
    return raw.noting("kinds", len(tables), text)


def _id_column(kind: str, table: pd.DataFrame) -> str:
    distinct = [name for name in possible_ids(table) if table[name].dropna().is_unique]
    if not distinct:
        raise FairGraphError(
            f"The table '{kind}' has no column with another id in each row. Add one called 'id'."
        )
    return next(filter(names.suggests_id, distinct), distinct[0])


def _with_kinds(edges: pd.DataFrame, keys: Mapping[str, str]) -> pd.DataFrame:
    """The ends are the two columns that are each named after one kind, or after its id column."""
    ends: dict[str, str] = {}
    for name in map(str, edges):
        said = names.words(name).removesuffix(" id")
        found = [k for k, key in keys.items() if key == name or said in _spellings(k)]
        ends |= {name: found[0]} if len(found) == 1 else {}
    if len(ends) != 2:
        raise FairGraphError(
            f"{quote_all(keys)} use the same ids, so it is not known which of them an edge means. "
            "Name the edges' two columns after the kinds, or give every node an id of its own."
        )
    return edges.assign(**{name: f"{kind}:" + as_text(edges[name]) for name, kind in ends.items()})


def _spellings(kind: str) -> set[str]:
    said = names.words(kind)
    return {said, said.removesuffix("s"), said.removesuffix("es"), said.removesuffix("ies") + "y"}
