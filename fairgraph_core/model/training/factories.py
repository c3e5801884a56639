"""Training any module that is called as `model(x, edge_index)`, one fold after another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from inspect import signature
from threading import RLock

import numpy as np
import torch
from torch import Tensor, nn

from fairgraph_core._utils.devices import to_numpy
from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.propagation import sum_scale
from fairgraph_core.graph.ties import arcs
from fairgraph_core.model.backbones import Factory
from fairgraph_core.model.network import Inputs, Layers, Member, Network
from fairgraph_core.model.training.autograd import Adam, label_losses
from fairgraph_core.model.training.data import Epochs, TrainingSet, improvements

# Two columns suit a model that ends in log_softmax as well as one that returns logits.
_OUT_CHANNELS = 2
Tensors = tuple[Tensor, Tensor, Tensor | None]
_GLOBAL_GENERATOR = RLock()


@torch.enable_grad()
def train_factory(
    data: TrainingSet,
    factory: Factory,
    progress: Progress | None,
    as_member: Callable[[nn.Module], Member] | None = None,
) -> list[Network]:
    """Train a new model from `factory` for each run, and keep it as at its best epoch."""
    inputs, folds = _tensors(data.inputs, data.device), data.folds
    channels = inputs[0].shape[1], folds.classes or (_OUT_CHANNELS if folds.truths is None else 1)
    runs, networks = len(data.folds.starts), []
    trained: set[Tensor] = set()
    for run in range(runs):
        with seeded(run_seed(data, run), data.device):
            model = _new_model(factory, channels, trained).to(data.device)
            epochs = _epochs(data, run, model, inputs)
            part = portion(progress, run / runs, (run + 1) / runs)
            for improved in improvements(epochs, data.protocol, part):
                if improved.item():
                    best = deepcopy(model.state_dict())
        model.load_state_dict(best)
        trained.update(model.parameters())
        own = partial(_own_logits, model.eval(), folds.classes, data.seed, data.device)
        networks.append(data.network(run, as_member(model) if as_member else own))
    return networks


def train_stock(data: TrainingSet, backbone: str, progress: Progress | None) -> list[Network]:
    """Train torch-geometric's own layers, and keep their weights as plain arrays."""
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
        arrays = {name: to_numpy(each) for name, each in named[module].items()}
        return Layers(backbone, hops, arrays, scale)

    return train_factory(data, new_module, progress, as_layers)


@torch.no_grad()
def _own_logits(
    model: nn.Module, classes: int | None, seed: int, device: str, inputs: Inputs
) -> np.ndarray:
    with seeded(seed, device):
        logits = _logits(model, _tensors(inputs, device), classes)
    return to_numpy(logits).astype(np.float64).reshape(logits.shape[1], -1)


def run_seed(data: TrainingSet, run: int) -> int:
    start = data.folds.starts[run]
    return int(np.random.SeedSequence(data.seed).generate_state(start + 1)[start])


def _tensors(inputs: Inputs, device: str) -> Tensors:
    ends, weights = arcs(inputs.weights)
    x, edge_index = (torch.tensor(each, device=device) for each in (inputs.channels.values, ends))
    return x, edge_index, None if weights is None else torch.tensor(weights, device=device)


@contextmanager
def seeded(seed: int, device: str) -> Iterator[None]:
    """Seed torch's global generators, which initialisation and dropout use, and restore them."""
    gpus, chosen = [], torch.device(device)
    if chosen.type == "cuda":
        gpus = [torch.cuda.current_device() if chosen.index is None else chosen.index]
    with _GLOBAL_GENERATOR, torch.random.fork_rng(gpus, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            torch.cuda.default_generators[gpu].manual_seed(seed)
        yield


@contextmanager
def explained(failure: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The user's own code may raise anything.
        raise FairGraphError(f"{failure}. It raised {type(error).__name__}: {error}") from error


def _new_model(factory: Factory, channels: tuple[int, int], trained: set[Tensor]) -> nn.Module:
    remedy = "Give a function (in_channels, out_channels) that returns a new torch module"
    if isinstance(factory, nn.Module):
        raise FairGraphError(f"Each fold needs its own model, so one will not do. {remedy}.")
    with explained(f"The backbone could not be made. {remedy}"):
        model = factory(*channels)
    if not isinstance(model, nn.Module):
        raise FairGraphError(f"The backbone's function returned {type(model).__name__}. {remedy}.")
    weights = {each for each in model.parameters() if each.requires_grad}
    if not weights:
        raise FairGraphError(f"The backbone has no weights to train. {remedy} with some.")
    if weights & trained:
        raise FairGraphError(
            f"The backbone's function reused weights, which have seen the test labels. {remedy}."
        )
    return model


def _epochs(data: TrainingSet, run: int, model: nn.Module, inputs: Tensors) -> Epochs:
    losses, optimiser = label_losses(data, slice(run, run + 1)), None
    while True:
        with torch.no_grad():
            logits = _logits(model.eval(), inputs, data.folds.classes)
        yield losses(logits)[1]
        # A lazy layer has no weights to optimise until its first call.
        optimiser = optimiser or Adam(model.parameters(), data.protocol)
        training, _ = losses(_logits(model.train(), inputs, data.folds.classes))
        with explained("The backbone's output must have a gradient"):
            optimiser.descend(training)


def _logits(model: nn.Module, inputs: Tensors, classes: int | None) -> Tensor:
    x, edge_index, weights = inputs
    # torch-geometric's Sequential keeps its arguments' names apart from its `forward`.
    listed = getattr(getattr(model, "signature", None), "param_dict", ())
    weighted = weights is not None and "edge_weight" in (
        *signature(model.forward).parameters,
        *listed,
    )
    with explained("The backbone must work when called as model(x, edge_index)"):
        output = model(x, edge_index, **{"edge_weight": weights} if weighted else {})
    shape = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
    if shape == (len(x), classes):
        return output[None]
    if shape == (len(x), 2) and classes is None:
        return (output[:, 1] - output[:, 0])[None]
    if shape in ((len(x),), (len(x), 1)) and classes is None:
        return output.reshape(1, -1)
    raise FairGraphError(
        f"The backbone returned {shape}. It must return a tensor with {classes or 'one or two'} "
        f"logits for each of the {len(x):,} nodes."
    )
