"""Training whichever kind of backbone was asked for."""

from collections.abc import Mapping

import torch
from torch import nn

from fairgraph_core._utils.devices import LONG_STEPS_FROM, torch_threads_for
from fairgraph_core._utils.progress import Progress, Step, portion, report
from fairgraph_core._utils.threads import CORES, map_reporting
from fairgraph_core.graph.propagation import sum_scale
from fairgraph_core.model.backbones import Backbone, OwnLoop
from fairgraph_core.model.network import Layers, Network
from fairgraph_core.model.training.factories import train_factory
from fairgraph_core.model.training.fused import FUSED
from fairgraph_core.model.training.loop import Teach, TrainingSet, plain_epochs, train_fused


def train_backbones(
    data: TrainingSet, titled: Mapping[str, Backbone], progress: Progress | None, teach: Teach
) -> list[list[Network]]:
    """`train_networks` for each. Those that would keep to one core train side by side."""

    def train(title: str, own: Progress | None) -> list[Network]:
        def told(step: Step) -> None:
            report(own, step.fraction, f"{title}: {step.message}", **step.figures)

        return train_networks(data, titled[title], told, teach)

    count = len(titled)
    are_fused = data.protocol.fused and all(each in FUSED for each in titled.values())
    is_serial = data.device.type == "cpu" and len(data.folds.labels) < LONG_STEPS_FROM
    if are_fused and is_serial and teach is plain_epochs and min(count, CORES) > 1:
        return map_reporting(train, list(titled), progress)
    return [
        train(title, portion(progress, done / count, (done + 1) / count))
        for done, title in enumerate(titled)
    ]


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
