"""Which attributes EDITS masks, and why."""

import pandas as pd

from fairgraph_core._utils.settings import AUTO
from fairgraph_core.errors import FairGraphError
from fairgraph_core.mitigation.methods import Edits
from fairgraph_core.mitigation.task import Task

STRONG_PROXY = 0.4
"""How far above its noise floor an attribute's bias must be for "auto" to count it."""


def check_count(task: Task, settings: Edits) -> None:
    total = task.graph.attributes.shape[1]
    most = task.most_masked
    if settings.masked != AUTO and settings.masked > most:
        why = f"{len(task.keep)} must be kept" if task.keep else "one must be left to train on"
        raise FairGraphError(
            f"Cannot mask {settings.masked} of {total} attributes: {why}. "
            f"Set 'masked' (z) to at most {most}."
        )


def choose_masked(task: Task, theta: pd.Series, settings: Edits) -> list[str]:
    """The lowest-weighted attributes. Those that a reviewer masked count towards z."""
    check_count(task, settings)
    if not settings.attribute_module:
        return []
    ranked = task.bias.assign(theta=theta, excess=_excess(task.bias)).drop(list(task.keep))
    ranked = ranked.sort_values(["theta", "excess"], ascending=[True, False], kind="stable")
    if settings.masked != AUTO:
        return ranked.index[: max(settings.masked - len(task.mask), 0)].tolist()
    # Counted before the decisions, so that keeping one proxy never costs another attribute.
    count = len(_strong_proxies(task).difference([*task.keep, *task.mask]))
    count = min(count, task.most_masked - len(task.mask))
    return ranked.index[ranked["attribute_flagged"]][:count].tolist()


def _strong_proxies(task: Task) -> pd.Index:
    """The worst flagged attribute and the others far above their floors: half of all at most."""
    bias = task.audit.attributes.set_index("name")
    worst = _excess(bias)[bias["attribute_flagged"]].nlargest(len(bias) // 2)
    return worst.index[: max((worst >= STRONG_PROXY).sum(), 1)]


def explain(task: Task, masked: list[str], settings: Edits) -> dict[str, str]:
    reasons = {}
    for name, flagged in task.bias["attribute_flagged"].items():
        if name in masked and flagged:
            reasons[name] = "It is among the attributes that reveal the group most."
        elif name in masked:
            reasons[name] = (
                "The groups differ in it no more than by chance, but it was next in line for the "
                "number of attributes that was set to be masked."
            )
        elif not flagged:
            reasons[name] = "The groups differ in it no more than by chance."
        elif settings.attribute_module:
            reasons[name] = "The groups differ in it, but it is not among the strongest proxies."
        else:
            reasons[name] = "The groups differ in it, but attribute debiasing was switched off."
    return reasons


def _excess(bias: pd.DataFrame) -> pd.Series:
    return bias["attribute_bias"] - bias["attribute_floor"]
