"""The losses and the optimiser of the models that torch trains."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus
from torch.optim.adam import adam

from fairgraph_core._utils.devices import floats_on
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.model.training.data import TrainingSet


def tensor(values: np.ndarray, device: str) -> Tensor:
    return torch.as_tensor(floats_on(device, values))


def label_losses(
    data: TrainingSet, runs: slice = slice(None)
) -> Callable[[Tensor], tuple[Tensor, Tensor]]:
    """A function from logits, as runs × nodes and any classes, to each run's two losses.

    They are for training and validation: cross-entropy, or for a score the squared error.
    """
    folds = data.folds
    targets, training, validation = (
        tensor(each[runs], data.device) for each in (data.targets, folds.training, folds.validation)
    )

    def losses(logits: Tensor) -> tuple[Tensor, Tensor]:
        if folds.truths is not None:
            each = (logits - targets[:, 0]).square()
        elif folds.classes:
            each = logits.logsumexp(2) - (logits * targets.mT).sum(2)
        else:
            each = softplus(logits * (1 - 2 * targets[:, 0]))
        return (each * training).sum(1), (each.detach() * validation).sum(1)

    return losses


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
