"""The one form that every reader gives its columns: trimmed text, numbers, dates or categories."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.encoding import is_category
from fairgraph_core.io.limits import check_table, check_text
from fairgraph_core.io.names import unique_names

BLANKS = " \t\r\n\0\u00a0\u202f\u3000\u200b\ufeff"
EXACT_FLOATS = 2**53
"""Whole numbers from here on are rounded when they are held as floats."""

_MOST_EMPTY_CELLS = 2_000_000
_MOST_CODES = 30
_FORMULA_START = r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_NEGATIVE_NUMBER = r"-\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"


def is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.StringDtype)


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def is_whole(column: pd.Series) -> bool:
    """Whether the column holds only whole numbers, where it holds any."""
    if column.dtype.kind != "f":
        return is_number(column)
    values = column.to_numpy(dtype=np.float64, na_value=np.nan)
    return not (values > np.floor(values)).any()


def occurs(pattern: str, text: pd.Series) -> bool:
    """Whether any cell has a match. On wide tables this is far quicker than pandas."""
    return bool(compute.any(compute.match_substring_regex(pa.array(text), pattern)).as_py())


def is_among(text: pd.Series, others: pd.Series) -> np.ndarray:
    """As `isin`, which takes seconds where there are many others."""
    return np.asarray(compute.is_in(pa.array(text), pa.array(others), skip_nulls=True))


def trimmed(text: pd.Series) -> pd.Series:
    """Text without the spaces around it, and missing where nothing is left."""
    cells = compute.utf8_trim(pa.array(text), BLANKS)
    blank = compute.equal(cells, "")
    if compute.any(blank).as_py():
        cells = compute.if_else(blank, None, cells)
    return pd.Series(cells, text.index, dtype="str")


def escape_formulas(text: pd.Series) -> pd.Series:
    """Put an apostrophe before whatever a spreadsheet would run.

    >>> escape_formulas(pd.Series(["=1+1", "-5", "'@a"])).tolist()
    ["'=1+1", '-5', "''@a"]
    """
    if not occurs("^" + _FORMULA_START, text):
        return text
    risky = text.str.match(_FORMULA_START) & ~text.str.fullmatch(_NEGATIVE_NUMBER)
    return text.mask(risky, "'" + text)


def unescape_formulas(text: pd.Series) -> pd.Series:
    """Undo `escape_formulas`."""
    escaped = "^'" + _FORMULA_START
    return text.mask(text.str.match(escaped), text.str.slice(1)) if occurs(escaped, text) else text


def whole_if_possible(numbers: pd.Series) -> pd.Series:
    """Floats that are all whole as integers, which may be missing."""
    if numbers.dtype.kind == "f" and is_whole(numbers) and not (numbers.abs() >= 2.0**63).any():
        return numbers.astype("Int64" if numbers.hasnans else "int64")
    return numbers


def as_text(column: pd.Series) -> pd.Series:
    """Any column as text, with whole numbers written without a point."""
    if is_text(column):
        return column
    column = whole_if_possible(column)
    if is_number(column):
        text = pa.array(column).cast(pa.large_string())
        return pd.Series(text, column.index, dtype="str", name=column.name)
    return column.astype("str").mask(column.isna())


def cell_text(cell: Any) -> str:
    """A cell of any type as text, which is empty if the cell is."""
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, float | np.floating):
        whole = float(cell).is_integer()
        return str(int(cell)) if whole else "" if np.isnan(cell) else str(cell)
    if isinstance(cell, datetime):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return str(cell).encode(errors="replace").decode()


def column_from_cells(cells: Sequence[Any]) -> pd.Series:
    """Python values as a column of numbers if that loses nothing, and of text otherwise."""
    kinds = set(map(type, cells)) - {type(None)}
    numeric = all(issubclass(kind, Real) and kind is not bool for kind in kinds)
    if numeric and not any(
        isinstance(cell, Integral) and abs(int(cell)) >= EXACT_FLOATS for cell in cells
    ):
        return pd.Series(cells, dtype=np.float64)
    texts = [cell_text(cell) for cell in cells]
    check_text(sum(map(len, texts)), len(texts), "A column")
    return trimmed(pd.Series(texts, dtype="str"))


def frame_from_columns(names: Iterable[object], columns: Iterable[pd.Series]) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(unique_names(names), columns, strict=True)), copy=False)


def frame_from_records(records: Sequence[Mapping[Any, Any]], name: str) -> pd.DataFrame:
    """A table with one column for each key that any record has."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_table(len(records), len(keys), name)
    if len(records) * len(keys) > max(_MOST_EMPTY_CELLS, 200 * sum(map(len, records))):
        raise FairGraphError(
            f"The {len(records):,} rows of '{name}' have {len(keys):,} different keys, and share "
            "hardly any. Give each row the same keys."
        )
    columns = (column_from_cells([record.get(key) for record in records]) for key in keys)
    return frame_from_columns(map(cell_text, keys), columns)


def keeping_as_text(frame: pd.DataFrame, declared: Iterable[str]) -> pd.DataFrame:
    """The frame with the columns that a file declares as text, and that look like codes, as levels.

    Many different numerals are amounts all the same, since some programs call everything text.
    """

    def are_codes(cells: pd.Series) -> bool:
        levels = cells.dropna().drop_duplicates()
        few = 0 < len(levels) <= min(_MOST_CODES, len(cells) / 2)
        return few and levels.str.fullmatch(r"-?\d+([.,]\d+)?(,\d+)*").all()

    chosen = [name for name in declared if is_text(frame[name]) and are_codes(frame[name])]
    return frame.astype(dict.fromkeys(chosen, "category"))


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its index as further columns, unless that only counts the rows."""
    index = frame.index
    if not any(index.names) and index.equals(pd.RangeIndex(len(frame))):
        return frame
    levels = [
        pd.Series(index.get_level_values(level), name=name or "index")
        for level, name in enumerate(index.names)
        if name not in frame
    ]
    return pd.concat([frame.reset_index(drop=True), *levels], axis="columns")


def tidy_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame of any dtypes in the readers' form."""
    frame = frame.reset_index(drop=True)
    return frame_from_columns(frame.columns, (_tidy(column) for _, column in frame.items()))


def _tidy(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if is_category(column):
        return _tidy(pd.Series(column.to_numpy(dtype=object))).pipe(as_text).astype("category")
    if is_text(column):
        return trimmed(column.astype("str"))
    if column.dtype.kind == "f":
        return pd.Series(column.to_numpy(dtype=np.float64, na_value=np.nan))
    if is_number(column) or (column.dtype.kind == "M" and column.dtype.name.startswith("datetime")):
        return column
    if column.dtype.kind == "m":
        return column / pd.Timedelta(days=1)
    return column_from_cells(column.tolist())
