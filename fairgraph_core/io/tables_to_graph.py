"""From a raw graph to an `AttributedGraph`: applying the schema that was proposed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, AttributedGraph, Notice, Split, adjacency_from_edges
from fairgraph_core.graph.encoding import Encoder, count_channels
from fairgraph_core.graph.interop import node_table
from fairgraph_core.graph.schema import Schema
from fairgraph_core.io import limits
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.columns.reading import CHANGED, Column, without_declared
from fairgraph_core.io.columns.targets import (
    group_columns,
    read_groups,
    read_kinds,
    read_label,
    sensitive_column,
)
from fairgraph_core.io.edges import similarity
from fairgraph_core.io.edges.keys import key_notices
from fairgraph_core.io.edges.linking import Nodes, link_nodes
from fairgraph_core.io.features import feature_columns
from fairgraph_core.io.names import find_column, unique_names
from fairgraph_core.io.notices import cautions, noted, unknown_targets
from fairgraph_core.io.options import LoadOptions, how_to_set
from fairgraph_core.io.proposal import Proposal, propose, require_sensitive
from fairgraph_core.io.raw import RawGraph

CONSTANT = "constant"
"""The attribute of a graph that has no other."""


def build_graph(
    raw: RawGraph, options: LoadOptions, progress: Progress | None = None
) -> AttributedGraph:
    """Give the columns of `raw` their roles and types, and link its nodes.

    `options` are used as they are. To start from the roles that come with a source, pass
    `raw.defaults.updated(...)` or the options that `suggest_roles` gives.
    """
    nodes, proposal = propose(raw, options, portion(progress, 0, 0.4))
    schema, ties = proposal.schema, None
    notices = [*raw.notices, *key_notices(raw, schema.keys, options), *nodes.notices]
    if schema.keys.ends:
        report(progress, 0.4, "Matching the edges to the nodes")
        links = link_nodes(nodes, raw, schema.keys, options)
        nodes, adjacency, ties = links.nodes, links.adjacency, links.ties
        schema, notices = replace(schema, edge_columns=links.columns), notices + links.notices
    # Nodes that only the edges name come last, with nothing known of them.
    rows = nodes.ids.index
    targets = {n: replace(c, values=c.values.reindex(rows)) for n, c in proposal.targets.items()}
    groups, said = read_groups(targets, options.sensitive)
    attributes, more = _attributes(raw, nodes, proposal)
    notices, labels = [*notices, *proposal.notices, *said, *more], None
    if options.label:
        settled = options.updated(positive=schema.options.get("positive"))
        labels, said = read_label(targets[find_column(options.label, targets)], settled)
        notices += said
    if changed := [notice for notice in notices if notice.kind == CHANGED]:
        raise FairGraphError(f"{changed[0]} Or give its type, to have it read afresh.")
    if ties is None:
        points = _points(attributes, targets, options)
        edges = similarity.similarity_edges(points, options, portion(progress, 0.5, 1))
        adjacency = adjacency_from_edges(edges, len(points))
        notices += similarity.notices(options, adjacency, points, raw.edges is not None)

    def cells(name: str) -> pd.Series:
        return without_declared(nodes.table[find_column(name, nodes.table)], options.missing)

    schema = _with_fitting_names(schema, raw.defaults, options, groups)
    if schema.group_names:
        named = schema.group_names
        groups = groups.cat.set_categories(list(named)).cat.rename_categories(named)
    if labels is not None and schema.class_names:
        labels = labels.cat.rename_categories(schema.class_names)
    graph = AttributedGraph(
        ids=pd.Index(nodes.ids),
        attributes=attributes,
        adjacency=adjacency,
        groups=groups,
        labels=labels,
        targets=pd.DataFrame({name: column.values for name, column in targets.items()}),
        split=Split.from_column(cells(options.split).to_numpy()) if options.split else None,
        ties=ties,
        kinds=read_kinds(cells(options.node_type)) if options.node_type else None,
        task=options.task if options.label else BINARY,
        conventions=schema.to_dict(),
        encoder=Encoder.from_json(raw.schema.scales) if raw.schema.scales else None,
        name=raw.name,
        description=raw.description,
        source=raw.source and raw.source + options.arguments(raw.defaults),
    )
    graph = replace(graph, notices=(*notices, *unknown_targets(graph), *cautions(graph)))
    report(progress, 1, "Loaded")
    return graph


def preview_similarity(raw: RawGraph, options: LoadOptions) -> similarity.DegreePreview:
    """The degrees that `options.similarity` or `options.neighbours` would give, found quickly.

    A setting that would explode raises the same error as it would in `build_graph`.
    """
    nodes, proposal = propose(raw, options)
    points = _points(_attributes(raw, nodes, proposal)[0], proposal.targets, options)
    return similarity.preview_degrees(points, options)


def regroup(
    graph: AttributedGraph,
    sensitive: str | Sequence[str],
    *,
    values_from: AttributedGraph | None = None,
    keep_sensitive: bool = False,
) -> AttributedGraph:
    """The same graph, grouped by another of its attribute or target columns.

    `sensitive` is as for `load`: a column, a cut such as 'age<25', or several to cross. The
    column stops being an attribute unless `keep_sensitive`. For a debiased graph, in which it may
    be altered or masked, pass the original graph as `values_from`.
    """
    table = node_table(values_from or graph)
    options = LoadOptions().updated(sensitive=sensitive)
    require_sensitive(RawGraph(nodes=table), options)
    columns = group_columns(ColumnReader(table, options))
    groups, notices = read_groups(columns, options.sensitive)
    label = {} if graph.labels is None else {graph.labels.name: graph.targets[graph.labels.name]}
    targets = pd.DataFrame({name: column.values for name, column in columns.items()} | label)
    kept = graph.attributes.drop(columns=[] if keep_sensitive else list(columns), errors="ignore")
    graph = replace(graph, attributes=kept, groups=groups, targets=targets, source=())
    return replace(graph, notices=(*notices, *unknown_targets(replace(graph, labels=None))))


def _attributes(
    raw: RawGraph, nodes: Nodes, proposal: Proposal
) -> tuple[pd.DataFrame, list[Notice]]:
    kept, left_out, notices = {}, defaultdict(list), list[Notice]()
    for name, column in proposal.attributes.items():
        if column.schema.reason:
            left_out[column.schema.reason].append(name)
        else:
            kept[name], notices = column.values, [*notices, *column.notices]
    for reason, dropped in left_out.items():
        text = f"Left out {quote_all(dropped, 12)}: {reason}."
        if reason not in ("ignored", "empty", "constant"):
            text += f" To keep a column, give its type, as in {how_to_set('category', dropped[0])}."
        notices += noted("left-out", len(dropped), text)
    table = pd.DataFrame(kept, nodes.ids.index)
    if raw.features is not None:
        keys = [nodes.keys.reindex(nodes.ids.index), nodes.ids]
        features, said = feature_columns(raw.features, keys, nodes.rows, len(raw.nodes))
        table, notices = pd.concat([table, features], axis="columns"), notices + said
    if table.columns.empty:
        table[unique_names([*raw.nodes, CONSTANT])[-1]] = 1
        text = (
            "The nodes have no attributes besides the id, the sensitive column and the label. So "
            "only who is linked to whom is audited, and a model is given a constant."
        )
        notices += noted("no-attributes", 1, text, warning=True)
    limits.check_limit(
        count_channels(table), limits.MOST_CHANNELS, "channels (numbers and levels of categories)",
        "Leave out the columns with most levels, with ignore (--ignore).",
    )  # fmt: skip
    return table, notices


def _points(table: pd.DataFrame, targets: dict[str, Column], options: LoadOptions) -> np.ndarray:
    if options.paper_distance:
        sensitive = (sensitive_column(rule, targets) for rule in options.sensitive)
        table = table.assign(**{name: targets[name].values for name in sensitive})
    return similarity.similarity_points(table, own_units=options.paper_distance)


def _with_fitting_names(
    schema: Schema, recorded: LoadOptions, options: LoadOptions, groups: pd.Series
) -> Schema:
    """The names for groups and classes hold only for the roles that they were recorded with."""
    names, classes = schema.group_names, schema.class_names
    fit = set(groups.cat.categories) <= set(names) and len(set(names.values())) == len(names)
    same_label = (options.label, options.positive) == (recorded.label, recorded.positive)
    is_binary = options.task == BINARY and len(set(classes)) == len(classes) == 2
    return replace(
        schema,
        group_names=names if fit and options.sensitive == recorded.sensitive else {},
        class_names=classes if same_label and is_binary else (),
    )
