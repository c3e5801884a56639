"""Traps in single columns: gaps that follow the group, and label leaks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import as_numbers, has_indicators

_LEAK_ACCURACY = 0.95
_LEAK_SAMPLE = 5000
_LEAST_PER_CLASS = 10


def missing_by_group(graph: AttributedGraph, groups: MeasuredGroups) -> pd.DataFrame:
    """The share of each group (columns) that lacks a value, for the attributes that have gaps."""
    missing = graph.attributes.isna()
    missing = missing.loc[:, missing.any()]
    cells = missing.to_numpy(dtype=bool)
    shares = np.column_stack([cells[nodes].mean(axis=0) for nodes in groups.members])
    return pd.DataFrame(shares, index=missing.columns, columns=groups.names)


def label_leaks(
    graph: AttributedGraph, order: np.ndarray, rate: float
) -> Iterator[tuple[str, float]]:
    """The attributes that give the label away, each with the balanced accuracy that it reaches."""
    if len(graph.class_names) != 2:
        return
    labels = graph.label_codes[order]
    negative, positive = (order[labels == code][:_LEAK_SAMPLE] for code in (0, 1))
    if min(len(negative), len(positive)) < _LEAST_PER_CLASS:
        return
    for name, column in graph.attributes.items():
        first, second = _by_class(column, negative, positive)
        cuts = np.unique(np.concatenate([first, second]))
        below = [
            np.searchsorted(np.sort(each), cuts, "right") / len(each) for each in (first, second)
        ]
        gap = np.abs(below[0] - below[1]).max()
        # Kolmogorov and Smirnov's bound on the chance of such a gap.
        chance = 2 * np.exp(-2 * gap**2 / (1 / len(first) + 1 / len(second)))
        if (1 + gap) / 2 >= _LEAK_ACCURACY and chance * graph.attributes.shape[1] < rate:
            yield str(name), float(1 + gap) / 2


def _by_class(
    column: pd.Series, negative: np.ndarray, positive: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's values as numbers that a threshold might part. Blanks come lowest."""
    values = np.nan_to_num(
        as_numbers(column.take(np.concatenate([negative, positive]))), nan=-1e300
    )
    first, second = values[: len(negative)], values[len(negative) :]
    if not has_indicators(column):
        return first, second
    # Levels are scored on one half and tried on the other, or any id-like column would do.
    first, second = (each.clip(-1).astype(int) + 1 for each in (first, second))
    levels = len(column.cat.categories) + 1
    shares = [np.bincount(each[::2], minlength=levels) / len(each) for each in (first, second)]
    lean = shares[1] - shares[0]
    return lean[first[1::2]], lean[second[1::2]]
