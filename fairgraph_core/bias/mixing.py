"""Who is linked to whom: edges between groups, segregation and degrees."""

import numpy as np
import pandas as pd

from fairgraph_core._utils.threads import kernel
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph import AttributedGraph

_SEGREGATED_FROM = 0.1
_FAR = 3.0  # In standard deviations.
_UNEVEN_FROM = 1.25


def mixing_table(graph: AttributedGraph, groups: MeasuredGroups) -> pd.DataFrame:
    """The number of edges within and between the groups."""
    counts = np.zeros((len(groups.names) + 1,) * 2, dtype=np.int64)  # The last is for code −1.
    _count_ends(graph.adjacency.indptr, graph.adjacency.indices, groups.codes, counts)
    counts[np.diag_indices_from(counts)] //= 2
    return pd.DataFrame(counts[:-1, :-1], index=groups.names, columns=groups.names)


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


def uneven_degrees(groups: pd.DataFrame, pairs: np.ndarray) -> pd.DataFrame:
    """The two rows of `groups` for the pair whose mean degrees differ most, if any do notably."""
    fewer, more = np.sort(groups["mean_degree"].to_numpy()[pairs], axis=1).T
    gaps = (more - fewer) * (more >= _UNEVEN_FROM * fewer)
    return groups.iloc[pairs[gaps.argmax()] if gaps.any() else []]


def notable_segregation(
    graph: AttributedGraph, groups: MeasuredGroups, edges: pd.DataFrame
) -> float | None:
    """The segregation, if it is neither slight nor what chance could give."""
    figure = segregation(edges) or 0.0
    return figure if abs(figure) >= _SEGREGATED_FROM and _stands_out(graph, groups, edges) else None


def _stands_out(graph: AttributedGraph, groups: MeasuredGroups, edges: pd.DataFrame) -> bool:
    """Whether the number of edges inside groups is far from what shuffling the groups gives.

    Its mean and variance under shuffling are known exactly (Cliff and Ord's join counts).
    """
    known = (groups.codes >= 0).astype(np.float32)
    degrees = (graph.adjacency @ known)[groups.known].astype(np.float64)
    count, touching = degrees.sum() / 2, (degrees * (degrees - 1)).sum()
    sizes = groups.sizes.astype(np.float64)
    # The chance that two, three and four people drawn in turn are all of each group.
    steps = (sizes - np.arange(4)[:, None]) / (sizes.sum() - np.arange(4)[:, None])
    two, three, four = steps.cumprod(axis=0)[1:]
    twos = sizes * (sizes - 1)
    two_and_two = four.sum() + two @ (twos.sum() - twos) / np.prod(sizes.sum() - np.array([2, 3]))
    mean = count * two.sum()
    square = mean + touching * three.sum() + (count * (count - 1) - touching) * two_and_two
    spread = max(np.sqrt(max(square - mean**2, 0)), degrees.max() / 2)
    return bool(abs(np.trace(edges) - mean) - 1 > _FAR * spread)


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


@kernel
def _count_ends(
    starts: np.ndarray, neighbours: np.ndarray, codes: np.ndarray, counts: np.ndarray
) -> None:
    for node in range(len(codes)):
        own = counts[codes[node]]
        for entry in range(np.uintp(starts[node]), np.uintp(starts[node + 1])):
            own[codes[np.uintp(neighbours[entry])]] += 1
