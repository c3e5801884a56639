"""A batch of new people: checked against a graph, and then appended to it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import AttributedGraph, Split, Ties, adjacency_from_edges
from fairgraph_core.graph.data import sealed
from fairgraph_core.graph.encoding import is_category


@dataclass(frozen=True)
class Batch:
    """New people, with the columns of a graph. `edges` covers its nodes and then theirs."""

    ids: pd.Index
    attributes: pd.DataFrame
    groups: pd.Series
    labels: pd.Series | None
    edges: sparse.csr_array
    kinds: pd.Series | None
    ties: Ties | None

    @classmethod
    def checked(
        cls,
        graph: AttributedGraph,
        ids: pd.Index,
        attributes: pd.DataFrame,
        groups: pd.Series | None,
        edges: np.ndarray,
        labels: pd.Series | None,
        cells: pd.DataFrame | None = None,
        kinds: pd.Series | None = None,
    ) -> "Batch":
        ids = _checked_ids(graph, ids)
        for part, rows in {"attributes": attributes, "groups": groups, "labels": labels}.items():
            if rows is not None and len(rows) != len(ids):
                raise FairGraphError(
                    f"There are {len(ids):,} new ids but {len(rows):,} rows of {part}. "
                    "Give one row for each new person."
                )
        if lacking := [name for name in graph.attributes if name not in attributes]:
            raise FairGraphError(
                f"The new people lack {quote_all(lacking)}. Give every attribute that is not "
                "masked, with blanks where a value is not known."
            )
        typed = {name: _typed(attributes[name], old) for name, old in graph.attributes.items()}
        blank = pd.Series([None] * len(ids))
        if graph.labels is not None:
            labels = _typed(blank if labels is None else labels, graph.labels)
            if graph.class_names and len(others := labels.cat.categories[len(graph.class_names) :]):
                raise FairGraphError(
                    f"The label '{graph.labels.name}' has no class {quote_all(others)}. Use "
                    f"{quote_all(graph.labels.cat.categories)}, or leave the label out."
                )
        linked, kinds = _checked_edges(edges, graph.node_count, len(ids)), _kinds(graph, kinds)
        codes = np.zeros(len(ids)) if kinds is None else kinds.cat.codes
        ends = np.asarray(edges, dtype=np.int32).reshape(-1, 2)
        cells = pd.DataFrame(index=range(len(ends))) if cells is None else cells
        if graph.ties and graph.ties.weight and graph.ties.weight not in cells and len(ends):
            raise FairGraphError(f"The new edges lack their weight, '{graph.ties.weight}'. Add it.")
        return cls(
            ids=ids,
            attributes=pd.DataFrame(typed),
            groups=_typed(blank if groups is None else groups, graph.groups),
            labels=None if graph.labels is None else labels,
            edges=linked,
            kinds=kinds,
            ties=graph.ties and graph.ties.only(ends, cells, np.asarray(codes, dtype=np.int32)),
        )

    def appended_to(
        self, graph: AttributedGraph, targets: pd.DataFrame | None, **others: Any
    ) -> AttributedGraph:
        """The graph's nodes and then these, who are in no part of its split.

        `targets` holds their sensitive and label columns as the user wrote them, if there are any.
        """
        count = graph.node_count + len(self.ids)
        old_edges = graph.adjacency.copy()
        old_edges.resize((count, count))
        labels, split = graph.labels, graph.split
        if split is not None:
            masks = (split.train, split.validation, split.test)
            split = Split(*(np.pad(mask, (0, len(self.ids))) for mask in masks))
        return replace(
            graph,
            ids=graph.ids.append(self.ids),
            attributes=pd.DataFrame(
                {
                    name: _joined(old, self.attributes[name])
                    for name, old in graph.attributes.items()
                }
            ),
            adjacency=sealed(old_edges + self.edges),
            groups=_joined(graph.groups, self.groups),
            labels=None if labels is None else _joined(labels, self.labels),
            targets=pd.DataFrame() if targets is None else pd.concat([graph.targets, targets]),
            split=split,
            kinds=None if graph.kinds is None else _joined(graph.kinds, self.kinds),
            ties=graph.ties and self.ties and graph.ties.followed_by(self.ties),
            **others,
        )


def _checked_ids(graph: AttributedGraph, ids: pd.Index) -> pd.Index:
    ids = pd.Index(ids).astype("str").rename(graph.ids.name)
    if ids.empty or ids.hasnans:
        raise FairGraphError("Give at least one new person, and give each an id.")
    if len(taken := ids[ids.duplicated() | (graph.ids.get_indexer(ids) >= 0)]):
        raise FairGraphError(
            f"Each new person needs an id of their own, but {quote_all(taken.unique(), 5)} "
            "would be used twice. Leave out those who are in the graph already."
        )
    return ids


def _kinds(graph: AttributedGraph, kinds: pd.Series | None) -> pd.Series | None:
    if graph.kinds is None:
        return None
    known = graph.kinds.cat.categories
    if kinds is None or not kinds.isin(known).all():
        raise FairGraphError(
            f"Each new node needs its kind in '{graph.kinds.name}': one of {quote_all(known, 8)}."
        )
    return _typed(kinds, graph.kinds)


def _typed(column: pd.Series, old: pd.Series) -> pd.Series:
    """The column as one of the old one's kind. New levels come after the old ones."""
    column = pd.Series(column).reset_index(drop=True).rename(old.name)
    if is_category(old):
        texts = column.astype("str")
        unseen = pd.Index(texts.dropna().unique()).difference(old.cat.categories)
        return texts.astype(pd.CategoricalDtype(old.cat.categories.append(unseen)))
    if column.isna().all():
        return old.iloc[:0].reindex(column.index)
    if (column.dtype.kind == "M") != (old.dtype.kind == "M") or column.dtype.kind not in "iufM":
        kind = "dates" if old.dtype.kind == "M" else "numbers"
        raise FairGraphError(f"'{old.name}' holds {kind} in the graph. Give the new people {kind}.")
    # The type that holds both, since a repaired value is taken from the old column.
    return pd.concat([old.iloc[:1], column], ignore_index=True).iloc[1:].reset_index(drop=True)


def _joined(old: pd.Series, new: pd.Series) -> pd.Series:
    if is_category(old):
        old = old.cat.set_categories(new.cat.categories)
    return pd.concat([old, new], ignore_index=True)


def _checked_edges(edges: np.ndarray, old_count: int, new_count: int) -> sparse.csr_array:
    pairs, count = np.asarray(edges).reshape(-1, 2), old_count + new_count
    if strays := ((pairs < 0) | (pairs >= count)).any(axis=1).sum():
        raise FairGraphError(
            f"{strays:,} of the new edges lead to no one. Give positions from 0 to {count - 1:,}: "
            "the graph's nodes, and then the new people."
        )
    if between_old := (pairs < old_count).all(axis=1).sum():
        raise FairGraphError(
            f"{between_old:,} of the new edges join two people who are in the graph already, "
            "whose edges never change. Leave those out, or debias the graph again with them."
        )
    return adjacency_from_edges(pairs, count)
