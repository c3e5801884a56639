"""Which attributes EDITS masks."""

import pandas as pd

from fairgraph_core._utils.settings import AUTO
from fairgraph_core.mitigation.edits.settings import EditsSettings
from fairgraph_core.mitigation.masking import excess, first_in_line
from fairgraph_core.mitigation.task import Task

STRONG_PROXY = 0.4
"""How far above its noise floor an attribute's bias must be for "auto" to count it."""


def choose_masked(task: Task, theta: pd.Series, settings: EditsSettings) -> list[str]:
    """The lowest-weighted attributes, led by those that "auto" masks, which are all flagged."""
    ranked = task.bias.assign(theta=theta, excess=excess).drop(list(task.keep))
    ranked = ranked.sort_values(["theta", "excess"], ascending=[True, False], kind="stable")
    # Counted before the decisions, so that keeping one proxy never costs another attribute.
    count = len(_strong_proxies(task).difference([*task.keep, *task.mask]))
    count = min(count, task.most_masked - len(task.mask))
    masked = ranked.index[ranked["attribute_flagged"]][:count].tolist()
    if settings.masked != AUTO:
        masked = first_in_line(task, [*masked, *ranked.index.drop(masked)], settings.masked)
    return masked if settings.attribute_module else []


def _strong_proxies(task: Task) -> pd.Index:
    """The worst flagged attribute and the others far above their floors: half of all at most."""
    bias = task.audit.attributes.set_index("name")
    worst = excess(bias)[bias["attribute_flagged"]].nlargest(len(bias) // 2)
    return worst.index[: max((worst >= STRONG_PROXY).sum(), 1)]
