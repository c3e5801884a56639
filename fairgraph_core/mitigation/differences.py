"""Tables of what differs between a graph and its debiased form."""

import numpy as np
import pandas as pd

from fairgraph_core.bias.mixing import link_degrees
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import as_numbers, is_category
from fairgraph_core.graph.ties import entries

_VALUE_COLUMNS = ["name", "group", "nodes", "changed", "mean_shift", "mean_move", "mean_move_sd"]


def changed_cells(before: pd.Series, after: pd.Series) -> np.ndarray:
    return np.abs(as_numbers(after) - as_numbers(before)) > 0


def changed_shares(original: pd.DataFrame, published: pd.DataFrame) -> pd.Series:
    """The share of each attribute's cells that changed: all of them, for a masked one."""
    shares = {name: changed_cells(original[name], new).mean() for name, new in published.items()}
    return pd.Series(shares).reindex(original.columns, fill_value=1.0)


def mean_move(original: pd.DataFrame, published: pd.DataFrame) -> float:
    """How far the average cell moved, in standard deviations. A new category or a mask counts 1."""
    moves = changed_shares(original, published)
    for name in published.columns[moves[published.columns] > 0]:
        if not is_category(original[name]):
            old, new = as_numbers(original[name]), as_numbers(published[name])
            moves[name] = np.nanmean(np.abs(new - old)) / np.nanstd(old)
    return float(moves.mean())


def edges_changed(before: AttributedGraph, after: AttributedGraph) -> float:
    """The edges added and removed, as a share of those there were."""
    return (after.adjacency != before.adjacency).nnz // 2 / max(before.edge_count, 1)


def amount_changed(before: AttributedGraph, after: AttributedGraph) -> float:
    return edges_changed(before, after) + mean_move(before.attributes, after.attributes)


def value_changes(
    before: AttributedGraph, after: AttributedGraph, names: list[str]
) -> pd.DataFrame:
    """Per attribute and group: the values changed, and over those the mean change.

    `mean_shift` is signed and `mean_move` is not; both are in the attribute's units (days for
    dates), and `mean_move_sd` is in its standard deviations. Categories have none of the three.
    """
    codes, sizes = before.group_codes, before.group_sizes
    rows = []
    for name in names:
        old, new = before.attributes[name], after.attributes[name]
        changed, moves = changed_cells(old, new), as_numbers(new) - as_numbers(old)
        spread = np.nanstd(as_numbers(old))
        for code, (group, size) in enumerate(sizes.items()):
            moved = moves[changed & (codes == code)]
            row = [name, group, size, len(moved), np.nan, np.nan, np.nan]
            if len(moved) and not is_category(old):
                row[4:] = moved.mean(), np.abs(moved).mean(), np.abs(moved).mean() / spread
            rows.append(row)
    return pd.DataFrame(rows, columns=_VALUE_COLUMNS)


def as_edges(graph: AttributedGraph, pairs: np.ndarray) -> np.ndarray:
    """Pairs that are added to a graph or removed from it, as rows of source and target.

    With direction, a linked pair is each of its edges, and a new one is each that is made up.
    """
    if graph.ties is None or not graph.ties.directed:
        return pairs
    both_ways = np.stack([pairs, pairs[:, ::-1]], axis=1).reshape(-1, 2)
    sources, targets = both_ways.T
    is_new = entries(graph.adjacency, sources, targets) == 0
    made_up, listed = graph.ties.typical(sources, targets), entries(graph.weights, targets, sources)
    return both_ways[np.where(is_new, made_up, listed) > 0]


def edges_by_pair(graph: AttributedGraph, added: np.ndarray, removed: np.ndarray) -> pd.DataFrame:
    """One row per pair of groups: `first`, `second`, `before`, `added` and `removed`.

    Where `directed` is true, the edges run from the first to the second.
    """
    names, codes = _groups_and_kinds(graph)
    directed = graph.ties is not None and graph.ties.directed
    first, second = np.triu_indices(len(names), -len(names) * directed)
    table = pd.DataFrame({"first": names[first], "second": names[second]})
    for column, pairs in {"before": graph.edges, "added": added, "removed": removed}.items():
        ends = codes[as_edges(graph, pairs)]
        sources, targets = (ends if directed else np.sort(ends, axis=1)).T
        counts = np.bincount(sources * len(names) + targets, minlength=len(names) ** 2)
        table[column] = counts[first * len(names) + second]
    return table.assign(directed=directed)


def edges_by_group(graph: AttributedGraph, added: np.ndarray, removed: np.ndarray) -> pd.DataFrame:
    """One row per group of people: nodes touched and left without edges, and mean degrees."""
    names, codes = _groups_and_kinds(graph)
    gained, lost = (
        np.bincount(as_edges(graph, pairs).ravel(), minlength=len(codes))
        for pairs in (added, removed)
    )
    before, sizes = link_degrees(graph), np.bincount(codes)
    after = before + gained - lost

    def total(per_node: np.ndarray) -> np.ndarray:
        return np.bincount(codes, weights=per_node).astype(np.int64)

    table = pd.DataFrame(
        {
            "group": names,
            "nodes": sizes,
            "touched": total(gained + lost > 0),
            "newly_isolated": total((before > 0) & (after == 0)),
            "gained_per_node": total(gained) / sizes,
            "lost_per_node": total(lost) / sizes,
            "degree_before": total(before) / sizes,
            "degree_after": total(after) / sizes,
        }
    )
    return table[total(graph.is_person) > 0]


def _groups_and_kinds(graph: AttributedGraph) -> tuple[np.ndarray, np.ndarray]:
    """The groups, then the people without one, and then each kind of node that is no person."""
    names, codes, is_person = graph.group_names, graph.group_codes.copy(), graph.is_person
    others = {"(unknown)": is_person & (codes < 0)}
    if graph.kinds is not None:
        for code, kind in enumerate(graph.kinds.cat.categories):
            others[f"{kind} nodes"] = ~is_person & (graph.kind_codes == code)
    for name, nodes in others.items():
        if nodes.any():
            codes[nodes], names = len(names), [*names, name]
    return np.array(names, dtype=object), codes
