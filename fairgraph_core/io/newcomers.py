"""New people and their edges, read just as the graph that they join was read."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import AttributedGraph, Notice
from fairgraph_core.graph.encoding import has_indicators
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.columns.categories import onto_levels
from fairgraph_core.io.columns.conforming import read_like
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.columns.targets import CROSS, Cut, sensitive_column, sensitive_rules
from fairgraph_core.io.edges.ids import NOT_FOUND, locate
from fairgraph_core.io.edges.keys import find_keys
from fairgraph_core.io.edges.weights import read_weights
from fairgraph_core.io.files_to_tables import read_files, read_table
from fairgraph_core.io.memory import edge_table, node_table
from fairgraph_core.io.notices import examples, noted
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph, Upload
from fairgraph_core.io.shaping.edge_rows import edge_frame

_OPTIONS = ("id", "missing", "decimal", "date_order", "encoding", "edge_source", "edge_target")
_FILE = str | os.PathLike | Upload


@dataclass(frozen=True, eq=False, kw_only=True)
class Newcomers:
    """People who are not in a graph yet.

    Attributes:
        attributes: Every attribute of the graph, with its type and levels.
        groups: With the graph's groups as categories, and missing where unknown.
        labels: Likewise, or None if the graph has none.
        targets: The graph's sensitive and label columns.
        edges: Rows of two places among the graph's nodes followed by these. Each has a new end.
        cells: The edges' other columns.
        kinds: Each one's kind, if the graph has kinds and they say theirs.
        notices: What was treated how, with counts.
    """

    ids: pd.Index
    attributes: pd.DataFrame
    groups: pd.Series
    labels: pd.Series | None
    targets: pd.DataFrame
    edges: np.ndarray
    cells: pd.DataFrame
    kinds: pd.Series | None
    notices: tuple[Notice, ...]


def read_newcomers(
    graph: AttributedGraph,
    nodes: Any,
    edges: Any = None,
    *,
    needs_group: bool = False,
    needed: Collection[str] | None = None,
    **options: Any,
) -> Newcomers:
    """Read new people with the graph's own column names, types and levels. No type is guessed.

    Args:
        graph: The graph that they join.
        nodes: A DataFrame or a file.
        edges: A DataFrame, a list of pairs of ids, or a file. An end may be old or new.
        needs_group: Whether the sensitive columns must be there.
        needed: The attributes that must be there. By default, all.
        **options: Those of `load` that say how a file is written, such as `decimal`.
    """
    for name in options.keys() - _OPTIONS:
        raise unknown_name("option for new people called", name, _OPTIONS)
    given = LoadOptions(**options)
    given = given.updated(missing=(*graph.conventions.get("missing", ()), *given.missing))
    if isinstance(nodes, _FILE):
        raw = read_files([nodes], None, given, None)
    else:
        raw = RawGraph(nodes=node_table(nodes))
    id_column, ids = _new_ids(graph, raw, given)
    reader = ColumnReader(raw.nodes, given, raw.decimal)
    sensitive = [sensitive_column(rule, graph.targets) for rule in sensitive_rules(graph)]
    required = [*(graph.attributes if needed is None else needed), *(sensitive * needs_group)]
    kind = None if graph.kinds is None else names.match_column(str(graph.kinds.name), raw.nodes)
    if kind and graph.kinds is not None:  # A kind need not bring what none of its own have.
        alike = graph.kinds.isin(as_text(raw.nodes[kind]))
        held = graph.targets[alike].notna().any().to_dict()
        held |= graph.attributes[alike].notna().any().to_dict()
        required = [name for name in required if held[name]]
    found = _find_columns(graph, raw.nodes, required, sensitive)

    attributes, notices = _read_columns(graph, graph.attributes, reader, found)
    targets, target_notices = _read_columns(graph, graph.targets, reader, found)
    groups = _groups(graph, targets, reader, found)
    edges = raw.edges if edges is None else edges
    pairs, cells, edge_notices = _new_edges(graph, ids, edges, given)
    unknown = groups.isna() & all(name in found for name in sensitive)
    unused = [name for name in raw.nodes if name not in (id_column, kind, *found.values())]
    no_group = (
        f"The group of {counted(unknown.sum(), 'newcomer')} is blank, or is none of the graph's. "
        + ("They cannot be repaired as members of a group." if needs_group else "It stays unknown.")
    )
    notices = [
        *raw.notices,
        *notices,
        *(each for each in target_notices if each.kind != "new-levels"),
        *_missing_notices(attributes[[name for name in attributes if name in found]]),
        *noted("unknown-group", unknown.sum(), no_group, ids[unknown], warning=needs_group),
        *noted("left-out", len(unused), f"Left out {quote_all(unused, 12)}: not in the graph."),
        *edge_notices,
    ]
    return Newcomers(
        ids=ids,
        attributes=attributes,
        groups=groups,
        labels=_labels(graph, targets),
        targets=targets,
        edges=pairs,
        cells=cells,
        kinds=as_text(raw.nodes[kind]) if kind else None,
        notices=tuple(dict.fromkeys(notices)),
    )


def _new_ids(graph: AttributedGraph, raw: RawGraph, given: LoadOptions) -> tuple[str, pd.Index]:
    name, table = str(graph.ids.name), raw.nodes
    found = [names.match_column(each, table) for each in (name, raw.key or name, "index")]
    column = names.find_column(given.id, table) if given.id else next(filter(None, found), "")
    if column:
        ids = as_text(table[column])
    elif graph.conventions.get("numbered"):
        last = pd.to_numeric(graph.ids, errors="coerce").max()
        ids = as_text(pd.Series(last + 1 + np.arange(len(table))))
    else:
        raise FairGraphError(
            f"The new people lack the id column '{name}'. Add it, or name theirs with id (--id)."
        )
    faults = {
        "The id is blank in {rows} of the new people": ids.isna(),
        "The new people repeat an id in {rows}": ids.duplicated(),
        "The new people have an id that the graph already has in {rows}": (
            locate(ids, graph.ids.to_series()) != NOT_FOUND
        ),
    }
    for fault, rows in faults.items():
        if rows.any():
            shown = quote_all(examples(ids[rows].dropna().unique()))
            raise FairGraphError(
                fault.format(rows=counted(rows.sum(), "row"))
                + (f", such as {shown}" if shown else "")
                + ". Give each new person an id of their own."
            )
    return column, pd.Index(ids, name=name)


def _find_columns(
    graph: AttributedGraph, table: pd.DataFrame, required: list[str], sensitive: list[str]
) -> dict[str, str]:
    """For each of the graph's columns that the new people have, what they call it."""
    own = dict.fromkeys([*graph.attributes, *graph.targets])
    free = [name for name in table if name not in own]
    found = {name: name if name in table else names.match_column(name, free) for name in own}
    if absent := [name for name in dict.fromkeys(required) if not found[name]]:
        why = " The repair depends on each person's group." * bool(set(absent) & set(sensitive))
        raise FairGraphError(
            f"The new people lack the column{'s' * (len(absent) > 1)} {quote_all(absent, 12)}."
            f"{why} Give them the graph's columns, with blanks where a value is not known."
        )
    return {name: column for name, column in found.items() if column}


