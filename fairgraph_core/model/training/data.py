"""What training is given, and the rule by which every model's epoch is picked."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fairgraph_core._utils.devices import Array, to_numpy
from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, CLASSES, SCORE
from fairgraph_core.model.folds import Folds
from fairgraph_core.model.network import Inputs, Member, Network
from fairgraph_core.model.protocol import TrainingProtocol

Epochs = Iterator[Array]
"""Each run's validation loss, before training and after each epoch."""


@dataclass(frozen=True)
class TrainingSet:
    """What some runs of one backbone are trained on, and how and where."""

    inputs: Inputs
    folds: Folds
    protocol: TrainingProtocol
    seed: int
    device: str

    @property
    def labelled(self) -> np.ndarray:
        """The nodes that count in some run's loss."""
        return np.any(self.folds.training + self.folds.validation, axis=0)

    @property
    def targets(self) -> np.ndarray:
        """What the logits should be like, as runs × logits × nodes.

        That is a score in standard deviations, the indicators of several classes, or 1 for a yes.
        """
        folds = self.folds
        if folds.truths is not None:
            centres, units = self._scales(folds.truths)
            targets = np.nan_to_num((folds.truths - centres) / units)[:, None]
        else:
            targets = folds.labels == (np.arange(folds.classes)[:, None] if folds.classes else 1)
        shape = len(folds.starts), folds.classes or 1, len(folds.labels)
        return np.broadcast_to(targets.astype(np.float32), shape)

    def network(self, run: int, member: Member) -> Network:
        """A run's trained member, with what its logits stand for."""
        if self.folds.truths is None:
            return Network((member,), task=CLASSES if self.folds.classes else BINARY)
        centres, units = self._scales(self.folds.truths)
        return Network((member,), (units[run].item(),), centres[run].item(), SCORE)

    def _scales(self, truths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each run's mean and spread of the scores that it trains on."""
        trained = [truths[weights > 0] for weights in self.folds.training]
        scales = np.array([[each.mean(), each.std() or 1] for each in trained])
        return scales[:, :1], scales[:, 1:]


def improvements(
    epochs: Epochs, protocol: TrainingProtocol, progress: Progress | None
) -> Iterator[np.ndarray]:
    """After each epoch, which runs have their least validation loss so far."""
    least = np.full(len(next(epochs)), np.inf)
    waited = np.zeros(len(least))
    for epoch, validation in enumerate(map(to_numpy, islice(epochs, protocol.epochs)), start=1):
        # A run that is out of patience stays so, however long the others go on.
        improved = (validation < least) & (waited < protocol.patience)
        least = np.where(improved, validation, least)
        waited = np.where(improved, 0, waited + 1)
        yield improved
        report(progress, epoch / protocol.epochs, f"epoch {epoch}")
        if waited.min() >= protocol.patience:
            break
    if not np.isfinite(least).all():
        raise FairGraphError(
            "Training gave predictions that are not numbers. Lower the learning rate, "
            "or check the model if it is your own."
        )


def best_weights(
    epochs: Epochs,
    weights: Callable[[], Mapping[str, Array]],
    protocol: TrainingProtocol,
    progress: Progress | None,
) -> dict[str, np.ndarray]:
    """Of runs that train side by side, each one's `weights` as they were at its own best epoch."""
    best = {name: np.empty(each.shape, np.float32) for name, each in weights().items()}
    for improved in filter(np.any, improvements(epochs, protocol, progress)):
        for name, each in weights().items():
            best[name][improved] = to_numpy(each)[improved]
    return best
