"""Reading a column as its schema says. Nothing is guessed, and each cell is read on its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.graph import Notice
from fairgraph_core.graph.schema import CATEGORY, NUMBER, ColumnSchema
from fairgraph_core.io.cells import EXACT_FLOATS, as_text, is_number, occurs
from fairgraph_core.io.columns import dates, numerals
from fairgraph_core.io.columns.categories import (
    LOOK_MISSING,
    MARKS_MISSING,
    levels_among,
    onto_levels,
    read_category,
)
from fairgraph_core.io.notices import examples, noted
from fairgraph_core.io.options import LoadOptions, how_to_set

CHANGED = "changed"
"""The kind of notice for cells that are written in another unit or order than the schema's."""
_EITHER_WAY = r"-?[1-9]\d{0,2}[.,]\d{3}"
_NO_ANSWER = [*LOOK_MISSING, "", "inf", "-inf", "infinity", "-infinity"]


@dataclass(frozen=True, eq=False)
class Column:
    """A column's values, with the schema that they were read by."""

    values: pd.Series
    schema: ColumnSchema
    notices: Sequence[Notice] = ()

    def noting(self, notices: Sequence[Notice]) -> "Column":
        return replace(self, notices=[*self.notices, *notices])

    def marked(self, role: str) -> "Column":
        return replace(self, schema=replace(self.schema, role=role))


def read_column(cells: pd.Series, schema: ColumnSchema, options: LoadOptions) -> Column:
    """The cells with the schema's type. Those that do not fit are missing, with a notice."""
    read = {NUMBER: _numbers, CATEGORY: _category}.get(schema.type, _dates)
    return read(as_text(cells).fillna(schema.blank) if schema.blank else cells, schema, options)


def without_declared(cells: pd.Series, missing: tuple[str, ...]) -> pd.Series:
    """The column without the values that were declared missing."""
    if not missing or cells.dtype.kind == "M":
        return cells
    if is_number(cells):
        return cells.mask(cells.isin(_declared_numbers(missing)))
    return cells.mask(as_text(cells).str.lower().isin([each.lower() for each in missing]))


def answers(text: pd.Series) -> pd.Series:
    """The cells that neither are missing nor look it."""
    return text[text.notna() & ~text.str.lower().str.removesuffix(".").isin(_NO_ANSWER)]


def _category(cells: pd.Series, schema: ColumnSchema, _: LoadOptions) -> Column:
    values, notices = read_category(cells)
    marks = levels_among(values, MARKS_MISSING - set(schema.kept))
    count = values.isin(marks).sum()
    text = f"In '{cells.name}', {counted(count, 'cell')} such as NA counted as missing."
    text += f" To keep them as a level, set {how_to_set(CATEGORY, cells.name)}."
    notices += noted("missing", count, text, marks)
    values = values.cat.remove_categories(marks)
    if not schema.levels:
        return Column(values, schema, notices)
    known = onto_levels(cells.mask(values.isna()), pd.Index(schema.levels, dtype="str"))
    new = as_text(cells[known.isna() & values.notna()])
    text = (
        f"'{cells.name}' has {counted(len(new), 'value')} of a level that the source did not "
        f"have. Such values count as missing."
    )
    notices += noted("new-levels", len(new), text, new.unique(), warning=True)
    return Column(known, schema, notices)


