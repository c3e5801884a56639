"""Reading further rows as a graph's own columns were read. Each cell is read on its own."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.encoding import is_category
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.columns import dates, numerals
from fairgraph_core.io.columns.categories import MISSING_WORDS, onto_levels
from fairgraph_core.io.columns.kinds import Column, ColumnReader, noting_unread
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import how_to_set


def read_like(
    reader: ColumnReader, name: str, model: pd.Series, notations: Mapping[str, str]
) -> Column:
    """The column `name` with the type and levels of `model`.

    `notations` hold the decimal mark or order of dates of the columns that were read from text.
    """
    cells, notation = reader.cells(name).rename(model.name), notations.get(str(model.name))
    if is_category(model):
        return _as_levels(cells, model.cat.categories)
    if not is_number(model):
        column = _as_dates(cells, reader.options.date_order or notation)
        return replace(column, values=_in_zone(column.values, model))
    column = reader.finite(_as_numbers(cells, reader, notation))
    if model.dtype.kind == "f":
        return replace(column, values=column.values.astype(np.float64))
    return column


def _as_levels(cells: pd.Series, levels: pd.Index) -> Column:
    values = onto_levels(cells, levels)
    lost = as_text(cells[values.isna() & cells.notna()])
    new = lost[~lost.str.lower().isin(MISSING_WORDS)] if len(lost) else lost
    text = (
        f"'{cells.name}' has {counted(len(new), 'value')} of a level that the graph does not "
        "have. Such values count as missing."
    )
    return Column(values, noted("new-levels", len(new), text, new.unique(), warning=True))


def _as_numbers(cells: pd.Series, reader: ColumnReader, notation: str | None) -> Column:
    if is_number(cells):
        return Column(cells)
    text, given = as_text(cells), reader.options.decimal
    mark = given or notation or reader.usual_decimal
    other = numerals.OTHER_MARK[mark]
    if mark == reader.usual_decimal == "." and (plain := numerals.plain_numbers(text)) is not None:
        return Column(plain.rename(cells.name))
    bare = numerals.bare_numerals(text, any_unit=True)[0]
    values = numerals.read_numerals(bare, mark)
    if not given:
        values = values.fillna(numerals.read_numerals(bare, other))
    unclear = numerals.ambiguous_numerals(bare)
    settled = given or notation == reader.usual_decimal
    message = (
        f"The numbers in '{cells.name}' are ambiguous, and were read with '{mark}' as the decimal "
        f"mark. If that is wrong, set {how_to_set('decimal', other)}."
    )
    notices = noted("ambiguous", 0 if settled else len(unclear), message, unclear, warning=True)
    return noting_unread(text, values.rename(cells.name), "number").noting(notices)


def _as_dates(cells: pd.Series, order: str | None) -> Column:
    if cells.dtype.kind == "M":
        return Column(cells)
    text = as_text(cells)
    order = order or dates.find_order(text.dropna())
    if order is None:
        raise FairGraphError(
            f"The dates in '{cells.name}' may have the day or the month first. Write them as "
            f"2024-01-31, or set {how_to_set('date_order', 'day-first')} or 'month-first'."
        )
    return noting_unread(
        text, dates.read_dates(text, order, str(cells.name)).rename(cells.name), "date"
    )


def _in_zone(values: pd.Series, model: pd.Series) -> pd.Series:
    """Times without a zone are in UTC, as they are on loading."""
    zoned = values if values.dt.tz else values.dt.tz_localize("UTC")
    return zoned.dt.tz_convert(model.dt.tz).astype(model.dtype)