def _read_columns(
    graph: AttributedGraph, models: pd.DataFrame, reader: ColumnReader, found: dict[str, str]
) -> tuple[pd.DataFrame, list[Notice]]:
    columns, notices = {}, list[Notice]()
    for name, model in models.items():
        if model.dtype.kind not in "iufM" and not isinstance(model.dtype, pd.CategoricalDtype):
            model = as_text(model).astype("category")
        if name in found:
            column = read_like(reader, found[name], model, graph.conventions.get("notations", {}))
            columns[name], notices = column.values, [*notices, *column.notices]
        else:
            columns[name] = model.iloc[:0].reindex(reader.nodes.index)
    return pd.DataFrame(columns), notices


def _groups(
    graph: AttributedGraph, targets: pd.DataFrame, reader: ColumnReader, found: dict[str, str]
) -> pd.Series:
    """The group of the old people whose sensitive columns say the same."""
    rules = sensitive_rules(graph)

    def described(table: pd.DataFrame) -> pd.Series:
        words = []
        for rule in rules:
            cut = None if rule in table else Cut.parse(rule)
            cells = table[sensitive_column(rule, table)].reset_index(drop=True)
            words.append(as_text(cut.sides(cells) if cut else cells))
        return words[0].str.cat(words[1:], CROSS) if words[1:] else words[0]

    members = graph.groups.dropna().drop_duplicates()
    group_of = dict(zip(described(graph.targets.loc[members.index]), members, strict=True))
    groups = onto_levels(described(targets).map(group_of), graph.groups.cat.categories)
    if len(rules) == 1 and rules[0] in found and groups.hasnans:
        # A dataset's codes are shown under names, which may be given in their place.
        groups = groups.fillna(onto_levels(reader.cells(found[rules[0]]), groups.cat.categories))
    return groups.rename(graph.groups.name)


