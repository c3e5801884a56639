"""Training any module that is called as `model(x, edge_index)`, one fold after another."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from inspect import signature
from threading import RLock

import numpy as np
import torch
from torch import Tensor, nn

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.models.training import (
    Adam,
    Epochs,
    Exercise,
    Predict,
    improvements,
)
from fairgraph_core.evaluation.variants import Factory
from fairgraph_core.graph.ties import arcs

# Two columns suit a model that ends in log_softmax as well as one that returns logits.
_OUT_CHANNELS = 2
Inputs = tuple[Tensor, Tensor, Tensor | None]
_GLOBAL_GENERATOR = RLock()


def train_factory(exercise: Exercise, factory: Factory, progress: Progress | None) -> Predict:
    """Train a new model from `factory` for each run, and keep it as at its best epoch."""
    inputs, folds = _inputs(exercise), exercise.folds
    channels = inputs[0].shape[1], folds.classes or (_OUT_CHANNELS if folds.truths is None else 1)
    runs, models = len(exercise.folds.starts), []
    trained: set[Tensor] = set()
    for run in range(runs):
        with seeded(run_seed(exercise, run), exercise.device):
            model = _new_model(factory, channels, trained).to(exercise.device)
            epochs = _epochs(exercise, run, model, inputs)
            part = portion(progress, run / runs, (run + 1) / runs)
            for improved in improvements(epochs, exercise.protocol, part):
                if improved.item():
                    best = deepcopy(model.state_dict())
        model.load_state_dict(best)
        trained.update(model.parameters())
        models.append(model.eval())

    @torch.no_grad()
    def predict(scene: Exercise) -> np.ndarray:
        inputs = _inputs(scene)
        with seeded(exercise.seed, exercise.device):
            return exercise.predictions(
                torch.cat([_logits(m, inputs, folds.classes) for m in models])
            )

    return predict


def run_seed(exercise: Exercise, run: int) -> int:
    start = exercise.folds.starts[run]
    return int(np.random.SeedSequence(exercise.seed).generate_state(start + 1)[start])


def _inputs(exercise: Exercise) -> Inputs:
    ends, weights = arcs(exercise.weights)
    x, edge_index = exercise.tensor(exercise.channels.values), torch.from_numpy(ends)
    return x, edge_index.to(x.device), None if weights is None else exercise.tensor(weights.copy())


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's global generators, which initialisation and dropout use, and restore them."""
    cards = []
    if device.type == "cuda":
        cards = [torch.cuda.current_device() if device.index is None else device.index]
    with _GLOBAL_GENERATOR, torch.random.fork_rng(cards, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        for card in cards:
            torch.cuda.default_generators[card].manual_seed(seed)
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


def _epochs(exercise: Exercise, run: int, model: nn.Module, inputs: Inputs) -> Epochs:
    label_losses, optimiser = exercise.label_losses(slice(run, run + 1)), None
    while True:
        with torch.no_grad():
            logits = _logits(model.eval(), inputs, exercise.folds.classes)
        yield label_losses(logits)[1]
        # A lazy layer has no weights to optimise until its first call.
        optimiser = optimiser or Adam(model.parameters(), exercise.protocol)
        training, _ = label_losses(_logits(model.train(), inputs, exercise.folds.classes))
        with explained("The backbone's output must have a gradient"):
            optimiser.descend(training)


def _logits(model: nn.Module, inputs: Inputs, classes: int | None) -> Tensor:
    x, edge_index, weights = inputs
    weighted = weights is not None and "edge_weight" in signature(model.forward).parameters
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
