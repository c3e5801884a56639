"""New people and their edges, read by the schema of the graph that they join."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import AttributedGraph, Notice
from fairgraph_core.graph.schema import CATEGORY, DATE, ROW_NUMBERS, ColumnSchema, Keys, Schema
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.columns.categories import fold, onto_levels
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.columns.reading import CHANGED, Column, answers
from fairgraph_core.io.columns.targets import (
    Cut,
    group_values,
    read_kinds,
    sensitive_column,
)
from fairgraph_core.io.edges.ids import NOT_FOUND, locate
from fairgraph_core.io.edges.keys import find_keys, key_notices
from fairgraph_core.io.edges.linking import Nodes, link_nodes
from fairgraph_core.io.files_to_tables import read_table, read_tables
from fairgraph_core.io.graph_notices import filled_in
from fairgraph_core.io.memory import edge_table, node_table
from fairgraph_core.io.notices import examples, noted
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph, Upload
from fairgraph_core.io.shaping.edge_rows import edge_frame, with_nominations
from fairgraph_core.io.shaping.node_kinds import of_kinds

_OPTIONS = ("id", "missing", "decimal", "date_order", "encoding", "edge_source", "edge_target")
_CARRIED = ("missing", "file_column", "node_type", "turn_edges", "edge_filter")
"""The source's options that hold for new people too."""
_OF_THE_SOURCE = ("direction", "edge-columns", "says-no")
"""The kinds of notice that offer another way to load."""
_NOTATION = (CHANGED, "ambiguous")
_FILE = str | os.PathLike | Upload


@dataclass(frozen=True, eq=False, kw_only=True)
class Newcomers:
    """People who are not in a graph yet.

    Attributes:
        attributes: Every attribute of the graph, with its type and levels.
        groups: With the graph's groups as categories, and missing where unknown.
        labels: Likewise, or None if the graph has none.
        targets: The graph's sensitive and label columns.
        others: Their remaining columns, as they were written.
        edges: Rows of two places among the graph's nodes followed by these. Each has a new end.
        cells: The edges' other columns.
        kinds: Each one's kind, if the graph has kinds.
        notices: What was treated how, with counts.
    """

    ids: pd.Index
    attributes: pd.DataFrame
    groups: pd.Series
    labels: pd.Series | None
    targets: pd.DataFrame
    others: pd.DataFrame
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
    strict: bool = False,
    **options: Any,
) -> Newcomers:
    """Read new people by the graph's schema. A missing column or a changed unit is an error.

    Args:
        graph: The graph that they join.
        nodes: A DataFrame or a file, or a dict with one for each kind of node.
        edges: A DataFrame, a list of pairs of ids, or a file. An end may be old or new.
        needs_group: Whether the sensitive columns must be there. If not, they never raise.
        needed: The attributes that must be there. By default, all.
        strict: Whether, in those columns, an unknown level or an unreadable cell is an error
            too. Otherwise it counts as missing, with a warning.
        **options: Those of `load` that say how a file is written, such as `decimal`.
    """
    for name in options.keys() - _OPTIONS:
        raise unknown_name("option for new people called", name, _OPTIONS)
    schema, given = graph.schema, LoadOptions(**options)
    carried = {name: schema.options[name] for name in _CARRIED if name in schema.options}
    given = given.updated(**carried | {"missing": (*carried.get("missing", ()), *given.missing)})
    needed = [*(graph.attributes if needed is None else needed)]
    try:
        new = _read(
            graph, _node_tables(nodes, given, schema), edges, given, needed, needs_group, strict
        )
    except FairGraphError as error:
        raise FairGraphError(_without_options(str(error))) from None
    notices = (replace(each, text=_without_options(each.text)) for each in new.notices)
    return replace(new, notices=tuple(dict.fromkeys(notices)))


def _without_options(message: str) -> str:
    """Whoever reads new people has none of loading's options, so their remedies are replaced."""
    cause, *rest = re.split(r"(?<=\.) (?=[A-Z])", message)
    kept = [sentence for sentence in rest if "(--" not in sentence]
    lacks_remedy = rest and not kept and "To " not in rest[0][:3]
    return " ".join([cause, *kept, *["Write it as the source was written."] * bool(lacks_remedy)])


