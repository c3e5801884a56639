"""Short rules for the people among whom a gap is widest, found by beam search.

Noise always supplies such a rule, so each is found on one half of the people and has to hold on
the other. The first that does not hold ends the search, which keeps false findings to one test's.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.words import join_words
from fairgraph_core.graph import MIN_GROUP_SIZE, AttributedGraph
from fairgraph_core.graph.encoding import MOST_LEVELS, as_numbers, is_category
from fairgraph_core.inspection.gaps import Gap

COLUMNS = {
    "rule": "str", "people": int, "gap": float, "low": float, "high": float,
    "lower_group": "str", "higher_group": "str", "lower_rate": float, "higher_rate": float,
}  # fmt: skip
FEWEST_OF_A_GROUP = 20
"""In each half. A rule therefore never speaks of a handful of people."""

_MOST_RULES, _MOST_CONDITIONS, _BEAM = 3, 3, 6
_CUTS = 40
_CONDITION_COST = 0.75  # In standard errors: about what the best of many idle conditions adds.
_Z = 1.96


@dataclass(frozen=True, eq=False)
class _Variable:
    """Each person's bin, and for each condition its words and the bins that meet it."""

    bins: np.ndarray
    conditions: np.ndarray
    words: list[str]


class _Rule(NamedTuple):
    """Conditions as (variable, condition), and by how many standard errors its gap is wider."""

    merit: float
    conditions: tuple[tuple[int, int], ...]


