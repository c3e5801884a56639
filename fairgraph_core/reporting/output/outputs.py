"""The content of each file that debiasing hands over."""

import textwrap
from dataclasses import replace

import numpy as np
import pandas as pd

from fairgraph_core.graph import AttributedGraph
from fairgraph_core.io import ROLES_FILE, export
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.export import CODE_FILE, WEIGHTS_FILE
from fairgraph_core.reporting.characters import visible
from fairgraph_core.reporting.command import reproducing_command
from fairgraph_core.reporting.output.formats import (
    BATCHES_FILE,
    DEBIASED_GRAPH,
    DECISIONS,
    DECISIONS_FILE,
    NEW_PEOPLE,
    README,
    REPORT,
    SCORES,
    WHOLE_GRAPH_FILES,
    table_format,
)
from fairgraph_core.reporting.output.ownership import with_checksums
from fairgraph_core.reporting.report import render_report
from fairgraph_core.reporting.summary import summarise, what_changed
from fairgraph_core.review.record import Record
from fairgraph_core.review.saving import packing
from fairgraph_core.review.saving.container import RUN_FILE
from fairgraph_core.review.scoring import Scoring
from fairgraph_core.wording.findings import NO_CERTIFICATE, said
from fairgraph_core.wording.monitoring import decided

_CONTENTS = {
    "nodes": "The id, then the attributes that were not masked, in your names, units and order.",
    "edges": "The edges by id, with your own columns. 'added' is 1 for an edge that is made up.",
    "targets": "The id, the sensitive column and the label, unchanged, and any split and sample "
    "weights. They are kept apart so that nobody trains on them by accident.",
    ROLES_FILE: "Each column's role and type, with which FairGraph loads this folder as it is.",
    "graph.graphml": "The graph with the attributes that were not masked, and also the sensitive "
    "column and the label, which are not to be trained on. Made-up edges are marked 'added'.",
    "graph.pt": "x, edge_index, y and sens, with the ids and names of their rows and columns. "
    "Open it with torch.load(path, weights_only=True).",
    "newcomers": "The new people's rows of the node table, as repaired.",
    REPORT: "The report, which holds totals only.",
    "attributes": "Each attribute's fate and weight, the reason, and its bias before and after.",
    "edge_changes": "Each edge that was added or removed.",
    RUN_FILE: "The saved run, for the app's Review page and for `fairgraph report`. It holds the "
    "people's original data, masked attributes too.",
    WEIGHTS_FILE: "The model that was checked: its weights, its inputs' scales and its cut-off.",
    CODE_FILE: f"Loads {WEIGHTS_FILE} as stock layers, with only torch and torch-geometric.",
    DECISIONS_FILE: "Each new person's id, score and decision.",
    BATCHES_FILE: "The policy's figure, its bounds, the verdict and any drift, for each batch.",
    README: "This file.",
}
_WEIGHTS = (
    "Multiply each node's loss by its sample weight, in training and in picking the epoch. The "
    "weights balance the classes too. They are among the targets, since they follow from the label."
)
_EDGE_WEIGHTS = (
    "The figures are of models that read the edges' weights. In torch-geometric, GCN does so, but "
    "GraphSAGE, GIN and GAT ignore them."
)
_ESCAPING = (
    "In CSV files, text that a spreadsheet would run as a formula has an apostrophe put before "
    "it. FairGraph's reader takes that off again."
)


def output_files(run: Record, format: str) -> dict[str, bytes]:
    """Each of a run's `file_names` with its content."""
    saved = {RUN_FILE: packing.to_bytes(run)}
    again = f"To make it again:\n    {reproducing_command(run)}"
    objections = [notice.text for notice in run.objections]
    if (result := run.result) is None:
        files = {REPORT: render_report(run, explain=False).encode(errors="replace")} | saved
        return _with_readme(
            SCORES, files, [*objections, summarise(run).headline, NO_CERTIFICATE], again
        )
    suffix = table_format(format)
    files = debiased_files(result, format) | {
        f"attributes.{suffix}": export.table_bytes(result.attributes, suffix),
        f"edge_changes.{suffix}": export.table_bytes(_edge_changes(result), suffix),
    }
    if run.model is not None and run.model.network.layers:
        files |= run.model.files()
    about = [
        *objections,
        f"Made from '{run.graph.name}'. Method: {result.name}.",
        said(what_changed(result)),
        _WEIGHTS * (result.sample_weights is not None),
        _EDGE_WEIGHTS * bool(run.graph.ties and run.graph.ties.weight),
        result.caution,
        result.group_need,
        NO_CERTIFICATE,
    ]
    return _with_readme(DEBIASED_GRAPH, files | saved, about, again)