def _node_tables(nodes: Any, options: LoadOptions, schema: Schema) -> RawGraph:
    if isinstance(nodes, Mapping):
        tables = {
            str(kind): _node_tables(each, options, schema).nodes for kind, each in nodes.items()
        }
        return of_kinds(RawGraph(nodes=pd.DataFrame()), tables, options.node_type or "kind")
    if isinstance(nodes, _FILE):
        return read_tables(
            [nodes],
            None,
            options,
            replace(schema, options={"encoding": schema.options.get("encoding")}),
        )
    return RawGraph(nodes=node_table(nodes), decimal=schema.decimal or ".")


def _read(
    graph: AttributedGraph,
    raw: RawGraph,
    edges: Any,
    options: LoadOptions,
    needed: list[str],
    needs_group: bool,
    strict: bool,
) -> Newcomers:
    models = dict(graph.targets.items()) | dict(graph.attributes.items())
    table = names.renamed_like(raw.nodes, [*models, *graph.schema.nominations])
    if any(notice.kind == "no-attributes" for notice in graph.notices):
        table = table.assign(**dict.fromkeys(graph.attributes, 1))
    sensitive = [sensitive_column(rule, graph.targets) for rule in graph.sensitive_rules]
    needed, kinds = [*needed, *sensitive * needs_group], _kinds(graph, table, raw.name)
    if kinds is not None and graph.kinds is not None:
        alike = graph.kinds.isin(kinds)  # A kind need not bring what none of its own have.
        needed = [name for name in needed if models[name][alike].notna().any()]
    if absent := [name for name in dict.fromkeys(needed) if name not in table]:
        why = " The repair depends on each person's group." * bool(set(absent) & set(sensitive))
        raise FairGraphError(
            f"The new people lack the column{'s' * (len(absent) > 1)} {quote_all(absent, 12)}."
            f"{why} Give them the graph's columns, with blanks where a value is not known."
        )
    id_column, ids = _new_ids(graph, replace(raw, nodes=table), kinds, options)
    reader = ColumnReader(table, options, raw.decimal, stored=graph.schema)
    attributes = {name: _like(graph, reader, model) for name, model in graph.attributes.items()}
    written = {name: _like(graph, reader, model) for name, model in graph.targets.items()}
    targets = pd.DataFrame({name: column.values for name, column in written.items()})
    groups, strangers = _groups(graph, targets, reader)
    notices = list(raw.notices)
    for name, column in (written | attributes).items():
        # What is strange in a group is told below, and a label decides nothing.
        said = [each for each in column.notices if name in attributes or each.kind in _NOTATION]
        for notice in said if name in needed else ():
            unclear_date = notice.kind == "ambiguous" and column.schema.type == DATE
            _refuse(notice, strict or unclear_date or notice.kind == CHANGED)
        notices += said if name in (*attributes, *needed) else []
    text = (
        f"'{graph.groups.name}' has {counted(len(strangers), 'value')} of a group that the source "
        f"did not have. Write each as one of {quote_all(graph.group_names)}, or leave it blank."
    )
    for notice in noted(
        "new-groups", len(strangers), text, strangers.unique(), warning=needs_group
    ):
        notices.append(_refuse(notice, strict))
    pairs, cells, linking, said = _new_edges(
        graph, ids, replace(raw, nodes=table), id_column, edges, options
    )
    known = [id_column, *models, *linking, names.match_column(options.node_type or "", table)]
    others = table.drop(columns=known, errors="ignore")
    unused = [name for name in others if name not in graph.schema.columns]
    read = pd.DataFrame({name: column.values for name, column in attributes.items()})
    notices += filled_in(read[[name for name in read if name in table]], kinds)
    notices += noted(
        "left-out", len(unused), f"Left out {quote_all(unused, 12)}: not in the graph."
    )
    return Newcomers(
        ids=ids,
        attributes=read,
        groups=groups,
        labels=_labels(graph, targets),
        targets=targets,
        others=others,
        edges=pairs,
        cells=cells,
        kinds=None if kinds is None else as_text(kinds),
        notices=(*notices, *said),
    )


def _refuse(notice: Notice, strict: bool) -> Notice:
    if strict and notice.warning:
        cause = re.split(r"(?<=\.) (?=[A-Z])", notice.text.replace(" counted as missing", ""))
        remedy = "Write each as the source did, or leave it blank."
        remedy = cause[-1] if cause[-1].startswith("Write") else remedy
        raise FairGraphError(f"{cause[0]} For example: {quote_all(notice.examples)}. {remedy}")
    return notice


