"""A fairness rule, and the people and answers that it counts."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairgraph_core._utils.settings import Settings, setting
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.metrics.decisions import Decisions
from fairgraph_core.metrics.intervals import Tally

MET, MISSED, UNCLEAR = "met", "missed", "unclear"
SERVES = DEBIASED, APPLIED, RAW = "debiased", "applied", "raw"
GIVEN = "given"
"""How scores were served that came from the user, and not from a model trained here."""
MEASURES = {"sp": "delta_sp", "eo": "delta_eo", "odds": "delta_odds", "ratio": "rate_ratio"}
"""Each measure's column in a comparison's table."""

LEAST_RATIO = 0.25
_ANSWERS = (("no", "false", "negative"), ("yes", "true", "positive"))


@dataclass(frozen=True)
class Policy(Settings):
    """A rule that a model must meet, such as "ΔSP within 3 points" or "four-fifths at 30%".

    Examples:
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
        "or new people without using their group (raw).",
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
        wanted = _plain(self.favourable)
        named = [[_plain(name)] for name in class_names]
        members = [[_plain(part) for part in name.split(" or ")] for name in class_names]
        # Where the label's own values are numbers, 0 and 1 are such values, and no answers.
        numbered = any(re.search(r"\d", name) for name in class_names)
        for negative, positive in (named, members, _ANSWERS, *[(["0"], ["1"])] * (not numbered)):
            if wanted in (*negative, *positive):
                return wanted not in positive
        raise unknown_name("outcome", self.favourable, class_names)

    def sets(self, labels: np.ndarray, adverse: bool) -> list[Any]:
        """The sets of people within which the measure compares the groups."""
        deserving, others = labels == (not adverse), labels == adverse
        return {"eo": [deserving], "odds": [deserving, others]}.get(self.measure, [True])

    def tally(
        self, decisions: Decisions, labels: np.ndarray, groups: np.ndarray, size: int, adverse: bool
    ) -> Tally:
        """The favourable answers in each of the `sets` and of `size` groups."""
        yeses = Tally.stacked(
            [decisions.tally(groups, size, each) for each in self.sets(labels, adverse)]
        )
        return yeses.opposite() if adverse else yeses


def checked_policy(policy: Policy, graph: AttributedGraph) -> Policy:
    """The policy, if it has a meaning for this graph."""
    if not isinstance(policy, Policy):
        raise FairGraphError(
            f"'policy' must be a Policy, such as Policy('sp', 0.03), not {policy!r}."
        )
    graph.check_task("A policy")
    if policy.needs_labels and graph.labels is None:
        raise FairGraphError(
            f"The measure '{policy.measure}' compares people with the same true outcome, and the "
            "graph has no label. Load it with a label, or choose 'sp' or 'ratio'."
        )
    policy.yes_is_adverse(class_names_of(graph))
    return policy


def class_names_of(graph: AttributedGraph) -> tuple[str, ...]:
    return ("no", "yes") if graph.labels is None else tuple(graph.class_names)


def checked_serves(serve: str | Iterable[str]) -> tuple[str, ...]:
    wanted = list(serve) if isinstance(serve, Iterable) and not isinstance(serve, str) else [serve]
    for each in wanted or [""]:
        if each not in SERVES:
            raise unknown_name("way of serving", each, SERVES)
    return tuple(each for each in SERVES if each in wanted)


def _plain(name: str) -> str:
    return name.casefold().removesuffix(".0")
