"""The audit: both kinds of bias beside their noise floors, a verdict, and findings."""

from dataclasses import dataclass
from itertools import starmap
from typing import Any, Literal

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.settings import checked_seed
from fairgraph_core._utils.threads import serial_blas
from fairgraph_core.bias import column_checks, mixing
from fairgraph_core.bias.measure import Measurements, Meter
from fairgraph_core.bias.noise import Readings
from fairgraph_core.bias.predictability import group_predictability
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.wording import audits as findings
from fairgraph_core.wording.audits import Finding

Verdict = Literal["none", "attributes", "structure", "both"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit:
    """Where a graph's bias is. With more than two groups, each figure is its worst pair's.

    Attributes:
        attribute_bias: b_attr, the mean over attributes of W₁ between the groups.
        structural_bias: b_stru, the same once attributes have spread along the edges.
        attribute_floor, structural_floor: The most that shuffled groups showed.
        attribute_pair, structural_pair: The two groups that each figure is for.
        created_bias, created_floor: b_stru and its floor once every attribute has been equalised.
        edges_create_bias: Whether that is above its floor.
        edges_keep_bias: Whether b_stru is over 10% higher than with people seated at random.
        attributes: One row per attribute, the flagged ones first and by size: its `name`; for
            both kinds its bias, floor, flag and two groups; and W₁ at `hop_0` … `hop_H`.
        pairs: Both kinds of bias, with floors and flags, for each pair of groups.
        groups: Each measured group's size, degrees and share of links inside it.
        mixing: Edges within and between the measured groups.
        missing: The share of each group that lacks a value, for attributes with gaps.
        segregation: Assortativity by group, or None where it is not defined.
        attribute_auc, structural_auc: How well the group is predicted, without and with hops.
    """

    settings: AuditSettings
    seed: int
    attribute_bias: float
    attribute_floor: float
    attribute_pair: tuple[str, str]
    structural_bias: float
    structural_floor: float
    structural_pair: tuple[str, str]
    created_bias: float
    created_floor: float
    edges_create_bias: bool
    edges_keep_bias: bool
    attributes: pd.DataFrame
    pairs: pd.DataFrame
    groups: pd.DataFrame
    mixing: pd.DataFrame
    missing: pd.DataFrame
    segregation: float | None
    attribute_auc: float
    structural_auc: float
    findings: tuple[Finding, ...]

    def __repr__(self) -> str:
        return (
            f"<Audit: verdict {self.verdict!r}, attribute bias {self.attribute_bias:.3g}, "
            f"structural bias {self.structural_bias:.3g}>"
        )

    @property
    def attributes_biased(self) -> bool:
        """Whether b_attr is above its floor, or one attribute is, which a mean can hide."""
        return bool(
            self.pairs["attribute_flagged"].any() | self.attributes["attribute_flagged"].any()
        )

    @property
    def structure_biased(self) -> bool:
        return self.edges_create_bias or self.edges_keep_bias

    @property
    def verdict(self) -> Verdict:
        if self.attributes_biased:
            return "both" if self.structure_biased else "attributes"
        return "structure" if self.structure_biased else "none"

    @property
    def headline(self) -> str:
        """The verdict in plain words, with the size of the bias."""
        size = max(self.attribute_bias, self.structural_bias)
        return findings.headline(self.verdict, size, self.settings.scaling)

    @property
    def by_hop(self) -> list[float]:
        """The mean over attributes of W₁ at hop 0 … H."""
        return self.attributes.filter(regex=r"^hop_").mean().tolist()


@serial_blas
def audit(
    graph: AttributedGraph,
    settings: AuditSettings | None = None,
    *,
    seed: int = 0,
    progress: Progress | None = None,
    **changes: Any,
) -> Audit:
    """Measure a graph's attribute bias and structural bias, and say which stand out from chance.

    Keywords such as `hops`, `alpha`, `beta` or `scaling` change single `AuditSettings`.

    >>> from fairgraph_core import social_graph
    >>> audit(social_graph(structural_bias=1.0), hops=2).verdict
    'structure'
    """
    settings = (settings or AuditSettings()).updated(**changes)
    seed = checked_seed(seed)
    meter = Meter(graph, settings, seed)
    groups = meter.groups
    pair_names = np.array(groups.names, dtype=object)[np.array(groups.pairs)]
    measured = meter.measure(portion(progress, 0.0, 0.35))
    attribute, structural = measured.attribute.overall, measured.structural.overall
    created = meter.edges_create_bias(portion(progress, 0.35, 0.6))
    kept = meter.edges_keep_bias(measured.structural, portion(progress, 0.6, 0.85))

    report(progress, 0.85, "Looking for proxies and traps")
    attributes = _attribute_table(graph, measured, pair_names)
    edge_counts = mixing.mixing_table(graph, groups)
    group_table = mixing.group_table(graph, groups, edge_counts)
    segregation = mixing.segregation(edge_counts)
    missing = column_checks.missing_by_group(graph, groups)
    aucs = group_predictability(graph.attributes, meter.operator, settings.hops, groups, seed)
    found = (
        *findings.proxies(attributes),
        *findings.predictability(*aucs),
        *findings.network(group_table, segregation),
        *findings.small_groups(groups.too_small, settings.min_group_size),
        *map(findings.uneven_gaps, column_checks.uneven_gaps(missing, groups)),
        *starmap(findings.flattened, column_checks.flattened_columns(graph, groups)),
        *starmap(findings.leak, column_checks.label_leaks(graph, seed)),
    )
    report(progress, 1.0, "Audit done")
    return Audit(
        settings=settings,
        seed=seed,
        attribute_bias=float(attribute.worst),
        attribute_floor=float(attribute.of_worst_pair(attribute.floor)),
        attribute_pair=tuple(pair_names[attribute.worst_pair]),
        structural_bias=float(structural.worst),
        structural_floor=float(structural.of_worst_pair(structural.floor)),
        structural_pair=tuple(pair_names[structural.worst_pair]),
        created_bias=float(created.worst),
        created_floor=float(created.of_worst_pair(created.floor)),
        edges_create_bias=bool(created.above.any()),
        edges_keep_bias=kept,
        attributes=attributes,
        pairs=_pair_table(pair_names, attribute=attribute, structural=structural),
        groups=group_table,
        mixing=edge_counts,
        missing=missing,
        segregation=segregation,
        attribute_auc=aucs[0],
        structural_auc=aucs[1],
        findings=found,
    )


def _pair_table(pair_names: np.ndarray, **kinds: Readings) -> pd.DataFrame:
    table = pd.DataFrame(pair_names, columns=["first", "second"])
    for kind, readings in kinds.items():
        table[f"{kind}_bias"] = readings.value
        table[f"{kind}_floor"] = readings.floor
        table[f"{kind}_flagged"] = readings.above
    return table


def _attribute_table(
    graph: AttributedGraph, measured: Measurements, pair_names: np.ndarray
) -> pd.DataFrame:
    attribute, structural = measured.attribute.by_attribute, measured.structural.by_attribute
    table = pd.DataFrame({"name": graph.attributes.columns})
    for kind, readings in {"attribute": attribute, "structural": structural}.items():
        table[f"{kind}_bias"] = readings.worst
        table[f"{kind}_floor"] = readings.of_worst_pair(readings.floor)
        table[f"{kind}_flagged"] = readings.of_worst_pair(readings.above)
        table[f"{kind}_first"], table[f"{kind}_second"] = pair_names[readings.worst_pair].T
    table["hop_0"] = table["attribute_bias"]
    for hop, distances in enumerate(measured.by_hop, start=1):
        table[f"hop_{hop}"] = structural.of_worst_pair(distances)
    ranking = ["attribute_flagged", "attribute_bias"]
    return table.sort_values(ranking, ascending=False, kind="stable", ignore_index=True)
