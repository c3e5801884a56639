"""Numbers as people write them: either decimal mark, thousands, currency signs and units."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

OTHER_MARK = {".": ",", ",": "."}
_SIGN_OR_UNIT = r"[$€£¥₹%]|^(?:USD|EUR|GBP|CHF) ?| [^\d\s()+-][^\d\s()]{0,9}$"
_CURRENCIES = {"$": "USD", "€": "EUR", "£": "GBP"}


def plain_numbers(text: pd.Series) -> pd.Series | None:
    """The column as floats if every cell is a number as a program writes it."""
    with suppress(pa.ArrowInvalid):
        cells = pa.array(text)
        cells[:50].cast(pa.float64())  # Failing on the whole column takes far longer.
        return pd.Series(cells.cast(pa.float64()).to_numpy(zero_copy_only=False), text.index)
    return None


def bare_numerals(text: pd.Series) -> tuple[pd.Series, list[str]]:
    """The cells with plain digits and minus signs, and their units. A lone unit is taken off.

    >>> numerals, units = bare_numerals(pd.Series(["$1,200", "($30)", "−5"]))
    >>> numerals.tolist(), units
    (['1,200', '-30', '-5'], ['$'])
    """
    text = pd.Series(compute.utf8_normalize(pa.array(text), "NFKC"), text.index, dtype="str")
    marked = text[text.str.contains(_SIGN_OR_UNIT) & text.str.contains(r"\d")]
    units = marked.str.replace(r"[\d\s.,'’()+−–-]", "", regex=True).unique()
    if len(units) == 1:
        text = text.str.replace(_SIGN_OR_UNIT, "", regex=True).str.strip()
    text = text.str.replace(r"^[−–-] ?", "-", regex=True).str.removeprefix("+")
    text = text.str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    return text.str.replace(r"^(\d.*)-$", r"-\1", regex=True), list(units)


def same_unit(first: str, second: str) -> bool:
    return _CURRENCIES.get(first, first).casefold() == _CURRENCIES.get(second, second).casefold()


def read_numerals(numerals: pd.Series, mark: str) -> pd.Series:
    """Bare numerals as floats, and NaN for whatever is no number with this decimal mark.

    >>> read_numerals(pd.Series(["1.234,5", "12", "1.5"]), ",").tolist()
    [1234.5, 12.0, nan]
    """
    valid = numerals.where(numerals.str.fullmatch(_pattern(mark)))
    plain = valid.str.replace(_grouping(mark), "", regex=True).str.replace(mark, ".", regex=False)
    numbers = plain_numbers(plain)
    return pd.Series(np.nan, numerals.index) if numbers is None else numbers


def mark_shown(columns: Iterable[pd.Series]) -> str | None:
    """The decimal mark that most of the numerals prove, if any does.

    >>> mark_shown([pd.Series(["1.234", "2,5"])]), mark_shown([pd.Series(["1.234", "25"])])
    (',', None)
    """
    lead = 0
    for numerals, _ in map(bare_numerals, columns):
        point, comma = (numerals.str.fullmatch(_pattern(mark)) for mark in ".,")
        if (point | comma).sum() > numerals.count() / 2:
            lead += int(point.sum()) - int(comma.sum())
    return "." if lead > 0 else "," if lead < 0 else None


def _grouping(mark: str) -> str:
    return f"[{OTHER_MARK[mark]} '’]"


def _pattern(mark: str) -> str:
    group = _grouping(mark)
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}|\d+"
    return rf"-?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