def _labels(graph: AttributedGraph, targets: pd.DataFrame) -> pd.Series | None:
    if graph.labels is None:
        return None
    if graph.true_scores is not None:
        return targets[graph.labels.name].astype(float)
    name, classes = graph.labels.name, graph.labels.cat.categories
    written, positive = targets[name], graph.conventions.get("positive", ())
    cut = Cut.parse(positive[0]) if len(positive) == 1 and is_number(written) else None
    known = pd.Series(graph.label_codes, graph.targets[name])
    known = known[~known.index.duplicated() & known.index.notna()]
    places = known.index.get_indexer(written)
    unseen = cut.sides(written, holds_last=True).cat.codes if cut else -1
    codes = np.where(places < 0, unseen, known.to_numpy()[places])
    codes[as_text(written).isin(graph.conventions.get("unlabelled", ()))] = -1
    return pd.Series(pd.Categorical.from_codes(codes, classes), name=name)


def _missing_notices(attributes: pd.DataFrame) -> list[Notice]:
    missing = attributes.isna().sum()
    missing = missing[missing > 0]
    by_level = [has_indicators(attributes[name]) for name in missing.index]
    treatments = [
        *["the graph's median stands in for a number, date or yes/no"] * (not all(by_level)),
        *["a category belongs to no level"] * any(by_level),
    ]
    text = (
        f"The new people have {counted(missing.sum(), 'missing value')}, in "
        f"{quote_all(missing.index)}. They stay missing in the data; for a model, "
        f"{', and '.join(treatments)}."
    )
    return noted("filled", missing.sum(), text)


def _new_edges(
    graph: AttributedGraph, ids: pd.Index, edges: Any, given: LoadOptions
) -> tuple[np.ndarray, pd.DataFrame, list[Notice]]:
    everyone = pd.DataFrame({"id": graph.ids.append(ids)})
    notices: list[Notice] = []
    if isinstance(edges, _FILE):
        table = read_table(edges, given.encoding)
        frame, notices = edge_frame(table, everyone)
    else:
        frame = edge_table([] if edges is None else edges)
    ends = graph.conventions.get("ends", ())
    if ends and set(ends) <= set(frame) and not given.edge_source:
        given = given.updated(edge_source=ends[0], edge_target=ends[1])
    keys = find_keys(RawGraph(nodes=everyone, edges=frame, key="id"), given.updated(id=None))
    if graph.ties and graph.ties.weight and len(frame):
        name = names.find_column(graph.ties.weight, frame, "column of the new edges")
        weights, said = read_weights(frame, name, given)
        frame, notices = frame.assign(**{graph.ties.weight: weights})[weights > 0], notices + said
    written = pd.concat([as_text(frame[end]) for end in keys.ends[:2]], ignore_index=True)
    places = locate(written, everyone["id"])
    pairs = places.reshape(2, -1).T
    if lost := int((pairs == NOT_FOUND).any(axis=1).sum()):
        strangers = examples(written[places == NOT_FOUND].fillna("").unique())
        raise FairGraphError(
            f"Found {counted(lost, 'edge')} to an unknown id, such as {quote_all(strangers)}, "
            "that is neither in the graph nor among the new people. Add those people, or remove "
            "those edges."
        )
    among_old = pairs.max(axis=1) < graph.node_count
    used = ~among_old & (pairs[:, 0] != pairs[:, 1])
    kept, cells = pairs[used], frame[used].drop(columns=list(keys.ends[:2]))
    distinct = len(np.unique(np.sort(kept), axis=0)) if graph.is_plain else len(kept)
    merged = len(pairs) - among_old.sum() - distinct
    alone = ids[~np.isin(graph.node_count + np.arange(len(ids)), kept)]
    old = f"Left out {counted(among_old.sum(), 'edge')} between old people, which never change."
    return (
        kept,
        cells,
        [
            *notices,
            *noted("old-edges", among_old.sum(), old, warning=True),
            *noted("repeats", merged, f"Dropped {counted(merged, 'repeated edge')} or self-loops."),
            *noted(
                "isolated",
                len(alone),
                f"Found no edge for {counted(len(alone), 'newcomer')}.",
                alone,
            ),
        ],
    )
