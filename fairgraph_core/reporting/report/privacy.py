"""The report's rule: no figure on fewer than five people, nor figures that give one away."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import SCORE
from fairgraph_core.reporting.model_tables import exact
from fairgraph_core.review.record import Record
from fairgraph_core.wording.effects import Effect

Sentence = TypeVar("Sentence")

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


@dataclass(frozen=True)
class Screen:
    """What a page withholds, because in some group only a few people are on one side of it.

    Attributes:
        outcomes: The recorded outcomes. So the errors go too, and the gaps between them, since any
            two of these give the third.
        errors: How often each group is wrongly given a yes or a no.
        rates: How often each group gets a yes, and every figure from which that follows.
        gap: The verdict's own figure.
        unsaid: Words that mark a sentence as one that would give any of these away.
    """

    outcomes: bool = False
    errors: bool = False
    rates: bool = False
    gap: bool = False
    unsaid: tuple[str, ...] = ()
    counts: Callable[[Sequence[int]], list[str]] = exact

    @classmethod
    def of(cls, run: Record, effects: Sequence[Effect]) -> "Screen":
        graph, models = run.graph, run.checked or run.comparison
        labelled = (graph.label_codes >= 0) & (graph.group_codes >= 0)
        cells = pd.crosstab(graph.group_codes[labelled], graph.label_codes[labelled])
        outcomes = _any_few(cells[cells.sum(axis=1) >= FEWEST])
        errors = rates = False
        if models is not None and "positives" in (table := models.rates):
            negatives = table["labelled"] - table["positives"]
            outcomes |= _any_few(table["positives"], negatives)
            rates = _few_either_way(table["positive_rate"], table["nodes"])
            errors = _few_either_way(table["true_positive_rate"], table["positives"])
            errors |= _few_either_way(table.get("false_positive_rate", np.nan), negatives)
        elif models is not None:
            outcomes |= _any_few(models.rates["labelled"])
        gap = False
        for each in effects:
            _, shares, people = each.by_group
            rates |= each.board.task != SCORE and _few_either_way(shares, people)
            gap |= _any_few(people) or bool(outcomes and each.policy and each.policy.needs_labels)
        thin = [f"'{name}'" for name, size in graph.attributes.count().items() if is_few(size)]
        unsaid = [
            each.text
            for each in (run.result.before.findings if run.result else ())
            if any(name in each.text for name in thin) or (outcomes and "label" in each.kind)
        ]
        unsaid += ["ΔEO", "mean error", "odds gap", "true rates"] * outcomes
        unsaid += ["predicted positive"] * rates
        return cls(
            outcomes, errors or outcomes, rates, gap, tuple(unsaid), counts_with_known_difference
        )

    def showable(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        return [each for each in sentences if not any(text in str(each) for text in self.unsaid)]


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


def _any_few(*counts: Any) -> bool:
    return any(is_few(each) for some in counts for each in np.ravel(some).round())


def _few_either_way(rate: Any, people: Any) -> bool:
    return _any_few(rate * people, (1 - rate) * people)


def _without_count(found: re.Match[str]) -> str:
    things = found["things"]
    if things is None:
        return found[0]
    if not things.endswith(("s", " ", "people", "listed")):
        things = "people" if things == "person" else f"{things}s"
    return f"fewer than {FEWEST} {things}"
