"""New people and their edges, read by the schema of the graph that they join."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import AttributedGraph, Notice
from fairgraph_core.graph.encoding import is_category
from fairgraph_core.graph.schema import CATEGORY, DATE, ROW_NUMBERS, ColumnSchema
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.columns.categories import fold, onto_levels
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.columns.reading import CHANGED, answers
from fairgraph_core.io.columns.targets import Cut, group_values, read_kinds, sensitive_column
from fairgraph_core.io.edges.ids import NOT_FOUND, locate
from fairgraph_core.io.edges.keys import find_keys, key_notices, named_ends
from fairgraph_core.io.edges.linking import Nodes, link_nodes
from fairgraph_core.io.files_to_tables import File, read_table, read_tables
from fairgraph_core.io.memory import edge_table, node_table
from fairgraph_core.io.notices import examples, filled_in, noted
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph
from fairgraph_core.io.shaping.rows import edge_frame, with_nominations
from fairgraph_core.io.shaping.stacking import of_kinds, one_below_another
from fairgraph_core.io.tables_to_graph import CONSTANT

_OPTIONS = ("id", "missing", "decimal", "date_order", "encoding", "edge_source", "edge_target")
_CARRIED = ("missing", "file_column", "node_type", "turn_edges", "edge_filter")
"""The source's options that hold for new people too."""
_OF_THE_SOURCE = ("direction", "edge-columns", "says-no")
"""The kinds of notice that offer another way to load."""
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_OF_NOTATION = (CHANGED, "ambiguous")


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
        nodes: A DataFrame, a file or several, or a dict with one for each kind of node.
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
    sensitive = [sensitive_column(rule, graph.targets) for rule in graph.sensitive_rules]
    needed = [*(graph.attributes if needed is None else needed), *sensitive * needs_group]
    try:
        raw = _node_table(nodes, given, graph)
        kinds = _kinds(graph, raw)
        absent = [name for name in dict.fromkeys(needed) if name not in raw.nodes]
        _require_columns(graph, absent, kinds, sensitive)
        id_column, ids = _new_ids(graph, raw, kinds, given)
        reader = ColumnReader(raw.nodes, given, raw.decimal, stored=schema)
        attributes, notices = _columns(graph, graph.attributes, reader, needed, strict)
        targets, _ = _columns(graph, graph.targets, reader, sensitive * needs_group, strict)
        groups, strangers = _groups(graph, targets, reader, needs_group)
        notices += [_refuse(notice, strict) for notice in strangers]
        linking = _edge_table(graph, ids, raw, edges, given)
        pairs, cells, said = _new_edges(graph, linking, given)
    except FairGraphError as error:
        raise FairGraphError(_without_options(str(error))) from None
    known = [id_column, given.node_type, *attributes, *targets, *linking.nominations]
    others = raw.nodes.drop(columns=known, errors="ignore")
    unused = [name for name in others if name not in schema.columns]
    alone = ids[~np.isin(graph.node_count + np.arange(len(ids)), pairs)]
    notices += filled_in(attributes.filter(raw.nodes.columns), kinds)
    notices += noted("left-out", len(unused), f"Left out {quote_all(unused)}: not in the graph.")
    text = f"Found no edge for {counted(len(alone), 'newcomer')}."
    said += noted("isolated", len(alone), text, alone)
    told = dict.fromkeys([*raw.notices, *notices, *said])
    return Newcomers(
        ids=ids,
        attributes=attributes,
        groups=groups,
        labels=_labels(graph, targets),
        targets=targets,
        others=others,
        edges=pairs,
        cells=cells,
        kinds=kinds,
        notices=tuple(replace(each, text=_without_options(each.text)) for each in told),
    )


def _without_options(message: str) -> str:
    """Whoever reads new people has none of loading's options, so their remedies are replaced."""
    cause, *rest = _SENTENCE_END.split(message)
    kept = [sentence for sentence in rest if "(--" not in sentence]
    lacks_remedy = rest and not kept and not rest[0].startswith("To ")
    return " ".join([cause, *kept, *["Write it as the source was written."] * bool(lacks_remedy)])


def _refuse(notice: Notice, strict: bool) -> Notice:
    if notice.warning and (strict or notice.kind == CHANGED):
        cause, *rest = _SENTENCE_END.split(notice.text.replace(" counted as missing", ""))
        remedy = "".join(each for each in rest if each.startswith("Write"))
        remedy = remedy or "Write each as the source did, or leave it blank."
        raise FairGraphError(f"{cause} For example: {quote_all(notice.examples)}. {remedy}")
    return notice


