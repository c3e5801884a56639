"""The groups' distributions for the report, without the bins that hold too few people."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from fairgraph_core.bias.distributions import bin_columns
from fairgraph_core.mitigation.result import Result
from fairgraph_core.reporting.charts.style import group_colours
from fairgraph_core.reporting.report.privacy import FEWEST, shown_cells

MOST_ATTRIBUTES = 8
MOST_GROUPS = 4
# Bins are widened until this much of each group shows. With under the least, a picture misleads.
_MOSTLY_SHOWN, _LEAST_SHOWN = 0.85, 0.5


@dataclass(frozen=True)
class Series:
    """One group's share in each bin, which is 0 where it is withheld, so that no outlier shows."""

    group: str
    colour: str
    shares: list[float]


@dataclass(frozen=True)
class Distribution:
    """An attribute's groups: as they are, or "Before" and "After" if it was repaired.

    Of a range's `labels`, only the first and the last still fit once its bins have been widened.
    One that is withheld has no `versions`.
    """

    name: str
    fate: str
    labels: list[str]
    is_range: bool
    versions: dict[str, list[Series]]

    @property
    def tallest(self) -> float:
        return max(max(each.shares) for version in self.versions.values() for each in version)


def most_telling(result: Result) -> list[Distribution]:
    """The masked attributes, then those in which the groups differ most."""
    fates = result.attributes.set_index("name")["fate"]
    flagged = result.before.attributes.query("attribute_flagged")["name"]
    names = list(dict.fromkeys([*result.masked, *flagged]))[:MOST_ATTRIBUTES]
    return [_distribution(result, name, fates[name]) for name in names]


def _distribution(result: Result, name: str, fate: str) -> Distribution:
    graph = result.original
    columns = {"": graph.attributes[name]}
    if fate == "repaired":
        columns = {"Before": graph.attributes[name], "After": result.graph.attributes[name]}
    bins, groups = bin_columns(list(columns.values()), FEWEST), _groups(result, name)
    members = [np.flatnonzero(graph.groups == group) for group in groups]
    counts = np.array([bins.counts(place, members) for place in range(len(columns))])
    is_range = bins.edges is not None
    while is_range and _least_shown(counts) < _MOSTLY_SHOWN and counts.shape[-1] > 4:
        counts = np.add.reduceat(counts, range(0, counts.shape[-1], 2), axis=-1)
    if _least_shown(counts) < _LEAST_SHOWN:
        # The other groups go too: with the distance between groups, they would give this one away.
        return Distribution(name, fate, [], is_range, {})
    shares = _shown(counts) / counts.sum(axis=-1, keepdims=True)
    labels = bins.labels
    if not is_range:
        used = shares.any(axis=(0, 1))
        labels, shares = list(compress(labels, used)), shares[..., used]
    colours = group_colours(graph.group_names)
    versions = {
        version: [
            Series(group, colours[group], row) for group, row in zip(groups, rows, strict=True)
        ]
        for version, rows in zip(columns, shares.tolist(), strict=True)
    }
    return Distribution(name, fate, labels, is_range, versions)


def _shown(counts: np.ndarray) -> np.ndarray:
    return counts * np.apply_along_axis(shown_cells, -1, counts)


def _least_shown(counts: np.ndarray) -> float:
    """The smallest share of a group that can be shown, from counts by version, group and bin."""
    if not counts.size:
        return 0.0
    return (_shown(counts).sum(axis=-1) / counts.sum(axis=-1).clip(1)).min()


def _groups(result: Result, name: str) -> list[str]:
    """The two groups that lie furthest apart, then the largest, in the graph's own order."""
    audit = result.before
    row = audit.attributes.set_index("name").loc[name]
    by_size = audit.groups.sort_values("nodes", ascending=False, kind="stable")["group"]
    ranked = list(dict.fromkeys([row["attribute_first"], row["attribute_second"], *by_size]))
    return [group for group in audit.groups["group"] if group in ranked[:MOST_GROUPS]]
