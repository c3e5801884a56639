"""One attribute's distribution in each group: binned, cumulative, and after each hop."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core.bias.distance import wasserstein
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import as_numbers, has_indicators, is_category, scale
from fairgraph_core.graph.propagation import Operator, propagate

MOST_LEVELS = 12
_FEWEST_BINS, _MOST_BINS = 8, 32
_TAIL_SHARE = 0.005
_CURVE_POINTS = 120


@dataclass(frozen=True)
class Bins:
    """Named bins, and for each of several columns the bin of every node (−1 if it has no value).

    Ranges have `edges`, and levels have none. `open_ended` end bins hold the tails as well.
    """

    labels: list[str]
    places: list[np.ndarray]
    edges: np.ndarray | None = None
    open_ended: bool = False

    def counts(self, column: int, members: list[np.ndarray]) -> np.ndarray:
        """The number of nodes of each group (rows) in each bin."""
        places = (self.places[column][nodes] for nodes in members)
        return np.array([np.bincount(p[p >= 0], minlength=len(self.labels)) for p in places])


@dataclass(frozen=True)
class Curves:
    """Two samples' cumulative shares at the same values, and W₁, the exact area between them."""

    values: np.ndarray
    first: np.ndarray
    second: np.ndarray
    area: float


def spread(
    graph: AttributedGraph, name: str, settings: AuditSettings, pair: list[np.ndarray]
) -> tuple[list[np.ndarray], str | None]:
    """An attribute as the audit scales it, at hop 0 … H, and the level that stands for it.

    A category of many levels is followed by the level in which the two sets in `pair` differ most.
    """
    column, level = graph.attributes[name], None
    if has_indicators(column):
        first, second = (column.iloc[nodes].value_counts(sort=False) / len(nodes) for nodes in pair)
        level = str((first - second).abs().idxmax())
        values = (column == level).to_numpy(dtype=np.float64)
    else:
        values = scale(as_numbers(column), settings.scaling)
    operator = Operator.normalised(graph.weights, settings.alpha, settings.self_loops)
    return propagate(operator, values, settings.hops), level


def in_own_units(hops: list[np.ndarray], column: pd.Series) -> list[np.ndarray]:
    """What `spread` gave for a numeric attribute, with the scaling undone."""
    own = pd.Series(as_numbers(column))
    own = own.fillna(own.median()).fillna(0).to_numpy()
    stretch = np.ptp(own) / (np.ptp(hops[0]) or 1.0)
    return [own, *(own.min() + stretch * (hop - hops[0].min()) for hop in hops[1:])]


def cumulative(first: np.ndarray, second: np.ndarray) -> Curves:
    """The cumulative curves of two samples, at a few hundred values at most.

    >>> curves = cumulative(np.array([0.0, 1.0]), np.array([1.0, 2.0]))
    >>> curves.first.tolist(), curves.second.tolist(), curves.area
    ([0.5, 1.0, 1.0], [0.0, 0.5, 1.0], 1.0)
    """
    first, second = np.sort(first), np.sort(second)
    values = np.union1d(first, second)
    if len(values) > 3 * _CURVE_POINTS:
        shares = np.linspace(0, 1, _CURVE_POINTS)
        steps = [np.quantile(each, shares, method="lower") for each in (first, second)]
        values = np.unique([*steps, np.linspace(values[0], values[-1], _CURVE_POINTS)])
    low, high = (np.searchsorted(each, values, "right") / len(each) for each in (first, second))
    return Curves(values, low, high, float(wasserstein(first, second)))