def find_subgroups(
    graph: AttributedGraph,
    gap: Gap,
    outcomes: np.ndarray,
    rng: np.random.Generator,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The confirmed subgroups, the widest gap first, with figures from the confirming half."""
    nodes = np.concatenate(gap.members)
    is_higher = np.arange(len(nodes)) >= len(gap.members[0])
    people = _People(list(_variables(graph, nodes)), is_higher, outcomes[nodes])
    finds = rng.permutation(len(nodes)) % 2 == 0
    rows: list[dict[str, Any]] = []
    left = np.ones(len(nodes), dtype=bool)
    while len(rows) < _MOST_RULES and people.can_compare(finds) and people.can_compare(~finds):
        report(progress, len(rows) / _MOST_RULES, "Looking for who bears the gap")
        if not (conditions := people.best_rule(finds & left, abs(people.gap(finds)[0]))):
            break
        meets = people.meeting(conditions)
        sign, usual = np.sign(people.gap(meets & finds & left)[0]), abs(people.gap(~finds)[0])
        tested = meets & ~finds
        if not all(people.is_wider(each, sign, usual) for each in (tested & left, tested)):
            break
        words = join_words([people.variables[at].words[of] for at, of in sorted(conditions)])
        rows.append({"rule": words, "people": meets.sum()} | people.figures(tested, gap))
        left &= ~meets
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    return table.sort_values("gap", ascending=False, ignore_index=True)


@dataclass(frozen=True, eq=False)
class _People:
    variables: list[_Variable]
    is_higher: np.ndarray
    outcomes: np.ndarray

    def meeting(self, conditions: tuple[tuple[int, int], ...]) -> np.ndarray:
        meets = np.ones(len(self.outcomes), dtype=bool)
        for place, condition in conditions:
            variable = self.variables[place]
            meets &= variable.conditions[condition][variable.bins]
        return meets

    def sides(self, chosen: np.ndarray) -> list[np.ndarray]:
        return [self.outcomes[chosen & side] for side in (~self.is_higher, self.is_higher)]

    def can_compare(self, chosen: np.ndarray) -> bool:
        return min(map(len, self.sides(chosen))) >= FEWEST_OF_A_GROUP

    def gap(self, chosen: np.ndarray) -> tuple[float, float]:
        """The signed gap, and its standard error, which a run of equal answers cannot shrink."""
        lower, higher = self.sides(chosen)
        variance = sum(max(each.var(), self.outcomes.var()) / len(each) for each in (lower, higher))
        return higher.mean() - lower.mean(), np.sqrt(variance)

    def is_wider(self, chosen: np.ndarray, sign: float, usual: float) -> bool:
        if not self.can_compare(chosen):
            return False
        gap, error = self.gap(chosen)
        return sign * gap - _Z * error > usual

    def figures(self, chosen: np.ndarray, whole: Gap) -> dict[str, Any]:
        """The rates are left out where they would count only a few people's answers."""
        gap, error = self.gap(chosen)
        sides, step = self.sides(chosen), 1 if gap > 0 else -1
        counts = [(each == answer).sum() for each in sides for answer in (0, 1)]
        is_few = whole.answer is not None and any(0 < each < MIN_GROUP_SIZE for each in counts)
        rates = [np.nan if is_few else each.mean() for each in sides[::step]]
        high = min(abs(gap) + _Z * error, np.inf if whole.answer is None else 1)
        found = abs(gap), abs(gap) - _Z * error, high, *whole.groups[::step], *rates
        return dict(zip(list(COLUMNS)[2:], found, strict=True))

    def best_rule(self, among: np.ndarray, usual: float) -> tuple[tuple[int, int], ...]:
        def longer(conditions: tuple[tuple[int, int], ...]) -> list[_Rule]:
            return sorted(self._extensions(conditions, among, usual), reverse=True)[:_BEAM]

        best = _Rule(0.0, ())
        beam = [best]
        for _ in range(_MOST_CONDITIONS):
            found = {each for rule in beam for each in longer(rule.conditions)}
            beam = sorted(found, reverse=True)[:_BEAM]
            best = max([best, *beam])
        # An early condition was cut without the later ones in view, so each is chosen again.
        for old in best.conditions:
            others = tuple(each for each in best.conditions if each != old)
            best = max([best, *longer(others)])
        return best.conditions

    def _extensions(
        self, conditions: tuple[tuple[int, int], ...], among: np.ndarray, usual: float
    ) -> Iterator[_Rule]:
        """The rule with each variable's best condition added."""
        rows = np.flatnonzero(among & self.meeting(conditions))
        sides, outcomes = self.is_higher[rows], self.outcomes[rows]
        spread = self.outcomes.std() or 1.0
        for place, variable in enumerate(self.variables):
            cells, size = 2 * variable.bins[rows] + sides, 2 * variable.conditions.shape[1]
            counts, sums = (
                variable.conditions @ np.bincount(cells, each, size).reshape(-1, 2)
                for each in (None, outcomes)
            )
            if len(usable := np.flatnonzero(counts.min(axis=1) >= FEWEST_OF_A_GROUP)):
                gaps = np.abs(np.diff(sums[usable] / counts[usable])[:, 0])
                merits = (gaps - usual) / spread / np.sqrt((1 / counts[usable]).sum(axis=1))
                extended = sorted([*conditions, (place, int(usable[merits.argmax()]))])
                yield _Rule(merits.max() - _CONDITION_COST * len(conditions), tuple(extended))


def _variables(graph: AttributedGraph, nodes: np.ndarray) -> Iterator[_Variable]:
    for name, column in graph.attributes.items():
        make = _by_level if is_category(column) or column.nunique() <= 2 else _by_size
        yield make(f"'{name}'", column.iloc[nodes])
    degrees = graph.degrees[nodes]
    cuts = _cuts(degrees.astype(float))
    below = [f"fewer than {cut:,.0f} links" if cut > 1 else "no links" for cut in cuts]
    above = [f"{cut:,.0f} or more links" for cut in cuts]
    yield _ordered(degrees, cuts, below + above)


def _by_level(name: str, column: pd.Series) -> _Variable:
    """A level is named only if many people have it."""
    counts = column.value_counts()
    levels = counts.index[counts >= 4 * FEWEST_OF_A_GROUP][:MOST_LEVELS]
    found = pd.Index(list(levels)).get_indexer(column)
    bins = np.where(column.isna(), len(levels) + 1, np.where(found < 0, len(levels), found))
    conditions = np.eye(len(levels), len(levels) + 2, dtype=bool)
    texts = [
        f"'{each}'" if is_category(column) else str(each).removesuffix(".0") for each in levels
    ]
    words = [f"{name} equal to {text}" for text in texts]
    if (counts > 0).sum() > 2:
        is_known = np.arange(len(levels) + 2) <= len(levels)
        conditions = np.vstack([conditions, ~conditions & is_known])
        words += [f"{name} other than {text}" for text in texts]
    return _Variable(bins.astype(np.uint8), conditions, words)


def _by_size(name: str, column: pd.Series) -> _Variable:
    values = as_numbers(column)
    cuts = _cuts(values)
    if column.dtype.kind == "M":
        cuts = np.unique(cuts.round())
        days = pd.to_datetime(cuts, unit="D").strftime("%Y-%m-%d")
        words = [f"{name} before {day}" for day in days] + [f"{name} from {day}" for day in days]
    else:
        words = [f"{name} under {cut:z,.12g}" for cut in cuts]
        words += [f"{name} of {cut:z,.12g} or more" for cut in cuts]
    return _ordered(values, cuts, words)


def _cuts(values: np.ndarray) -> np.ndarray:
    """Quantiles, rounded to about a hundredth of the middle values' range."""
    if not len(known := values[~np.isnan(values)]):
        return known
    cuts = np.quantile(known, np.arange(1, _CUTS) / _CUTS, method="lower")
    width = np.ptp(cuts[3:-3]) or np.ptp(cuts) or np.ptp(known) or 1.0
    cuts = np.append(cuts, known.min(where=known > cuts[0], initial=known.max()))
    cuts = np.unique(cuts.round(1 - int(np.floor(np.log10(width)))))
    return cuts[cuts > known.min()]


def _ordered(values: np.ndarray, cuts: np.ndarray, words: list[str]) -> _Variable:
    """Below each cut, and then from each. A missing value meets neither."""
    bins = np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values, side="right"))
    places = np.arange(len(cuts) + 2)
    below = places <= np.arange(len(cuts))[:, None]
    conditions = np.vstack([below, ~below & (places <= len(cuts))])
    return _Variable(bins.astype(np.uint8), conditions, words)
