"""From the two tables to one row for each node and the adjacency between those rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core._utils.threads import map_threads
from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice, Ties, adjacency_from_edges
from fairgraph_core.io import limits, names
from fairgraph_core.io.cells import as_text
from fairgraph_core.io.columns.categories import LOOK_MISSING
from fairgraph_core.io.edges.ids import NOT_FOUND, locate
from fairgraph_core.io.edges.keys import Keys, key_values
from fairgraph_core.io.edges.weights import likely_weight, read_weights
from fairgraph_core.io.notices import examples, noted
from fairgraph_core.io.options import ROW_NUMBERS, LoadOptions, how_to_set
from fairgraph_core.io.raw import RawGraph
from fairgraph_core.io.readers.delimited import COMMENT_MARKS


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
    if not kept.all():
        table, ids, referred = (
            part[kept].reset_index(drop=True) for part in (table, ids, referred)
        )
    if keys.key != keys.id and not referred.is_unique:
        raise FairGraphError(
            f"The edges refer to '{keys.key}', in which several nodes have the same value, such as "
            f"{quote_all(examples(referred[referred.duplicated()]))}. Give each node its own."
        )
    return Nodes(table, ids, referred, notices, np.flatnonzero(kept))


def link_nodes(
    nodes: Nodes, raw: RawGraph, keys: Keys, options: LoadOptions
) -> tuple[Nodes, sparse.csr_array, Ties]:
    """The nodes, with any that were added and the edges' notices, and what links them."""
    assert raw.edges is not None
    limits.check_limit(len(raw.edges), limits.MOST_EDGES, "edges", "Use a sample of the graph.")
    edges, notices = _one_row_each(raw.edges, keys.ends)
    if options.edge_weight and edges.shape[1] == 2:
        raise FairGraphError(
            f"The edges have only their two ends, and no column '{options.edge_weight}'. Add it, "
            "or load without edge_weight (--edge-weight)."
        )
    weight = options.edge_weight and names.find_column(
        options.edge_weight, edges.iloc[:, 2:], "further column of the edges"
    )
    edges, notices = _without_absent_ties(edges, notices, len(nodes.ids), weight)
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
    if weight:
        cells[weight], said = read_weights(edges[kept], weight, options, raw.decimal)
        kept, notices = kept & (cells[weight] > 0).to_numpy(), notices + said
    ties = Ties(
        ends=pairs[kept].astype(np.int32),
        columns=cells[kept].reset_index(drop=True),
        kinds=np.zeros(len(nodes.ids), dtype=np.int32),
        weight=weight or None,
        directed=options.directed,
    )
    adjacency = adjacency_from_edges(ties.ends, len(nodes.ids))
    ties, said = _accounted_for(ties, adjacency, raw.directed or says_directed(edges))
    return replace(nodes, notices=nodes.notices + notices + said), adjacency, ties


def first_edges(raw: RawGraph, keys: Keys) -> pd.DataFrame | None:
    """A few edges between the ids that they would link, with a blank for an unknown one."""
    if raw.edges is None or not keys.ends:
        return None
    rows = _without_absent_ties(*_one_row_each(raw.edges.head(200), keys.ends), len(raw.nodes))[0]
    ids, referred = as_text(key_values(raw.nodes, keys.id)), key_values(raw.nodes, keys.key)
    places = {"from": locate(rows.iloc[:5, 0], referred), "to": locate(rows.iloc[:5, 1], referred)}
    return pd.DataFrame({end: ids.reindex(each).array for end, each in places.items()})


def _one_row_each(edges: pd.DataFrame, ends: tuple[str, ...]) -> tuple[pd.DataFrame, list[Notice]]:
    """The table with its two ends first, and a row for each end that a row names."""
    start, end, *more = ends
    others = edges.drop(columns=list(ends))
    if not more:
        return pd.concat([edges[[start, end]], others], axis=1), []
    named = (
        pd.concat([as_text(edges[column]) for column in ends[1:]])
        .dropna()
        .sort_index(kind="stable")
    )
    rows = pd.concat([edges[[start]], others], axis=1).loc[named.index]
    rows.insert(1, end, named.array)
    text = f"Linked each row's '{start}' to its {quote_all(ends[1:], 3)}."
    return rows.reset_index(drop=True), noted("nominations", len(rows), text)


def _without_absent_ties(
    edges: pd.DataFrame, notices: list[Notice], node_count: int, weight: str | None = None
) -> tuple[pd.DataFrame, list[Notice]]:
    """A tie of weight 0 is no edge. In a list of most pairs, a lone third column is a weight."""
    extras = [weight] if weight else [name for name in edges.columns[2:] if name != "added"]
    most_pairs = len(extras) == 1 and 4 * len(edges) >= node_count * (node_count - 1) > 20
    for name in extras:
        if weight or names.suggests_weight(name) or most_pairs:
            absent = as_text(edges[name]).str.fullmatch(r"(?i)0([.,]0*)?|no|false")
            text = f"Left out {counted(absent.sum(), 'row')} with a '{name}' of 0 or no: not edges."
            notices = notices + noted("zero-weights", absent.sum(), text)
            return edges[~absent].reset_index(drop=True) if absent.any() else edges, notices
    return edges, notices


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
            f"{_likely_cause(pd.Series(unknown), nodes.keys, pairs)}Drop those edges with "
            f"{how_to_set('unknown_ids', 'drop')}, or add the nodes, with no attributes or group, "
            f"with {how_to_set('unknown_ids', 'add')}."
        )
    if options.unknown_ids == "add":
        places = len(nodes.ids) + codes
        pairs[rows[lost[:, 0]], 0], pairs[rows[lost[:, 1]], 1] = np.split(
            places, [lost[:, 0].sum()]
        )
        ids = pd.concat([nodes.ids, pd.Series(unknown, name=nodes.ids.name)], ignore_index=True)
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
    if loosely(unknown).isin(loosely(as_text(ids))).mean() > 0.5:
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
    ties: Ties, adjacency: sparse.csr_array, said_directed: bool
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
    extras = [name for name in ties.columns if name != ties.weight]
    columns = f"The edges' {quote_all(extras)} will be exported, but no figure looks at that."
    if likely := None if ties.weight else likely_weight(ties.columns):
        columns += f" To weight the edges, set {how_to_set('edge_weight', likely)}."
    merged = "Added up the weights of" if ties.weight else "Dropped"
    return replace(ties, overlooked=("weights",) * bool(likely) + ("direction",) * bool(one_way)), [
        *noted("repeats", repeats, f"{merged} {counted(repeats, 'repeated edge')}."),
        *noted("direction", mutual + one_way, direction),
        *noted("edge-columns", listed if extras else 0, columns),
    ]
