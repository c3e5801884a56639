"""Masking attributes from the front of a ranking, and why each was or was not."""

import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.mitigation.task import Task


def check_count(task: Task, count: int) -> None:
    if count > task.most_masked:
        why = f"{len(task.keep)} must be kept" if task.keep else "one must be left to train on"
        raise FairGraphError(
            f"Cannot mask {count} of {task.graph.attributes.shape[1]} attributes: {why}. "
            f"Set 'masked' (z) to at most {task.most_masked}."
        )


def excess(bias: pd.DataFrame) -> pd.Series:
    """How far each attribute of an audit's table is above its noise floor."""
    return bias["attribute_bias"] - bias["attribute_floor"]


def by_strength(task: Task) -> list[str]:
    """The attributes that may be masked, each kind by its excess.

    The flagged ones lead, and then those in which the groups differ only once they have spread.
    """
    bias = task.bias.drop(list(task.keep))
    spread = bias["structural_flagged"] & ~bias["attribute_flagged"]
    once_spread = bias["structural_bias"] - bias["structural_floor"]
    bias = bias.assign(spread=spread, excess=excess(bias).mask(spread, once_spread))
    ranked = bias.sort_values(
        ["attribute_flagged", "spread", "excess"], ascending=False, kind="stable"
    )
    return ranked.index.tolist()


def first_in_line(task: Task, line: list[str], count: int) -> list[str]:
    """The front of the line. Attributes that a reviewer masked count towards `count`."""
    check_count(task, count)
    return line[: max(count - len(task.mask), 0)]


def causes(task: Task, masked: list[str]) -> dict[str, str]:
    spared = "outranked" if masked else "none masked"
    found = {}
    for name, bias in task.bias.iterrows():
        if name not in masked:
            found[name] = spared if bias["attribute_flagged"] else "unflagged"
        elif bias["attribute_flagged"]:
            found[name] = "proxy"
        else:
            found[name] = "proxy once spread" if bias["structural_flagged"] else "next in line"
    return found
