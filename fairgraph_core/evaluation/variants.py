"""Naming and checking the graphs that a caller hands to a comparison."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Protocol, TypeAlias

import numpy as np

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.backbones import free_name
from fairgraph_core.model.protocol import BASELINES, ORIGINAL


class NamedGraph(Protocol):
    """Anything with a graph and a name, such as the result of debiasing."""

    @property
    def graph(self) -> AttributedGraph: ...

    @property
    def name(self) -> str: ...


Entrant: TypeAlias = NamedGraph | AttributedGraph
Variants: TypeAlias = Entrant | Mapping[str, Entrant] | Iterable[Entrant]


@dataclass(frozen=True)
class Variant:
    """A graph to train on, with the result that made it, if there is one."""

    graph: AttributedGraph
    result: Result | None = None

    @classmethod
    def of(cls, entrant: object) -> Variant:
        graph = getattr(entrant, "graph", entrant)
        if not isinstance(graph, AttributedGraph):
            raise FairGraphError(
                "Only graphs and results of debiasing can be compared, not "
                f"{type(entrant).__name__}. Give backbones and other options by keyword."
            )
        return cls(graph, entrant if isinstance(entrant, Result) else None)

    @property
    def graph_reads_labels(self) -> bool:
        return self.result is not None and self.result.graph_reads_labels

    @cached_property
    def fingerprint(self) -> str:
        """The graph's, unless there are sample weights too."""
        if self.result is None or self.result.sample_weights is None:
            return self.graph.fingerprint
        weights = np.asarray(self.result.sample_weights, dtype="<f4").tobytes()
        return sha256(self.graph.fingerprint.encode() + weights).hexdigest()


def named_variants(
    original: AttributedGraph, results: Iterable[Variants], known: Mapping[str, str]
) -> dict[str, Variant]:
    """Each variant under a name of its own. `known` maps the names in use to their fingerprints."""
    variants: dict[str, Variant] = {}
    for name, variant in _each_variant(results):
        _check_same_nodes(original, variant.graph, name)
        others = [each for each, fingerprint in known.items() if fingerprint != variant.fingerprint]
        variants[free_name(name, {ORIGINAL, *others, *variants, *BASELINES.values()})] = variant
    return variants


def _each_variant(results: Iterable[Variants]) -> Iterator[tuple[str, Variant]]:
    for result in results:
        if isinstance(result, Mapping):
            yield from ((str(name), Variant.of(each)) for name, each in result.items())
        elif isinstance(result, list | tuple) and not hasattr(result, "graph"):
            yield from _each_variant(result)
        else:
            variant = Variant.of(result)
            name = "Variant" if variant.graph is result else getattr(result, "name", "Variant")
            yield str(name), variant


def _check_same_nodes(original: AttributedGraph, graph: AttributedGraph, name: str) -> None:
    if not original.ids.equals(graph.ids):
        raise FairGraphError(
            f"'{name}' does not have the same nodes, in the same order, as the original graph. "
            "Compare a graph with results that were made from it."
        )
    if graph.labels is not None and not np.array_equal(graph.label_codes, original.label_codes):
        raise FairGraphError(
            f"'{name}' has other labels than the original graph. Compare a graph with results "
            "that were made from it."
        )
