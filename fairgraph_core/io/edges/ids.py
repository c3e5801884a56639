"""Matching the ends of edges to node ids, exactly and in bulk."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from fairgraph_core.io.cells import EXACT_FLOATS, as_text, occurs, whole_if_possible
from fairgraph_core.io.columns.numerals import plain_numbers

NOT_FOUND = -1
_FLOAT = r"[+-]?\d{1,40}(?:[.,]\d{0,40}(?:[eE][+-]?\d{1,2})?|[eE][+-]\d{1,2})"
_DENSE_RANGE = 8


def locate(ends: pd.Series, ids: pd.Series) -> np.ndarray:
    """Each end's place among `ids`, or `NOT_FOUND`.

    Ids are text, so '007' is not '7'. But a whole number that a program wrote as a float is
    that number.

    >>> locate(pd.Series(["7", "007", "1.2e+01", "07"]), pd.Series(["007", "7", "12"])).tolist()
    [1, 0, 2, -1]
    """
    numbers = _as_integers(ids)
    wanted = None if numbers is None else _as_integers(ends)
    if numbers is not None and wanted is not None:
        return _locate_integers(wanted, numbers)
    ends, ids = as_text(ends), as_text(ids)
    places = _index_in(ends, ids)
    lost = (places == NOT_FOUND) & ends.notna().to_numpy()
    if lost.any():
        plain_ids = plain_spelling(ids)
        codes, distinct = pd.factorize(ends[lost])
        unambiguous = plain_ids.mask(plain_ids.duplicated(keep=False))
        places[lost] = _index_in(plain_spelling(pd.Series(distinct)), unambiguous)[codes]
    return places


def plain_spelling(text: pd.Series) -> pd.Series:
    """Whole numbers without their point or exponent, and accents in their usual form."""
    text = pd.Series(compute.utf8_normalize(pa.array(text), "NFC"), text.index, dtype="str")
    if not occurs(f"^{_FLOAT}$", text):
        return text
    floats = text[text.str.fullmatch(_FLOAT)].str.replace(",", ".").str.removeprefix("+")
    numbers = plain_numbers(floats)
    if numbers is None:
        return text
    small = numbers[(numbers.abs() < EXACT_FLOATS) & (numbers % 1 == 0)]
    large = floats[numbers.abs() >= EXACT_FLOATS].map(lambda each: str(int(Decimal(each))))
    return pd.concat([as_text(small), large.astype("str")]).reindex(text.index).fillna(text)


def _as_integers(column: pd.Series) -> np.ndarray | None:
    """The column as integers, if they tell its values apart just as its text does."""
    if column.hasnans or column.empty:
        return None
    column = whole_if_possible(column)
    if column.dtype.kind == "i":
        return column.to_numpy(dtype=np.int64)
    cells = pa.array(as_text(column))
    try:
        cells[:50].cast(pa.int64())
        numbers = cells.cast(pa.int64())
    except pa.ArrowInvalid:
        return None
    padded = compute.and_(compute.starts_with(cells, "0"), compute.not_equal(cells, "0"))
    if compute.any(compute.or_(padded, compute.starts_with(cells, "-0"))).as_py():
        return None
    return np.asarray(numbers)


def _locate_integers(wanted: np.ndarray, ids: np.ndarray) -> np.ndarray:
    low, high = int(ids.min()), int(ids.max())
    if high - low > _DENSE_RANGE * len(ids):
        return _index_in(wanted, ids)
    places = np.full(high - low + 2, NOT_FOUND, dtype=np.int32)
    places[ids - low] = np.arange(len(ids))
    return places[np.where((wanted >= low) & (wanted <= high), wanted - low, -1)]


def _index_in(wanted: pd.Series | np.ndarray, ids: pd.Series | np.ndarray) -> np.ndarray:
    places = compute.index_in(pa.array(wanted), pa.array(ids), skip_nulls=True).fill_null(NOT_FOUND)
    return places.to_numpy(zero_copy_only=False).astype(np.int32)
