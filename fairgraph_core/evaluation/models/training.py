"""The training loop that every model shares: Adam, and the epoch picked on validation loss."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from scipy import sparse
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import softplus

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.folds import Folds
from fairgraph_core.evaluation.models.backbones import Backbone, View
from fairgraph_core.evaluation.protocol import TrainingProtocol
from fairgraph_core.graph.encoding import Channels

Epochs = Iterator[Tensor]
"""Each run's validation loss, before training and after each epoch."""


@dataclass(frozen=True)
class Exercise:
    """What one model is trained on, or scores, and how and where."""

    channels: Channels
    adjacency: sparse.csr_array
    groups: np.ndarray
    folds: Folds
    protocol: TrainingProtocol
    seed: int
    device: torch.device

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(np.ascontiguousarray(values, dtype=np.float32), device=self.device)

    def backbone(self, name: str) -> Backbone:
        model = Backbone(name, self.channels.names, self.protocol, self.folds.starts, self.seed)
        return model.to(self.device)

    def view(self, model: Backbone) -> View:
        return model.view(self.tensor(self.channels.values.T), self.adjacency)

    def label_losses(self, runs: slice = slice(None)) -> Callable[[Tensor], tuple[Tensor, Tensor]]:
        """A function from logits to each run's cross-entropy, in training and in validation."""
        signs = self.tensor(np.where(self.folds.labels == 1, -1, 1))
        training = self.tensor(self.folds.training[runs])
        validation = self.tensor(self.folds.validation[runs])

        def losses(logits: Tensor) -> tuple[Tensor, Tensor]:
            each = softplus(logits * signs)
            return (each * training).sum(1), (each.detach() * validation).sum(1)

        return losses


Predict = Callable[[Exercise], np.ndarray]
"""A trained model: from any graph with its channels to probabilities, as runs × nodes."""
Teach = Callable[[Exercise, Backbone], Epochs]


class Adam(torch.optim.Adam):
    def __init__(self, parameters: Iterable[Tensor], protocol: TrainingProtocol) -> None:
        self.weights = [each for each in parameters if each.requires_grad]
        super().__init__(
            self.weights, protocol.learning_rate, weight_decay=protocol.weight_decay, fused=True
        )

    def descend(self, losses: Tensor) -> None:
        """Take one step. Runs share no weights, so the sum of their losses trains each alone."""
        self.zero_grad()
        losses.sum().backward(inputs=self.weights)
        self.step()


def plain_epochs(exercise: Exercise, model: Backbone) -> Epochs:
    """Train a fused backbone on the labels alone."""
    view, label_losses = exercise.view(model), exercise.label_losses()
    optimiser = Adam(model.parameters(), exercise.protocol)
    while True:
        training, validation = label_losses(model(view))
        yield validation
        optimiser.descend(training)


def train_fused(
    exercise: Exercise, backbone: str, teach: Teach, progress: Progress | None
) -> Predict:
    """Train all runs in one pass, and keep each one's weights from its own best epoch."""
    model, best = exercise.backbone(backbone), dict[Tensor, Tensor]()
    for improved in improvements(teach(exercise, model), exercise.protocol, progress):
        for weight in model.parameters():
            best.setdefault(weight, weight.detach().clone())[improved] = weight.detach()[improved]
    for trained, values in best.items():
        trained.data = values
    return torch.no_grad()(lambda scene: probabilities(model(scene.view(model))))


def improvements(
    epochs: Epochs, protocol: TrainingProtocol, progress: Progress | None
) -> Iterator[Tensor]:
    """After each epoch, which runs have their least validation loss so far."""
    least = torch.full_like(next(epochs), torch.inf)
    waited = torch.zeros_like(least)
    for epoch, validation in enumerate(islice(epochs, protocol.epochs), start=1):
        # A run that is out of patience stays so, however long the others go on.
        improved = (validation < least) & (waited < protocol.patience)
        least = torch.where(improved, validation, least)
        waited = torch.where(improved, 0, waited + 1)
        yield improved
        report(progress, epoch / protocol.epochs, f"epoch {epoch}")
        if waited.min() >= protocol.patience:
            break
    if not least.isfinite().all():
        raise FairGraphError(
            "Training gave predictions that are not numbers. Lower the learning rate, "
            "or check the model if it is your own."
        )


def probabilities(logits: Tensor) -> np.ndarray:
    return expit(logits.cpu().numpy().astype(np.float64))
