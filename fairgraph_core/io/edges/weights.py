"""The edges' weights: reading those that were asked for, and noticing those that were not."""

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.columns.numerals import plain_numbers
from fairgraph_core.io.notices import examples
from fairgraph_core.io.options import LoadOptions

_SAMPLE = 2000
_LARGEST, _SMALLEST = 1e15, 1e-15  # Their squares and sums must fit single precision.
_NO_WEIGHTS = {"added", "date", "day", "key", "kind", "label", "month", "time", "timestamp", "type"}


def read_weights(
    edges: pd.DataFrame, name: str, options: LoadOptions, decimal: str = "."
) -> tuple[pd.Series, list[Notice]]:
    """The column as numbers, which are all there and none of which is negative."""
    written, notices = edges[name], []
    weights = written if is_number(written) else plain_numbers(as_text(written))
    if len(written) and (weights is None or (options.decimal or decimal) != "."):
        reader = ColumnReader(edges[[name]], LoadOptions(decimal=options.decimal), decimal)
        try:
            column = reader.as_kind(name, "number")
            weights, notices = column.values, list(column.notices)
        except FairGraphError:
            weights = None
    weights = pd.Series(np.nan if weights is None else weights, written.index, np.float64)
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
    return weights, notices


def likely_weight(columns: pd.DataFrame) -> str | None:
    """The column, among those beside the edges' ends, that looks most like their weights."""
    sample = columns.iloc[:: max(1, len(columns) // _SAMPLE)]
    for name in sorted(map(str, sample), key=names.suggests_weight, reverse=True):
        cells = as_text(sample[name]).dropna()
        measures = not (names.suggests_id(name) or _NO_WEIGHTS & set(names.words(name).split()))
        is_amount = cells.str.fullmatch(r"\p{Sc}?\s*[\d.,]+([eE][-+]?\d+)?\s*\p{Sc}?")
        if measures and is_amount.all() and cells[~cells.str.fullmatch("[0.,]+")].nunique() > 1:
            return name
    return None
