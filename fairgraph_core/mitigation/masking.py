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
    """The attributes that may be masked: the flagged ones first, and each kind by its excess."""
    bias = task.bias.assign(excess=excess).drop(list(task.keep))
    ranked = bias.sort_values(["attribute_flagged", "excess"], ascending=False, kind="stable")
    return ranked.index.tolist()


def first_in_line(task: Task, line: list[str], count: int) -> list[str]:
    """The front of the line. Attributes that a reviewer masked count towards `count`."""
    check_count(task, count)
    return line[: max(count - len(task.mask), 0)]


def causes(task: Task, masked: list[str]) -> dict[str, str]:
    spared = "outranked" if masked else "none masked"
    return {
        name: ("proxy" if flagged else "next in line")
        if name in masked
        else (spared if flagged else "unflagged")
        for name, flagged in task.bias["attribute_flagged"].items()
    }
