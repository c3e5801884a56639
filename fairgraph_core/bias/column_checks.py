"""Traps in single columns: gaps that follow the group, extreme values, and label leaks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from fairgraph_core.bias.distance import pairwise_wasserstein
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import as_numbers, has_indicators, is_category, scale

_SIGNIFICANCE = 0.01
_NOTABLE_MISSING_GAP = 0.02
_FENCE = 10  # In widths of the range that holds the middle 90% of values.
_FLATTENED_BELOW = 0.5
_LEAK_ACCURACY = 0.95
_LEAK_SAMPLE = 5000
_LEAST_PER_CLASS = 10


def missing_by_group(graph: AttributedGraph, groups: MeasuredGroups) -> pd.DataFrame:
    """The share of each group (columns) that lacks a value, for the attributes that have gaps."""
    missing = graph.attributes.isna()
    missing = missing.loc[:, missing.any()]
    shares = [missing.iloc[nodes].mean() for nodes in groups.members]
    return pd.DataFrame(dict(zip(groups.names, shares, strict=True)), dtype=float)


def uneven_gaps(missing: pd.DataFrame, groups: MeasuredGroups) -> Iterator[pd.Series]:
    """The rows of `missing` in which the groups differ by more than chance."""
    sizes = groups.sizes
    for _, shares in missing.iterrows():
        if shares.max() - shares.min() < _NOTABLE_MISSING_GAP:
            continue
        pooled = np.average(shares, weights=sizes)
        chi_squared = (sizes * (shares - pooled) ** 2).sum() / (pooled * (1 - pooled))
        if chdtrc(len(sizes) - 1, chi_squared) < _SIGNIFICANCE / len(missing):
            yield shares


def flattened_columns(graph: AttributedGraph, groups: MeasuredGroups) -> Iterator[tuple]:
    """Each attribute that a few extremes flatten, and its bias with and without them."""

    def bias(values: np.ndarray) -> float:
        return pairwise_wasserstein(scale(values)[None], groups.members, groups.pairs).max()

    for name, column in graph.attributes.items():
        if is_category(column) or column.isna().all():
            continue
        values = as_numbers(column)
        present = values[~np.isnan(values)]
        low = np.quantile(present, 0.05, method="higher")
        high = np.quantile(present, 0.95, method="lower")
        reach = _FENCE * (high - low)
        extreme = (values < low - reach) | (values > high + reach)
        if low == high or not extreme.any():
            continue
        if scale(values)[~extreme].std() < _FLATTENED_BELOW:
            yield name, bias(values), bias(np.where(extreme, np.nan, values))


def label_leaks(graph: AttributedGraph, seed: int) -> Iterator[tuple[str, float]]:
    labels = graph.label_codes
    rng = np.random.default_rng(seed)
    negative, positive = (
        rng.permutation(np.flatnonzero(labels == code))[:_LEAK_SAMPLE] for code in (0, 1)
    )
    if min(len(negative), len(positive)) < _LEAST_PER_CLASS:
        return
    for name, column in graph.attributes.items():
        accuracy = _accuracy_alone(column, negative, positive)
        if accuracy >= _LEAK_ACCURACY:
            yield name, accuracy


def _accuracy_alone(column: pd.Series, negative: np.ndarray, positive: np.ndarray) -> float:
    """The balanced accuracy of the best threshold on one attribute, or of its being missing."""
    values = np.nan_to_num(
        as_numbers(column.take(np.concatenate([negative, positive]))), nan=-1e300
    )
    first, second = values[: len(negative)], values[len(negative) :]
    if has_indicators(column):
        # Levels are scored on one half and tried on the other, or any id-like column would do.
        first, second = (each.clip(-1).astype(int) + 1 for each in (first, second))
        levels = len(column.cat.categories) + 1
        shares = [np.bincount(each[::2], minlength=levels) / len(each) for each in (first, second)]
        lean = shares[1] - shares[0]
        first, second = lean[first[1::2]], lean[second[1::2]]
    cuts = np.unique(np.concatenate([first, second]))
    below = [np.searchsorted(np.sort(each), cuts, "right") / len(each) for each in (first, second)]
    return float(1 + np.abs(below[0] - below[1]).max()) / 2
