"""FairGNN (Dai and Wang, WSDM 2021): a covariance penalty and an adversary, for two groups."""

from dataclasses import replace

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from fairgraph_core.evaluation.folds import make_folds
from fairgraph_core.evaluation.models.backbones import Head
from fairgraph_core.evaluation.models.training import (
    Adam,
    Epochs,
    Exercise,
    best_logits,
    plain_epochs,
)
from fairgraph_core.evaluation.protocol import TrainingProtocol
from fairgraph_core.graph import UNKNOWN


def fairgnn_epochs(task: Exercise, backbone: str) -> Epochs:
    """Minimise label loss + a·|cov(group, probability)| − b·(adversary's loss), in turn with it."""
    protocol, model = task.protocol, task.backbone(backbone)
    view = model.view(task.tensor(task.channels.values.T), task.adjacency)
    # A second head is linear in exactly what the classifier's last layer reads.
    adversary = Head("adversary", model.root_weights, protocol, task.seed).to(task.device)
    groups = task.tensor(estimated_groups(task)).expand(protocol.folds, -1)
    everyone = torch.ones_like(groups)
    not_tested = task.tensor(task.folds.fold != np.arange(protocol.folds)[:, None])

    def penalty(logits: Tensor, among: Tensor) -> Tensor:
        shares = among / among.sum(1, keepdim=True)
        centred = groups - (shares * groups).sum(1, keepdim=True)
        return protocol.fairgnn_covariance * (shares * centred * logits.sigmoid()).sum(1).abs()

    def adversary_loss(hidden: list[Tensor]) -> Tensor:
        guesses = adversary.read(hidden, view)
        return binary_cross_entropy_with_logits(guesses, groups, reduction="none").mean(1)

    label_losses = task.label_losses()
    optimiser, opponent = Adam(model.parameters(), protocol), Adam(adversary.parameters(), protocol)
    while True:
        hidden = model.embed_in_blocks(view)
        logits = model.head.read(hidden, view)
        training, validation = label_losses(logits)
        yield logits.detach(), validation + penalty(logits.detach(), not_tested)
        reward = protocol.fairgnn_adversary * adversary_loss(hidden)
        optimiser.descend(training + penalty(logits, everyone) - reward)
        opponent.descend(adversary_loss([block.detach() for block in hidden]))


def estimated_groups(task: Exercise) -> np.ndarray:
    """Each node's group as 0 or 1, or a GCN's estimate where it is unknown, as in the paper."""
    unknown = task.groups == UNKNOWN
    if not unknown.any():
        return task.groups
    protocol = TrainingProtocol(balance_classes=False)
    folds = make_folds(task.groups, task.groups, protocol, task.seed)
    epochs = plain_epochs(replace(task, folds=folds, protocol=protocol), "gcn")
    return np.where(unknown, expit(best_logits(epochs, protocol, None)).mean(axis=0), task.groups)
