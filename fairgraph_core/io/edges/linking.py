"""From the two tables to one row for each node and the adjacency between those rows."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core._utils.threads import map_threads
from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice, Ties, adjacency_from_edges
from fairgraph_core.graph.schema import NUMBER, ROW_NUMBERS, ColumnSchema, Keys
from fairgraph_core.io import limits, names
from fairgraph_core.io.cells import as_text, is_among
from fairgraph_core.io.columns.categories import LOOK_MISSING, TICKS, fold
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.columns.reading import Column
from fairgraph_core.io.edges.ids import NOT_FOUND, locate
from fairgraph_core.io.edges.keys import counts_rows, key_values
from fairgraph_core.io.notices import examples, noted
from fairgraph_core.io.options import LoadOptions, how_to_set
from fairgraph_core.io.raw import RawGraph
from fairgraph_core.io.readers.delimited import COMMENT_MARKS

_SAMPLE = 2000
_LARGEST, _SMALLEST = 1e15, 1e-15  # Their squares and sums must fit single precision.
_NO_WEIGHTS = r"\b(added|date|day|key|kind|label|month|relation|time|timestamp|type)\b"
_SAYS_NO = {"no", "n", "false", "f", "0", "nein", "non"}


@dataclass(frozen=True, eq=False)
class Nodes:
    """The node table with one row for each id.

    `keys` are what the edges call those rows, and `rows` their places in the table as it came.
    """

    table: pd.DataFrame
    ids: pd.Series
    keys: pd.Series
    notices: list[Notice]
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class Links:
    """What links the nodes, who include any that were added, and how each column was read."""

    nodes: Nodes
    adjacency: sparse.csr_array
    ties: Ties
    columns: dict[str, ColumnSchema]
    notices: list[Notice]


def identify_nodes(raw: RawGraph, keys: Keys, options: LoadOptions) -> Nodes:
    table = raw.nodes
    ids = as_text(key_values(table, keys.id))
    # A declared number such as 0 is meant for amounts, and is an ordinary id.
    ids = ids.mask(ids.isin([word for word in options.missing if not word[-1:].isdigit()]))
    blank = ids.isna()
    if blank.all():
        raise FairGraphError(f"The id column '{keys.id}' is empty. Choose another.")
    text = f"Dropped {counted(blank.sum(), 'row')} with nothing in the id column '{keys.id}'."
    notices = noted("no-id", blank.sum(), text, warning=True)

    repeated = ~blank & ids.duplicated(keep="last" if options.duplicate_ids == "last" else "first")
    if repeated.any():
        shown = examples(ids[repeated].unique())
        if options.duplicate_ids == "error":
            raise FairGraphError(
                f"Duplicate ids in '{keys.id}': {counted(repeated.sum(), 'row')} with the id of an "
                f"earlier row, such as {quote_all(shown)}. Remove them, choose another id column, "
                f"or keep one row of each with {how_to_set('duplicate_ids', 'first')} or 'last'."
            )
        text = f"Dropped {counted(repeated.sum(), 'row')} with a duplicate id, keeping the "
        text += f"{options.duplicate_ids} of each."
        notices += noted("duplicate-ids", repeated.sum(), text, shown, warning=True)

    doubtful = ids[~blank & ids.str.lower().isin(LOOK_MISSING)]
    text = f"'{keys.id}' has values that may mean missing. They were kept as ids."
    notices += noted("looks-missing", len(doubtful), text, doubtful)
    referred = ids if keys.key == keys.id else key_values(table, keys.key)
    kept = ~(blank | repeated)
    table, ids, referred = (part[kept].reset_index(drop=True) for part in (table, ids, referred))
    if keys.key != keys.id and not referred.is_unique:
        raise FairGraphError(
            f"The edges refer to '{keys.key}', in which several nodes have the same value, such as "
            f"{quote_all(examples(referred[referred.duplicated()]))}. Give each node its own."
        )
    limits.check_nodes(len(ids))
    return Nodes(table, ids, referred, notices, np.flatnonzero(kept))


def link_nodes(nodes: Nodes, raw: RawGraph, keys: Keys, options: LoadOptions) -> Links:
    assert raw.edges is not None
    limits.check_limit(len(raw.edges), limits.MOST_EDGES, "edges", "Use a sample of the graph.")
    edges, notices = _one_row_each(raw.edges, keys.ends)
    if options.turn_edges:
        edges = edges.iloc[:, [1, 0, *range(2, edges.shape[1])]]
    if raw.weighs_one and names.match_column(options.edge_weight or "", ["weight"]):
        filled = as_text(edges["weight"]).fillna("1") if "weight" in edges else 1
        edges = edges.assign(weight=filled)
    weight, chosen = (_further_column(edges, options, o) for o in ("edge_weight", "edge_filter"))
    edges, said = _rows_that_count(edges, weight or keys.absent, chosen)
    notices += said
    ends = [edges.iloc[:, 0], edges.iloc[:, 1]]
    pairs = np.column_stack(map_threads(lambda end: locate(end, nodes.keys), ends))
    if (pairs == NOT_FOUND).any():
        nodes, pairs, unknown = _settle_unknown(nodes, ends, pairs, keys, options)
        notices += unknown
    found = (pairs[:, 0] != NOT_FOUND) & (pairs[:, 1] != NOT_FOUND)
    loops = found & (pairs[:, 0] == pairs[:, 1])
    text = f"Dropped {counted(loops.sum(), 'self-loop')}."
    notices += noted("self-loops", loops.sum(), text, nodes.ids.iloc[pairs[loops, 0][:5]])
    kept = found & ~loops
    cells = edges.iloc[:, 2:].dropna(axis="columns", how="all")
    columns = dict.fromkeys(cells, ColumnSchema("further column of the links"))
    columns |= {chosen: ColumnSchema("which rows are links")} if chosen else {}
    if weight:
        column = _weights(edges.loc[kept, weight], raw, options)
        cells[weight], columns[weight] = column.values, column.schema
        kept, notices = kept & (cells[weight] > 0).to_numpy(), [*notices, *column.notices]
    ties = Ties(
        ends=pairs[kept].astype(np.int32),
        columns=cells[kept].reset_index(drop=True),
        kinds=np.zeros(len(nodes.ids), dtype=np.int32),
        weight=weight or None,
        directed=options.directed,
    )
    adjacency = adjacency_from_edges(ties.ends, len(nodes.ids))
    ties, said = _accounted_for(ties, adjacency, raw.directed or says_directed(edges), chosen)
    return Links(nodes, adjacency, ties, columns, notices + said)


def likely_weight(columns: pd.DataFrame) -> str | None:
    """The column, among those beside the edges' ends, that looks most like their weights."""
    sample = columns.iloc[:: max(1, len(columns) // _SAMPLE)]
    for name in sorted(map(str, sample), key=names.suggests_weight, reverse=True):
        cells = as_text(sample[name]).dropna()
        measures = not (names.suggests_id(name) or re.search(_NO_WEIGHTS, names.words(name)))
        are_amounts = cells.str.fullmatch(r"\p{Sc}?\s*[\d.,]+([eE][-+]?\d+)?\s*\p{Sc}?").all()
        varies = cells[~cells.str.fullmatch("[0.,]+")].nunique() > 1
        if measures and are_amounts and varies and not counts_rows(sample[name]):
            return name
    return None


def _further_column(edges: pd.DataFrame, options: LoadOptions, option: str) -> str:
    name, further = getattr(options, option), edges.columns[2:]
    if name and further.empty:
        raise FairGraphError(
            f"The edges have only their two ends, and no column '{name}'. Add it. "
            f"Or load without {option} (--{option.replace('_', '-')})."
        )
    return names.find_column(name, further, "further column of the edges") if name else ""


def _weights(written: pd.Series, raw: RawGraph, options: LoadOptions) -> Column:
    """The column as numbers, which are all there and none of which is negative."""
    name, stored = str(written.name), replace(raw.schema, columns=raw.schema.edge_columns)
    options = LoadOptions(decimal=options.decimal)
    reader = ColumnReader(written.to_frame(), options, raw.decimal, stored=stored)
    column = Column(pd.Series(np.nan, written.index), ColumnSchema())
    with suppress(FairGraphError):
        column = reader.as_kind(name, NUMBER)
    weights = column.values.astype(np.float64)
    faults = {
        "blank or not a number": (weights.isna(), "Give every edge a number."),
        "negative": (weights < 0, "A weight is how much passes along an edge, so use its size."),
        "too large or small": (
            (weights > _LARGEST) | weights.between(0, _SMALLEST, inclusive="neither"),
            f"Scale the weights to lie from {_SMALLEST:g} to {_LARGEST:g}.",
        ),
    }
    for fault, (rows, remedy) in faults.items():
        if rows.any():
            shown = quote_all(examples(as_text(written[rows]).fillna("").unique()))
            raise FairGraphError(
                f"The weight '{name}' is {fault} for {counted(rows.sum(), 'edge')}, such as "
                f"{shown}. {remedy} Or load without edge_weight (--edge-weight)."
            )
    return replace(column, values=weights).marked("weight")


def _one_row_each(edges: pd.DataFrame, ends: tuple[str, ...]) -> tuple[pd.DataFrame, list[Notice]]:
    """The table with its two ends first, and a row for each end that a row names."""
    start, end, *more = ends
    others = edges.drop(columns=list(ends))
    if not more:
        return pd.concat([edges[[start, end]], others], axis=1), []
    named = pd.concat([as_text(edges[column]) for column in ends[1:]])
    named = named.dropna().sort_index(kind="stable")
    rows = pd.concat([edges[[start]], others], axis=1).loc[named.index]
    rows.insert(1, end, named.array)
    text = f"Linked each row's '{start}' to its {quote_all(ends[1:], 3)}."
    return rows.reset_index(drop=True), noted("nominations", len(rows), text)


def _rows_that_count(
    edges: pd.DataFrame, weight: str, chosen: str
) -> tuple[pd.DataFrame, list[Notice]]:
    """The rows that say yes in the `chosen` column, without those of weight 0."""
    notices = []
    if chosen:
        yes, no = _yes_and_no(edges[chosen])
        if not (yes | no).all():
            shown = quote_all(examples(edges[chosen][~(yes | no)].unique()))
            raise FairGraphError(
                f"In '{chosen}', some rows of the edges say neither yes nor no, such as {shown}. "
                "Write yes or no, true or false, or 1 or 0."
            )
        text = f"Left out {counted(no.sum(), 'row')} of the edges where '{chosen}' is not yes."
        edges, notices = edges[yes], noted("filtered", no.sum(), text)
    if weight:
        absent = as_text(edges[weight]).str.fullmatch(r"(?i)0([.,]0*)?|no|false")
        text = f"Left out {counted(absent.sum(), 'row')} with a '{weight}' of 0 or no: not edges."
        notices += noted("zero-weights", absent.sum(), text)
        edges = edges[~absent] if absent.any() else edges
    for name in () if chosen else edges.columns[2:].drop(["added", weight], errors="ignore"):
        if (
            edges[name].head(_SAMPLE).nunique() <= 4
            and not re.search(r"\b(id|key)$", names.words(name))
            and not counts_rows(edges[name])
        ):
            yes, no = _yes_and_no(edges[name])
            text = (
                f"In '{name}', some rows of the edges do not say yes. They count as edges all the "
                f"same. To leave them out, set {how_to_set('edge_filter', name)}."
            )
            notices += noted("says-no", (yes | no).all() * yes.any() * no.sum(), text, warning=True)
    return edges.reset_index(drop=True), notices


def _yes_and_no(cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    codes, distinct = pd.factorize(cells)
    said = pd.Index([*map(fold, as_text(pd.Series(distinct))), "no"])
    return said.isin(TICKS)[codes], said.isin(_SAYS_NO)[codes]


def _settle_unknown(
    nodes: Nodes, ends: list[pd.Series], pairs: np.ndarray, keys: Keys, options: LoadOptions
) -> tuple[Nodes, np.ndarray, list[Notice]]:
    rows = np.flatnonzero((pairs == NOT_FOUND).any(axis=1))
    first, second = (as_text(end.iloc[rows]) for end in ends)
    blank = (first.isna() | second.isna()).to_numpy()
    is_header = (first == ends[0].name) & (second == ends[1].name)
    comment = (first.str.startswith(COMMENT_MARKS) | is_header).to_numpy() & ~blank
    comment &= (pairs[rows] == NOT_FOUND).all(axis=1)
    text = f"Dropped {counted(blank.sum(), 'edge')} with a blank end."
    notices = noted("blank-ends", blank.sum(), text, warning=True)
    text = f"Skipped {counted(comment.sum(), 'comment line')} among the edges."
    notices += noted("comments", comment.sum(), text, first[comment])

    real = ~(blank | comment)
    rows, lost = rows[real], pairs[rows[real]] == NOT_FOUND
    strangers = pd.concat([first[real][lost[:, 0]], second[real][lost[:, 1]]], ignore_index=True)
    codes, unknown = pd.factorize(strangers)
    found = f"{counted(len(rows), 'edge')} to {counted(len(unknown), 'unknown id')}"
    if len(rows) and options.unknown_ids == "error":
        raise FairGraphError(
            f"Found {found}, such as {quote_all(examples(unknown))}, that the nodes' "
            f"{'row numbers' if keys.key in ROW_NUMBERS else repr(keys.key)} lack. "
            f"{_likely_cause(pd.Series(unknown), nodes.keys, pairs)}Add those nodes, or remove "
            f"those edges. Loading drops them with {how_to_set('unknown_ids', 'drop')}, and adds "
            f"the nodes, with no attributes or group, with {how_to_set('unknown_ids', 'add')}."
        )
    if options.unknown_ids == "add":
        sides, lines = np.nonzero(lost.T)  # The starts and then the ends, as in `strangers`.
        pairs[rows[lines], sides] = len(nodes.ids) + codes
        ids = pd.concat([nodes.ids, pd.Series(unknown, name=nodes.ids.name)], ignore_index=True)
        limits.check_nodes(len(ids))
        places = np.pad(nodes.rows, (0, len(unknown)), constant_values=NOT_FOUND)
        nodes = replace(nodes, ids=ids, rows=places, table=nodes.table.reindex(ids.index))
        text = f"Kept {found}, each as a node with no attributes or group."
    else:
        text = f"Dropped {found}."
    notices += noted("unknown-ids", len(rows), text, unknown, warning=True)
    return nodes, pairs, notices


def _likely_cause(unknown: pd.Series, ids: pd.Series, pairs: np.ndarray) -> str:
    def loosely(text: pd.Series) -> pd.Series:
        return text.str.lower().str.lstrip("0")

    known = (pairs != NOT_FOUND).mean(axis=0)
    if is_among(loosely(unknown), loosely(as_text(ids))).mean() > 0.5:
        return "They differ from node ids only in leading zeros or letter case, which count. "
    if unknown.str.fullmatch(r"\d[.,]\d+[eE]\+?(1\d|2\d)|\d{16,}").mean() > 0.5:
        return "A spreadsheet or a column of floats may have rounded them: save ids as text. "
    if known.min() < 0.05 and known.max() > 0.5:
        return (
            "One end is almost never a node, so the graph may have two kinds of node, such as "
            "customers and shops: give a table for each, with node_type (--node-type). "
        )
    return ""


def says_directed(edges: pd.DataFrame) -> bool:
    """Gephi has a column that says so, and Neo4j's relationships always are."""
    column = names.match_column("type", edges)
    if column is not None and as_text(edges[column].head(1000)).str.lower().eq("directed").any():
        return True
    return names.match_column("start id", edges) is not None


def _accounted_for(
    ties: Ties, adjacency: sparse.csr_array, said_directed: bool, chosen: str
) -> tuple[Ties, list[Notice]]:
    """The ties with what they have but do not count, and what became of their rows."""
    listed, kept = len(ties.ends), adjacency.nnz // 2
    arcs = kept
    if listed > kept:
        arcs = sparse.csr_array((np.ones(listed, bool), tuple(ties.ends.T)), adjacency.shape).nnz
    repeats, mutual = listed - arcs, 0 if ties.directed else arcs - kept
    one_way = kept - mutual if (said_directed or mutual) and not ties.directed else 0
    direction = f"Merged the two directions of {counted(mutual, 'edge')} listed both ways"
    if one_way:
        direction = (
            f"Direction was dropped: {counted(mutual, 'edge')} listed both ways and {one_way:,} "
            "listed one way each became one undirected edge"
        )
    direction += ", with the mean weight." if ties.weight and mutual else "."
    direction += " To keep it, set directed (--directed)." * bool(one_way)
    extras = [name for name in ties.columns if name not in (ties.weight, chosen)]
    columns = f"The edges' {quote_all(extras)} will be exported, but no figure looks at that."
    if likely := None if ties.weight else likely_weight(ties.columns):
        columns += f" To weight the edges, set {how_to_set('edge_weight', likely)}."
    merged = "Added up the weights of" if ties.weight else "Dropped"
    return replace(ties, overlooked=("weights",) * bool(likely) + ("direction",) * bool(one_way)), [
        *noted("repeats", repeats, f"{merged} {counted(repeats, 'repeated edge')}."),
        *noted("direction", mutual + one_way, direction),
        *noted("edge-columns", listed if extras else 0, columns),
    ]
