"""The graph, its splits, its columns as numbers, and spreading those along its edges."""

from fairgraph_core.graph.attributed import (
    MIN_GROUP_SIZE,
    UNKNOWN,
    AttributedGraph,
    Notice,
    adjacency_from_edges,
)

__all__ = ["MIN_GROUP_SIZE", "UNKNOWN", "AttributedGraph", "Notice", "adjacency_from_edges"]
