"""Which attributes EDITS masks, and why."""

import pandas as pd

from fairgraph_core._utils.settings import AUTO
from fairgraph_core.errors import FairGraphError
from fairgraph_core.mitigation.edits.settings import EditsSettings
from fairgraph_core.mitigation.task import Task

STRONG_PROXY = 0.4
"""How far above its noise floor an attribute's bias must be for "auto" to count it."""


def check_count(task: Task, settings: EditsSettings) -> None:
    total = task.graph.attributes.shape[1]
    most = task.most_masked
    if settings.masked != AUTO and settings.masked > most:
        why = f"{len(task.keep)} must be kept" if task.keep else "one must be left to train on"
        raise FairGraphError(
            f"Cannot mask {settings.masked} of {total} attributes: {why}. "
            f"Set 'masked' (z) to at most {most}."
        )


def choose_masked(task: Task, theta: pd.Series, settings: EditsSettings) -> list[str]:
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


def causes(task: Task, masked: list[str], settings: EditsSettings) -> dict[str, str]:
    spared = "weaker" if settings.attribute_module else "masking off"
    return {
        name: (("unflagged", spared), ("next in line", "proxy"))[name in masked][flagged]
        for name, flagged in task.bias["attribute_flagged"].items()
    }


def _excess(bias: pd.DataFrame) -> pd.Series:
    return bias["attribute_bias"] - bias["attribute_floor"]
