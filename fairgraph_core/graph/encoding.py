"""From the user's columns (attributes) to the columns of a numeric matrix (channels)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fairgraph_core._utils.arrays import turned
from fairgraph_core._utils.threads import split_range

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

    def select(self, chosen: np.ndarray) -> Channels:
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
    return column.to_numpy(dtype=np.float64)


class Scale(NamedTuple):
    """What is imputed for a missing value, and how values are moved and shrunk."""

    fill: float
    unit: float = 1.0  # Values are divided by this first, so that squares of huge ones stay finite.
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def fit(cls, values: np.ndarray, scaling: str = "standard", for_later: bool = True) -> Scale:
        """The median for missing values, here or `for_later`, and the scaling. A constant is 0."""
        missing, fill = np.isnan(values), 0.0
        if missing.any() or for_later:
            known = np.sort(values[~missing])  # Quicker than np.median among many ties.
            if len(known):
                fill = float(known[(len(known) - 1) // 2 : len(known) // 2 + 1].mean())
            values = np.where(missing, fill, values)
        low, high = float(values.min()), float(values.max())
        if low == high:
            return cls(fill, spread=np.inf)
        unit = max(-low, high)
        values = values / unit
        if scaling == "minmax":
            return cls(fill, unit, low / unit, np.ptp(values))
        if scaling == "l2":
            return cls(fill, unit, 0.0, np.sqrt(np.square(values).sum()))
        centre = values.mean()
        values -= centre
        return cls(fill, unit, centre, np.sqrt(np.einsum("n,n", values, values) / len(values)))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        scaled = np.where(np.isnan(values), self.fill, values)
        scaled /= self.unit
        scaled -= self.centre
        scaled /= self.spread
        return scaled


class Channel(NamedTuple):
    """One column of the matrix: a number, or the indicator of some `levels` of a category.

    A category of two levels has one channel, which is 0 for its `contrast` and missing otherwise.
    """

    name: str
    attribute: str
    scale: Scale
    levels: tuple[str, ...] = ()
    contrast: tuple[str, ...] | None = None

    def read(self, column: pd.Series) -> np.ndarray:
        if not is_category(column):
            return as_numbers(column)
        names = column.cat.categories
        by_code = np.append(names.isin(self.levels), 0.0)  # The last is for code −1, missing.
        if self.contrast is not None:
            by_code[np.append(~names.isin(self.levels + self.contrast), True)] = np.nan
        return by_code[column.cat.codes.to_numpy()]


@dataclass(frozen=True)
class Encoder:
    """The channels of some attributes, fitted once, so that any later row is encoded alike.

    A level that it has not seen counts as missing.

    >>> encoder = Encoder.fit(pd.DataFrame({"age": [20, 40]}))
    >>> encoder.encode(pd.DataFrame({"age": [50]})).values
    array([[2.]], dtype=float32)
    """

    channels: tuple[Channel, ...]

    @classmethod
    def fit(cls, attributes: pd.DataFrame, for_training: bool = True) -> Encoder:
        """What models see: rare levels pooled, and every channel standardised.

        Unless it is `for_training`, it has the channels of `encode`.
        """
        return cls(tuple(_fit_channels(attributes, "standard", for_training, for_later=True)))

    @property
    def attributes(self) -> list[str]:
        return list(dict.fromkeys(channel.attribute for channel in self.channels))

    @property
    def fills(self) -> dict[str, float]:
        """For each attribute, what is imputed for a missing number."""
        return {channel.attribute: channel.scale.fill for channel in self.channels}

    def encode(self, attributes: pd.DataFrame) -> Channels:
        return _gather(self.channels, attributes[self.attributes])

    def to_json(self) -> list[Any]:
        return [
            (*each[:2], [float(number).hex() for number in each.scale], *each[3:])
            for each in self.channels
        ]

    @classmethod
    def from_json(cls, saved: list[Any]) -> Encoder:
        return cls(
            tuple(
                Channel(
                    name, attribute, Scale(*map(float.fromhex, scale)), tuple(levels),
                    None if contrast is None else tuple(contrast),
                )
                for name, attribute, scale, levels, contrast in saved
            )
        )  # fmt: skip


def scale(values: np.ndarray, scaling: str = "standard") -> np.ndarray:
    """One channel, scaled by its own statistics."""
    return Scale.fit(values, scaling, for_later=False)(values)


def encode(attributes: pd.DataFrame, scaling: str = "standard") -> Channels:
    """Every channel at once: numbers scaled, and categories as unscaled indicators."""
    return _gather(_fit_channels(attributes, scaling), attributes)


def encode_in_blocks(attributes: pd.DataFrame, scaling: str, width: int) -> Iterator[Channels]:
    """The channels of `encode`, `width` at a time, so that thousands of levels fit in memory."""
    channels = iter(_fit_channels(attributes, scaling))
    while block := list(islice(channels, width)):
        yield _gather(block, attributes)


def encode_for_training(attributes: pd.DataFrame) -> Channels:
    return _gather(_fit_channels(attributes, "standard", for_training=True), attributes)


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


def _fit_channels(
    attributes: pd.DataFrame, scaling: str, for_training: bool = False, for_later: bool = False
) -> list[Channel]:
    def fit(name: Any, column: pd.Series) -> Iterator[Channel]:
        levels = tuple(column.cat.categories) if is_category(column) else ()
        pools = {level: (level,) for level in levels}
        if for_training and has_indicators(column):
            pools = {}
            for level, rare in zip(levels, rare_levels(column), strict=True):
                pool = "(rare)" if rare else level
                pools[pool] = (*pools.get(pool, ()), level)
        if len(pools) > 2:
            channels = [Channel(f"{name}={at}", name, Scale(0), pools[at]) for at in pools]
        else:
            first, second = [*pools.values(), (), ()][:2]
            channels = [Channel(str(name), name, Scale(0), second, first)]
        for channel in channels:
            if for_training or len(pools) <= 2:
                channel = channel._replace(
                    scale=Scale.fit(channel.read(column), scaling, for_later)
                )
            yield channel

    tasks = list(attributes.items())
    parts = split_range(
        lambda part: [each for task in tasks[part] for each in fit(*task)], *attributes.shape[::-1]
    )
    return [channel for part in parts for channel in part]


def _gather(channels: Iterable[Channel], attributes: pd.DataFrame) -> Channels:
    channels = list(channels)
    names = [channel.attribute for channel in channels]
    columns = {name: attributes[name] for name in dict.fromkeys(names)}
    values = np.empty((len(channels), len(attributes)), dtype=np.float32)

    def fill(part: slice) -> None:
        for row, channel in zip(values[part], channels[part], strict=True):
            row[:] = channel.scale(channel.read(columns[channel.attribute]))

    split_range(fill, *values.shape)
    owners = attributes.columns.get_indexer(names)
    return Channels(turned(values), [each.name for each in channels], owners)
