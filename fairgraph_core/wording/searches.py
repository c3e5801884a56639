"""What a search found, in words. They state figures, and never that a model is fair or lawful."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted
from fairgraph_core.metrics.scoreboard import Scoreboard
from fairgraph_core.metrics.tables import ORIGINAL
from fairgraph_core.wording.comparisons import coverage
from fairgraph_core.wording.figures import movement, points
from fairgraph_core.wording.names import BACKBONES
from fairgraph_core.wording.policies import MEASURE_NAMES, SERVINGS, figure, standing, target

MEETS, MET_ALREADY, CHANCE = "meets", "met already", "chance"
NEAREST, OUT_OF_REACH = "nearest", "out of reach"
NOTHING, CHOSEN, BY_GROUP = "Do nothing", "The chosen model", "Cut-offs by group"
TIGHTER, LOOSER = "A tighter limit", "A looser limit"

_GROUNDS = {
    MEETS: "It was chosen from {trials}, of which {meeting} kept to the limit before the check.",
    MET_ALREADY: "Before the check, the model kept to the limit as it was, with {chosen}.",
    CHANCE: "Before the check the model had {chosen}, but with so few people that may be chance, "
    "so no method was tried.",
    NEAREST: "None of {trials} met the policy before the check. This one came near, with {chosen}.",
    OUT_OF_REACH: "None of {trials} met the policy before the check. This one came near, and still "
    "missed it clearly, with {chosen}.",
}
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
    policy = check.policy
    assert policy is not None
    name, unit = MEASURE_NAMES[policy.measure], "" if policy.is_ratio else " points"
    before, after = (check.judgement(each, backbone) for each in (ORIGINAL, variant))
    chosen = figure(policy, trials["figure"][trials["chosen"]].item())
    sentences = [
        target(policy, verdict),
        done,
        _GROUNDS[grounds].format(
            trials=counted(len(trials), "trial"),
            meeting=trials["meets"].sum(),
            chosen=f"{name} at {chosen}{unit}",
        ),
        standing(policy, after),
    ]
    if not np.array_equal(check.scores[ORIGINAL, backbone], check.scores[variant, backbone]):
        changes = check.changes.set_index(["backbone", "metric"])
        sentences += [
            f"Without the change, {name} is {figure(policy, before.figure)}{unit}.",
            f"The price: AUC {movement(changes.loc[backbone, 'auc'])}.",
        ]
    return [*sentences, *filter(None, [coverage(check, variant)])]


def gist(check: Scoreboard, variant: str, backbone: str) -> str:
    policy = check.policy
    assert policy is not None
    judged = (check.judgement(each, backbone).figure for each in (ORIGINAL, variant))
    before, after = (figure(policy, each) for each in judged)
    auc = check.changes.set_index(["backbone", "metric"]).loc[backbone, "auc"]
    return (
        f"Chosen: {variant}. For {SERVINGS[policy.serve]}, {MEASURE_NAMES[policy.measure]} goes "
        f"from {before} to {after}, and the AUC of {BACKBONES.get(backbone, backbone)} from "
        f"{points(auc.before)} to {points(auc.after)}."
    )


def notes(check: Scoreboard, checks: int) -> list[str]:
    found = [
        f"No label of the {len(check.labels):,} people who were set aside was read before the "
        "check. The model's quality is measured on them."
    ]
    if checks > 1:
        found.append(
            f"These test nodes have now been used for {checks} checks, so the last one is less "
            "sure than its bounds say."
        )
    return found


def settings(changes: Mapping[str, Any], networks: int = 1) -> str:
    """A trial's settings that differ from their defaults.

    >>> settings({"tilt": (0.5, -1.0), "masked": 2})
    '2 masked, λ = 0.5, -1'
    """
    parts = [form.format(changes[name]) for name, form in _SETTINGS.items() if name in changes]
    if changes.get("tilt"):
        parts.append("λ = " + ", ".join(f"{each:g}" for each in np.atleast_1d(changes["tilt"])))
    return ", ".join(parts + [f"a blend of {networks}"] * (networks > 1))
