"""Column names: making them usable, finding the one that a user means, and what they hint at."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable

import pandas as pd

from fairgraph_core.errors import unknown_name

NEO4J_TYPE = re.compile(
    r":(ID|START_ID|END_ID|LABEL|TYPE|IGNORE|(?i:string|int|long|short|byte|float|double|boolean"
    r"|char|date|datetime|localdatetime)(\[\])?)(\(.*\))?(\{.*\})?$"
)


def words(name: str) -> str:
    """A name as lower-case words, whatever its style.

    >>> words("customerID"), words(" Years_at-Bank ")
    ('customer id', 'years at bank')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold())) or name


def unique_names(names: Iterable[object]) -> list[str]:
    """Names for columns, of which none is blank and no two are the same.

    >>> unique_names(["age ", "", "age"])
    ['age', 'column 2', 'age (2)']
    """
    taken: dict[str, None] = {}
    for place, given in enumerate(names, start=1):
        name = base = " ".join(str(given).split()) or f"column {place}"
        copy = 1
        while name in taken:
            copy += 1
            name = f"{base} ({copy})"
        taken[name] = None
    return list(taken)


def match_column(name: str, columns: Iterable[str]) -> str | None:
    """The column with this name, or the only one that differs just in case and spacing."""
    choices = list(columns)
    if name in choices:
        return name
    wanted = _squeezed(NEO4J_TYPE.sub("", name) or name)
    close = [column for column in choices if _squeezed(column) == wanted]
    return close[0] if len(close) == 1 else None


def renamed_like(table: pd.DataFrame, wanted: Collection[str]) -> pd.DataFrame:
    """The table with the wanted names for the columns that match them."""
    spelled = {_squeezed(name): name for name in wanted if name not in table}
    free = table.columns.difference(list(wanted)) if spelled else []
    close = [spelled[key] for key in map(_squeezed, free) if key in spelled]
    return table.rename(columns={match_column(name, free): name for name in close})


def find_column(name: str, columns: Iterable[str], kind: str = "column") -> str:
    """As `match_column`, with an error that lists the columns if there is none."""
    choices = list(columns)
    found = match_column(name, choices)
    if found is None:
        raise unknown_name(kind, name, choices)
    return found


def are_numbered(columns: list[str]) -> bool:
    """
    >>> are_numbered(["friend1", "friend 2"]), are_numbered(["manager", "years"])
    (True, False)
    """
    stems = {re.sub(r"[\d ]+|first|second|third|fourth|fifth", "", words(each)) for each in columns}
    return len(columns) > 1 and len(stems) == 1 and not any(map(is_unnamed, columns))


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_:#-]", "", unicodedata.normalize("NFKC", name).casefold())


def _named(*patterns: str) -> Callable[[str], bool]:
    """A test of whether the `words` of a name are wholly of one of these patterns."""
    either = re.compile("|".join(patterns))
    return lambda name: bool(either.fullmatch(words(name)))


_UNNAMED = r"(column|unnamed|index level|level) \d+"
_ID = (
    r"(.* )?(id|uid|uuid|guid|identifier)|id .*|(user|node|person|customer|client|member)id"
    r"|#|index|key|node|row|no|nr|(row|record|account|case|customer|client|member|employee|student"
    r"|serial|passport) (number|num|no|nr|key)"
)
_POSTCODE = r"(.* )?(zip|zipcode|postcode|plz|(zip|post|postal) code|code postal)"

is_unnamed = _named(_UNNAMED)
is_frame_index = _named(r"index|(unnamed|index level|level) \d+")
is_part_of_a_name = _named(r"first|last|given|fname|lname")
suggests_id = _named(_ID)
suggests_postcode = _named(_POSTCODE)
suggests_code = _named(r"(.* )?code|(tele)?phone|mobile", _POSTCODE, _ID)
suggests_counter = _named(_UNNAMED, r"(edge |link |row )?(id|index|no|nr|number)|#|row|key|x")
"""Whether a column of distinct whole numbers under this name would only number the rows."""
suggests_personal = _named(
    r"((first|last|full|given|family|middle|sur|fore|nick|user|screen|display|customer|client"
    r"|employee|person|applicant|student|vor|nach) ?)?name|e ?mail( address)?|ssn|iban"
    r"|(tele)?phone (number|no)"
)
suggests_person = _named(
    r"employee|student|pupil|person|member|customer|client|user|patient|account|actor|vertex"
    r"|respondent|applicant|participant|subject|author|staff|worker|agent|ego"
)
suggests_relation = _named(
    r"(.* )?(friend|nomin|alter|contact|colleague|neighbo|knows|advis|peer|manager|follow).*"
)
suggests_weight = _named(r"(edge |tie |link )?(weight|strength|value|count|w)|tie|gewicht|poids")
_names_a_measure = _named(
    r"(.* )?(years?|months?|days?|hours?|minutes?|amount|rating|score|rank|time|timestamp|date"
    r"|duration|frequency|since|age|type|level|distance|wave|order|quantity|times|n|num)( .*)?"
)


def suggests_value(name: str) -> bool:
    return not suggests_id(name) and (suggests_weight(name) or _names_a_measure(name))
