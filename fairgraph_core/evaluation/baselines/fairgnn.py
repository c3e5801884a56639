"""FairGNN (Dai and Wang, WSDM 2021): a covariance penalty and an adversary, for two groups."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from fairgraph_core.evaluation.folds import make_folds
from fairgraph_core.evaluation.models.backbones import Backbone, Head
from fairgraph_core.evaluation.models.training import (
    Adam,
    Epochs,
    Exercise,
    plain_epochs,
    train_fused,
)
from fairgraph_core.evaluation.protocol import TrainingProtocol
from fairgraph_core.graph import UNKNOWN


def fairgnn_epochs(exercise: Exercise, model: Backbone) -> Epochs:
    """Minimise label loss + a·|cov(group, probability)| − b·(adversary's loss), in turn with it."""
    protocol, starts, view = exercise.protocol, exercise.folds.starts, exercise.view(model)
    # A second head is linear in exactly what the classifier's last layer reads.
    adversary = Head("adversary", model.root_weights, protocol.hidden, starts, exercise.seed)
    adversary.to(exercise.device)
    groups = exercise.tensor(estimated_groups(exercise)).expand(len(starts), -1)
    everyone = torch.ones_like(groups)
    not_tested = exercise.tensor(~exercise.folds.tested)

    def penalty(logits: Tensor, among: Tensor) -> Tensor:
        shares = among / among.sum(1, keepdim=True)
        centred = groups - (shares * groups).sum(1, keepdim=True)
        return protocol.fairgnn_covariance * (shares * centred * logits.sigmoid()).sum(1).abs()

    def adversary_loss(hidden: list[Tensor]) -> Tensor:
        guesses = adversary.read(hidden, view)
        return binary_cross_entropy_with_logits(guesses, groups, reduction="none").mean(1)

    label_losses = exercise.label_losses()
    optimiser, opponent = Adam(model.parameters(), protocol), Adam(adversary.parameters(), protocol)
    while True:
        hidden = model.embed_in_blocks(view)
        logits = model.head.read(hidden, view)
        training, validation = label_losses(logits)
        yield validation + penalty(logits.detach(), not_tested)
        reward = protocol.fairgnn_adversary * adversary_loss(hidden)
        optimiser.descend(training + penalty(logits, everyone) - reward)
        opponent.descend(adversary_loss([block.detach() for block in hidden]))


def estimated_groups(exercise: Exercise) -> np.ndarray:
    """Each node's group as 0 or 1, or a GCN's estimate where it is unknown, as in the paper."""
    unknown = exercise.groups == UNKNOWN
    if not unknown.any():
        return exercise.groups
    protocol = TrainingProtocol(balance_classes=False)
    folds = make_folds(exercise.groups, exercise.groups, protocol, exercise.seed)
    guessing = replace(exercise, folds=folds, protocol=protocol)
    guesses = train_fused(guessing, "gcn", plain_epochs, None)(guessing)
    return np.where(unknown, guesses.mean(axis=0), exercise.groups)
