"""The training loop that every model shares: Adam, and the epoch picked on validation loss."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import softplus

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.folds import Folds
from fairgraph_core.evaluation.models.backbones import Backbone
from fairgraph_core.evaluation.protocol import TrainingProtocol
from fairgraph_core.graph.encoding import Channels

Epochs = Iterator[tuple[Tensor, Tensor]]
"""Training, an epoch at a time: the logits (runs × nodes) and each run's validation loss."""


@dataclass(frozen=True)
class Exercise:
    """What one model is trained on, how and where."""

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
        return Backbone(name, self.channels.names, self.protocol, self.seed).to(self.device)

    def label_losses(self, runs: slice = slice(None)) -> Callable[[Tensor], tuple[Tensor, Tensor]]:
        """A function from logits to each run's cross-entropy, in training and in validation."""
        signs = self.tensor(np.where(self.folds.labels == 1, -1, 1))
        training = self.tensor(self.folds.training[runs])
        validation = self.tensor(self.folds.validation[runs])

        def losses(logits: Tensor) -> tuple[Tensor, Tensor]:
            each = softplus(logits * signs)
            return (each * training).sum(1), (each.detach() * validation).sum(1)

        return losses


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


def plain_epochs(task: Exercise, backbone: str) -> Epochs:
    """Train a fused backbone on the labels alone."""
    model = task.backbone(backbone)
    view = model.view(task.tensor(task.channels.values.T), task.adjacency)
    label_losses, optimiser = task.label_losses(), Adam(model.parameters(), task.protocol)
    while True:
        logits = model(view)
        training, validation = label_losses(logits)
        yield logits.detach(), validation
        optimiser.descend(training)


def best_logits(
    epochs: Epochs, protocol: TrainingProtocol, progress: Progress | None
) -> np.ndarray:
    """Each run's logits at its epoch of least validation loss, as runs × nodes."""
    best, _ = next(epochs)
    best, least = torch.full_like(best, torch.nan), torch.full_like(best[:, 0], torch.inf)
    waited = torch.zeros_like(least)
    for epoch, (logits, validation) in enumerate(islice(epochs, protocol.epochs), start=1):
        # A run that is out of patience stays so, however long the others go on.
        improved = (validation < least) & (waited < protocol.patience)
        best = torch.where(improved[:, None], logits, best)
        least = torch.where(improved, validation, least)
        waited = torch.where(improved, 0, waited + 1)
        report(progress, epoch / protocol.epochs, f"epoch {epoch}")
        if waited.min() >= protocol.patience:
            break
    if not best.isfinite().all():
        raise FairGraphError(
            "Training gave predictions that are not numbers. Lower the learning rate, "
            "or check the model if it is your own."
        )
    return best.cpu().numpy()
