"""The fused backbones under autograd, for the baselines that change a model's loss and layers."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from fairgraph_core._utils.devices import CPU, Array, torch_threads_for
from fairgraph_core._utils.progress import Progress
from fairgraph_core.model.network import Network
from fairgraph_core.model.training.aggregation import Aggregation
from fairgraph_core.model.training.autograd import tensor
from fairgraph_core.model.training.data import Epochs, TrainingSet, best_weights
from fairgraph_core.model.training.fused import (
    as_networks,
    initial_parameters,
    layer_names,
    prepared,
)

_BLOCK_NODES = 4096  # On a processor, this many nodes' hidden units stay in the cache.


class View(NamedTuple):
    """A graph as a backbone sees it: the first layer's input, and the second one's aggregation."""

    inputs: Tensor
    aggregation: Aggregation | None


class Linears(nn.Module):
    """One linear layer for each run."""

    def __init__(self, weight: np.ndarray) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.tensor(weight))
        self.bias = nn.Parameter(torch.zeros(*weight.shape[:2], 1))

    def forward(self, values: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, self.weight, values.expand(len(self.weight), -1, -1))


class Head(Linears):
    """The last layer: from the hidden units to a logit for each run and node."""

    def __init__(self, weight: np.ndarray) -> None:
        super().__init__(weight)
        self.bias = nn.Parameter(torch.zeros(len(weight), 1))

    def read(self, hidden: list[Tensor], view: View) -> Tensor:
        projected, *own = torch.cat([torch.bmm(self.weight, each) for each in hidden], 2).unbind(1)
        if view.aggregation is not None:
            projected = Aggregate.apply(projected, view.aggregation)
        return sum(own, projected + self.bias)


class Backbone(nn.Module):
    """One backbone for a yes-or-no label, with separate weights for each run."""

    def __init__(self, data: TrainingSet, name: str) -> None:
        super().__init__()
        self.data, self.name, initial = data, name, initial_parameters(data, name)
        *hidden, last = (initial[f"{layer}.weight"] for layer in layer_names(name))
        self.layers, self.head = nn.ModuleList(map(Linears, hidden)), Head(last)
        self.values = tensor(data.inputs.channels.values.T, data.device)
        self.to(data.device)

    def view(self, values: Tensor, weights: sparse.csr_array) -> View:
        """Prepare attributes, given as channels × nodes, and their graph."""
        native = _native(values, self.data.device)
        inputs, aggregation = prepared(self.name, native, weights, self.data)
        return View(torch.as_tensor(inputs), aggregation)

    def embed(self, inputs: Tensor) -> Tensor:
        for layer in self.layers:
            inputs = layer(inputs).relu_()
        return inputs

    def embed_in_blocks(self, view: View) -> list[Tensor]:
        size = _BLOCK_NODES if self.data.device == CPU else view.inputs.shape[1]
        return [self.embed(block) for block in view.inputs.split(size, dim=1)]

    def forward(self, view: View) -> Tensor:
        return self.head.read(self.embed_in_blocks(view), view)

    def named(self) -> dict[str, Tensor]:
        """The weights as they stand, laid out as the initial ones are."""
        return {
            f"{name}.{part}": getattr(layer, part)
            for name, layer in zip(layer_names(self.name), [*self.layers, self.head], strict=True)
            for part in ("weight", "bias")
        }


@torch.enable_grad()
def train_backbone(
    teach: Callable[[TrainingSet, Backbone], Epochs],
    data: TrainingSet,
    backbone: str,
    progress: Progress | None,
) -> list[Network]:
    """Train all runs in one pass."""
    model = Backbone(data, backbone)
    with torch_threads_for(len(data.folds.labels)):
        best = best_weights(teach(data, model), model.named, data.protocol, progress)
    return as_networks(data, backbone, best)


class Aggregate(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, aggregation: Aggregation) -> Tensor:
        context.aggregation = aggregation
        return torch.as_tensor(aggregation.forwards(_native(values, aggregation.device)))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        aggregation = context.aggregation
        return torch.as_tensor(aggregation.backwards(_native(gradient, aggregation.device))), None


def _native(values: Tensor, device: str) -> Array:
    """The same memory, as the kind of array that its device computes on."""
    return values.detach().contiguous().numpy() if device == CPU else values.detach()
