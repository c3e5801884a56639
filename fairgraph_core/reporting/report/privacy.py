"""The report's rule: it shows no figure on fewer than five people."""

import re
from collections.abc import Iterable

from fairgraph_core.errors import FairGraphError

FEWEST = 5
TOO_FEW = f"<{FEWEST}"
WITHHELD = "withheld"

_PEOPLE = "node|row|line|cell|value|edge|link|pair|id|self-loop|person|people|listed"
_QUOTED = r"(?<!\w)'[^']*'(?!\w)"
_SMALL_COUNT = re.compile(
    rf"{_QUOTED}|(?<![\w.,−-])[1-{FEWEST - 1}] "
    rf"(?P<things>(?:[a-z-]+ )?(?:{_PEOPLE})s?\b|of [\d,]+ (?!attribute))"
)
_EXTREME_DEGREES = re.compile(r"Degrees run from [\d,]+ to [\d,]+, with a median of ")
_UNNAMED = "a very small group"


def is_few(count: float) -> bool:
    return 0 < count < FEWEST


def count(value: int, rounded: bool = False) -> str:
    """A count that singles nobody out. `rounded` ones cannot be taken from a total to find one.

    >>> count(1202), count(1202, rounded=True), count(3), count(0)
    ('1,202', '1,200', '<5', '0')
    """
    if is_few(value):
        return TOO_FEW
    return f"{FEWEST * round(value / FEWEST) if rounded else value:,}"


def screened(text: object, small_groups: Iterable[str] = ()) -> str:
    """A sentence without small counts of people, and without the names of `small_groups`.

    >>> screened("Dropped 1 self-loop and 12 rows of 'Ann'.", ["Ann"])
    'Dropped fewer than 5 self-loops and 12 rows of a very small group.'
    """
    sentence = _EXTREME_DEGREES.sub("The median degree is ", str(text))
    for name in small_groups:
        sentence = sentence.replace(f"'{name}'", _UNNAMED)
    sentence = re.sub(rf"{_UNNAMED}(?:(?:,| and) {_UNNAMED})+", "very small groups", sentence)
    return _SMALL_COUNT.sub(_without_count, sentence)


def check_measured_sizes(sizes: Iterable[int]) -> None:
    """Refuse an audit that measured a tiny group, since all its figures may be that group's."""
    if any(map(is_few, sizes)):
        raise FairGraphError(
            f"This run measured a group of fewer than {FEWEST} people, and a report shows no such "
            f"figure. Debias again with the smallest group (min_group_size) at {FEWEST} or more."
        )


def _without_count(found: re.Match[str]) -> str:
    things = found["things"]
    if things is None:
        return found[0]
    if not things.endswith(("s", " ", "people", "listed")):
        things = "people" if things == "person" else f"{things}s"
    return f"fewer than {FEWEST} {things}"