def _numbers(cells: pd.Series, schema: ColumnSchema, options: LoadOptions) -> Column:
    values, notices = cells, list[Notice]()
    if not is_number(cells):
        text, mark = as_text(cells), schema.notation or "."
        values = None if mark == "," and occurs(r"\.", text) else numerals.plain_numbers(text)
        if values is None:
            values, notices = _from_numerals(text, mark, schema.unit, not options.decimal)
        notices += _unread(text, values, NUMBER)
    if schema.unit == "%" and values.between(0, 1, "neither").any():
        bare = as_text(cells[values.between(0, 1, "neither")])
        bare = bare[~bare.str.contains("[%％]")]
        said = f"'{cells.name}' has numbers under 1 without the source's '%'. Write them with it."
        notices += noted("ambiguous", len(bare), said, bare, warning=True)
    if values.dtype.kind in "iu" and not values.hasnans and values.max() < 2**63:
        return Column(values.astype("int64").rename(cells.name), schema, notices)
    numbers = values.to_numpy(dtype=np.float64, na_value=np.nan)
    infinite = np.isinf(numbers)
    declared = np.isin(numbers, _declared_numbers(options.missing))
    numbers = np.where(infinite | declared, np.nan, numbers)
    if (numbers == np.floor(numbers)).all() and (np.abs(numbers) < EXACT_FLOATS).all():
        numbers = numbers.astype(np.int64)
    message = f"In '{cells.name}', {counted(infinite.sum(), 'infinite value')} counted as missing."
    notices += noted("missing", infinite.sum(), message, ["inf"], warning=True)
    return Column(pd.Series(numbers, cells.index, name=cells.name), schema, notices)


def _from_numerals(
    text: pd.Series, mark: str, unit: str | None, either_mark: bool
) -> tuple[pd.Series, list[Notice]]:
    codes, distinct = pd.factorize(text)
    bare, units = numerals.bare_numerals(pd.Series(distinct))
    read, name = numerals.read_numerals(bare, mark), text.name
    others = [] if unit is None else [each for each in units if not numerals.same_unit(each, unit)]
    was = f"the unit '{unit}'" if unit else "none"
    said = f"'{name}' has the unit {quote_all(examples(others))}, where the source had {was}."
    shown = (each for each in distinct if any(other in each for other in others))
    notices = noted(CHANGED, len(others), f"{said} Write it as there.", shown, warning=True)
    notices += noted("units", len(units) == 1, f"Read '{name}' without its unit.", units)
    if either_mark and read.hasnans:
        other = numerals.read_numerals(bare, numerals.OTHER_MARK[mark])
        if (read.isna() & other.notna()).any():
            notices += ambiguity(bare, str(name), mark)
        read = read.fillna(other)
    return read.reindex(codes).set_axis(text.index), notices


def ambiguity(bare: pd.Series, name: str, mark: str) -> list[Notice]:
    """A warning of numerals such as 1.234, whose mark may stand for decimals or for thousands."""
    unclear, other = bare[bare.str.fullmatch(_EITHER_WAY)], numerals.OTHER_MARK[mark]
    text = (
        f"The numbers in '{name}' are ambiguous: '{mark}' was read as the decimal mark and "
        f"'{other}' as the thousands separator. If not, set {how_to_set('decimal', other)}."
    )
    return noted("ambiguous", len(unclear), text, unclear, warning=True)


def _dates(cells: pd.Series, schema: ColumnSchema, options: LoadOptions) -> Column:
    if cells.dtype.kind == "M":
        return Column(cells.dt.as_unit("us"), schema, [])
    text, name, order = as_text(cells), str(cells.name), schema.notation or "day-first"
    codes, levels = pd.factorize(text)
    distinct = pd.Series(levels)
    values = dates.read_dates(distinct, order, name).reindex(codes).set_axis(cells.index)
    turned = distinct[dates.contradicts(distinct, order)]
    other = f"'{name}' has dates that are not {order}, as the source's were. Write them as there."
    century = f"'{name}' has years of two digits, so their century was guessed."
    notices = _unread(text, values, "date")
    notices += noted(CHANGED, 0 if options.date_order else len(turned), other, turned, warning=True)
    notices += noted("short-years", dates.has_short_year(distinct).sum(), century)
    return Column(values.rename(cells.name), schema, notices)


def _unread(text: pd.Series, values: pd.Series, kind: str) -> list[Notice]:
    if not values.hasnans:
        return []
    unread = text[values.isna() & text.notna()]
    slips = answers(unread)
    message = f"In '{text.name}', {counted(len(unread), 'cell')} with no {kind} counted as missing."
    shown = (slips if len(slips) else unread).unique()
    return noted("missing", len(unread), message, shown, warning=len(slips) > 0)


@cache
def _declared_numbers(missing: tuple[str, ...]) -> pd.Series:
    return numerals.read_numerals(pd.Series(missing, dtype="str"), ".").dropna()
