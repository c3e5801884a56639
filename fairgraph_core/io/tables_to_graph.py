"""From a raw graph and the roles of its columns to an `AttributedGraph`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, AttributedGraph, Notice, Split, adjacency_from_edges
from fairgraph_core.graph.encoding import count_channels
from fairgraph_core.graph.interop import node_table
from fairgraph_core.io import limits
from fairgraph_core.io.columns.guessing import likely_sensitive
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.columns.targets import Target, read_groups, read_kinds, read_label
from fairgraph_core.io.edges import similarity
from fairgraph_core.io.edges.keys import Keys, find_keys
from fairgraph_core.io.edges.linking import Nodes, identify_nodes, link_nodes
from fairgraph_core.io.graph_notices import cautions
from fairgraph_core.io.names import find_column, match_column, unique_names
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import ROW_NUMBERS, LoadOptions, how_to_set
from fairgraph_core.io.raw import RawGraph
from fairgraph_core.io.shaping.features import feature_columns

_CONSTANT = "constant"


@dataclass(frozen=True, eq=False)
class _Columns:
    """The node table's columns in their roles."""

    attributes: pd.DataFrame
    groups: Target
    label: Target | None
    split: Split | None
    kinds: pd.Series | None
    notices: list[Notice]


def build_graph(
    raw: RawGraph, options: LoadOptions, progress: Progress | None = None
) -> AttributedGraph:
    """Give the columns of `raw` their roles and types, and link its nodes.

    `options` are used as they are. To start from the roles that come with a source, pass
    `raw.defaults.updated(...)` or the options that `suggest_roles` gives.
    """
    _require_roles(raw, options)
    report(progress, 0, "Matching the edges to the nodes")
    keys = find_keys(raw, options)
    nodes = identify_nodes(raw, keys, options)
    ties = None
    if keys.ends:
        nodes, adjacency, ties = link_nodes(nodes, raw, keys, options)
    elif options.edge_weight or options.directed:
        raise FairGraphError("Edges that are built from likeness have no weight or direction.")
    limits.check_limit(len(nodes.ids), limits.MOST_NODES, "nodes", "Use a sample of the graph.")
    reader = ColumnReader(nodes.table, options, raw.decimal, nodes.ids, raw.drawn)
    part = portion(progress, 0.3, 1 if keys.ends else 0.5)
    columns = _read_columns(reader, keys, _features(raw, nodes), part)
    notices = [*raw.notices, *_key_notices(raw, keys, options), *nodes.notices, *columns.notices]
    if not keys.ends:
        points = _points(columns, options)
        edges = similarity.similarity_edges(points, options, portion(progress, 0.5, 1))
        adjacency = adjacency_from_edges(edges, len(points))
        notices += _similarity_notices(raw, options, np.diff(adjacency.indptr), points)

    label, kinds = columns.label, columns.kinds
    if kinds is not None and ties is not None:
        ties = replace(ties, kinds=kinds.cat.codes.to_numpy(np.int32))
    graph = AttributedGraph(
        ids=pd.Index(nodes.ids),
        attributes=columns.attributes,
        adjacency=adjacency,
        groups=_named_groups(columns.groups.values, raw, options),
        labels=label and _named_classes(label.values, raw, options),
        targets=pd.DataFrame(columns.groups.columns | (label.columns if label else {})),
        split=columns.split,
        ties=ties,
        kinds=kinds,
        task=options.task if label else BINARY,
        conventions=_conventions(reader, keys),
        name=raw.name,
        description=raw.description,
        source=raw.source and raw.source + options.arguments(raw.defaults),
    )
    graph = replace(graph, notices=(*notices, *cautions(graph)))
    report(progress, 1, "Loaded")
    return graph


def preview_similarity(raw: RawGraph, options: LoadOptions) -> similarity.DegreePreview:
    """The degrees that `options.similarity` or `options.neighbours` would give, found quickly.

    A setting that would explode raises the same error as it would in `build_graph`.
    """
    _require_roles(replace(raw, edges=None), options)
    keys = find_keys(raw, options)
    nodes = identify_nodes(raw, keys, options)
    reader = ColumnReader(nodes.table, options, raw.decimal, nodes.ids, raw.drawn)
    columns = _read_columns(reader, keys, _features(raw, nodes), None)
    return similarity.preview_degrees(_points(columns, options), options)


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
    _require_sensitive(table, options)
    groups = read_groups(ColumnReader(table, options), options.sensitive)
    used = [] if keep_sensitive else list(groups.columns)
    label = {} if graph.labels is None else {graph.labels.name: graph.targets[graph.labels.name]}
    return replace(
        graph,
        attributes=graph.attributes.drop(columns=used, errors="ignore"),
        groups=groups.values,
        targets=pd.DataFrame(groups.columns | label),
        notices=tuple(groups.notices),
        source=(),
    )


