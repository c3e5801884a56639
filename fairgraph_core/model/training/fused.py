"""GCN, GraphSAGE, GIN and an MLP, fused so that all folds train in one pass.

They compute what the stock layers in `model/stock.py` do. Tensors are runs × channels × nodes.
The first layer's aggregation of the constant input is done once, and the second one's after the
projection to a single logit, so an epoch costs two sparse products of one column per run.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from zlib import crc32

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from fairgraph_core._utils.arrays import with_entries
from fairgraph_core.graph.propagation import sum_scale
from fairgraph_core.model.network import OPERATORS, Layers
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.model.training.aggregation import Aggregation

# On a processor, hidden units are made this many nodes at a time. Blocks stay in the cache and
# reuse their memory, where one large tensor would be paged in afresh at every step.
_BLOCK_NODES = 4096

Starts = tuple[int, ...]
"""For each run, the number of its initial weights."""


FUSED = (*OPERATORS, "mlp")


@dataclass(frozen=True)
class View:
    """A graph as a backbone sees it: the first layer's input, and the second one's aggregation."""

    inputs: Tensor
    aggregate: Aggregation | None


class Linears(nn.Module):
    """One linear layer for each run, with Glorot's initial weights.

    Each input's weights are drawn from a stream of its own name, so a graph that has lost an
    attribute starts from the same weights on the others.
    """

    def __init__(
        self, name: str, inputs: Sequence[object], outputs: int, starts: Starts, seed: int
    ):
        super().__init__()
        streams = (
            np.random.default_rng([seed, crc32(ascii((name, each)).encode())]) for each in inputs
        )
        drawn = [stream.uniform(-1, 1, (max(starts) + 1, outputs)) for stream in streams]
        weight = np.stack(drawn, axis=2)[list(starts)]
        weight *= np.sqrt(6 / (len(inputs) + outputs))
        self.weight = nn.Parameter(torch.tensor(weight, dtype=torch.float32))
        self.bias = nn.Parameter(torch.zeros(len(starts), outputs, 1))

    def forward(self, values: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, self.weight, values.expand(len(self.weight), -1, -1))


class Head(Linears):
    """The last layer: from the hidden units to a logit for each run, node and any class."""

    def __init__(
        self, name: str, root_weights: bool, hidden: int, starts: Starts, seed: int, logits: int = 1
    ):
        super().__init__(name, range(hidden), (1 + root_weights) * logits, starts, seed)
        self.bias = nn.Parameter(torch.zeros(len(starts), logits))

    def read(self, hidden: list[Tensor], view: View) -> Tensor:
        outputs = torch.cat([torch.bmm(self.weight, each) for each in hidden], 2)
        projected, *own = outputs.split(self.bias.shape[1], dim=1)
        if view.aggregate is not None:
            projected = view.aggregate(projected.flatten(0, 1)).view_as(projected)
        return sum(own, projected + self.bias[:, :, None]).transpose(1, 2).squeeze(2)


class Backbone(nn.Module):
    """One backbone, with separate weights for each run."""

    def __init__(
        self,
        name: str,
        channels: list[str],
        protocol: TrainingProtocol,
        starts: Starts,
        seed: int,
        logits: int = 1,
    ):
        super().__init__()
        self.name, self.two_hops = name, protocol.layers == 2
        self.root_weights = name == "sage" and self.two_hops
        own = [("own", channel) for channel in channels if name == "sage"]
        shape = (protocol.hidden, starts, seed)
        self.layers = nn.ModuleList([Linears("first", [*channels, *own], *shape)])
        if name == "gin":
            self.layers.append(Linears("inner", range(protocol.hidden), *shape))
        self.head = Head("head", self.root_weights, *shape, logits)

    def view(
        self, values: Tensor, weights: sparse.csr_array, read: np.ndarray | None = None
    ) -> View:
        """Prepare attributes, given as channels × nodes, and their graph.

        If only some nodes' logits will be `read`, the others' are left wrong.
        """
        if self.name not in OPERATORS:
            return View(values, None)
        operator = OPERATORS[self.name](weights)
        aggregate = Aggregation(operator, values.device)
        inputs = aggregate(values)
        if self.name == "sage":
            inputs = torch.cat([inputs, values])
        if read is not None and not read.all():
            last = replace(
                operator, weights=with_entries(weights, np.repeat(read, np.diff(weights.indptr)))
            )
            aggregate = Aggregation(last, values.device)
        return View(inputs, aggregate if self.two_hops else None)

    def embed(self, inputs: Tensor) -> Tensor:
        for layer in self.layers:
            inputs = layer(inputs).relu_()
        return inputs

    def embed_in_blocks(self, view: View) -> list[Tensor]:
        blocks = [view.inputs] if view.inputs.is_cuda else view.inputs.split(_BLOCK_NODES, dim=1)
        return [self.embed(block) for block in blocks]

    def forward(self, view: View) -> Tensor:
        return self.head.read(self.embed_in_blocks(view), view)

    def trained(self, run: int, weights: sparse.csr_array) -> Layers:
        """One run's weights as they stand, given the graph that it is trained on."""
        arrays: dict[str, np.ndarray] = {}
        names = ("first", "inner")[: len(self.layers)]
        layers: list[Any] = [*self.layers, self.head]
        for name, layer in zip((*names, "last"), layers, strict=True):
            weight, bias = (
                of[run].detach().cpu().numpy().copy() for of in (layer.weight, layer.bias)
            )
            arrays |= {f"{name}.weight": weight, f"{name}.bias": bias.ravel()}
        if self.name == "sage":
            arrays["first.weight"], arrays["first.own"] = np.hsplit(arrays["first.weight"], 2)
        if self.root_weights:
            arrays["last.weight"], arrays["last.own"] = np.vsplit(arrays["last.weight"], 2)
        scale = sum_scale(weights) if self.name == "gin" else None
        return Layers(self.name, 1 + self.two_hops, arrays, scale)
