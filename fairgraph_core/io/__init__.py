"""Graphs in and out: from the user's files and objects to a graph, and back to files.

Data passes these stages once, in this order:

    files_to_tables   readers/ (bytes to tables), then shaping/ (which holds nodes, which edges)
    proposal          a schema, guessed by edges/keys and columns/kinds where none is stored
    tables_to_graph   the schema applied; newcomers applies a graph's own to further people
    export            and back to files
"""

from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.columns.targets import sensitive_column
from fairgraph_core.io.edges.similarity import DegreePreview
from fairgraph_core.io.newcomers import Newcomers, read_newcomers
from fairgraph_core.io.proposal import ColumnSummary, Suggestion, suggest_roles
from fairgraph_core.io.raw import ROLES_FILE, RawGraph, Upload
from fairgraph_core.io.scores import read_scores
from fairgraph_core.io.tables_to_graph import build_graph, preview_similarity, regroup

__all__ = [
    "ROLES_FILE",
    "ColumnSummary",
    "DegreePreview",
    "Newcomers",
    "RawGraph",
    "Suggestion",
    "Upload",
    "as_text",
    "build_graph",
    "is_number",
    "preview_similarity",
    "read_newcomers",
    "read_scores",
    "regroup",
    "sensitive_column",
    "suggest_roles",
]
