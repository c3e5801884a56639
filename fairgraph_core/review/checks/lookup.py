"""What debiasing did to one node."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.io import as_text
from fairgraph_core.mitigation.differences import changed_cells
from fairgraph_core.mitigation.result import Result


@dataclass(frozen=True, eq=False)
class NodeChanges:
    """One node's masked and altered `values`, and its added and removed `links`."""

    headline: str
    values: pd.DataFrame
    links: pd.DataFrame


def look_up(result: Result, node_id: str) -> NodeChanges:
    graph = result.original
    found = graph.ids.get_indexer([node_id, node_id.strip()])
    if found.max() < 0:
        raise FairGraphError(
            f"Nobody has the id '{node_id}'. Type it as it is in the column '{graph.ids.name}', "
            f"such as '{graph.ids[0]}'."
        )
    node = int(found[found >= 0][0])
    values, links = _values(result, node), _links(result, node)
    altered = int(values["Attribute"].isin(result.repaired).sum())
    group = _groups(graph).iloc[node]
    headline = (
        f"'{graph.ids[node]}', {'of unknown group' if pd.isna(group) else f'in {group!r}'}, had "
        f"{counted(graph.degrees[node], 'link')} and now has {result.graph.degrees[node]:,}: "
        f"{links['Change'].eq('added').sum():,} added and {links['Change'].eq('removed').sum():,} "
        f"removed. Values altered: {altered:,}. Values masked: {len(result.masked):,}."
    )
    return NodeChanges(headline, values, links)


def _groups(graph: AttributedGraph) -> pd.Series:
    """Nodes that are not people have their kind in place of a group."""
    groups = graph.groups.astype("str")
    return (
        groups if graph.kinds is None else groups.where(graph.is_person, graph.kinds.astype("str"))
    )


def _values(result: Result, node: int) -> pd.DataFrame:
    def text(cell: pd.Series) -> str:
        return as_text(cell.reset_index(drop=True)).fillna("(missing)").iloc[0]

    before, after = (graph.attributes.iloc[[node]] for graph in (result.original, result.graph))
    rows = [(name, text(before[name]), "(masked)") for name in result.masked]
    rows += [
        (name, text(before[name]), text(after[name]))
        for name in result.repaired
        if changed_cells(before[name], after[name]).any()
    ]
    return pd.DataFrame(rows, columns=["Attribute", "Before", "After"])


def _links(result: Result, node: int) -> pd.DataFrame:
    graph = result.original
    added, removed = (
        pairs[(pairs == node).any(axis=1)].sum(axis=1) - node
        for pairs in (result.added_pairs, result.removed_pairs)
    )
    others = np.concatenate([added, removed])
    return pd.DataFrame(
        {
            "Link to": graph.ids[others],
            "Their group": _groups(graph).iloc[others].fillna("(unknown)").to_numpy(),
            "Change": np.repeat(["added", "removed"], [len(added), len(removed)]),
        }
    )