def _node_table(nodes: Any, options: LoadOptions, graph: AttributedGraph) -> RawGraph:
    """The new people's table, with its columns spelled as the graph's are."""
    schema = replace(graph.schema, options={"encoding": graph.schema.options.get("encoding")})
    if isinstance(nodes, Mapping):
        tables = {str(k): _node_table(each, options, graph).nodes for k, each in nodes.items()}
        return of_kinds(RawGraph(nodes=pd.DataFrame()), tables, options.node_type or "kind")
    files = nodes if isinstance(nodes, list | tuple) else [nodes]
    if files and all(isinstance(each, File) for each in files):
        raw = read_tables(files, None, options, schema)
    else:
        raw = RawGraph(nodes=node_table(nodes), decimal=schema.decimal or ".", schema=schema)
    own = [*graph.attributes, *graph.targets, *schema.nominations, options.node_type or ""]
    table = names.renamed_like(raw.nodes, own)
    if graph.attributes.shape[1] == 1 and own[0].startswith(CONSTANT) and own[0] not in table:
        table = table.assign(**{own[0]: 1})
    return replace(raw, nodes=table)


def _require_columns(
    graph: AttributedGraph, absent: list[str], kinds: pd.Series | None, sensitive: list[str]
) -> None:
    if kinds is not None and graph.kinds is not None:  # A kind need not bring what its own lack.
        models, alike = {**graph.targets, **graph.attributes}, graph.kinds.isin(kinds)
        absent = [name for name in absent if models[name][alike].notna().any()]
    if absent:
        why = " The repair depends on each person's group." * bool(set(absent) & set(sensitive))
        raise FairGraphError(
            f"The new people lack the column{'s' * (len(absent) > 1)} {quote_all(absent, 12)}."
            f"{why} Give them the graph's columns, with blanks where a value is not known."
        )


def _kinds(graph: AttributedGraph, raw: RawGraph) -> pd.Series | None:
    """A table without the column of kinds is of the kind that its name or its columns show."""
    if graph.kinds is None:
        return None
    name, known, table = str(graph.kinds.name), graph.kinds.cat.categories, raw.nodes
    if name in table:
        written = read_kinds(table[name])
    else:
        has = graph.attributes.notna().groupby(graph.kinds).any()
        fitting = known[has.any(axis=1) & (has == has.columns.isin(table)).all(axis=1)]
        kind = raw.name if raw.name in known else fitting[0] if len(fitting) == 1 else None
        written = pd.Series(kind, table.index, dtype="str")
    if (kinds := onto_levels(written, known)).hasnans:
        others = quote_all(examples(written[kinds.isna()].dropna().unique()))
        raise FairGraphError(
            f"Each new node needs its kind in '{name}': one of {quote_all(known, 8)}"
            + (f", and not {others}." if others else ".")
        )
    return as_text(kinds)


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
        found += (each for each in filter(names.suggests_id, table) if each not in graph.attributes)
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


def _columns(
    graph: AttributedGraph,
    models: pd.DataFrame,
    reader: ColumnReader,
    needed: list[str],
    strict: bool,
) -> tuple[pd.DataFrame, list[Notice]]:
    """The new people's columns with the types and levels of `models`, blank where they lack one."""
    columns, notices = {}, []
    for name, model in models.items():
        schema = ColumnSchema.of(model)
        stored = graph.schema.columns.get(name, schema)
        schema = stored if stored.type == schema.type else schema
        if schema.type == CATEGORY:
            model = model if is_category(model) else as_text(model).astype("category")
            levels = tuple(model.cat.categories)
            schema = replace(schema, levels=levels, kept=tuple(map(fold, levels)))
        if name not in reader.nodes:
            columns[name] = model.iloc[:0].reindex(reader.nodes.index)
            continue
        column = reader.as_stored(name, schema)
        values = column.values
        if schema.type == DATE:  # Times without a zone are in UTC, as they are on loading.
            values = pd.to_datetime(values, utc=True).dt.tz_convert(model.dt.tz)
        columns[name] = values if model.dtype.kind in "iu" else values.astype(model.dtype)
        for notice in column.notices:
            # A strange group is told by `_groups`, which also knows the groups by their names.
            if name in needed and (models is graph.attributes or notice.kind in _OF_NOTATION):
                _refuse(notice, strict or (notice.kind == "ambiguous" and schema.type == DATE))
            notices.append(notice)
    return pd.DataFrame(columns), notices


