"""Edges for a table that has none: each node is linked to the nodes that are most like it."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import cKDTree

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.threads import CORES
from fairgraph_core._utils.words import counted
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice, adjacency_from_edges
from fairgraph_core.graph.encoding import as_numbers, encode, has_indicators, pool_rare_levels
from fairgraph_core.io import limits
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import LoadOptions, how_to_set

MOST_DIMENSIONS = 32
"""More channels than this are reduced to as many principal components."""
_MOST_LINKS = 1000
_EXACT_PREVIEW, _PREVIEW_SAMPLE = 5000, 500
_CHUNK = 2000
_LEAF_SIZE = 64
_MOST_TREE_DIMENSIONS = 12


@dataclass(frozen=True, eq=False)
class DegreePreview:
    """The degrees that a similarity setting gives.

    Unless `exact`, `degrees` counts only the links that a sample of the nodes choose. The links
    that they are chosen for come on top, so the graph has between half of `edges` and `edges`.
    """

    degrees: np.ndarray
    edges: int
    exact: bool


def similarity_points(columns: pd.DataFrame, own_units: bool) -> np.ndarray:
    """One point for each node, with categories as indicators and the median for what is missing."""
    limits.check_limit(
        len(columns), limits.MOST_SIMILARITY_NODES, "nodes to link by similarity",
        "Give an edge list, or use a sample of the table.",
    )  # fmt: skip
    blocks = []
    for _, column in pool_rare_levels(columns).items():
        if own_units and not has_indicators(column):
            numbers = pd.Series(as_numbers(column))
            blocks.append(numbers.fillna(numbers.median()).fillna(0).clip(-1e100, 1e100))
        else:
            blocks.append(encode(column.to_frame()).values)
    points = np.column_stack(blocks).astype(np.float64)
    if points.shape[1] <= MOST_DIMENSIONS:
        return points
    from sklearn.decomposition import PCA  # It is slow to import, and seldom needed.

    return PCA(min(MOST_DIMENSIONS, len(points)), random_state=0).fit_transform(points)


def preview_degrees(points: np.ndarray, options: LoadOptions) -> DegreePreview:
    """Refuses a setting that would explode, at the cost of a sample."""
    if len(points) > _EXACT_PREVIEW:
        links = _sampled_links(cKDTree(points, _LEAF_SIZE), options)
        return DegreePreview(links, round(links.mean() * len(points)), exact=False)
    adjacency = adjacency_from_edges(similarity_edges(points, options), len(points))
    return DegreePreview(np.diff(adjacency.indptr), adjacency.nnz // 2, exact=True)


def similarity_edges(
    points: np.ndarray, options: LoadOptions, progress: Progress | None = None
) -> np.ndarray:
    """Rows of (node, a node that it chooses), by the paper's rule or as its nearest neighbours.

    With d₁ the distance from a node to its nearest other node, the rule chooses every node at a
    distance d with 1 / (1 + d) > t / (1 + d₁).

    >>> points = np.array([[0.0], [1.0], [5.0]])
    >>> similarity_edges(points, LoadOptions(neighbours=1)).tolist()
    [[0, 1], [1, 0], [2, 1]]
    """
    tree = cKDTree(points, _LEAF_SIZE)
    _sampled_links(tree, options)
    edges, count = [], 0
    for start in range(0, len(points), _CHUNK):
        report(progress, start / len(points), "Linking similar nodes")
        nodes = np.arange(start, min(start + _CHUNK, len(points)))
        if options.similarity is None:
            chosen = _nearest(tree, options.neighbours or 1, nodes)
        else:
            chosen = _by_rule(tree, options.similarity, nodes)
        edges.append(chosen.astype(np.int32))
        count += len(chosen)
        _refuse_explosion(count / len(points), len(points), options)
    return np.concatenate(edges)


def notices(
    options: LoadOptions, adjacency: sparse.csr_array, points: np.ndarray, had_edges: bool
) -> list[Notice]:
    rule = f"the paper's similarity rule at {options.similarity}"
    if options.neighbours:
        rule = f"each node's {counted(options.neighbours, 'nearest neighbour')}"
    count, degrees = adjacency.nnz // 2, np.diff(adjacency.indptr)
    text = (
        f"Built {counted(count, 'edge')} from {rule}, so they show likeness and not real ties. "
        f"Degrees run from {degrees.min():,} to {degrees.max():,}, with a median of "
        f"{np.median(degrees):,.0f}."
    )
    if points.shape[1] == MOST_DIMENSIONS:
        text += f" Distances use at most {MOST_DIMENSIONS} principal components."
    text += " They replace the edges that came with the nodes." * had_edges
    return noted("similarity", count, text)


def _sampled_links(tree: cKDTree, options: LoadOptions) -> np.ndarray:
    """How many nodes each of a sample chooses, counted without listing them."""
    sample = np.random.default_rng(0).permutation(tree.n)[:_PREVIEW_SAMPLE]
    if options.similarity is None:
        links = np.full(len(sample), float(options.neighbours or 0))
    else:
        points = tree.data[sample]
        radii = _reach(tree, points, options.similarity)[1]
        links = tree.query_ball_point(points, radii, return_length=True, workers=CORES) - 1
    _refuse_explosion(links.mean(), tree.n, options)
    return links.astype(np.int64)


def _refuse_explosion(links: float, node_count: int, options: LoadOptions) -> None:
    most = min(_MOST_LINKS, limits.MOST_EDGES // node_count, max(node_count // 2, 20))
    if links > most:
        remedy = f"Ask for fewer, as in {how_to_set('neighbours', min(10, most))}."
        if options.similarity:
            remedy = (
                f"Raise similarity (--similarity) towards 1, or set {how_to_set('neighbours', 10)} "
                "instead, which also suits a table with many identical rows."
            )
        raise FairGraphError(
            f"This setting would link each node to about {links:,.0f} others, and the limit for "
            f"{node_count:,} nodes is {most:,}. {remedy}"
        )


def _reach(tree: cKDTree, points: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """Each point's d₁, and the rule's radius: a hair too wide, so that rounding decides no tie."""
    nearest = tree.query(points, k=2, workers=CORES)[0][:, 1]
    return nearest, ((1 + nearest) / threshold - 1) * (1 + 1e-9)


def _by_rule(tree: cKDTree, threshold: float, nodes: np.ndarray) -> np.ndarray:
    points = tree.data[nodes]
    nearest, radii = _reach(tree, points, threshold)
    found = tree.query_ball_point(points, radii, workers=CORES)
    rows = np.repeat(np.arange(len(nodes)), [len(each) for each in found])
    others = np.fromiter(chain.from_iterable(found), np.int64, len(rows))
    distances = np.sqrt(np.square(points[rows] - tree.data[others]).sum(axis=1))
    linked = 1 / (1 + distances) > threshold * (1 / (1 + nearest[rows]))
    return np.column_stack([nodes[rows], others])[linked & (nodes[rows] != others)]


def _nearest(tree: cKDTree, count: int, nodes: np.ndarray) -> np.ndarray:
    """In many dimensions a tree is slower than comparing one block of nodes with all the rest."""
    points, wanted = tree.data[nodes], min(count + 1, tree.n)
    if tree.m > _MOST_TREE_DIMENSIONS:
        from sklearn.neighbors import NearestNeighbors

        found = NearestNeighbors(algorithm="brute").fit(tree.data).kneighbors(points, wanted)[1]
    else:
        found = tree.query(points, k=wanted, workers=CORES)[1]
    # Among identical rows a node need not be its own nearest, or be found at all.
    is_other = found != nodes[:, None]
    is_other[is_other.all(axis=1), -1] = False
    return np.column_stack([np.repeat(nodes, wanted - 1), found[is_other]])
