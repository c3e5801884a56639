"""The EDITS training loop."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from fairgraph_core.devices import resolve_device
from fairgraph_core.encoding import Channels
from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.mitigation.edits.objective import Objective
from fairgraph_core.mitigation.settings import Edits
from fairgraph_core.mitigation.task import Task
from fairgraph_core.progress import Progress, report


@dataclass(frozen=True)
class Learnt:
    """θ for each attribute, Δ = Ã − A for each pair, and the curves."""

    theta: np.ndarray
    delta: np.ndarray
    history: pd.DataFrame


@torch.enable_grad()
def train(
    task: Task,
    channels: Channels,
    steering: np.ndarray,
    pairs: Pairs,
    settings: Edits,
    progress: Progress | None,
) -> Learnt:
    """Alternate ascent for the critics with proximal descent for θ and Ã."""
    device = resolve_device(task.device)
    objective = Objective(channels, steering, task.groups, pairs, settings, task.seed, device)
    names = task.attributes.columns
    adjustable = torch.tensor(~names.isin(task.keep) & settings.attribute_module, device=device)
    theta = torch.ones(len(names), device=device, requires_grad=True)
    weights = objective.original.clone().requires_grad_(settings.structure_module)
    # An edge's gradient is of order √attributes / edges. This makes it of order 1 on any graph.
    edge_scale = task.graph.edge_count / np.sqrt(len(np.unique(channels.owners[steering])))
    step = settings.learning_rate
    history = []

    for epoch, batch in zip(range(1, settings.epochs + 1), objective.batches(), strict=False):
        distance, probe = objective(theta, weights, batch)
        (distance + settings.probe * probe).backward()

        objective.critics.ascend([take_gradient(each) for each in objective.critics.parameters])
        proximal_step(
            theta, take_gradient(theta), 1.0, step * adjustable,
            settings.attribute_fidelity, settings.attribute_sparsity,
        )  # fmt: skip
        if settings.structure_module:
            proximal_step(
                weights, take_gradient(weights).mul_(edge_scale), objective.original, step,
                settings.edge_fidelity, settings.edge_sparsity,
            )  # fmt: skip

        curves = {
            "distance": distance.item() / len(names),
            "mean attribute weight": theta.detach().mean().item(),
        }
        history.append({"step": epoch} | curves)
        report(progress, epoch / settings.epochs, f"Epoch {epoch} of {settings.epochs}", **curves)

    delta = weights.detach() - objective.original
    return Learnt(theta.detach().cpu().numpy(), delta.cpu().numpy(), pd.DataFrame(history))


def take_gradient(variable: Tensor) -> Tensor:
    """The gradient, which is cleared for the next epoch."""
    gradient, variable.grad = variable.grad, None
    assert gradient is not None
    return gradient


@torch.no_grad()
def proximal_step(
    variable: Tensor,
    gradient: Tensor,
    start: Tensor | float,
    step: Tensor | float,
    fidelity: float,
    sparsity: float,
) -> None:
    """A gradient step, then the proximal map of fidelity·‖v − start‖² + sparsity·‖v‖₁ on [0, 1].

    Both penalties are in the map, which has a closed form, so no setting can make it diverge.
    """
    variable -= step * (gradient + sparsity - 2 * fidelity * start)
    variable.div_(1 + 2 * step * fidelity).clamp_(0, 1)
