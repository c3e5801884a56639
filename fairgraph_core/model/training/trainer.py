"""Training whichever kind of backbone was asked for."""

import torch
from torch import nn

from fairgraph_core._utils.devices import torch_threads_for
from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.graph.propagation import sum_scale
from fairgraph_core.model.backbones import Backbone, OwnLoop
from fairgraph_core.model.network import Layers, Network
from fairgraph_core.model.training.factories import train_factory
from fairgraph_core.model.training.fused import FUSED
from fairgraph_core.model.training.loop import Teach, TrainingSet, plain_epochs, train_fused


@torch.enable_grad()
def train_networks(
    data: TrainingSet, backbone: Backbone, progress: Progress | None, teach: Teach = plain_epochs
) -> list[Network]:
    """One for each run. torch-geometric takes seconds to import, so only its users do."""
    report(progress, 0.0, "starting")
    if isinstance(backbone, OwnLoop):
        from fairgraph_core.model.training.own_loop import train_own

        return train_own(data, backbone, progress)
    if not isinstance(backbone, str):
        return train_factory(data, backbone, progress)
    if backbone in FUSED and (data.protocol.fused or teach is not plain_epochs):
        with torch_threads_for(len(data.folds.labels)):
            return train_fused(data, backbone, teach, progress)
    return _train_stock(data, backbone, progress)


def _train_stock(data: TrainingSet, backbone: str, progress: Progress | None) -> list[Network]:
    from fairgraph_core.model import stock

    hops, weighted = data.protocol.layers, data.inputs.is_weighted
    scale = sum_scale(data.inputs.weights) if backbone == "gin" else None
    named: dict[nn.Module, dict[str, nn.Parameter]] = {}

    def new_module(inputs: int, _: int) -> nn.Module:
        sizes = inputs, data.protocol.hidden, data.folds.classes or 1
        steps, weights = stock.member_steps(backbone, sizes, hops, weighted, scale)
        named[module := stock.chain(steps, weighted)] = weights
        return module

    def as_layers(module: nn.Module) -> Layers:
        arrays = {name: each.detach().cpu().numpy() for name, each in named[module].items()}
        return Layers(backbone, hops, arrays, scale)

    return train_factory(data, new_module, progress, as_layers)