def bin_columns(columns: list[pd.Series], fewest: int = 1) -> Bins:
    """Bins that versions of one attribute share, in its own units.

    No level is named, and no end of the range is set, by fewer than `fewest` nodes.

    >>> bin_columns([pd.Series([3, 1, 3, None])]).labels
    ['1', '3']
    """
    if is_category(columns[0]):
        return _bin_levels(columns, fewest)
    numbers = [as_numbers(column) for column in columns]
    distinct = np.unique(np.concatenate(numbers))
    distinct = distinct[~np.isnan(distinct)]
    if len(distinct) <= _FEWEST_BINS and columns[0].dtype.kind != "M":
        names = {value: f"{value:.15g}" for value in distinct}
        levels = pd.CategoricalDtype(list(dict.fromkeys(names.values())))
        return _bin_levels([pd.Series(each).map(names).astype(levels) for each in numbers], fewest)
    return bin_numbers(numbers, fewest, dates=columns[0].dtype.kind == "M")


def bin_numbers(
    columns: list[np.ndarray], fewest: int = 1, dates: bool = False, most: int = _MOST_BINS
) -> Bins:
    """About `most` round bins at most, over a range that a few extreme values cannot stretch."""
    present = [np.sort(column[~np.isnan(column)]) for column in columns]
    present = [values for values in present if len(values) >= 2 * fewest - 1]
    if not present:
        return Bins([], [np.full(len(column), -1) for column in columns])
    ends = np.array([_bulk(values, fewest) for values in present])
    whole = all((values == values.round()).all() for values in present)
    wanted = int(np.clip(np.sqrt(len(present[0]) / 2), _FEWEST_BINS, most))
    edges = _round_edges(ends.min(), ends.max(), wanted, whole)
    places = [
        np.where(np.isnan(column), -1, np.searchsorted(edges[1:-1], column, "right"))
        for column in columns
    ]
    open_ended = any(values[0] < edges[0] or values[-1] > edges[-1] for values in present)
    labels = _range_labels(edges, whole, dates)
    if dates:
        edges = _as_dates(edges)
    elif whole:
        edges = edges - 0.5
    return Bins(labels, places, edges, open_ended)


def _bulk(ordered: np.ndarray, fewest: int) -> tuple[float, float]:
    tail = max(int(_TAIL_SHARE * len(ordered)), fewest - 1)
    if ordered[tail] == ordered[-1 - tail]:
        tail = fewest - 1
    return ordered[tail], ordered[-1 - tail]


def _round_edges(low: float, high: float, wanted: int, whole: bool) -> np.ndarray:
    rough = (high / wanted - low / wanted) or abs(high) / wanted or 1.0
    rough = max(rough, 1.0 if whole else 0.0, 1e-12 * abs(high))
    widths = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    width = widths[np.abs(np.log(widths / rough)).argmin()]
    edges = np.arange(np.floor(low / width), np.floor(high / width) + 2) * width
    # 3 × 0.1 is a little over 0.3, which would put the value 0.3 in the bin below.
    return np.array([float(f"{edge:.14g}") for edge in edges])


def _range_labels(edges: np.ndarray, whole: bool, dates: bool) -> list[str]:
    def words(values: np.ndarray) -> list[str]:
        if dates:
            return np.datetime_as_string(_as_dates(values), "D" if whole else "m").tolist()
        return [f"{value:z,.14g}" for value in values]

    ranges = zip(words(edges[:-1]), words(edges[1:] - whole), strict=True)
    return [low if low == high else f"{low} to {high}" for low, high in ranges]


def _as_dates(days: np.ndarray) -> np.ndarray:
    return (days * 86_400).astype("datetime64[s]")


def _bin_levels(columns: list[pd.Series], fewest: int) -> Bins:
    counts = columns[0].value_counts(sort=False)
    common = counts[counts >= fewest]
    if len(common) > MOST_LEVELS:
        common = common.nlargest(MOST_LEVELS - 1)
    labels = [str(level) for level in common.index]
    places = []
    for column in columns:
        codes = column.cat.set_categories(labels).cat.codes.to_numpy()
        places.append(np.where((codes < 0) & column.notna(), len(labels), codes))
    if any((each == len(labels)).any() for each in places):
        labels.append("(other)")
    return Bins(labels, places)
