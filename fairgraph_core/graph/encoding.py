"""From the user's columns (attributes) to the columns of a numeric matrix (channels)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

SCALINGS = ("standard", "minmax", "l2")
MOST_LEVELS = 50
"""For training, a category keeps this many levels and the rest are pooled."""
RARE_BELOW = 5
"""For training, levels with fewer nodes than this are pooled."""


@dataclass(frozen=True)
class Channels:
    """A float32 matrix, nodes × channels, with each channel's name and attribute (by position)."""

    values: np.ndarray
    names: list[str]
    owners: np.ndarray

    def select(self, chosen: np.ndarray) -> "Channels":
        """The channels for which `chosen` is true."""
        names = list(compress(self.names, chosen))
        return Channels(self.values.compress(chosen, axis=1), names, self.owners[chosen])


def is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def has_indicators(column: pd.Series) -> bool:
    """Whether the attribute becomes one indicator per level, and not a single channel."""
    return is_category(column) and len(column.cat.categories) > 2


def as_numbers(column: pd.Series) -> np.ndarray:
    """A column as float64 with NaN where missing: dates as days since 1970, levels as codes."""
    if is_category(column):
        codes = column.cat.codes.to_numpy(dtype=np.float64)
        return np.where(codes < 0, np.nan, codes)
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp(0, tz=column.dt.tz)) / pd.Timedelta(days=1)
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def scale(values: np.ndarray, scaling: str = "standard") -> np.ndarray:
    """One channel with the median in place of missing values, scaled. A constant one is 0."""
    missing = np.isnan(values)
    if missing.any():
        values = np.where(missing, 0.0 if missing.all() else np.median(values[~missing]), values)
    low, high = values.min(), values.max()
    if low == high:
        return np.zeros_like(values)
    values = values / max(-low, high)  # So that squares of huge values stay finite.
    if scaling == "minmax":
        return (values - values.min()) / np.ptp(values)
    if scaling == "l2":
        return values / np.sqrt(np.square(values).sum())
    centred = values - values.mean()
    return centred / np.sqrt(np.square(centred).mean())


def encode(attributes: pd.DataFrame, scaling: str = "standard") -> Channels:
    """Every channel at once: numbers scaled, and categories as unscaled indicators."""
    return _gather(list(_each_channel(attributes, scaling)))


def encode_in_blocks(attributes: pd.DataFrame, scaling: str, width: int) -> Iterator[Channels]:
    """The channels of `encode`, `width` at a time, so that thousands of levels fit in memory."""
    block = []
    for channel in _each_channel(attributes, scaling):
        block.append(channel)
        if len(block) == width:
            yield _gather(block)
            block = []
    if block:
        yield _gather(block)


def encode_for_training(attributes: pd.DataFrame) -> Channels:
    """What models see: rare levels pooled, and every channel standardised."""
    channels = _each_channel(pool_rare_levels(attributes), "standard", scale_indicators=True)
    return _gather(list(channels))


def count_channels(attributes: pd.DataFrame) -> int:
    return sum(
        len(column.cat.categories) if has_indicators(column) else 1
        for _, column in attributes.items()
    )


def rare_levels(column: pd.Series) -> np.ndarray:
    """Which levels of a category are pooled for training. One alone is left as it is."""
    counts = column.value_counts(sort=False).to_numpy()
    rare = counts < RARE_BELOW
    rare[np.argsort(-counts, kind="stable")[MOST_LEVELS:]] = True
    return rare if rare.sum() > 1 else np.zeros_like(rare)


def pool_rare_levels(attributes: pd.DataFrame, groups: np.ndarray | None = None) -> pd.DataFrame:
    """The attributes with each category's rare levels merged.

    Given group codes, rare levels are merged only with those that lean to the same group,
    so that a category that reveals the group still does.
    """
    pooled = attributes.copy(deep=False)
    for name, column in attributes.items():
        if not has_indicators(column) or not (rare := rare_levels(column)).any():
            continue
        codes = column.cat.codes.to_numpy()
        levels = column.cat.categories.to_numpy(dtype=object, copy=True)
        levels[rare] = "(rare)"
        if groups is not None:
            known = (codes >= 0) & (groups >= 0)
            counts = np.zeros((len(levels), groups.max() + 1))
            np.add.at(counts, (codes[known], groups[known]), 1)
            leaning = (counts / counts.sum(axis=0).clip(1)).argmax(axis=1)
            levels[rare] = [f"(rare {group})" for group in leaning[rare]]
        merged, names = pd.factorize(levels)
        pooled[name] = pd.Categorical.from_codes(np.where(codes < 0, -1, merged[codes]), names)
    return pooled


_Channel = tuple[np.ndarray, str, int]


def _each_channel(
    attributes: pd.DataFrame, scaling: str, scale_indicators: bool = False
) -> Iterator[_Channel]:
    for owner, (name, column) in enumerate(attributes.items()):
        if not has_indicators(column):
            yield scale(as_numbers(column), scaling).astype(np.float32), str(name), owner
            continue
        codes = column.cat.codes.to_numpy()
        for code, level in enumerate(column.cat.categories):
            indicator = codes == code
            values = scale(indicator.astype(np.float64)) if scale_indicators else indicator
            yield values.astype(np.float32), f"{name}={level}", owner


def _gather(channels: list[_Channel]) -> Channels:
    columns, names, owners = zip(*channels, strict=True)
    return Channels(np.ascontiguousarray(np.stack(columns).T), list(names), np.array(owners))
