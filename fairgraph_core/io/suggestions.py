"""Roles for a user to confirm, with what a form needs to offer the alternatives."""

from dataclasses import dataclass

import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY
from fairgraph_core.io import limits
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.columns.categories import read_category
from fairgraph_core.io.columns.guessing import likely_label, likely_sensitive
from fairgraph_core.io.columns.kinds import ColumnReader, kind_of
from fairgraph_core.io.columns.targets import label_classes, likely_positive
from fairgraph_core.io.edges.keys import find_keys, key_values
from fairgraph_core.io.edges.linking import first_edges, says_directed
from fairgraph_core.io.edges.weights import likely_weight
from fairgraph_core.io.names import find_column
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph

_USUAL_NEIGHBOURS = 10


@dataclass(frozen=True)
class ColumnSummary:
    """A column of the node table as it would be read.

    Attributes:
        kind: "number", "date" or "category".
        left_out: Why it would be no attribute, such as "free text", or else empty.
        distinct: How many values it has.
        missing: How many of its cells are missing.
        values: Its values in order, or none if there are too many to choose among.
        spread: For numbers, the smallest, the middle one and the largest.
    """

    name: str
    kind: str
    left_out: str
    distinct: int
    missing: int
    values: tuple[str, ...]
    spread: tuple[float, ...]


@dataclass(frozen=True)
class Suggestion:
    """Options that `build_graph` takes as they are, and what was guessed to make them work.

    Attributes:
        options: With `sensitive`, `label` and `positive` filled in where a column is likely, and
            `neighbours` if there are no edges.
        id: The column that `options.id` stands for, or one of `ROW_NUMBERS`. None if unclear.
        ends: The edge table's two columns that would be used.
        columns: Every column of the node table, by name.
        edges: The first few edges as they would be understood, `from` one id `to` another.
        doubt: Why it is not known how the edges refer to the nodes, if it is not.
        weight, directed: What the edges seem to have, whether or not it was asked for.
    """

    options: LoadOptions
    id: str | None
    ends: tuple[str, ...]
    columns: dict[str, ColumnSummary]
    edges: pd.DataFrame | None = None
    doubt: str = ""
    weight: str | None = None
    directed: bool = False


def suggest_roles(raw: RawGraph, options: LoadOptions | None = None) -> Suggestion:
    """Guess the roles that `options`, or else the source's own, leave open.

    A `label` of "" means that none is wanted. Whatever stops the edges from being matched is
    left for `build_graph` to report, so that the user can be offered the remedy.
    """
    options = options or raw.defaults
    if raw.edges is None and not options.links_by_similarity:
        options = options.updated(neighbours=_USUAL_NEIGHBOURS)
    keys, doubt = None, ""
    try:
        keys = find_keys(raw, options)
    except FairGraphError as error:
        doubt = str(error)
    free = raw.nodes.drop(columns=[keys.id, keys.key] if keys else [], errors="ignore")
    if not options.sensitive:
        others = free.drop(columns=[options.label, options.node_type], errors="ignore")
        options = options.updated(sensitive=likely_sensitive(others)[:1])
    if options.label is None:
        others = free.drop(columns=list(options.sensitive), errors="ignore")
        options = options.updated(label=likely_label(others))
    ids = key_values(raw.nodes, keys.id) if keys else None
    reader = ColumnReader(raw.nodes, options, raw.decimal, ids, raw.drawn)
    if options.label and not options.positive and options.task == BINARY:
        options = options.updated(positive=_suggest_positive(reader, options.label))
    ends = keys.ends if keys else ()
    edges = raw.edges if ends else None
    return Suggestion(
        options,
        keys.id if keys else None,
        ends,
        {str(name): _summarise(reader, str(name)) for name in raw.nodes},
        None if keys is None else first_edges(raw, keys),
        doubt,
        None if edges is None else likely_weight(edges.drop(columns=list(ends))),
        edges is not None and (raw.directed or says_directed(edges)),
    )


def _suggest_positive(reader: ColumnReader, label: str) -> tuple[str, ...]:
    """One of two classes, or the upper half of a number. Among many classes nothing is likely."""
    written = label_classes(reader, find_column(label, reader.nodes))
    if written.nunique() == 2:
        return (likely_positive(read_category(written)[0]),)
    if is_number(written) and written.nunique() > 2:
        middle = written.median()
        more_above = (written > middle).sum() >= (written < middle).sum()
        return (f"{'>' if more_above else '>='}{middle:.10g}",)
    return ()


def _summarise(reader: ColumnReader, name: str) -> ColumnSummary:
    column = reader.attribute(name)
    values = column.values
    distinct = values.nunique()
    few = distinct <= limits.MOST_GROUPS
    numbers = values.dropna() if is_number(values) else pd.Series(dtype=float)
    return ColumnSummary(
        name=name,
        kind=kind_of(values),
        left_out=column.left_out,
        distinct=distinct,
        missing=int(values.isna().sum()),
        values=tuple(read_category(as_text(values))[0].cat.categories) if few else (),
        spread=tuple(map(float, numbers.quantile([0, 0.5, 1], "lower").dropna())),
    )
