"""The content of each file that debiasing hands over."""

import textwrap

import pandas as pd

from fairgraph_core.io import ROLES_FILE, export
from fairgraph_core.mitigation.result import Result
from fairgraph_core.reporting.characters import visible
from fairgraph_core.reporting.command import reproducing_command
from fairgraph_core.reporting.output.formats import (
    README,
    README_TITLE,
    WHOLE_GRAPH_FILES,
    file_names,
    table_format,
)
from fairgraph_core.reporting.output.ownership import with_checksums
from fairgraph_core.reporting.summary import NO_CERTIFICATE, what_changed
from fairgraph_core.review.record import Record
from fairgraph_core.review.saving import packing
from fairgraph_core.review.saving.container import RUN_FILE
from fairgraph_core.wording.results import MADE_UP

_CONTENTS = {
    "nodes": "The id, then the attributes that were not masked, in your names, units and order.",
    "edges": "Each undirected edge once, by id. 'added' is 1 for an edge that is made up.",
    "targets": "The id, the sensitive column and the label, unchanged. They are kept apart so "
    "that nobody trains on them by accident.",
    ROLES_FILE: "Each column's role and type, with which FairGraph loads this folder as it is.",
    "graph.graphml": "The graph with the attributes that were not masked, and also the sensitive "
    "column and the label, which are not to be trained on. Made-up edges are marked 'added'.",
    "graph.pt": "x, edge_index, y and sens, with the ids and names of their rows and columns. "
    "Open it with torch.load(path, weights_only=True).",
    "attributes": "Each attribute's fate and weight, the reason, and its bias before and after.",
    "edge_changes": "Each edge that was added or removed.",
    RUN_FILE: "The saved run, for the app's Review page and for `fairgraph report`. It holds the "
    "people's original data, masked attributes too.",
    README: "This file.",
}
_ESCAPING = (
    "In CSV files, text that a spreadsheet would run as a formula has an apostrophe put before "
    "it. FairGraph's reader takes that off again."
)


def output_files(run: Record, format: str) -> dict[str, bytes]:
    """Each of the `file_names` with its content."""
    names, result, suffix = file_names(format), run.result, table_format(format)
    files = _graph_files(result, format) | {
        f"attributes.{suffix}": export.table_bytes(result.attributes, suffix),
        f"edge_changes.{suffix}": export.table_bytes(_edge_changes(result), suffix),
        RUN_FILE: packing.to_bytes(run),
    }
    return files | {README: with_checksums(_readme(run, names), files)}


def _graph_files(result: Result, format: str) -> dict[str, bytes]:
    if format == "graphml":
        return {WHOLE_GRAPH_FILES[format]: export.graphml_bytes(result.graph, result.added_pairs)}
    if format == "tensors":
        return {WHOLE_GRAPH_FILES[format]: export.tensor_bytes(result.graph)}
    return export.table_files(result.graph, result.added_pairs, format)


def _edge_changes(result: Result) -> pd.DataFrame:
    added, removed = result.added_edges, result.removed_edges
    return pd.concat([added.assign(change="added"), removed.assign(change="removed")])


def _readme(run: Record, names: list[str]) -> str:
    def paragraph(text: str, indent: str = "") -> str:
        return textwrap.fill(visible(text), 88, initial_indent=indent, subsequent_indent=indent)

    def described(name: str) -> str:
        return f"{name}\n{paragraph(_CONTENTS.get(name) or _CONTENTS[name.split('.')[0]], '    ')}"

    blocks = [
        README_TITLE,
        paragraph(f"Made from '{run.graph.name}' by {run.result.name}."),
        paragraph(" ".join(what_changed(run.result))),
        paragraph(MADE_UP),
        paragraph(NO_CERTIFICATE),
        "\n".join(map(described, names)),
        *[paragraph(_ESCAPING)] * any(name.endswith(".csv") for name in names),
        f"To make it again:\n    {reproducing_command(run)}",
    ]
    return "\n\n".join(blocks) + "\n"
