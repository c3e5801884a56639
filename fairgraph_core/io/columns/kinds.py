"""Proposing each column's type, and telling attributes from ids, names and free text."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.graph.encoding import is_category
from fairgraph_core.graph.schema import (
    ATTRIBUTE,
    CATEGORY,
    DATE,
    LEFT_OUT,
    NUMBER,
    TYPES,
    ColumnSchema,
    Schema,
)
from fairgraph_core.io import names
from fairgraph_core.io.cells import EXACT_FLOATS, as_text, is_number, is_text, is_whole, occurs
from fairgraph_core.io.columns import dates, numerals
from fairgraph_core.io.columns.categories import (
    MARKS_MISSING,
    MISSING_WORDS,
    STATA_CODES,
    TICKS,
    fold,
    read_category,
)
from fairgraph_core.io.columns.reading import (
    CHANGED,
    Column,
    ambiguity,
    answers,
    read_column,
    without_declared,
)
from fairgraph_core.io.notices import examples, noted
from fairgraph_core.io.options import LoadOptions, how_to_set

_SAMPLE = 2000
_READABLE = 0.9
"""A column is numbers or dates if this share of its cells are."""
_FEW_VALUES = 10
"""With no more values than this, '1, 2, 3+' is a category and not numbers with a slip."""
_NEARLY_UNIQUE = 0.8
_COLOUR = r"(?i)#[0-9a-f]{6}([0-9a-f]{2})?|rgba?\([\d., ]+\)"
_LOOKS = {"x", "y", "z", "r", "g", "b", "size", "color", "colour", "vx", "vy", "fx", "fy", "viz"}


@dataclass(frozen=True, eq=False)
class ColumnReader:
    """Reads a table's columns by the options, or by the `stored` schema, or else by a guess.

    `usual_decimal` settles what the table leaves open. A column that repeats `ids` is left out.
    """

    nodes: pd.DataFrame
    options: LoadOptions
    usual_decimal: str = "."
    ids: pd.Series | None = None
    drawn: tuple[str, ...] = ()
    stored: Schema = field(default_factory=Schema)

    @cached_property
    def given_kinds(self) -> dict[str, str]:
        kinds: dict[str, str] = {}
        for kind in TYPES:
            for given in getattr(self.options, kind):
                name = names.find_column(given, self.nodes)
                if kinds.setdefault(name, kind) != kind:
                    raise FairGraphError(f"'{name}' is given two types. Choose one.")
        return kinds

    def cells(self, name: str) -> pd.Series:
        return without_declared(self.nodes[name], self.options.missing)

    def attribute(self, name: str) -> Column:
        """The column as an attribute, or marked as left out."""
        if kind := self.given_kinds.get(name) or self._stored_type(name):
            return self.as_kind(name, kind).marked(ATTRIBUTE)
        cells, known = self.cells(name), self.stored.columns.get(name)
        reason = "not in the schema" if self.stored.columns else self._why_no_attribute(cells)
        if reason:
            return _left_out(cells, known.reason or reason if known else reason)
        if blank := _unticked(self.nodes[name]):
            text = f"'{name}' is ticked or blank, so a blank was read as {blank}."
            schema = ColumnSchema(type=NUMBER if blank == "0" else CATEGORY, blank=blank)
            return self._tried(cells, schema).noting(noted("ticks", cells.isna().sum(), text))
        column = self._numbers(cells, sure=False) or self._dates(cells, sure=False)
        if column is None or _holds_codes(cells, column.values):
            return self._guessed_category(cells, coded=column is not None)
        reason = _why_no_measure(column.values)
        return _left_out(column.values, reason) if reason else column

    def as_kind(self, name: str, kind: str) -> Column:
        cells = self.cells(name)
        column: Column | None
        if self._stored_type(name) == kind:
            column = self.as_stored(name)
        elif kind == CATEGORY:
            column = self._category(cells, MARKS_MISSING)
        else:
            column = (self._numbers if kind == NUMBER else self._dates)(cells, sure=True)
        is_lost = column and not column.values.count() and any(n.warning for n in column.notices)
        if column is None or (is_lost and self._stored_type(name)):
            raise FairGraphError(
                f"'{name}' cannot be read as {kind}s: it holds "
                f"{quote_all(examples(cells.dropna().unique()))}. Choose another column or type."
            )
        return column

    def target(self, name: str) -> Column:
        """A sensitive column or label: numbers if every cell is one, and otherwise a category."""
        if self._stored_type(name) in (NUMBER, CATEGORY):
            return self.as_stored(name)
        cells = self.cells(name)
        cells = as_text(cells) if is_category(cells) else cells
        column = self._numbers(cells, sure=False)
        if (
            column is None
            or _is_padded(cells)
            or any(notice.kind == "missing" for notice in column.notices)
            or (is_text(cells) and _are_answers(cells, column.values, self.usual_decimal))
        ):
            given = self.given_kinds.get(name) == CATEGORY
            return self._category(cells, MARKS_MISSING if given else MISSING_WORDS)
        return column

    def as_stored(self, name: str, schema: ColumnSchema | None = None) -> Column:
        """The stored notation holds, unless there is none or the file is of another kind."""
        cells, schema = self.cells(name), schema or self.stored.columns[name]
        notation, notices = schema.notation, list[Notice]()
        if schema.type == NUMBER and not is_number(cells):
            other_kind = self.usual_decimal not in (self.stored.decimal, notation)
            if self.options.decimal or other_kind or not notation:
                notation, notices = self._decimal_of(as_text(cells), notation)
        elif schema.type == DATE and (self.options.date_order or not notation):
            notation, notices = self._order_of(cells)
        return read_column(cells, replace(schema, notation=notation), self.options).noting(notices)

    def _stored_type(self, name: str) -> str:
        known = None if name in self.given_kinds else self.stored.columns.get(name)
        return known.type if known and known.role != LEFT_OUT else ""

    def _tried(self, cells: pd.Series, schema: ColumnSchema) -> Column:
        column = read_column(cells, schema, self.options)
        return replace(column, notices=[each for each in column.notices if each.kind != CHANGED])

    def _why_no_attribute(self, cells: pd.Series) -> str:
        name = str(cells.name)
        if cells.isna().all():
            return "empty"
        if self.ids is not None and _same_values(cells, self.ids):
            return "ids"
        if name in self._drawn:
            return "what a drawing program added"
        if names.is_frame_index(name) and as_text(cells.head(_SAMPLE)).str.fullmatch(r"\d+").all():
            return "a data frame's index"
        is_name = names.suggests_personal(name) or (
            names.is_part_of_a_name(name) and not occurs(r"\d", as_text(cells.head(_SAMPLE)))
        )
        return "names or contact details" if is_name and not _is_flag(cells) else ""

    @cached_property
    def _drawn(self) -> set[str]:
        """A size or a place counts only beside a colour or a speed, since it may be a real one."""
        looks = {str(name).lower(): str(name) for name in self.nodes if str(name).lower() in _LOOKS}
        colours = {
            looks[name]
            for name in looks.keys() & {"color", "colour"}
            if as_text(self.nodes[looks[name]].head(1000)).dropna().str.fullmatch(_COLOUR).all()
        }
        is_placed, is_coloured = {"x", "y"} <= set(looks), colours or {"r", "g", "b"} <= set(looks)
        if (is_coloured and (is_placed or "size" in looks)) or (is_placed and "vx" in looks):
            return {*looks.values(), *self.drawn}
        return {*colours, *self.drawn, looks.get("viz", "")}

    @cached_property
    def _marked_columns(self) -> list[pd.Series]:
        """The top of each column that has a point or a comma between digits."""
        tops = (cells for _, cells in self.nodes.head(_SAMPLE).items() if is_text(cells))
        return [cells.dropna() for cells in tops if occurs(r"\d[.,]\d", cells)]

    @cached_property
    def _may_use_commas(self) -> bool:
        if self.options.decimal:
            return self.options.decimal == ","
        return self.usual_decimal == "," or any(occurs(r"\d,\d", c) for c in self._marked_columns)

    @cached_property
    def _decimal_shown(self) -> str | None:
        return numerals.mark_shown(self._marked_columns)

    def _numbers(self, cells: pd.Series, sure: bool) -> Column | None:
        if is_number(cells):
            return self._tried(cells, ColumnSchema(type=NUMBER, unit=""))
        if not (is_text(cells) or sure):
            return None
        text = as_text(cells)
        plain, has_point = numerals.plain_numbers(text), occurs(r"\.", text)
        if plain is not None and not (has_point and self._may_use_commas):
            return self._tried(text, ColumnSchema(type=NUMBER, notation="." * has_point, unit=""))
        if not sure and answers(text.head(_SAMPLE)).str.contains(r"[\d０-９]").mean() < 0.5:
            return None
        bare, units = numerals.bare_numerals(text.dropna().drop_duplicates())
        mark, notices = self._decimal_of(text)
        if not sure and mark == "," and self._are_lists(bare, str(cells.name)):
            return None
        unit = None if len(units) > 1 else "".join(units)
        column = self._tried(text, ColumnSchema(type=NUMBER, notation=mark, unit=unit))
        declared = self.options.missing and self.options.updated(missing=())
        values = read_column(text, column.schema, declared).values if declared else column.values
        return column.noting(notices) if _mostly_read(text, values, sure) else None

    def _are_lists(self, bare: pd.Series, name: str) -> bool:
        """Whether 1,2 means two answers, as it does where the other columns have decimal points."""
        if self.options.decimal or not bare.str.fullmatch(r"\d{1,2}(,\d{1,2})*").all():
            return False
        return numerals.mark_shown(c for c in self._marked_columns if c.name != name) == "."

    def _decimal_of(self, text: pd.Series, stored: str = "") -> tuple[str, list[Notice]]:
        if self.options.decimal or not occurs("[.,]", text):
            return self.options.decimal or stored, []
        distinct = text.dropna().drop_duplicates()
        if mark := numerals.mark_shown([distinct]) or self._decimal_shown:
            return mark, []
        mark, bare = stored or self.usual_decimal, numerals.bare_numerals(distinct)[0]
        if mark == self.usual_decimal == ".":
            bare = bare[bare.str.contains(",")]
        return mark, ambiguity(bare, str(text.name), mark)

    def _dates(self, cells: pd.Series, sure: bool) -> Column | None:
        text = as_text(cells.head(_SAMPLE))
        if not (sure or cells.dtype.kind == "M") and (
            not occurs(r"\d", text) or dates.looks_like_date(answers(text)).mean() < 0.5
        ):
            return None
        order, notices = self._order_of(cells)
        column = self._tried(cells, ColumnSchema(type=DATE, notation=order)).noting(notices)
        fits = cells.dtype.kind == "M" or _mostly_read(as_text(cells), column.values, sure)
        return column if fits else None

    def _order_of(self, cells: pd.Series) -> tuple[str, list[Notice]]:
        if cells.dtype.kind == "M":
            return "", []
        distinct = as_text(cells.dropna()).drop_duplicates()
        order = self.options.date_order or dates.find_order(distinct)
        text = (
            f"The dates in '{cells.name}' are ambiguous, and were read day first. "
            f"If not, set {how_to_set('date_order', 'month-first')}."
        )
        notices = noted("ambiguous", not order and len(distinct), text, distinct, warning=True)
        return (order or "day-first") * dates.has_year_last(distinct), notices

    def _category(self, cells: pd.Series, levels: frozenset[str]) -> Column:
        """Of the marks for a missing value, `levels` are none. Nor is '.', except in Stata."""
        found = {fold(each) for each in as_text(cells.drop_duplicates()).dropna()} & MARKS_MISSING
        kept = found & (levels if found & STATA_CODES else levels | {"."})
        return self._tried(cells, ColumnSchema(type=CATEGORY, kept=tuple(sorted(kept))))

    def _guessed_category(self, cells: pd.Series, coded: bool) -> Column:
        name = str(cells.name)
        if reason := _why_no_category(cells):
            return _left_out(cells, reason)
        # Among 'EU' and 'APAC', 'NA' is a region.
        has_na = bool((as_text(cells) == "NA").any())
        levels = read_category(cells if has_na else cells[:0])[0].cat.categories
        regions = has_na and bool(levels.str.fullmatch("[A-Z]{2,4}").all()) and "YES" not in levels
        kept = MARKS_MISSING if is_category(cells) else frozenset(["na"] * regions)
        text = f"Read '{name}' as codes. If it is an amount, set {how_to_set(NUMBER, name)}."
        column = self._category(cells, kept).noting(noted("codes", coded, text))
        varies = len(column.values.cat.categories) > 1
        return column if varies else _left_out(column.values, "constant")


def _left_out(cells: pd.Series, reason: str) -> Column:
    return Column(cells, ColumnSchema(LEFT_OUT, reason=reason))


def _unticked(cells: pd.Series) -> str:
    """What a blank means beside a tick, or beside the column's own name. Otherwise nothing."""
    if not cells.hasnans or cells.head(_SAMPLE).nunique() > _FEW_VALUES:
        return ""
    written = {fold(each) for each in as_text(cells.dropna().drop_duplicates())}
    is_one_level = len(written) == 1 or written <= {"yes", "y", "true"}
    if not (is_one_level and written <= {*TICKS, *names.words(str(cells.name)).split()}):
        return ""
    return "0" if written == {"1"} else "False" if written == {"true"} else "no"


def _mostly_read(text: pd.Series, values: pd.Series, sure: bool) -> bool:
    read, unread = values.count(), len(answers(text[values.isna()]))
    if sure:
        return bool(read or not unread)
    slips_only = read >= _READABLE * (read + unread) and values.nunique() > _FEW_VALUES
    return bool(read and (not unread or slips_only))


def _are_answers(text: pd.Series, numbers: pd.Series, usual_decimal: str) -> bool:
    """Whether reading groups or classes as numbers would merge some, or misread a list."""
    count = numbers.nunique()
    merges = count <= 2 * _FEW_VALUES and read_category(text)[0].nunique() > count
    return (merges and occurs(r"[.,]\d*[1-9]0", text) and not numbers.hasnans) or (
        usual_decimal == "." and occurs(r"^\d+,\d\d?$", text)
    )


def _same_values(cells: pd.Series, ids: pd.Series) -> bool:
    return all(as_text(cells[:rows]).equals(as_text(ids[:rows])) for rows in (3, len(ids)))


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