def _groups(
    graph: AttributedGraph, targets: pd.DataFrame, reader: ColumnReader, needed: bool
) -> tuple[pd.Series, list[Notice]]:
    """The group of the old people whose sensitive columns say the same."""
    rules, members = graph.sensitive_rules, graph.groups.dropna().drop_duplicates()
    described = group_values(graph.targets.loc[members.index], rules)
    groups = group_values(targets, rules).map(dict(zip(described, members, strict=True)))
    columns = [sensitive_column(rule, targets) for rule in rules]
    given = pd.DataFrame({name: reader.cells(name) for name in columns if name in reader.nodes})
    written = group_values(given.reindex(targets.index, columns=columns), columns)
    # A dataset's codes are shown under names, which may be given in their place.
    groups = onto_levels(as_text(groups).fillna(written), graph.groups.cat.categories)
    strange = answers(written[groups.isna()])
    text = (
        f"'{graph.groups.name}' has {counted(len(strange), 'value')} of a group that the source "
        f"did not have. Write each as one of {quote_all(graph.group_names)}, or leave it blank."
    )
    notices = noted("new-groups", len(strange), text, strange.unique(), warning=needed)
    return groups.rename(graph.groups.name), notices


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


def _edge_table(
    graph: AttributedGraph, ids: pd.Index, raw: RawGraph, edges: Any, options: LoadOptions
) -> RawGraph:
    """The new edges, from a table or from the people's own columns, among old and new ids."""
    schema, everyone = graph.schema, pd.DataFrame({"id": graph.ids.append(ids)})
    raw = replace(raw, nodes=raw.nodes.assign(id=ids), key="id", schema=schema, notices=())
    if isinstance(edges, File):
        table = read_table(edges, options.encoding, schema.options.get("encoding"))
        frame, notices = edge_frame(table, everyone, schema)
        raw = replace(raw, edges=frame, notices=notices, decimal=table.decimal)
    elif edges is not None:
        raw = replace(raw, edges=edge_table(edges))
    # A run from before schemas were kept does not say whether its people named their friends.
    if schema.nominations or (raw.edges is None and not schema.decimal):
        given, raw = raw.edges, with_nominations(raw, "id", everyone)
        if given is not None and raw.edges is not None and raw.nominations:
            ends = given[list(named_ends(list(given)) or given.columns[:2])]
            both = [raw.edges, ends.set_axis(raw.edges.columns, axis="columns")]
            raw = replace(raw, edges=one_below_another(both))
    keys = replace(schema.keys, id="id", key="id")
    return replace(raw, nodes=everyone, schema=replace(schema, keys=keys))


def _new_edges(
    graph: AttributedGraph, raw: RawGraph, options: LoadOptions
) -> tuple[np.ndarray, pd.DataFrame, list[Notice]]:
    if raw.edges is None or raw.edges.empty:
        return np.empty((0, 2), np.int32), pd.DataFrame(), []
    ties, drops = graph.ties, graph.schema.options.get("unknown_ids") == "drop"
    options = options.updated(id=None, unknown_ids="drop" if drops else "error")
    if ties is not None:
        options = options.updated(edge_weight=ties.weight, directed=ties.directed)
    keys = find_keys(raw, options, guess_ends=not options.directed)
    edges = names.renamed_like(raw.edges, [*keys.ends, *([] if ties is None else ties.columns)])
    if ties is not None and graph.kinds is not None:
        as_written = ties.ends.T[:: -1 if options.turn_edges else 1]
        for end, old in zip(keys.ends, as_written, strict=False):
            if len(kinds := graph.kinds.iloc[old].unique()) == 1:
                edges[end] = _led_by_kind(graph, as_text(edges[end]), kinds[0])
    everyone = raw.nodes["id"]
    nodes = Nodes(raw.nodes, everyone, everyone, [], np.arange(len(everyone)))
    links = link_nodes(nodes, replace(raw, edges=edges), keys, options)
    is_new = links.ties.ends.max(axis=1) >= graph.node_count
    old = f"Left out {counted((~is_new).sum(), 'edge')} between old people, which never change."
    return links.ties.ends[is_new], links.ties.columns[is_new], [
        *raw.notices,
        *key_notices(raw, keys, options),
        *(_refuse(each, strict=False) for each in links.notices if each.kind not in _OF_THE_SOURCE),
        *noted("old-edges", (~is_new).sum(), old, warning=True),
    ]  # fmt: skip
