"""Giving each column its type, and telling attributes from ids, names and free text."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.graph.encoding import is_category
from fairgraph_core.io import names
from fairgraph_core.io.cells import EXACT_FLOATS, as_text, is_number, is_text, is_whole, occurs
from fairgraph_core.io.columns import dates, numerals
from fairgraph_core.io.columns.categories import (
    LOOK_MISSING,
    MISSING_WORDS,
    levels_among,
    read_category,
)
from fairgraph_core.io.columns.drawing import drawing_columns
from fairgraph_core.io.notices import examples, noted
from fairgraph_core.io.options import KINDS, LoadOptions, how_to_set

DRAWN = "what a drawing program added"
_SAMPLE = 2000
_READABLE = 0.9
"""A column is numbers or dates if this share of its cells are."""
_FEW_VALUES = 10
"""With no more values than this, '1, 2, 3+' is a category and not numbers with a slip."""
_NEARLY_UNIQUE = 0.8
_NO_ANSWER = [*LOOK_MISSING, "", "inf", "-inf", "infinity", "-infinity"]


@dataclass(frozen=True, eq=False)
class Column:
    """A column with its type, and the reason if it is no attribute."""

    values: pd.Series
    notices: Sequence[Notice] = ()
    left_out: str = ""

    def noting(self, notices: Sequence[Notice]) -> "Column":
        return replace(self, notices=[*self.notices, *notices])


def kind_of(values: pd.Series) -> str:
    return "number" if is_number(values) else "date" if values.dtype.kind == "M" else "category"


@dataclass(frozen=True, eq=False)
class ColumnReader:
    """Reads the columns of a node table.

    `usual_decimal` settles what the table leaves open. A column that repeats `ids` is left out.
    `notations` gathers the decimal mark or order of dates that each column's text was read with.
    """

    nodes: pd.DataFrame
    options: LoadOptions
    usual_decimal: str = "."
    ids: pd.Series | None = None
    drawn: tuple[str, ...] = ()
    notations: dict[str, str] = field(default_factory=dict)

    @cached_property
    def given_kinds(self) -> dict[str, str]:
        kinds: dict[str, str] = {}
        for kind in KINDS:
            for given in getattr(self.options, kind):
                name = names.find_column(given, self.nodes)
                if kinds.setdefault(name, kind) != kind:
                    raise FairGraphError(f"'{name}' is given two types. Choose one.")
        return kinds

    def attribute(self, name: str) -> Column:
        """The column with the type that was given, or else with the one that it seems to have."""
        cells = self.cells(name)
        if kind := self.given_kinds.get(name):
            return self.as_kind(name, kind)
        if cells.isna().all():
            return Column(cells, left_out="empty")
        if self.ids is not None and _same_values(cells, self.ids):
            return Column(cells, left_out="ids")
        if name in self._drawn:
            return Column(cells, left_out=DRAWN)
        if names.is_frame_index(name) and as_text(cells.head(_SAMPLE)).str.fullmatch(r"\d+").all():
            return Column(cells, left_out="a data frame's index")
        if names.suggests_personal(name) and not _is_flag(cells):
            return Column(cells, left_out="names or contact details")
        column = self._numbers(cells, sure=False) or self._dates(cells, sure=False)
        if column is None or _holds_codes(cells, column.values):
            return self._guessed_category(cells, coded=column is not None)
        return replace(column, left_out=_why_no_measure(column.values))

    def as_kind(self, name: str, kind: str) -> Column:
        cells = self.cells(name)
        if kind == "category":
            return Column(*read_category(cells))
        column = (self._numbers if kind == "number" else self._dates)(cells, sure=True)
        if column is None:
            raise FairGraphError(
                f"'{name}' cannot be read as {kind}s: it holds "
                f"{quote_all(examples(cells.dropna().unique()))}. Choose another column or type."
            )
        return column

    def target(self, name: str) -> Column:
        """A sensitive column or label: numbers if every cell is one, and otherwise a category."""
        cells = self.cells(name)
        cells = as_text(cells) if is_category(cells) else cells
        column = self._numbers(cells, sure=False)
        if (
            column is not None
            and is_text(cells)
            and _are_answers(cells, column.values, self.usual_decimal)
        ):
            column = None
        if column is None or _is_padded(cells) or any(n.kind == "missing" for n in column.notices):
            return Column(*read_category(cells))
        return column

    @cached_property
    def _drawn(self) -> set[str]:
        return drawing_columns(self.nodes) | set(self.drawn)

    @cached_property
    def _declared_numbers(self) -> pd.Series:
        declared = pd.Series(self.options.missing, dtype="str")
        return numerals.read_numerals(declared, ".").dropna()

    @cached_property
    def _may_use_commas(self) -> bool:
        if self.options.decimal:
            return self.options.decimal == ","
        return self.usual_decimal == "," or bool(self._sampled_columns(r"\d,\d"))

    @cached_property
    def _decimal_shown(self) -> str | None:
        marked = self._sampled_columns(r"\d[.,]\d")
        return numerals.mark_shown(numerals.bare_numerals(cells)[0] for cells in marked)

    def _sampled_columns(self, pattern: str) -> list[pd.Series]:
        tops = (cells for _, cells in self.nodes.head(_SAMPLE).items() if is_text(cells))
        return [cells.dropna() for cells in tops if occurs(pattern, cells)]

    def cells(self, name: str) -> pd.Series:
        """The column without the values that were declared missing."""
        cells = self.nodes[name]
        if not self.options.missing or cells.dtype.kind == "M":
            return cells
        if is_number(cells):
            return cells.mask(cells.isin(self._declared_numbers))
        declared = as_text(cells).str.lower().isin([each.lower() for each in self.options.missing])
        return cells.mask(declared)

    def _numbers(self, cells: pd.Series, sure: bool) -> Column | None:
        if is_number(cells):
            return self.finite(Column(cells))
        if not (is_text(cells) or sure):
            return None
        text = as_text(cells)
        plain = numerals.plain_numbers(text)
        if plain is not None and not (self._may_use_commas and occurs(r"\.", text)):
            return self.finite(noting_unread(text, plain.rename(cells.name), "number"))
        if not sure and _answers(text.head(_SAMPLE)).str.contains(r"[\d０-９]").mean() < 0.5:
            return None
        codes, distinct = pd.factorize(text)
        bare, unit = numerals.bare_numerals(pd.Series(distinct))
        mark, notices = self._decimal_of(bare, str(cells.name))
        if not sure and mark == "," and self._are_lists(bare, str(cells.name)):
            return None
        read = numerals.read_numerals(bare, mark)
        if not self.options.decimal and read.hasnans:
            read = read.fillna(numerals.read_numerals(bare, numerals.OTHER_MARK[mark]))
        values = read.reindex(codes).set_axis(cells.index).rename(cells.name)
        if not _mostly_read(text, values, sure):
            return None
        notices += noted("units", bool(unit), f"Read '{cells.name}' without its unit.", [unit])
        self.notations[str(cells.name)] = mark
        return self.finite(noting_unread(text, values, "number").noting(notices))

    def _are_lists(self, bare: pd.Series, name: str) -> bool:
        """Whether 1,2 means two answers, as it does where the other columns have decimal points."""
        if self.options.decimal or not bare.str.fullmatch(r"\d{1,2}(,\d{1,2})*").all():
            return False
        others = (each for each in self._sampled_columns(r"\d[.,]\d") if each.name != name)
        return numerals.mark_shown(numerals.bare_numerals(each)[0] for each in others) == "."

    def _decimal_of(self, bare: pd.Series, name: str) -> tuple[str, list[Notice]]:
        if mark := self.options.decimal or numerals.mark_shown([bare]) or self._decimal_shown:
            return mark, []
        mark, other = self.usual_decimal, numerals.OTHER_MARK[self.usual_decimal]
        unclear = numerals.ambiguous_numerals(bare)
        if mark == ".":
            unclear = unclear[unclear.str.contains(",")]
        text = (
            f"The numbers in '{name}' are ambiguous: '{mark}' was read as the decimal mark and "
            f"'{other}' as the thousands separator. If not, set {how_to_set('decimal', other)}."
        )
        return mark, noted("ambiguous", len(unclear), text, unclear, warning=True)

    def finite(self, column: Column) -> Column:
        """Whole numbers as integers, and NaN for infinite values and those declared missing."""
        cells = column.values
        if cells.dtype.kind in "iu" and not cells.hasnans and cells.max() < 2**63:
            return replace(column, values=cells.astype("int64"))
        numbers = cells.to_numpy(dtype=np.float64, na_value=np.nan)
        infinite = np.isinf(numbers)
        numbers = np.where(infinite | np.isin(numbers, self._declared_numbers), np.nan, numbers)
        if (numbers == np.floor(numbers)).all() and (np.abs(numbers) < EXACT_FLOATS).all():
            numbers = numbers.astype(np.int64)
        text = f"In '{cells.name}', {counted(infinite.sum(), 'infinite value')} counted as missing."
        column = replace(column, values=pd.Series(numbers, cells.index, name=cells.name))
        return column.noting(noted("missing", infinite.sum(), text, warning=True))

    def _dates(self, cells: pd.Series, sure: bool) -> Column | None:
        if cells.dtype.kind == "M":
            return Column(cells.dt.as_unit("us"))
        text = as_text(cells)
        if not sure and not occurs(r"\d", text[:_SAMPLE]):
            return None
        if not sure and dates.looks_like_date(_answers(text.head(_SAMPLE))).mean() < 0.5:
            return None
        codes, levels = pd.factorize(text)
        distinct = pd.Series(levels)
        order = self.options.date_order or dates.find_order(distinct)
        read = dates.read_dates(distinct, order or "day-first", str(cells.name))
        values = read.reindex(codes).set_axis(cells.index).rename(cells.name)
        if not _mostly_read(text, values, sure):
            return None
        unclear = (
            f"The dates in '{cells.name}' are ambiguous, and were read day first. "
            f"If not, set {how_to_set('date_order', 'month-first')}."
        )
        notices = noted("ambiguous", 0 if order else len(distinct), unclear, distinct, warning=True)
        short = dates.has_short_year(distinct).sum()
        century = f"'{cells.name}' has years of two digits, so their century was guessed."
        notices += noted("short-years", short, century)
        if dates.has_year_last(distinct):
            self.notations[str(cells.name)] = order or "day-first"
        return noting_unread(text, values, "date").noting(notices)

    def _guessed_category(self, cells: pd.Series, coded: bool) -> Column:
        name = str(cells.name)
        if reason := _why_no_category(cells):
            return Column(cells, left_out=reason)
        values, notices = read_category(cells)
        text = f"Read '{name}' as codes. If it is an amount, set {how_to_set('number', name)}."
        notices += noted("codes", coded, text)
        blanks = levels_among(values, MISSING_WORDS)
        if _are_short_codes(values.cat.categories):
            blanks = [level for level in blanks if level != "NA"]
        if blanks and not is_category(cells):
            count = values.isin(blanks).sum()
            text = (
                f"In '{name}', {counted(count, 'cell')} such as NA counted as missing. "
                f"To keep them as a level, set {how_to_set('category', name)}."
            )
            notices += noted("missing", count, text, blanks)
            values = values.cat.remove_categories(blanks)
        return Column(values, notices, "constant" if len(values.cat.categories) < 2 else "")


def _answers(text: pd.Series) -> pd.Series:
    """The cells that neither are missing nor look it."""
    return text[text.notna() & ~text.str.lower().str.removesuffix(".").isin(_NO_ANSWER)]


def _mostly_read(text: pd.Series, values: pd.Series, sure: bool) -> bool:
    read, unread = values.count(), len(_answers(text[values.isna()]))
    if sure:
        return bool(read or not unread)
    slips_only = read >= _READABLE * (read + unread) and values.nunique() > _FEW_VALUES
    return bool(read and (not unread or slips_only))


def noting_unread(text: pd.Series, values: pd.Series, kind: str) -> Column:
    if not values.hasnans:
        return Column(values)
    unread = text[values.isna() & text.notna()]
    slips = _answers(unread)
    message = f"In '{text.name}', {counted(len(unread), 'cell')} with no {kind} counted as missing."
    shown = (slips if len(slips) else unread).unique()
    return Column(values, noted("missing", len(unread), message, shown, warning=len(slips) > 0))


def _are_answers(text: pd.Series, numbers: pd.Series, usual_decimal: str) -> bool:
    """Whether reading groups or classes as numbers would merge some, or misread a list."""
    merges = (
        read_category(text)[0].nunique() > numbers.nunique()
        and numbers.nunique() <= 2 * _FEW_VALUES
    )
    return (merges and occurs(r"[.,]\d*[1-9]0", text) and not numbers.hasnans) or (
        usual_decimal == "." and occurs(r"^\d+,\d\d?$", text)
    )


def _same_values(cells: pd.Series, ids: pd.Series) -> bool:
    return all(as_text(cells[:rows]).equals(as_text(ids[:rows])) for rows in (3, len(ids)))


def _are_short_codes(levels: pd.Index) -> bool:
    """Among 'EU' and 'APAC', 'NA' is a region."""
    return bool(levels.str.fullmatch("[A-Z]{2,4}").all()) and "YES" not in levels


def _is_flag(cells: pd.Series) -> bool:
    return cells.head(_SAMPLE).nunique() <= 2 < cells.count()


def _is_padded(cells: pd.Series) -> bool:
    return is_text(cells) and occurs(r"^0\d+$", cells[: 10 * _SAMPLE])


def _holds_codes(cells: pd.Series, values: pd.Series) -> bool:
    """Whether whole numbers stand for something else, as postcodes and branch ids do."""
    named = names.suggests_code(str(cells.name))
    return is_whole(values) and (_is_padded(cells) or (named and not _is_flag(values)))


def _why_no_measure(values: pd.Series) -> str:
    name = str(values.name)
    if not values.min() < values.max():
        return "constant"
    counts_rows = names.is_unnamed(name) and (values.is_monotonic_increasing or name == "column 1")
    very_long = is_number(values) and values.max() >= EXACT_FLOATS
    suspect = counts_rows or very_long or name.lower() == "label"
    return "ids" if suspect and is_whole(values) and values.dropna().is_unique else ""


def _why_no_category(cells: pd.Series) -> str:
    name, distinct = str(cells.name), cells.nunique()
    share = distinct / cells.count()
    if distinct <= 2 or share <= 0.5:
        return ""
    if as_text(cells).head(_SAMPLE).str.count(" ").mean() >= 2 and distinct > _FEW_VALUES:
        return "free text"
    if share == 1 or (
        share > _NEARLY_UNIQUE and distinct > _FEW_VALUES and not names.suggests_postcode(name)
    ):
        return "ids" if names.suggests_id(name) else "ids or names"
    return ""
