"""The graph, its splits, its columns as numbers, and spreading those along its edges."""

from fairgraph_core.graph.attributed import AttributedGraph
from fairgraph_core.graph.data import (
    BINARY,
    CLASSES,
    MIN_GROUP_SIZE,
    SCORE,
    UNKNOWN,
    Notice,
    adjacency_from_edges,
)
from fairgraph_core.graph.split import Split
from fairgraph_core.graph.ties import Ties

__all__ = [
    "BINARY",
    "CLASSES",
    "MIN_GROUP_SIZE",
    "SCORE",
    "UNKNOWN",
    "AttributedGraph",
    "Notice",
    "Split",
    "Ties",
    "adjacency_from_edges",
]
