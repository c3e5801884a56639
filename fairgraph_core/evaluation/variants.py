"""Naming and checking the graphs and backbones that a caller hands to a comparison."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import count
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.evaluation.protocol import BACKBONES, BASELINES, ORIGINAL
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.mitigation.result import Result
from fairgraph_core.wording.names import YOUR_MODEL

if TYPE_CHECKING:
    from torch.nn import Module
    from torch_geometric.data import Data


class NamedGraph(Protocol):
    """Anything with a graph and a name, such as the result of debiasing."""

    @property
    def graph(self) -> AttributedGraph: ...

    @property
    def name(self) -> str: ...


Entrant: TypeAlias = NamedGraph | AttributedGraph
Variants: TypeAlias = Entrant | Mapping[str, Entrant] | Iterable[Entrant]
Fit: TypeAlias = Callable[["Data"], Callable[["Data"], Any]]
Fits: TypeAlias = Fit | Mapping[str, Fit]


@dataclass(frozen=True)
class OwnLoop:
    """The user's own training, as given to `fit=`."""

    fit: Fit


Factory: TypeAlias = Callable[[int, int], "Module"]
Model: TypeAlias = str | Factory | OwnLoop
Backbones: TypeAlias = Model | Mapping[str, Model] | Iterable[Model | Mapping[str, Model]]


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
        variants[_free_name(name, {ORIGINAL, *others, *variants, *BASELINES.values()})] = variant
    return variants


def own_loops(fit: Fits) -> dict[str, Model]:
    """The functions of `fit=`, by name."""
    named = fit if isinstance(fit, Mapping) else {YOUR_MODEL: fit}
    if not named or not all(map(callable, named.values())):
        raise FairGraphError(
            "'fit' must be a function that trains on a Data and returns a function from a Data to "
            "scores, or a mapping from names to such functions."
        )
    return {name: OwnLoop(each) for name, each in named.items()}


def named_backbones(
    backbones: Backbones, trained: Collection[str], custom: Collection[str]
) -> dict[str, Model]:
    """Each built-in backbone or factory under a name of its own.

    `trained` are the names in use, and `custom` those of them that came from factories. A factory
    takes up such a name only if a mapping gives it that name.
    """
    chosen = list(_each_backbone(backbones))
    built_in = {
        _known_key("backbone", each, BACKBONES) for _, each in chosen if isinstance(each, str)
    }
    if clashing := built_in.intersection(custom):
        raise FairGraphError(
            f"In this comparison {quote_all(clashing)} is a model of your own. Give its function "
            "again, in a mapping from that name."
        )
    models: dict[str, Model] = {}
    for given, model in chosen:
        if isinstance(model, str):
            key = _known_key("backbone", model, BACKBONES)
            models[key] = key
        elif callable(model) or isinstance(model, OwnLoop):
            name = given or getattr(model, "__name__", "").removeprefix("<lambda>") or "custom"
            taken = {*trained, *built_in} - ({*custom} if given else set())
            models[_free_name(name, {*taken, *models})] = model
        else:
            raise FairGraphError(
                "A backbone is a name such as 'gcn', or a function (in_channels, out_channels) "
                f"that returns a new torch module, not {model!r}."
            )
    if not models:
        raise FairGraphError("Choose at least one backbone, such as 'gcn'.")
    return models


def baseline_keys(baselines: str | Iterable[str]) -> list[str]:
    names = [baselines] if isinstance(baselines, str) else baselines
    return list(dict.fromkeys(_known_key("baseline", name, BASELINES) for name in names))


def _known_key(kind: str, name: str, known: Mapping[str, str]) -> str:
    for key, shown in known.items():
        if str(name).strip().casefold() in (key, shown.casefold()):
            return key
    raise unknown_name(kind, name, known)


def _free_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} {number}" for number in count(2))
    return name if name not in taken else next(each for each in numbered if each not in taken)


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


def _each_backbone(backbones: object) -> Iterator[tuple[str, object]]:
    if isinstance(backbones, Mapping):
        yield from ((str(name), model) for name, model in backbones.items())
    elif isinstance(backbones, Iterable) and not isinstance(backbones, str):
        for each in backbones:
            yield from _each_backbone(each)
    else:
        yield "", backbones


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