def _require_sensitive(nodes: pd.DataFrame, options: LoadOptions) -> None:
    if not options.sensitive:
        likely = likely_sensitive(nodes)
        choices = f"Likely columns: {quote_all(likely, 5)}." if likely else ""
        raise FairGraphError(
            "Name the sensitive column, whose groups are compared, as in "
            f"{how_to_set('sensitive', likely[0] if likely else 'age<25')}. "
            + (choices or f"The columns are {quote_all(nodes, 20)}.")
        )


def _require_roles(raw: RawGraph, options: LoadOptions) -> None:
    _require_sensitive(raw.nodes, options)
    if raw.edges is None and not options.links_by_similarity:
        raise FairGraphError(
            "There is a table of nodes but no edges. Give an edge list with edges (--edges), or "
            f"link similar nodes with {how_to_set('neighbours', 10)} or, by the paper's rule, "
            f"{how_to_set('similarity', 0.7)}."
        )
    if options.task != BINARY and (options.positive or not options.label):
        raise FairGraphError(
            f"The task '{options.task}' needs label (--label), and takes no positive (--positive)."
        )
    if options.positive and not options.label:
        raise FairGraphError("'positive' names values of the label. Give label (--label) too.")


def _features(raw: RawGraph, nodes: Nodes) -> tuple[pd.DataFrame | None, list[Notice]]:
    if raw.features is None:
        return None, []
    keys = [nodes.keys.reindex(nodes.ids.index), nodes.ids]
    return feature_columns(raw.features, keys, nodes.rows, len(raw.nodes))


def _read_columns(
    reader: ColumnReader,
    keys: Keys,
    features: tuple[pd.DataFrame | None, list[Notice]],
    progress: Progress | None,
) -> _Columns:
    options = reader.options
    groups = read_groups(reader, options.sensitive)
    label = read_label(reader, options.label) if options.label else None
    outcome = label.columns if label else {}
    if clash := outcome.keys() & groups.columns.keys():
        raise FairGraphError(
            f"{quote_all(clash)} cannot be both the sensitive column and the label. "
            "Choose two different columns."
        )
    ignored = {find_column(name, reader.nodes) for name in options.ignore} - set(groups.columns)
    split = find_column(options.split, reader.nodes) if options.split else None
    if split in (keys.id, *outcome, *groups.columns):
        raise FairGraphError(f"'{split}' cannot be the split as well. Choose another column.")
    kinds = read_kinds(reader, options.node_type) if options.node_type else None
    if kinds is not None and kinds.name in (*outcome, *groups.columns):
        role = "label" if kinds.name in outcome else "sensitive column"
        raise FairGraphError(
            f"'{kinds.name}' cannot be both the {role} and the kind of node, which tells people "
            "from, say, shops. Choose two different columns."
        )
    taken = {
        None if kinds is None else kinds.name,
        keys.id,
        keys.key,
        split,
        *outcome,
        *(() if options.keep_sensitive else groups.columns),
    }
    names = [str(name) for name in reader.nodes if name not in taken]
    notices = groups.notices + (label.notices if label else []) + features[1]
    attributes, left_out = {}, defaultdict(list)
    for place, name in enumerate(names):
        report(progress, place / len(names), "Reading the columns")
        if name in groups.columns:
            attributes[name] = _as_attribute(reader, groups.columns[name])
        elif name in ignored:
            left_out["ignored"].append(name)
        elif (column := reader.attribute(name)).left_out:
            left_out[column.left_out].append(name)
        else:
            attributes[name] = column.values
            notices += column.notices

    for reason, dropped in left_out.items():
        text = f"Left out {quote_all(dropped, 12)}: {reason}."
        if reason not in ("ignored", "empty", "constant"):
            text += f" To keep a column, give its type, as in {how_to_set('category', dropped[0])}."
        notices += noted("left-out", len(dropped), text)
    table = pd.concat([pd.DataFrame(attributes, reader.nodes.index), features[0]], axis="columns")
    if table.columns.empty:
        table[unique_names([*reader.nodes, _CONSTANT])[-1]] = 1
        text = (
            "The nodes have no attributes besides the id, the sensitive column and the label. So "
            "only who is linked to whom is audited, and a model is given a constant."
        )
        notices += noted("no-attributes", 1, text, warning=True)
    limits.check_limit(
        count_channels(table), limits.MOST_CHANNELS, "channels (numbers and levels of categories)",
        "Leave out the columns with most levels, with ignore (--ignore).",
    )  # fmt: skip
    parts = Split.from_column(reader.cells(split)) if split else None
    return _Columns(table, groups, label, parts, kinds, notices)