def _kinds(graph: AttributedGraph, table: pd.DataFrame, file: str) -> pd.Series | None:
    """A table without the column of kinds is of the kind that its name or its columns show."""
    if graph.kinds is None:
        return None
    name, known = str(graph.kinds.name), graph.kinds.cat.categories
    if column := names.match_column(name, table):
        written = read_kinds(table[column])
    else:
        has = graph.attributes.notna().groupby(graph.kinds).any()
        fitting = known[has.any(axis=1) & (has == has.columns.isin(table)).all(axis=1)]
        kind = file if file in known else fitting[0] if len(fitting) == 1 else None
        written = pd.Series(kind, table.index, dtype="str")
    if (kinds := onto_levels(written, known)).hasnans:
        others = quote_all(examples(written[kinds.isna()].dropna().unique()))
        raise FairGraphError(
            f"Each new node needs its kind in '{name}': one of {quote_all(known, 8)}"
            + (f", and not {others}." if others else ".")
        )
    return kinds


def _led_by_kind(graph: AttributedGraph, ids: pd.Series, kinds: Any) -> pd.Series:
    """Where the source's kinds shared ids, each id was led by its kind, as in "shop:7"."""
    if graph.kinds is None or not graph.ids[0].startswith(f"{graph.kinds.iloc[0]}:"):
        return ids
    leads = tuple(f"{kind}:" for kind in graph.kinds.cat.categories)
    return ids.mask(~ids.str.startswith(leads), pd.Series(kinds, ids.index, "str") + ":" + ids)


def _new_ids(
    graph: AttributedGraph, raw: RawGraph, kinds: pd.Series | None, given: LoadOptions
) -> tuple[str, pd.Index]:
    name, table = str(graph.ids.name), raw.nodes
    found = [names.match_column(each, table) for each in (name, raw.key or name, "index")]
    if kinds is not None:  # Each kind's table may have had its own name for the ids.
        found += [
            each for each in table if names.suggests_id(each) and each not in graph.attributes
        ]
    column = names.find_column(given.id, table) if given.id else next(filter(None, found), "")
    if column:
        ids = _led_by_kind(graph, as_text(table[column]), kinds)
    elif graph.schema.keys.id in ROW_NUMBERS:
        last = pd.to_numeric(graph.ids, errors="coerce").max()
        ids = as_text(pd.Series(last + 1 + np.arange(len(table))))
    else:
        raise FairGraphError(f"The new people lack the id column '{name}'. Add it.")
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


def _like(graph: AttributedGraph, reader: ColumnReader, model: pd.Series) -> Column:
    """The new people's column with the type and levels of the graph's, or blank if they lack it."""
    name, own = str(model.name), ColumnSchema.of(model)
    stored = graph.schema.columns.get(name, own)
    schema = stored if stored.type == own.type else own
    if own.type == CATEGORY:
        model = model if model.dtype == "category" else as_text(model).astype("category")
        schema = replace(
            schema, levels=tuple(model.cat.categories), kept=tuple(map(fold, model.cat.categories))
        )
    if name not in reader.nodes:
        return Column(model.iloc[:0].reindex(reader.nodes.index), schema)
    column = reader.as_stored(name, schema)
    values = column.values
    if own.type == DATE:  # Times without a zone are in UTC, as they are on loading.
        values = (values if values.dt.tz else values.dt.tz_localize("UTC")).dt.tz_convert(
            model.dt.tz
        )
    return replace(
        column, values=values if model.dtype.kind in "iu" else values.astype(model.dtype)
    )


def _groups(
    graph: AttributedGraph, targets: pd.DataFrame, reader: ColumnReader
) -> tuple[pd.Series, pd.Series]:
    """The group of the old people whose sensitive columns say the same, and values that none do."""
    rules = graph.sensitive_rules
    members = graph.groups.dropna().drop_duplicates()
    group_of = dict(
        zip(group_values(graph.targets.loc[members.index], rules), members, strict=True)
    )
    groups = onto_levels(group_values(targets, rules).map(group_of), graph.groups.cat.categories)
    columns = [sensitive_column(rule, targets) for rule in rules]
    if not set(columns) <= set(reader.nodes):
        return groups.rename(graph.groups.name), groups[:0]
    first, *more = (as_text(reader.cells(name)) for name in columns)
    written = first.str.cat(more, " × ") if more else first
    # A dataset's codes are shown under names, which may be given in their place.
    groups = groups.fillna(onto_levels(written, groups.cat.categories))
    return groups.rename(graph.groups.name), answers(written[groups.isna()])


