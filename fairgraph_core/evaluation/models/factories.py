"""Training any module that is called as `model(x, edge_index)`, one fold after another."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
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
    probabilities,
)
from fairgraph_core.evaluation.variants import Factory

# Two columns suit a model that ends in log_softmax as well as one that returns logits.
_OUT_CHANNELS = 2
_GLOBAL_GENERATOR = RLock()


def train_factory(exercise: Exercise, factory: Factory, progress: Progress | None) -> Predict:
    """Train a new model from `factory` for each run, and keep it as at its best epoch."""
    x, edge_index = _inputs(exercise)
    runs, models = len(exercise.folds.starts), []
    trained: set[Tensor] = set()
    for run in range(runs):
        with seeded(run_seed(exercise, run), exercise.device):
            model = _new_model(factory, x.shape[1], trained).to(exercise.device)
            epochs = _epochs(exercise, run, model, x, edge_index)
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
            return probabilities(torch.cat([_logits(model, *inputs) for model in models]))

    return predict


def run_seed(exercise: Exercise, run: int) -> int:
    start = exercise.folds.starts[run]
    return int(np.random.SeedSequence(exercise.seed).generate_state(start + 1)[start])


def _inputs(exercise: Exercise) -> tuple[Tensor, Tensor]:
    edge_index = torch.as_tensor(np.stack(exercise.adjacency.nonzero()), device=exercise.device)
    return exercise.tensor(exercise.channels.values), edge_index.long()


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


def _new_model(factory: Factory, in_channels: int, trained: set[Tensor]) -> nn.Module:
    remedy = "Give a function (in_channels, out_channels) that returns a new torch module"
    if isinstance(factory, nn.Module):
        raise FairGraphError(f"Each fold needs its own model, so one will not do. {remedy}.")
    with explained(f"The backbone could not be made. {remedy}"):
        model = factory(in_channels, _OUT_CHANNELS)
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


def _epochs(
    exercise: Exercise, run: int, model: nn.Module, x: Tensor, edge_index: Tensor
) -> Epochs:
    label_losses, optimiser = exercise.label_losses(slice(run, run + 1)), None
    while True:
        with torch.no_grad():
            logits = _logits(model.eval(), x, edge_index)
        yield label_losses(logits)[1]
        # A lazy layer has no weights to optimise until its first call.
        optimiser = optimiser or Adam(model.parameters(), exercise.protocol)
        training, _ = label_losses(_logits(model.train(), x, edge_index))
        with explained("The backbone's output must have a gradient"):
            optimiser.descend(training)


def _logits(model: nn.Module, x: Tensor, edge_index: Tensor) -> Tensor:
    with explained("The backbone must work when called as model(x, edge_index)"):
        output = model(x, edge_index)
    shape = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
    if shape == (len(x), 2):
        return (output[:, 1] - output[:, 0])[None]
    if shape in ((len(x),), (len(x), 1)):
        return output.reshape(1, -1)
    raise FairGraphError(
        f"The backbone returned {shape}. It must return a tensor with one or two logits for each "
        f"of the {len(x):,} nodes."
    )
