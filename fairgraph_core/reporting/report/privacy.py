"""The report's rule: no figure on fewer than five people, nor figures that give one away."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.result import Comparison

FEWEST = 5
TOO_FEW = f"<{FEWEST}"
WITHHELD = "withheld"

# From this size, a share in whole percent cannot be turned back into a count under five.
_BLURRED_FROM = 100 * FEWEST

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


def counts_with_known_difference(values: Sequence[int]) -> list[str]:
    """Counts of which none gives a small one away, though their difference can be worked out.

    >>> counts_with_known_difference([142, 2]), counts_with_known_difference([0, 3])
    (['140', '<5'], ['<5', '<5'])
    """
    if not any(map(is_few, values)):
        return [count(each) for each in values]
    return [count(max(each, 1), rounded=True) for each in values]


def shown_cells(counts: np.ndarray) -> np.ndarray:
    """Which of one group's counts may be shown as shares of their total.

    What is left out can be found by subtraction, so the next smallest join it until it is at
    least five people.

    >>> shown_cells(np.array([2, 10])).tolist(), shown_cells(np.array([40, 2, 0, 6])).tolist()
    ([False, False], [True, False, False, False])
    """
    shown = counts >= FEWEST
    if counts.sum() < _BLURRED_FROM:
        for cell in np.argsort(counts, kind="stable"):
            if is_few(counts[~shown].sum()):
                shown[cell] = False
    return shown


def hides_outcomes(comparison: Comparison | None) -> bool:
    """Whether in some group only a few people have one of the recorded outcomes.

    Then no group's outcomes or errors are shown, nor the gaps between them, since any two of
    these give the third.
    """
    if comparison is None:
        return False
    rates = comparison.rates
    if "positives" not in rates:
        return any(map(is_few, rates["labelled"]))
    return any(map(is_few, [*rates["positives"], *(rates["labelled"] - rates["positives"])]))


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
            f"figure. Debias again with 'Smallest group' at {FEWEST} or more."
        )


def _without_count(found: re.Match[str]) -> str:
    things = found["things"]
    if things is None:
        return found[0]
    if not things.endswith(("s", " ", "people", "listed")):
        things = "people" if things == "person" else f"{things}s"
    return f"fewer than {FEWEST} {things}"
