"""Who is linked to whom: edges between groups, segregation and degrees."""

import numpy as np
import pandas as pd

from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph import AttributedGraph


def count_by_pair(edges: np.ndarray, codes: np.ndarray, groups: int) -> np.ndarray:
    """A symmetric groups × groups count of edges. Ends of unknown group (−1) are left out."""
    ends = codes[edges]
    first, second = ends[(ends >= 0).all(axis=1)].T
    counts = np.bincount(first * groups + second, minlength=groups**2).reshape(groups, groups)
    return counts + counts.T - np.diag(counts.diagonal())


def mixing_table(graph: AttributedGraph, groups: MeasuredGroups) -> pd.DataFrame:
    """The number of edges within and between the groups."""
    counts = count_by_pair(graph.edges, groups.codes, len(groups.names))
    return pd.DataFrame(counts, index=groups.names, columns=groups.names)


def segregation(mixing: pd.DataFrame) -> float | None:
    """Newman's assortativity: 0 if edges ignore the group, 1 if none leaves it.

    It is not defined unless at least two groups have edges.
    """
    ends = _edge_ends(mixing)
    if np.count_nonzero(ends.sum(axis=1)) < 2:
        return None
    shares = ends / ends.sum()
    by_chance = np.square(shares.sum(axis=1)).sum()
    return float((shares.trace() - by_chance) / (1 - by_chance))


def group_table(
    graph: AttributedGraph, groups: MeasuredGroups, mixing: pd.DataFrame
) -> pd.DataFrame:
    """Each measured group's size, degrees, and the share of its links that stay inside it."""
    ends, degrees = _edge_ends(mixing), graph.degrees
    links = ends.sum(axis=1)
    return pd.DataFrame(
        {
            "group": groups.names,
            "nodes": groups.sizes,
            "mean_degree": [degrees[nodes].mean() for nodes in groups.members],
            "isolated_share": [(degrees[nodes] == 0).mean() for nodes in groups.members],
            "inside_share": ends.diagonal() / links.clip(1),
            "inside_share_by_chance": links / max(links.sum(), 1),
        }
    )


def _edge_ends(mixing: pd.DataFrame) -> np.ndarray:
    counts = mixing.to_numpy()
    return counts + np.diag(counts.diagonal())
