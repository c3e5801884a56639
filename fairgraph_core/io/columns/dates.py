"""Dates as people write them."""

import re

import pandas as pd

_YEARS_AHEAD = 10
_ZONE = r"(?:Z|UTC|[+-]\d\d(?::?\d\d)?)"
_TIME = rf"(?:,?[T ]\d{{1,2}}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])? ?{_ZONE}?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*\.?"
_YEAR_FIRST = rf"\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}{_TIME}"
_YEAR_LAST = (
    rf"(?:\d{{1,2}}[-/.]\d{{1,2}}[-/.]\d{{4}}|\d\d\.\d\d\.\d\d|\d{{1,2}}/\d{{1,2}}/\d\d){_TIME}"
)
_MONTH_NAME = rf"(?:\d{{1,2}}[ -]{_MONTH}[ -]|{_MONTH} \d{{1,2}},? )(?:\d\d)?\d\d{_TIME}"


def looks_like_date(text: pd.Series) -> pd.Series:
    return text.str.fullmatch(f"{_YEAR_FIRST}|{_YEAR_LAST}|{_MONTH_NAME}")


def has_year_last(text: pd.Series) -> bool:
    """Whether any date is written so that the order of day and month matters."""
    return bool(text.str.fullmatch(_YEAR_LAST).any())


def has_short_year(text: pd.Series) -> pd.Series:
    return looks_like_date(text) & ~text.str.match(r"\d{4}|[^:]*[-/. ,]\d{4}\b")


def find_order(text: pd.Series) -> str | None:
    """Whether day or month comes first, or None if the dates do not show it.

    >>> find_order(pd.Series(["01/02/2024", "01/31/2024"])), find_order(pd.Series(["01/02/2024"]))
    ('month-first', None)
    """
    day, month = (contradicts(text, other).sum() for other in ("month-first", "day-first"))
    if month > day:
        return "month-first"
    dotted = text[text.str.fullmatch(_YEAR_LAST)].str.match(r"\d+\.").all()
    return "day-first" if day or dotted else None


def contradicts(text: pd.Series, order: str) -> pd.Series:
    """Which dates have a number over twelve where this order has the month."""
    month = (r"\d+\D" if order == "day-first" else "") + r"(?:1[3-9]|[23]\d)\D"
    return text.str.fullmatch(_YEAR_LAST) & text.str.match(month)


def read_dates(text: pd.Series, order: str, name: str = "") -> pd.Series:
    """The cells as dates, in UTC if they have time zones, and missing where they are no date.

    A year of two digits is at most ten years ahead, and none if the column's `name` says birth.
    """
    dates = pd.Series(pd.NaT, text.index, dtype="datetime64[us, UTC]")
    iso = text.str.match(r"\d{4}-\d\d-\d\d") & ~text.str.contains(r"(?i)[ap]m|UTC")
    year_last = text.str.fullmatch(_YEAR_LAST)
    dated = looks_like_date(text)
    forms = [
        (dated & iso, "ISO8601", False),
        (year_last, "mixed", order == "day-first"),
        (dated & ~iso & ~year_last, "mixed", False),
    ]
    for chosen, form, day_first in (each for each in forms if each[0].any()):
        read = pd.to_datetime(
            text[chosen], format=form, dayfirst=day_first, utc=True, errors="coerce"
        )
        dates[chosen] = read.dt.as_unit("us")
    ahead = 0 if re.search(r"(?i)birth|born|dob|geb|naiss|naci", name) else _YEARS_AHEAD
    too_late = has_short_year(text) & (dates > pd.Timestamp.now("UTC") + pd.DateOffset(years=ahead))
    dates = dates.mask(too_late, dates - pd.DateOffset(years=100))
    zoned = text.str.contains(rf":\d\d(?:\.\d+)? ?{_ZONE}$").any()
    return dates if zoned else dates.dt.tz_localize(None)
