"""A model's scores for a graph's nodes, from a file or a frame."""

from collections.abc import Sequence

import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text, is_whole
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.edges.ids import NOT_FOUND, locate
from fairgraph_core.io.files_to_tables import File, read_table
from fairgraph_core.io.memory import node_table
from fairgraph_core.io.notices import examples
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.shaping.node_rows import node_frame


def read_scores(
    graph: AttributedGraph, source: File | pd.DataFrame | None, columns: Sequence[str] = ()
) -> dict[str, pd.Series]:
    """Each model's scores by node id, from a table with the ids and a column for each model.

    The rows may be in any order and cover only some nodes. Without ids, there must be a row for
    each node, in order. `columns` names the scores; by default they are the columns of numbers
    that the graph does not have itself. With no `source`, they are the graph's own attributes.
    """
    if source is None:
        named = [names.find_column(name, graph.attributes) for name in columns]
        return {name: graph.attributes[name].set_axis(graph.ids) for name in named}
    if isinstance(source, pd.DataFrame):
        table, decimal = node_table(source), "."
    else:
        read = read_table(source)
        table, decimal = node_frame(read)[0], read.decimal
    reader = ColumnReader(table, LoadOptions(), decimal)
    named = [names.find_column(name, table) for name in columns]
    id_column = _id_column(graph, table.drop(columns=named))
    ids = _scored_ids(graph, table, id_column)
    scores = {}
    for name in named or _likely_scores(graph, reader, id_column):
        column = reader.as_kind(name, "number")
        if faults := [notice for notice in column.notices if notice.warning]:
            raise FairGraphError(
                f"Not every cell of '{name}' is plainly a score, such as "
                f"{quote_all(faults[0].examples or ['inf'])}. Write numbers such as 0.25, and "
                "leave a blank where a node has no score."
            )
        scores[name] = column.values.astype(float).set_axis(ids)
    return scores


def _id_column(graph: AttributedGraph, table: pd.DataFrame) -> str | None:
    """The column named like the graph's ids, or like any ids, or else one that holds them."""
    if same := names.match_column(str(graph.ids.name), table):
        return same
    called = [name for name in table if names.suggests_id(name) and name != "index"]
    holding = [
        name
        for name, cells in table.items()
        if cells.is_unique and (locate(cells, graph.ids.to_series()) != NOT_FOUND).mean() > 0.5
    ]
    ranked = sorted(holding, key=lambda name: (name not in called, names.is_unnamed(name)))
    return next(iter(ranked + called), None)


def _scored_ids(graph: AttributedGraph, table: pd.DataFrame, column: str | None) -> pd.Index:
    if column is None:
        ids_of_others = any(cells.is_unique and _are_names(cells) for _, cells in table.items())
        if len(table) == graph.node_count and not ids_of_others:
            return graph.ids
        raise FairGraphError(
            f"No column of the scores holds the graph's ids. Add the column '{graph.ids.name}', "
            f"or give only scores, with one row for each of the {graph.node_count:,} nodes."
        )
    written = as_text(table[column])
    places = pd.Series(locate(written, graph.ids.to_series()))
    faults = {
        "an id that the graph does not have": places == NOT_FOUND,
        "the id of an earlier row": places.duplicated(),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise FairGraphError(
                f"The scores have {counted(rows.sum(), 'row')} with {fault}, such as "
                f"{quote_all(examples(written[rows].fillna('').unique()))}. Give one row at most "
                "for each node of the graph."
            )
    return graph.ids.take(places)


def _are_names(cells: pd.Series) -> bool:
    numbers = pd.to_numeric(as_text(cells).str.replace(",", "."), errors="coerce")
    return len(cells) > 2 and is_whole(numbers)


def _likely_scores(graph: AttributedGraph, reader: ColumnReader, ids: str | None) -> list[str]:
    own = [*graph.attributes, *graph.targets]
    numeric = [
        name
        for name, cells in reader.nodes.items()
        if name != ids and as_text(cells).dropna().str.match(r"[-+]?[.,]?\d").mean() > 0.5
    ]
    # What pandas writes first is its index.
    numeric = [name for name in numeric if not _is_index(name, reader.nodes[name])]
    likely = [name for name in numeric if not names.match_column(name, own)]
    if not (likely or len(numeric) == 1):
        raise FairGraphError(
            f"Found no column of scores among {quote_all(reader.nodes, 12)}. Give a column of "
            "numbers whose name the graph does not use."
        )
    return likely or numeric


def _is_index(name: str, cells: pd.Series) -> bool:
    return (names.is_unnamed(name) or name == "index") and cells.is_unique and _are_names(cells)
