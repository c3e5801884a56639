"""The graph, its splits, its columns as numbers, and spreading those along its edges."""

from fairgraph_core.graph.attributed import AttributedGraph
from fairgraph_core.graph.data import MIN_GROUP_SIZE, UNKNOWN, Notice, adjacency_from_edges
from fairgraph_core.graph.split import Split

__all__ = [
    "MIN_GROUP_SIZE",
    "UNKNOWN",
    "AttributedGraph",
    "Notice",
    "Split",
    "adjacency_from_edges",
]
