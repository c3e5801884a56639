"""FairGNN (Dai and Wang, WSDM 2021): a covariance penalty and an adversary, for two groups."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from fairgraph_core.graph import UNKNOWN
from fairgraph_core.model.baselines.backbone import Backbone, Head
from fairgraph_core.model.folds import make_folds
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.model.training.autograd import Adam, label_losses, tensor
from fairgraph_core.model.training.data import Epochs, TrainingSet
from fairgraph_core.model.training.fused import glorot, train_fused


def fairgnn_epochs(data: TrainingSet, model: Backbone) -> Epochs:
    """Minimise label loss + a·|cov(group, probability)| − b·(adversary's loss), in turn with it."""
    protocol, view = data.protocol, model.view(model.values, data.inputs.weights)
    # A second head is linear in exactly what the classifier's last layer reads.
    runs, outputs, units = model.head.weight.shape
    adversary = Head(glorot("adversary", range(units), outputs, data)).to(data.device)
    groups = tensor(estimated_groups(data), data.device).expand(runs, -1)
    everyone = torch.ones_like(groups)
    not_tested = tensor(~data.folds.tested, data.device)

    def penalty(logits: Tensor, among: Tensor) -> Tensor:
        shares = among / among.sum(1, keepdim=True)
        centred = groups - (shares * groups).sum(1, keepdim=True)
        return protocol.fairgnn_covariance * (shares * centred * logits.sigmoid()).sum(1).abs()

    def adversary_loss(hidden: list[Tensor]) -> Tensor:
        guesses = adversary.read(hidden, view)
        return binary_cross_entropy_with_logits(guesses, groups, reduction="none").mean(1)

    losses = label_losses(data)
    optimiser, opponent = Adam(model.parameters(), protocol), Adam(adversary.parameters(), protocol)
    while True:
        hidden = model.embed_in_blocks(view)
        logits = model.head.read(hidden, view)
        training, validation = losses(logits)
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
    guesses = [each.scores(data.inputs) for each in train_fused(guessing, "gcn", None)]
    return np.where(unknown, np.mean(guesses, axis=0), data.inputs.groups)
