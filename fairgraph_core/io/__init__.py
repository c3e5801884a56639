"""Graphs in and out: from the user's files and objects to a graph, and back to files."""

from fairgraph_core.io.building import build_graph, preview_similarity, regroup
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.columns.targets import sensitive_column
from fairgraph_core.io.edges.similarity import DegreePreview
from fairgraph_core.io.manifest import ROLES_FILE
from fairgraph_core.io.raw import RawGraph, Upload
from fairgraph_core.io.suggesting import ColumnSummary, Suggestion, suggest_roles

__all__ = [
    "ROLES_FILE",
    "ColumnSummary",
    "DegreePreview",
    "RawGraph",
    "Suggestion",
    "Upload",
    "as_text",
    "build_graph",
    "is_number",
    "preview_similarity",
    "regroup",
    "sensitive_column",
    "suggest_roles",
]