def _conventions(reader: ColumnReader, keys: Keys) -> dict[str, Any]:
    """What `read_newcomers` needs to read further rows just as these were read."""
    return {
        "missing": list(reader.options.missing),
        "positive": list(reader.options.positive),
        "unlabelled": list(reader.options.unlabelled),
        "notations": dict(reader.notations),
        "ends": list(keys.ends),
        "numbered": keys.id in ROW_NUMBERS,
    }


def _as_attribute(reader: ColumnReader, sensitive: pd.Series) -> pd.Series:
    """Three or more numbers that each name a group are codes, not amounts."""
    name = str(sensitive.name)
    names_groups = any(match_column(rule, [name]) for rule in reader.options.sensitive)
    kind = reader.given_kinds.get(name)
    if kind or (names_groups and sensitive.nunique() > 2):
        return reader.as_kind(name, kind or "category").values
    return sensitive


def _points(columns: _Columns, options: LoadOptions) -> np.ndarray:
    table = columns.attributes
    if options.paper_distance:
        table = table.assign(**columns.groups.columns)
    return similarity.similarity_points(table, own_units=options.paper_distance)


def _key_notices(raw: RawGraph, keys: Keys, options: LoadOptions) -> list[Notice]:
    if options.id is not None or (raw.key is not None and keys.ends):
        return []
    if keys.key not in ROW_NUMBERS:
        return noted("id", 1, f"Took '{keys.id}' as the id column.")
    if not keys.ends:
        return noted("id", 1, "No column holds ids, so the nodes are numbered from 0.")
    text = (
        "The edges match no column, so they were read as row numbers from "
        f"{ROW_NUMBERS.index(keys.key)}."
    )
    return noted("id", 1, text, warning=keys.id != keys.key)


def _similarity_notices(
    raw: RawGraph, options: LoadOptions, degrees: np.ndarray, points: np.ndarray
) -> list[Notice]:
    rule = f"the paper's similarity rule at {options.similarity}"
    if options.neighbours:
        rule = f"each node's {counted(options.neighbours, 'nearest neighbour')}"
    count = int(degrees.sum()) // 2
    text = (
        f"Built {counted(count, 'edge')} from {rule}, so they show likeness and not real ties. "
        f"Degrees run from {degrees.min():,} to {degrees.max():,}, with a median of "
        f"{np.median(degrees):,.0f}."
    )
    if points.shape[1] == similarity.MOST_DIMENSIONS:
        text += f" Distances use at most {similarity.MOST_DIMENSIONS} principal components."
    if raw.edges is not None:
        text += " They replace the edges that came with the nodes."
    return noted("similarity", count, text)


def _named_groups(groups: pd.Series, raw: RawGraph, options: LoadOptions) -> pd.Series:
    names = raw.group_names
    fits = set(groups.cat.categories) <= set(names) and len(set(names.values())) == len(names)
    if options.sensitive != raw.defaults.sensitive or not fits:
        return groups
    return groups.cat.set_categories(list(names)).cat.rename_categories(names)


def _named_classes(labels: pd.Series, raw: RawGraph, options: LoadOptions) -> pd.Series:
    as_recorded = (options.label, options.positive) == (raw.defaults.label, raw.defaults.positive)
    if (
        as_recorded
        and options.task == BINARY
        and len(set(raw.class_names)) == len(raw.class_names) == 2
    ):
        return labels.cat.rename_categories(raw.class_names)
    return labels
