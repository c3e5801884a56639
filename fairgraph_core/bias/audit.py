"""The audit: both kinds of bias beside their noise floors, a verdict, and findings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import starmap
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.settings import checked_seed
from fairgraph_core._utils.threads import serial_blas
from fairgraph_core.bias import column_checks, mixing, tables
from fairgraph_core.bias.label_rates import LabelRates, label_rates
from fairgraph_core.bias.measure import Measurements, Meter
from fairgraph_core.bias.noise import Grade
from fairgraph_core.bias.predictability import GUESSABLE_FROM, Guesses, guess_groups
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.wording import audits as words
from fairgraph_core.wording.audits import Finding

Verdict = Literal["none", "attributes", "structure", "both"]

_OF_ATTRIBUTES = ("columns", "mean", "guess")
_OF_EDGES = ("create", "keep", "lift", "links")
_SUREST_AUC = 0.999


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit:
    """Where a graph's bias is. With more than two groups, each figure is its worst pair's.

    Attributes:
        attribute_bias: b_attr, the mean over attributes of W₁ between the groups.
        structural_bias: b_stru, the same once attributes have spread along the edges.
        attribute_floor, structural_floor: The most that permuted groups showed.
        attribute_pair, structural_pair: The two groups that each figure is for.
        created_bias, created_floor: b_stru and its floor once every attribute has been equalised.
        edges_create_bias: Whether that is above its floor.
        edges_keep_bias: Whether b_stru is over 10% higher than with the nodes permuted at random.
        attributes: One row per attribute, the flagged ones first and by size: its `name`; for
            both kinds its bias, floor, flag and two groups; and W₁ at `hop_0` … `hop_H`.
            Where its ranks or its blanks show what its values hide, `hidden_in` says which, with
            `hidden_bias` and `hidden_floor`. `close` is whether another seed could turn its flag.
        pairs: Both kinds of bias, with floors and flags, for each pair of groups.
        groups: Each measured group's size, degrees and share of links inside it. With a label,
            `label_rate` is its share of `label_class`, or its mean score, over those `labelled`.
        mixing: Links within and between the measured groups, by their weights. Where `groups` says
            `through_others`, people are linked by sharing a neighbour without a group, as a shop.
        missing: The share of each group that lacks a value, for attributes with gaps.
        segregation: The assortativity of `mixing`, or None where it is not defined.
        attribute_auc, structural_auc: How well the group is predicted, without and with hops.
        evidence: Each test behind the verdict, as "no", "nearly", "barely" or "yes".
            "links" is among them only where the graph has no attributes.
        overlooked: Which of "weights" and "direction" the edges have, but were not to count.

    Examples:
        >>> import fairgraph_core as fg
        >>> graph = fg.social_graph(nodes=200, attribute_bias=1.0)
        >>> sorted(fg.audit(graph).attributes["name"][:2])
        ['trait 1', 'trait 2']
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
    evidence: Mapping[str, str] = field(default_factory=dict)
    overlooked: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if "hidden_in" not in self.attributes:  # The first release did not look.
            object.__setattr__(self, "attributes", self.attributes.assign(**tables.NOTHING_HIDDEN))

    def __repr__(self) -> str:
        return (
            f"<Audit: verdict {self.verdict!r}, attribute bias {self.attribute_bias:.3g}, "
            f"structural bias {self.structural_bias:.3g}>"
        )

    @property
    def attributes_biased(self) -> bool:
        """Whether b_attr or any one attribute is above its floor, or they give the group away."""
        flags = self.pairs["attribute_flagged"], self.attributes["attribute_flagged"]
        return any(map(any, flags)) or self._grade("guess") >= Grade.BARELY

    @property
    def structure_biased(self) -> bool:
        """Whether the edges create bias, keep it alive, or reveal what the attributes do not."""
        blamed = self._grade(*self._edge_tests) >= Grade.BARELY
        return self.edges_create_bias or self.edges_keep_bias or blamed

    @property
    def verdict(self) -> Verdict:
        if self.attributes_biased:
            return "both" if self.structure_biased else "attributes"
        return "structure" if self.structure_biased else "none"

    @property
    def close_calls(self) -> list[str]:
        """The halves of the verdict, "attributes" and "structure", that another seed could turn."""
        halves = {"attributes": _OF_ATTRIBUTES, "structure": self._edge_tests}
        close = Grade.NEARLY, Grade.BARELY
        return [half for half, tests in halves.items() if self._grade(*tests) in close]

    @property
    def close_call(self) -> bool:
        return bool(self.close_calls)

    @property
    def size(self) -> float:
        """The larger of b_attr and b_stru, with what the attributes' values hide counted in.

        If only a model tells the groups apart, it is the gap between two bell curves of that AUC.
        """
        if self._only_guessed:
            auc = min(max(self.attribute_auc, self.structural_auc), _SUREST_AUC)
            return float(np.sqrt(2) * ndtri(auc))
        hidden = (self.attributes["hidden_bias"] - self.attributes["attribute_bias"]).clip(0)
        return max(self.attribute_bias + float(hidden.mean()), self.structural_bias)

    @property
    def headline(self) -> str:
        """The verdict in plain words, with the size of the bias, and whether it is a close call."""
        said = words.verdict(self.verdict, self.linked_differently, "links" in self.evidence)
        only_label = self.verdict == "none" and any(each.kind == "label" for each in self.findings)
        return " ".join([said, *[words.LABEL_DIFFERS] * only_label, *self.qualifications])

    @property
    def linked_differently(self) -> str:
        """How the links alone tell the groups apart, as a clause. Empty if they do not."""
        return words.linked_differently(self.findings, self.segregation)

    @property
    def qualifications(self) -> list[str]:
        """The sentences of `headline` after the verdict."""
        sentences = []
        if "links" in self.evidence:
            sentences.append(words.NO_ATTRIBUTES)
        elif self._only_guessed:
            sentences.append(words.only_guessed(max(self.attribute_auc, self.structural_auc)))
        elif self.verdict != "none" and self.settings.scaling == "standard":
            sentences.append(words.size(self.size, self.attributes))
        if self.close_call:
            sentences.append(words.close_call(self.close_calls, self.verdict))
        return sentences + [words.overlooked(self.overlooked)] * bool(self.overlooked)

    @property
    def reasons(self) -> list[str]:
        """A sentence for each test that the verdict rests on."""
        older = {"create": self.edges_create_bias, "keep": self.edges_keep_bias}
        older["columns"] = self.attributes["attribute_flagged"].any()
        older["mean"] = self.pairs["attribute_flagged"].any()
        tests = (*_OF_ATTRIBUTES, *self._edge_tests)
        held = [test for test in tests if older.get(test) or self._grade(test) >= Grade.BARELY]
        return [words.TESTS[test].reason for test in held]

    @property
    def by_hop(self) -> list[float]:
        """The mean over attributes of W₁ at hop 0 … H."""
        return self.attributes.filter(regex=r"^hop_").mean().tolist()

    @property
    def _edge_tests(self) -> tuple[str, ...]:
        # Biased attributes are still biased once they have spread, on any network.
        return _OF_EDGES if self.attributes_biased else (*_OF_EDGES, "spread", "spread_guess")

    @property
    def _only_guessed(self) -> bool:
        by_distance = self._grade("columns", "mean", "create", "keep", "spread")
        return by_distance < Grade.BARELY <= self._grade("guess", "spread_guess")

    def _grade(self, *tests: str) -> Grade:
        return max(Grade[self.evidence.get(test, "no").upper()] for test in tests)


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

    Args:
        graph: The graph to measure. It needs no label.
        settings: How bias is measured.
        seed: For the permutations that give the floors of chance.
        progress: Called with each `Step`. It cancels the work by raising.
        **changes: Single settings, such as `hops=3`.

    Returns:
        Both kinds of bias, by attribute and by pair of groups, with the verdict.

    Examples:
        >>> from fairgraph_core import social_graph
        >>> audit(social_graph(structural_bias=1.0), hops=2).verdict
        'structure'
    """
    settings = (settings or AuditSettings()).updated(**changes)
    seed = checked_seed(seed)
    meter = Meter(graph, settings, seed)
    measured = meter.measure(portion(progress, 0.0, 0.4))
    attribute, structural = measured.attribute.overall, measured.structural.overall
    created = meter.edges_create_bias(measured, portion(progress, 0.4, 0.6))
    kept = meter.edges_keep_bias(structural, portion(progress, 0.6, 0.8))

    report(progress, 0.8, "Looking for proxies and traps")
    guesses = _guess(meter, measured)
    evidence = {
        "columns": Grade(tables.attribute_grades(measured).max()),
        "mean": Grade(attribute.grades.max()),
        "guess": guesses.grade(guesses.own),
        "create": created.grade,
        "keep": kept,
        "lift": guesses.lift,
        "spread": measured.structural.grade,
        "spread_guess": guesses.grade(guesses.spread),
    }
    groups = meter.groups
    pair_names = np.array(groups.names, dtype=object)[meter.null.pairs]
    attributes = tables.by_attribute(graph.attributes.columns, measured, pair_names)
    links, segregated = mixing.measure_mixing(meter)
    network = tuple(_network_findings(meter, links, segregated))
    # The label comes last, so that it cannot move a draw that the verdict rests on.
    labels = label_rates(meter)
    missing = column_checks.missing_by_group(graph, groups)
    best = [guesses.best_group(each) for each in (guesses.own, guesses.spread)]
    aucs = float(guesses.own[best[0]]), float(guesses.spread[best[1]])
    guessed = max(evidence["guess"], evidence["spread_guess"]) >= Grade.BARELY
    by_chance = guesses.floor[best[np.argmax(aucs)]] if max(aucs) >= GUESSABLE_FROM else None
    found = (
        *_label_findings(graph, labels),
        *words.proxies(attributes),
        words.predictability(*aucs, guessed, by_chance),
        *network,
        *words.small_groups(groups.too_small, settings.min_group_size),
        *_column_findings(meter, measured, missing),
    )
    if all(column.nunique(dropna=False) == 1 for _, column in graph.attributes.items()):
        linked_apart = words.linked_differently(network, links.segregation)
        evidence = {"links": Grade.YES if linked_apart else Grade.NO}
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
        created_bias=float(created.overall.worst),
        created_floor=float(created.overall.of_worst_pair(created.overall.floor)),
        edges_create_bias=created.grade >= Grade.BARELY,
        edges_keep_bias=kept >= Grade.BARELY,
        attributes=attributes,
        pairs=tables.by_pair(pair_names, attribute=attribute, structural=structural),
        groups=mixing.group_table(graph, groups, links).assign(**labels.columns if labels else {}),
        mixing=links.table(groups.names),
        missing=missing,
        segregation=links.segregation,
        attribute_auc=aucs[0],
        structural_auc=aucs[1],
        findings=found,
        evidence={test: grade.name.lower() for test, grade in evidence.items()},
        overlooked=() if graph.ties is None else graph.ties.overlooked,
    )


def _guess(meter: Meter, measured: Measurements) -> Guesses:
    graph, settings = meter.graph, meter.settings
    inputs = [column.ranked for column in measured.columns]
    blanks = graph.attributes.isna()
    inputs += [blank.astype(np.float32) for _, blank in blanks.loc[:, blanks.any()].items()]
    hops = settings.hops if graph.edge_count and settings.alpha else 0
    table = pd.DataFrame(dict(enumerate(inputs)), copy=False)
    return guess_groups(table, meter.operator, hops, meter.members, settings.rate, meter.rng)


def _label_findings(graph: AttributedGraph, found: LabelRates | None) -> Iterator[Finding]:
    if found is not None and graph.labels is not None:
        yield from words.labels(str(graph.labels.name), found.outcome, found.rates, found.apart)


def _network_findings(meter: Meter, links: mixing.Mixing, segregated: bool) -> Iterator[Finding]:
    if not meter.graph.degrees[meter.groups.known].any():
        yield words.NO_EDGES
        return
    weighted = mixing.is_weighted(meter.graph)
    if segregated:
        yield words.segregation(links.segregation or 0.0, weighted, links.through_others)
    for amount, means in mixing.uneven_links(meter):
        yield words.degrees(means, amount == "take in", weighted)


def _column_findings(
    meter: Meter, measured: Measurements, missing: pd.DataFrame
) -> Iterator[Finding]:
    names = meter.graph.attributes.columns
    blanks = measured.blanks
    for place in np.flatnonzero(blanks.above.any(axis=0)):
        pair = meter.null.pairs[blanks.worst_pair[place]]
        yield words.uneven_gaps(missing.loc[names[place]].iloc[pair])
    values, ranks = measured.attribute.by_attribute.worst, measured.ranks.worst
    flattened = np.array([column.flattened for column in measured.columns])
    flattened |= measured.ranks.above.any(axis=0) & (ranks > tables.HIDDEN_FROM * values)
    yield from map(words.flattened, names[flattened], values[flattened], ranks[flattened])
    leaks = column_checks.label_leaks(meter.graph, meter.order, meter.settings.rate)
    yield from starmap(words.leak, leaks)
