"""The groups' distributions for the report, without the bins that hold too few people."""

from dataclasses import dataclass

import numpy as np

from fairgraph_core.bias.distributions import bin_columns
from fairgraph_core.charts.style import group_colours
from fairgraph_core.mitigation.result import Result
from fairgraph_core.review.report.privacy import FEWEST, hidden_cells

MOST_ATTRIBUTES = 8
MOST_GROUPS = 4


@dataclass(frozen=True)
class Series:
    """One group's share in each bin, which is 0 where it is withheld, so that no outlier shows."""

    group: str
    colour: str
    shares: list[float]


@dataclass(frozen=True)
class Distribution:
    """An attribute's groups: as they are, or "Before" and "After" if it was repaired."""

    name: str
    fate: str
    labels: list[str]
    is_range: bool
    versions: dict[str, list[Series]]

    @property
    def tallest(self) -> float:
        every = (series for version in self.versions.values() for series in version)
        return max((share for series in every for share in series.shares), default=0)


def most_telling(result: Result) -> list[Distribution]:
    """The masked attributes, then those in which the groups differ most."""
    fates = result.attributes.set_index("name")["fate"]
    flagged = result.before.attributes.query("attribute_flagged")["name"]
    names = list(dict.fromkeys([*result.masked, *flagged]))[:MOST_ATTRIBUTES]
    found = (_distribution(result, name, fates[name]) for name in names)
    return [each for each in found if each.tallest]


def _distribution(result: Result, name: str, fate: str) -> Distribution:
    graph = result.original
    columns = {"": graph.attributes[name]}
    if fate == "repaired":
        columns = {"Before": graph.attributes[name], "After": result.graph.attributes[name]}
    bins, groups = bin_columns(list(columns.values()), FEWEST), _groups(result, name)
    members = [np.flatnonzero(graph.groups == group) for group in groups]
    colours, versions = group_colours(graph.group_names), {}
    for place, version in enumerate(columns):
        counts = bins.counts(place, members)
        shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
        shown = np.where(hidden_cells(counts), 0, shares).tolist()
        versions[version] = [
            Series(group, colours[group], row) for group, row in zip(groups, shown, strict=True)
        ]
    return Distribution(name, fate, bins.labels, bins.edges is not None, versions)


def _groups(result: Result, name: str) -> list[str]:
    """The two groups that lie furthest apart, then the largest, in the graph's own order."""
    audit = result.before
    row = audit.attributes.set_index("name").loc[name]
    by_size = audit.groups.sort_values("nodes", ascending=False, kind="stable")["group"]
    ranked = list(dict.fromkeys([row["attribute_first"], row["attribute_second"], *by_size]))
    return [group for group in audit.groups["group"] if group in ranked[:MOST_GROUPS]]
