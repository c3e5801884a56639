"""Categories: one level for all spellings of a value, in an order that no format changes."""

import re
import unicodedata
from collections.abc import Iterable
from string import ascii_lowercase

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted
from fairgraph_core.graph import Notice
from fairgraph_core.io.cells import as_text
from fairgraph_core.io.notices import noted

MISSING_WORDS = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n", "?"})
"""What programs write for a missing value."""
STATA_CODES = frozenset(f".{letter}" for letter in ascii_lowercase)
MARKS_MISSING = MISSING_WORDS | STATA_CODES | {"."}
_NO_ANSWERS = {"none", "nil", "unknown", "missing", "not known", "not available", "n.a"}
_SHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
LOOK_MISSING = MARKS_MISSING | _NO_ANSWERS | _SHEET_ERRORS | {"-", "--", "–", "—"}
"""What may mean missing too, but may also be an answer."""

TICKS = {"yes", "y", "true", "t", "1", "x", "✓", "✔", "checked", "ja", "oui", "si", "sí"}
_SYNONYMS = (
    {"y": "yes", "true": "yes", "1": "yes", "n": "no", "false": "no", "0": "no"},
    {"m": "male", "f": "female"},
)
_PLAIN_PUNCTUATION = str.maketrans("’‘–—−", "''---")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def fold(value: str) -> str:
    """What is left of a value without its case, spacing and typography.

    >>> fold(" MALE."), fold("1.0")
    ('male', '1')
    """
    text = " ".join(unicodedata.normalize("NFKC", value).casefold().split())
    if _NUMBER.fullmatch(text):
        return re.sub(r"\.0+$", "", text)
    if re.search(r"\w", text):
        return text.translate(_PLAIN_PUNCTUATION).removesuffix(".")
    return text


def in_order(levels: Iterable[str]) -> list[str]:
    """Numbers by size, then text alphabetically with the numbers in it by size.

    >>> in_order(["b10", "B9", "10", "-1", "2"])
    ['-1', '2', '10', 'B9', 'b10']
    """

    def place(level: str) -> tuple[bool, float, str, str]:
        if _NUMBER.fullmatch(level):
            return False, float(level), "", level
        return True, 0, re.sub(r"\d+", lambda digits: digits[0].zfill(20), level.casefold()), level

    return sorted(levels, key=place)


def read_category(column: pd.Series) -> tuple[pd.Series, list[Notice]]:
    """Any column as a category. Each level has its most common spelling."""
    codes, distinct = pd.factorize(as_text(column))
    spellings = distinct.tolist()
    counts = np.bincount(codes[codes >= 0], minlength=len(spellings))
    keys = [fold(spelling) for spelling in spellings]
    synonyms = _synonyms_for(keys)
    keys = [synonyms.get(key, key) for key in keys]
    composed = [unicodedata.normalize("NFC", spelling) for spelling in spellings]
    chosen: dict[str, str] = {}
    for *_, key, level in sorted(zip(-counts, spellings, keys, composed, strict=True)):
        chosen.setdefault(key, level)
    levels = pd.Index(in_order(chosen.values()), dtype="str")
    merged = [chosen[key] for key in keys]
    recoded = np.append(levels.get_indexer(merged), -1)[codes]

    changed = [place for place, level in enumerate(merged) if level != composed[place]]
    count = counts[changed].sum()
    text = f"In '{column.name}', merged {counted(count, 'value')} with a more common spelling."
    shown = (f"{spellings[place]} → {merged[place]}" for place in changed)
    values = pd.Series(pd.Categorical.from_codes(recoded, levels), column.index, name=column.name)
    return values, noted("spellings", count, text, shown)


def levels_among(category: pd.Series, words: Iterable[str]) -> list[str]:
    """The levels that are one of `words`, however they are spelled."""
    wanted = {fold(word) for word in words}
    return [level for level in category.cat.categories if fold(level) in wanted]


def onto_levels(column: pd.Series, levels: pd.Index) -> pd.Series:
    """Any column as a category with these levels, and missing where it spells none of them.

    >>> onto_levels(pd.Series(["Y", "NO", "maybe"]), pd.Index(["no", "yes"])).tolist()
    ['yes', 'no', nan]
    """
    codes, spellings = pd.factorize(as_text(column))
    places = levels.get_indexer(spellings)
    if (places < 0).any():
        keys = [fold(level) for level in levels]
        synonyms = _synonyms_for(keys)
        place_of = {synonyms.get(key, key): place for place, key in enumerate(keys)}
        for lost in np.flatnonzero(places < 0):
            key = fold(spellings[lost])
            places[lost] = place_of.get(synonyms.get(key, key), -1)
    category = pd.Categorical.from_codes(np.append(places, -1)[codes], levels)
    return pd.Series(category, column.index, name=column.name)


def _synonyms_for(keys: list[str]) -> dict[str, str]:
    """'Y' and 'true' join 'yes', in a column that holds nothing but such words."""
    words = set(keys) - LOOK_MISSING
    return next((each for each in _SYNONYMS if words <= {*each, *each.values()}), {})
