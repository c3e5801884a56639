"""FairGNN (Dai and Wang, WSDM 2021): a covariance penalty and an adversary, for two groups."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from fairgraph_core.graph import UNKNOWN
from fairgraph_core.model.folds import make_folds
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.model.training.fused import Backbone, Head
from fairgraph_core.model.training.loop import (
    Adam,
    Epochs,
    TrainingSet,
    plain_epochs,
    train_fused,
)


def fairgnn_epochs(data: TrainingSet, model: Backbone) -> Epochs:
    """Minimise label loss + a·|cov(group, probability)| − b·(adversary's loss), in turn with it."""
    protocol, starts, view = data.protocol, data.folds.starts, data.view(model)
    # A second head is linear in exactly what the classifier's last layer reads.
    adversary = Head("adversary", model.root_weights, protocol.hidden, starts, data.seed)
    adversary.to(data.device)
    groups = data.tensor(estimated_groups(data)).expand(len(starts), -1)
    everyone = torch.ones_like(groups)
    not_tested = data.tensor(~data.folds.tested)

    def penalty(logits: Tensor, among: Tensor) -> Tensor:
        shares = among / among.sum(1, keepdim=True)
        centred = groups - (shares * groups).sum(1, keepdim=True)
        return protocol.fairgnn_covariance * (shares * centred * logits.sigmoid()).sum(1).abs()

    def adversary_loss(hidden: list[Tensor]) -> Tensor:
        guesses = adversary.read(hidden, view)
        return binary_cross_entropy_with_logits(guesses, groups, reduction="none").mean(1)

    label_losses = data.label_losses()
    optimiser, opponent = Adam(model.parameters(), protocol), Adam(adversary.parameters(), protocol)
    while True:
        hidden = model.embed_in_blocks(view)
        logits = model.head.read(hidden, view)
        training, validation = label_losses(logits)
        yield validation + penalty(logits.detach(), not_tested)
        reward = protocol.fairgnn_adversary * adversary_loss(hidden)
        optimiser.descend(training + penalty(logits, everyone) - reward)
        opponent.descend(adversary_loss([block.detach() for block in hidden]))


def estimated_groups(data: TrainingSet) -> np.ndarray:
    """Each node's group as 0 or 1, or a GCN's estimate where it is unknown, as in the paper."""
    unknown = data.inputs.groups == UNKNOWN
    if not unknown.any():
        return data.inputs.groups
    protocol = TrainingProtocol(balance_classes=False)
    folds = make_folds(data.inputs.groups, data.inputs.groups, protocol, data.seed)
    guessing = replace(data, folds=folds, protocol=protocol)
    guesses = [
        each.scores(data.inputs) for each in train_fused(guessing, "gcn", plain_epochs, None)
    ]
    return np.where(unknown, np.mean(guesses, axis=0), data.inputs.groups)
