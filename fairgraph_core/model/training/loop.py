"""The training loop that every model shares: Adam, and the epoch picked on validation loss."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus
from torch.optim.adam import adam

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, CLASSES, SCORE
from fairgraph_core.model.folds import Folds
from fairgraph_core.model.network import Inputs, Member, Network
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.model.training.fused import Backbone, View

Epochs = Iterator[Tensor]
"""Each run's validation loss, before training and after each epoch."""


@dataclass(frozen=True)
class TrainingSet:
    """What some runs of one backbone are trained on, and how and where."""

    inputs: Inputs
    folds: Folds
    protocol: TrainingProtocol
    seed: int
    device: torch.device

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(np.ascontiguousarray(values, dtype=np.float32), device=self.device)

    def backbone(self, name: str) -> Backbone:
        model = Backbone(
            name, self.inputs.channels.names, self.protocol, self.folds.starts, self.seed,
            self.folds.classes or 1,
        )  # fmt: skip
        return model.to(self.device)

    def view(self, model: Backbone, read: np.ndarray | None = None) -> View:
        return model.view(self.tensor(self.inputs.channels.values.T), self.inputs.weights, read)

    def label_losses(self, runs: slice = slice(None)) -> Callable[[Tensor], tuple[Tensor, Tensor]]:
        """A function from logits to each run's loss, in training and in validation."""
        loss = self._node_loss(runs)
        training = self.tensor(self.folds.training[runs])
        validation = self.tensor(self.folds.validation[runs])

        def losses(logits: Tensor) -> tuple[Tensor, Tensor]:
            each = loss(logits)
            return (each * training).sum(1), (each.detach() * validation).sum(1)

        return losses

    def network(self, run: int, member: Member) -> Network:
        """A run's trained member, with what its logits stand for."""
        if self.folds.truths is None:
            return Network((member,), task=CLASSES if self.folds.classes else BINARY)
        centres, units = self._scales(self.folds.truths)
        return Network((member,), (units[run].item(),), centres[run].item(), SCORE)

    def _node_loss(self, runs: slice) -> Callable[[Tensor], Tensor]:
        """Cross-entropy, or for a score the squared error in standard deviations."""
        folds = self.folds
        if folds.truths is not None:
            centres, units = self._scales(folds.truths)
            targets = self.tensor(np.nan_to_num((folds.truths - centres) / units)[runs])
            return lambda logits: (logits - targets).square()
        if folds.classes is not None:
            true = self.tensor(folds.labels[:, None] == np.arange(folds.classes))
            return lambda logits: logits.logsumexp(2) - (logits * true).sum(2)
        signs = self.tensor(np.where(folds.labels == 1, -1, 1))
        return lambda logits: softplus(logits * signs)

    def _scales(self, truths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each run's mean and spread of the scores that it trains on."""
        trained = [truths[weights > 0] for weights in self.folds.training]
        scales = np.array([[each.mean(), each.std() or 1] for each in trained])
        return scales[:, :1], scales[:, 1:]


Teach = Callable[[TrainingSet, Backbone], Epochs]


class Adam:
    """Torch's own Adam step. Its class form imports a compiler, which takes seconds."""

    def __init__(self, parameters: Iterable[Tensor], protocol: TrainingProtocol) -> None:
        self.protocol = protocol
        self.weights = [each for each in parameters if each.requires_grad]
        self.states = [
            (torch.zeros_like(each), torch.zeros_like(each), torch.zeros((), device=each.device))
            for each in self.weights
        ]

    def descend(self, losses: Tensor) -> None:
        """Take one step. Runs share no weights, so the sum of their losses trains each alone."""
        found = torch.autograd.grad(losses.sum(), self.weights, allow_unused=True)
        used = (
            (weight, gradient.contiguous(), *state)
            for weight, gradient, state in zip(self.weights, found, self.states, strict=True)
            if gradient is not None
        )
        weights, gradients, means, squares, steps = map(list, zip(*used, strict=True))
        with torch.no_grad():
            adam(
                weights, gradients, means, squares, [], steps, fused=True, amsgrad=False,
                beta1=0.9, beta2=0.999, eps=1e-8, lr=self.protocol.learning_rate,
                weight_decay=self.protocol.weight_decay, maximize=False,
            )  # fmt: skip


def plain_epochs(data: TrainingSet, model: Backbone) -> Epochs:
    """Train a fused backbone on the labels alone."""
    labelled = (data.folds.training + data.folds.validation).any(axis=0)
    view, label_losses = data.view(model, labelled), data.label_losses()
    optimiser = Adam(model.parameters(), data.protocol)
    while True:
        training, validation = label_losses(model(view))
        yield validation
        optimiser.descend(training)


def train_fused(
    data: TrainingSet, backbone: str, teach: Teach, progress: Progress | None
) -> list[Network]:
    """Train all runs in one pass, and keep each one's weights from its own best epoch."""
    model, best = data.backbone(backbone), dict[Tensor, Tensor]()
    weights = list(model.parameters())
    for improved in improvements(teach(data, model), data.protocol, progress):
        everyone = bool(improved.all())
        for weight in weights:
            if everyone or weight not in best:
                best[weight] = weight.detach().clone()
            else:
                best[weight][improved] = weight.detach()[improved]
    for trained, values in best.items():
        trained.data = values
    runs = range(len(data.folds.starts))
    return [data.network(run, model.trained(run, data.inputs.weights)) for run in runs]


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