def _labels(graph: AttributedGraph, targets: pd.DataFrame) -> pd.Series | None:
    if graph.labels is None:
        return None
    if graph.true_scores is not None:
        return targets[graph.labels.name].astype(float)
    name, classes, options = graph.labels.name, graph.labels.cat.categories, graph.schema.options
    written, positive = targets[name], options.get("positive", ())
    cut = Cut.parse(positive[0]) if len(positive) == 1 and is_number(written) else None
    known = pd.Series(graph.label_codes, graph.targets[name])
    known = known[~known.index.duplicated() & known.index.notna()]
    places = known.index.get_indexer(written)
    unseen = cut.sides(written, holds_last=True).cat.codes if cut else -1
    codes = np.where(places < 0, unseen, known.to_numpy()[places])
    codes[as_text(written).isin(options.get("unlabelled", ()))] = -1
    return pd.Series(pd.Categorical.from_codes(codes, classes), name=name)


def _new_edges(
    graph: AttributedGraph,
    ids: pd.Index,
    raw: RawGraph,
    id_column: str,
    edges: Any,
    options: LoadOptions,
) -> tuple[np.ndarray, pd.DataFrame, tuple[str, ...], list[Notice]]:
    """The pairs and their cells, the people's columns that named some, and the notices."""
    schema, ties = graph.schema, graph.ties
    everyone = pd.Series(graph.ids.append(ids), name="id")
    known = RawGraph(nodes=everyone.to_frame(), key="id", decimal=raw.decimal, schema=schema)
    if isinstance(edges, _FILE):
        table = read_table(edges, options.encoding, schema)
        frame, said = edge_frame(table, known.nodes, schema)
        raw = replace(raw, edges=frame, notices=(*said,), decimal=table.decimal)
    else:
        raw = replace(raw, edges=raw.edges if edges is None else edge_table(edges), notices=())
    if schema.nominations or (raw.edges is None and not schema.decimal):
        own = replace(raw, nodes=raw.nodes.assign(**{id_column or "id": ids}), schema=schema)
        named = with_nominations(replace(own, edges=None), id_column or "id", known.nodes)
        if named.edges is not None:
            more = (
                []
                if raw.edges is None
                else [raw.edges.iloc[:, :2].set_axis(named.edges.columns, axis=1)]
            )
            raw = replace(
                named, edges=pd.concat([named.edges, *more]).apply(as_text).reset_index(drop=True)
            )
    pairs, cells, notices = np.empty((0, 2), np.int32), pd.DataFrame(), list(raw.notices)
    if raw.edges is not None and len(raw.edges):
        options = options.updated(
            id=None, edge_weight=ties and ties.weight, directed=bool(ties and ties.directed),
            unknown_ids="drop" if schema.options.get("unknown_ids") == "drop" else "error",
        )  # fmt: skip
        frame = names.renamed_like(raw.edges, [] if ties is None else ties.columns)
        stored = Keys("id", "id", schema.keys.ends, schema.keys.absent)
        known = replace(
            known, edges=frame, decimal=raw.decimal, schema=replace(schema, keys=stored)
        )
        keys = find_keys(known, options, guess_ends=not options.directed)
        for end, place in zip(keys.ends, (1, 0) if options.turn_edges else (0, 1), strict=False):
            if (
                graph.kinds is not None
                and ties
                and graph.kinds.iloc[ties.ends[:, place]].nunique() == 1
            ):
                kind = graph.kinds.iloc[ties.ends[0, place]]
                frame = frame.assign(**{end: _led_by_kind(graph, as_text(frame[end]), kind)})
        nodes = Nodes(known.nodes, everyone, everyone, [], np.arange(len(everyone)))
        links = link_nodes(nodes, replace(known, edges=frame), keys, options)
        is_new = links.ties.ends.max(axis=1) >= graph.node_count
        pairs, cells = links.ties.ends[is_new], links.ties.columns[is_new]
        old = f"Left out {counted((~is_new).sum(), 'edge')} between old people, which never change."
        notices += [
            _refuse(each, each.kind == CHANGED)
            for each in links.notices
            if each.kind not in _OF_THE_SOURCE
        ]
        notices += key_notices(known, keys, options) + noted(
            "old-edges", (~is_new).sum(), old, warning=True
        )
    alone = ids[~np.isin(graph.node_count + np.arange(len(ids)), pairs)]
    notices += noted(
        "isolated", len(alone), f"Found no edge for {counted(len(alone), 'newcomer')}.", alone
    )
    return pairs, cells, raw.nominations, notices
