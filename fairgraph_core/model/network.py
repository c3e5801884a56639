"""A trained network as plain arrays, which scores any graph without torch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from fairgraph_core.graph import BINARY, CLASSES, UNKNOWN, AttributedGraph
from fairgraph_core.graph.encoding import Channels, Encoder
from fairgraph_core.graph.own_data import own_features
from fairgraph_core.graph.propagation import Operator, strengths_of

OPERATORS: dict[str, Callable[..., Operator]] = {
    "gcn": Operator.normalised,
    "sage": Operator.mean,
    "gin": Operator.scaled_sum,
}
"""How each backbone aggregates, where that is linear and has nothing to learn."""

_ATTENTION_SLOPE = 0.2


@dataclass(frozen=True, eq=False)
class Inputs:
    """A graph as a network sees it.

    Attributes:
        groups: For the baselines and the user's own training. −1 where they must not be told.
        own_x: Gives the user's own `x`, where the graph came from one.
    """

    channels: Channels
    weights: sparse.csr_array
    groups: np.ndarray
    own_x: Callable[[], np.ndarray] | None = None
    _first_hops: dict[Any, tuple[Operator, np.ndarray]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, graph: AttributedGraph, encoder: Encoder, with_groups: bool = True) -> Inputs:
        groups = graph.group_codes if with_groups else np.full(graph.node_count, UNKNOWN)
        own_x = partial(own_features, graph, encoder.fills) if graph.x_columns else None
        return cls(encoder.encode(graph.attributes), graph.weights, groups, own_x)

    @property
    def is_weighted(self) -> bool:
        return bool((self.weights.data != 1).any())

    def first_hop(self, backbone: str, scale: float | None) -> tuple[Operator, np.ndarray]:
        """A backbone's operator, and the channels after it. All its networks share them."""
        if (backbone, scale) not in self._first_hops:
            made = OPERATORS[backbone](self.weights, *[scale] * (scale is not None)).exactly()
            self._first_hops[backbone, scale] = made, made @ self.channels.values
        return self._first_hops[backbone, scale]


@dataclass(frozen=True, eq=False)
class Layers:
    """A built-in backbone's weights. It computes what the layers in `stock.py` do.

    Attributes:
        hops: With 1, the last layer reads no neighbours.
        arrays: By layer and part, such as "first.weight".
        scale: GIN's constant, from the graph that it was trained on.
    """

    backbone: str
    hops: int
    arrays: Mapping[str, np.ndarray]
    scale: float | None = None

    def __call__(self, inputs: Inputs) -> np.ndarray:
        hidden = self._layer("first", inputs.channels.values, inputs).clip(0)
        if "inner.weight" in self.arrays:
            hidden = self._layer("inner", hidden, None).clip(0)
        return self._layer("last", hidden, inputs if self.hops == 2 else None)

    def _layer(self, name: str, values: np.ndarray, inputs: Inputs | None) -> np.ndarray:
        # In double precision, since the rounding of a product depends on the size of the batch.
        part = {
            key.partition(".")[2]: each.astype(np.float64)
            for key, each in self.arrays.items()
            if key.startswith(name)
        }
        if inputs is None or self.backbone == "mlp":
            result = values @ part["weight"].T
        elif self.backbone == "gat":
            result = _attend(values @ part["weight"].T, inputs.weights, part)
        else:
            operator, spread = inputs.first_hop(self.backbone, self.scale)
            is_first = name == "first"
            result = (
                spread @ part["weight"].T if is_first else operator @ (values @ part["weight"].T)
            )
        return result + part["bias"] + (values @ part["own"].T if "own" in part else 0)


Member = Callable[[Inputs], np.ndarray]
"""From a graph to logits, as nodes × outputs: `Layers`, or a model of the user's own."""


@dataclass(frozen=True, eq=False)
class Network:
    """A weighted sum of trained members' logits. Training gives one member, and a search blends.

    For a label that is a score, `factors` and `offset` give it back its units.
    """

    members: tuple[Member, ...]
    factors: tuple[float, ...] = (1.0,)
    offset: float = 0.0
    task: str = BINARY

    @classmethod
    def blend(cls, parts: Iterable[tuple[float, Network]], offset: float) -> Network:
        """Of networks that each have one member."""
        shares, networks = zip(*((float(share), of) for share, of in parts if share), strict=True)
        return cls(tuple(each.members[0] for each in networks), shares, float(offset))

    @property
    def layers(self) -> list[Layers] | None:
        """The members, unless one is the user's own, which cannot be saved or exported."""
        built_in = [each for each in self.members if isinstance(each, Layers)]
        return built_in if len(built_in) == len(self.members) else None

    def logits(self, inputs: Inputs) -> np.ndarray:
        parts = (factor * of(inputs) for factor, of in zip(self.factors, self.members, strict=True))
        total = self.offset + np.sum(list(parts), axis=0)
        return total if self.task == CLASSES else total[:, 0]

    def scores(self, inputs: Inputs) -> np.ndarray:
        """Each node's probability, its row of them for several classes, or its predicted score."""
        logits = self.logits(inputs)
        if self.task == CLASSES:
            return softmax(logits, axis=1)
        return expit(logits) if self.task == BINARY else logits


def _attend(
    values: np.ndarray, weights: sparse.csr_array, part: Mapping[str, np.ndarray]
) -> np.ndarray:
    """GAT's mean over a node and its neighbours. An edge's feature is the log of its share."""
    degrees, nodes = np.diff(weights.indptr), np.arange(len(values))
    rows = np.repeat(nodes, degrees)
    targets, sources = np.append(rows, nodes), np.append(weights.indices, nodes)
    energies = (values @ part["source"].ravel())[sources] + (values @ part["target"].ravel())[
        targets
    ]
    if "edge" in part:
        shares = np.log(weights.data / strengths_of(weights)[rows])
        of_loops = np.bincount(rows, shares, len(nodes)) / degrees.clip(1)
        energies += np.append(shares, of_loops) * (part["edge"].ravel() @ part["edge_weight"])
    energies = np.maximum(energies, _ATTENTION_SLOPE * energies)
    highest = np.full(len(nodes), -np.inf)
    np.maximum.at(highest, targets, energies)
    attention = sparse.coo_array((np.exp(energies - highest[targets]), (targets, sources)))
    return attention @ values / attention.sum(axis=1)[:, None]
