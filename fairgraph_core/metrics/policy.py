"""A fairness rule, and whether a model's answers keep to it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from fairgraph_core._utils.settings import Settings, setting
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import UNKNOWN

MET, MISSED, UNCLEAR = "met", "missed", "unclear"
SERVES = DEBIASED, APPLIED, RAW = "debiased", "applied", "raw"
GIVEN = "given"
"""How scores were served that came from the user, and not from a model trained here."""
MEASURES = {"sp": "delta_sp", "eo": "delta_eo", "odds": "delta_odds", "ratio": "rate_ratio"}
"""Each measure's column in a comparison's table."""

_RISK = 0.05
LEAST_RATIO = 0.25
_ANSWERS = (("0", "no", "false", "negative"), ("1", "yes", "true", "positive"))


@dataclass(frozen=True)
class Policy(Settings):
    """A rule that a model must meet, such as "ΔSP within 3 points" or "four-fifths at 30%".

    >>> Policy("sp", 0.03).limit, Policy("ratio", share=0.3).limit
    (0.03, 0.8)
    """

    measure: str = setting(
        "sp", "Measure",
        "Parity (sp), equal opportunity (eo), equalised odds (odds) or the impact ratio (ratio).",
        choices=tuple(MEASURES), advanced=False,
    )  # fmt: skip
    limit: float = setting(
        None, "Limit",
        "The largest gap allowed, as a fraction, or the least ratio. By default 0.03, or 0.8.",
        float, low=0, high=1, step=0.01, advanced=False,
    )  # fmt: skip
    serve: str = setting(
        RAW, "Who is scored",
        "The people in this graph (debiased), new people passed through the repair (applied), "
        "or new people as they come (raw).",
        choices=SERVES, advanced=False,
    )  # fmt: skip
    share: float | None = setting(
        None, "Share that gets a yes", "The highest scores get a yes, in place of a cut-off.",
        float, low=0.001, high=0.999, step=0.01,
    )  # fmt: skip
    favourable: str | None = setting(
        None, "Favourable outcome",
        "The class of the label that people want. By default the positive one.", str,
    )  # fmt: skip
    threshold: float = setting(
        0.5, "Cut-off", "The score from which a person gets a yes.", low=-1e9, high=1e9, step=0.01
    )

    def __post_init__(self) -> None:
        if isinstance(self.limit, int | float) and 1 < self.limit <= 100:
            raise FairGraphError(
                f"'limit' is a fraction, so write {self.limit / 100:g} for {self.limit:g}%."
            )
        super().__post_init__()
        if self.limit is None:
            object.__setattr__(self, "limit", 0.8 if self.is_ratio else 0.03)
        if self.is_ratio and self.limit < LEAST_RATIO:
            raise FairGraphError(
                f"A ratio's limit is a minimum, such as 0.8 for four-fifths, so {self.limit:g} "
                f"would allow nearly anything. Give at least {LEAST_RATIO}."
            )
        if self.share is not None and self.threshold != 0.5:
            raise FairGraphError("Give either a threshold or a share that gets a yes, not both.")

    @property
    def is_ratio(self) -> bool:
        return self.measure == "ratio"

    @property
    def perfect(self) -> float:
        """The figure of a model with no gap."""
        return float(self.is_ratio)

    @property
    def needs_labels(self) -> bool:
        return self.measure in ("eo", "odds")

    def excess(self, figure: float) -> float:
        """How far a figure is on the wrong side of the limit. It is within the limit at 0."""
        return round(self.limit - figure if self.is_ratio else figure - self.limit, 12)

    def yes_is_adverse(self, class_names: tuple[str, ...]) -> bool:
        """Whether the favourable outcome is the negative one of (negative, positive)."""
        if self.favourable is None:
            return False
        wanted = self.favourable.casefold().removesuffix(".0")
        named = [[name.casefold().removesuffix(".0")] for name in class_names]
        for negative, positive in (named, _ANSWERS):
            if wanted in (*negative, *positive):
                return wanted in negative
        raise unknown_name("outcome", self.favourable, class_names)

    def tally(
        self, yes: np.ndarray, labels: np.ndarray, groups: np.ndarray, adverse: bool
    ) -> Tally:
        """Count the favourable answers in each set of people that the measure looks at."""
        deserving, others = labels == (not adverse), labels == adverse
        sets = {"eo": [deserving], "odds": [deserving, others]}.get(self.measure, [True])
        known, size = groups != UNKNOWN, groups.max() + 1
        favoured, people = (
            np.array([np.bincount(groups[chosen & each], minlength=size) for each in sets])
            for chosen in (known & (yes != adverse), known)
        )
        return Tally(favoured, people)

    def judge(self, tally: Tally, collapsed: bool = False) -> Judgement:
        """The measure, its one-sided 95% bounds, and the verdict that follows from them.

        The policy is met only if every pair of groups is, which needs no allowance for the number
        of pairs. One pair is enough to miss it, so that bound is widened (Bonferroni).
        """
        sets = [(hit[total > 0], total[total > 0]) for hit, total in zip(*tally, strict=True)]
        if any(len(total) < 2 for _, total in sets):
            return Judgement(np.nan, np.nan, np.nan, UNCLEAR, np.nan)
        pairs = sum(comb(len(total), 2) for _, total in sets)
        bound, further = (_ratio_bound, min) if self.is_ratio else (_gap_bound, max)
        figure, at_worst, at_best = (
            further(bound(*each, deviations) for each in sets)
            for deviations in (0, -ndtri(_RISK), ndtri(_RISK / pairs))
        )
        at_worst = further(figure, at_worst)
        low, _, high = sorted([at_best, figure, at_worst])
        if collapsed or self.excess(at_best) > 0:
            return Judgement(figure, low, high, MISSED, np.nan)
        if self.excess(at_worst) <= 0:
            return Judgement(figure, low, high, MET, np.nan)
        room = self.excess(figure)
        doubt = figure - (at_best if room > 0 else at_worst)
        return Judgement(figure, low, high, UNCLEAR, (doubt / room) ** 2 if room else np.inf)


def checked_serves(serve: str | Iterable[str]) -> tuple[str, ...]:
    wanted = list(serve) if isinstance(serve, Iterable) and not isinstance(serve, str) else [serve]
    for each in wanted or [""]:
        if each not in SERVES:
            raise unknown_name("way of serving", each, SERVES)
    return tuple(each for each in SERVES if each in wanted)


def worst(verdicts: Iterable[str]) -> str:
    return min(verdicts, key=(MISSED, UNCLEAR, MET).index)


class Tally(NamedTuple):
    """Favourable answers and people, as sets of people × groups."""

    favoured: np.ndarray
    people: np.ndarray

    def times(self, factor: float) -> Tally:
        """The same rates, among more or fewer people."""
        return Tally(self.favoured * factor, self.people * factor)


class Judgement(NamedTuple):
    """`times_more` is how many times as many people would settle an unclear verdict."""

    figure: float
    low: float
    high: float
    verdict: str
    times_more: float


def _gap_bound(hits: np.ndarray, totals: np.ndarray, deviations: float) -> float:
    """Newcombe's bound on the largest gap between rates, that many deviations above it."""
    rates, square = hits / totals, deviations**2
    centre = (hits + square / 2) / (totals + square)
    reach = deviations * np.sqrt(hits * (1 - rates) + square / 4) / (totals + square)
    margins = np.hypot((centre + reach - rates)[:, None], rates - centre + reach)
    gaps = rates[:, None] - rates + np.sign(deviations) * margins
    np.fill_diagonal(gaps, 0)
    return float(gaps.max())


def _ratio_bound(hits: np.ndarray, totals: np.ndarray, deviations: float) -> float:
    """Katz's bound on the least ratio of rates, that many deviations below it."""
    if not deviations:
        rates = hits / totals
        return float(rates.min() / rates.max()) if rates.any() else np.nan
    logs, variances = np.log((hits + 0.5) / (totals + 0.5)), 1 / (hits + 0.5) - 1 / (totals + 1)
    ratios = logs[:, None] - logs - deviations * np.sqrt(variances[:, None] + variances)
    np.fill_diagonal(ratios, 0)
    return float(np.exp(ratios.min()))
