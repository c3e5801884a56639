"""What a search found, in words. They state figures, and never that a model is fair or lawful."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted
from fairgraph_core.metrics.scoreboard import Scoreboard
from fairgraph_core.metrics.verdicts import recommend
from fairgraph_core.wording.comparisons import coverage
from fairgraph_core.wording.effects import Effect
from fairgraph_core.wording.findings import Finding, headline, said

MEETS, MET_ALREADY, CHANCE = "meets", "met already", "chance"
NEAREST, OUT_OF_REACH = "nearest", "out of reach"
NOTHING, CHOSEN, BY_GROUP = "Do nothing", "The chosen model", "Cut-offs by group"
TIGHTER, LOOSER = "A tighter limit", "A looser limit"

_SETTINGS = {
    "masked": "{} masked",
    "strength": "strength {:g}",
    "guide": "aimed at {}",
    "edge_budget": "edge budget {:.0%}",
}


def findings(
    check: Scoreboard,
    variant: str,
    backbone: str,
    verdict: str,
    grounds: str,
    trials: pd.DataFrame,
    done: str,
) -> list[str]:
    """The sentences of a search's headline."""
    effect = Effect(check, variant, backbone)
    title = effect.title(verdict, recommend(verdict, [effect.judged.cause]))
    found = [title, *effect.gap(), *effect.standing(), *effect.forecast(), *effect.costs()]
    found += [*fell_short(grounds, trials), Finding("done", text=done)]
    found += [Finding("coverage", text=text) for text in [coverage(check, variant)] if text]
    return [each.text for each in headline(found)]


def fell_short(grounds: str, trials: pd.DataFrame) -> list[Finding]:
    missed = grounds in (NEAREST, OUT_OF_REACH)
    return [Finding("none_met", trials=counted(len(trials), "trial"))] * missed


def gist(check: Scoreboard, variant: str, backbone: str) -> str:
    effect = Effect(check, variant, backbone)
    return f"Chosen: {variant}. {said([*effect.gap(), *effect.costs()])}"


def notes(check: Scoreboard, checks: int) -> list[str]:
    return [
        f"No label of the {len(check.labels):,} people who were set aside was read before the "
        "check. The model's quality is measured on them.",
        *[Finding("checked_again", checks=checks).text] * (checks > 1),
    ]


def settings(changes: Mapping[str, Any], networks: int = 1) -> str:
    """A trial's settings that differ from their defaults.

    >>> settings({"tilt": (0.5, -1.0), "masked": 2})
    '2 masked, strength of the weights 0.5, -1'
    """
    parts = [form.format(changes[name]) for name, form in _SETTINGS.items() if name in changes]
    if changes.get("tilt"):
        tilts = ", ".join(f"{each:g}" for each in np.atleast_1d(changes["tilt"]))
        parts.append(f"strength of the weights {tilts}")
    return ", ".join(parts + [f"a blend of {networks}"] * (networks > 1))