def model_files(run: Record) -> dict[str, bytes]:
    assert run.model is not None
    return _with_readme("A model", run.model.files(), [notice.text for notice in run.objections])


def decision_files(scored: Scoring) -> dict[str, bytes]:
    files, watch = {DECISIONS_FILE: decisions_csv(scored)}, scored.watch
    if watch is not None:
        files[BATCHES_FILE] = export.csv_bytes(watch.table)
    about = [decided(scored.decisions), watch.headline if watch else ""]
    return _with_readme(DECISIONS, files, [*about, " ".join(of.text for of in scored.notices)])


def decisions_csv(scored: Scoring) -> bytes:
    decisions = scored.decisions
    name = "id" if decisions.index.name in decisions else decisions.index.name
    return export.csv_bytes(decisions.reset_index(names=name))


def newcomer_files(
    result: Result, grown: AttributedGraph, format: str, with_old: bool = True
) -> dict[str, bytes]:
    """The files for a graph that `result.apply` gave: its new people, and then the whole of it."""
    suffix, old = table_format(format), result.graph.node_count
    added = np.vstack([result.added_pairs, grown.made_up_edges])
    tables = export.graph_tables(grown, added)
    files = {f"newcomers.{suffix}": export.table_bytes(tables["nodes"].iloc[old:], suffix)}
    who = f"{grown.node_count - old:,} new people, repaired as '{grown.name}' was"
    if with_old:
        files |= _graph_files(grown, added, format)
        who += f". The graph's files have its {old:,} people first"
    else:
        theirs = tables["edges"][(grown.edge_rows()[0] >= old).any(axis=1)]
        files[f"edges.{suffix}"] = export.table_bytes(theirs, suffix)
    read = " ".join(notice.text for notice in grown.notices)
    return _with_readme(NEW_PEOPLE, files, [f"{who}. Method: {result.name}.", read, result.caution])


def debiased_files(result: Result, format: str) -> dict[str, bytes]:
    graph = result.graph if result.split is None else replace(result.graph, split=result.split)
    return _graph_files(graph, result.added_pairs, format, result.sample_weights)


def _graph_files(
    graph: AttributedGraph, added: np.ndarray, format: str, weights: np.ndarray | None = None
) -> dict[str, bytes]:
    if format == "graphml":
        return {WHOLE_GRAPH_FILES[format]: export.graphml_bytes(graph, added, weights)}
    if format == "tensors":
        return {WHOLE_GRAPH_FILES[format]: export.tensor_bytes(graph, weights)}
    return export.table_files(graph, added, format, weights)


def _edge_changes(result: Result) -> pd.DataFrame:
    added, removed = result.added_edges, result.removed_edges
    return pd.concat([added.assign(change="added"), removed.assign(change="removed")])


def _with_readme(
    title: str, files: dict[str, bytes], about: list[str], *closing: str
) -> dict[str, bytes]:
    def paragraph(text: str, indent: str = "") -> str:
        return textwrap.fill(visible(text), 88, initial_indent=indent, subsequent_indent=indent)

    def described(name: str) -> str:
        return f"{name}\n{paragraph(_CONTENTS.get(name) or _CONTENTS[name.split('.')[0]], '    ')}"

    blocks = [
        title,
        *map(paragraph, filter(None, about)),
        "\n".join(map(described, [*files, README])),
        *[paragraph(_ESCAPING)] * any(name.endswith(".csv") for name in files),
        *closing,
    ]
    return files | {README: with_checksums("\n\n".join(blocks) + "\n", files)}
