"""EDITS' loss as the paper writes it: a dense Ã, a loop over attributes, plain autograd."""

import torch


def dense_operator(adjacency, alpha):
    degrees = adjacency.sum(dim=1)
    counted = torch.where(degrees >= 1, degrees, 1.0)
    own = 1 - alpha * torch.where(degrees >= 1, 1.0, degrees)
    scale = counted**-0.5
    return alpha * scale[:, None] * adjacency * scale + torch.diag(own)


def dense_loss(values, theta, adjacency, first_group, critics, clip, alpha, hops):
    """Σ_m mean f_m(hops | group 0) − mean f_m(hops | group 1). Critic 0 is the probe's."""
    operator = dense_operator(adjacency, alpha)
    spread = [values * theta]
    for _ in range(hops):
        spread.append(operator @ spread[-1])
    loss = 0
    for attribute in range(values.shape[1]):
        vectors = torch.stack([hop[:, attribute] for hop in spread], dim=1)
        hidden, offsets, output = (each[attribute + 1] / clip for each in critics)
        scores = torch.tanh(vectors @ hidden.T / (hops + 1) + offsets.T) @ output / len(output)
        loss = loss + scores[first_group].mean() - scores[~first_group].mean()
    return loss
