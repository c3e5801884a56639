"""The EDITS training loop."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from fairgraph_core._utils.devices import resolve_device
from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.graph.encoding import Channels
from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.mitigation.edits.objective import Objective
from fairgraph_core.mitigation.edits.settings import EditsSettings
from fairgraph_core.mitigation.task import Task

_LONGEST_ROUND = 3  # At 5 the steps overshoot, and Credit's ΔSP is five points higher.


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
    settings: EditsSettings,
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
    batches, history = objective.batches(), []

    for epochs in _rounds(settings.epochs, len(batches)):
        spread = objective.spread(weights)
        held = [hop.detach().requires_grad_(settings.structure_module) for hop in spread]
        for epoch in epochs:
            distance, probe = objective(theta, held, batches[epoch % len(batches)])
            (distance + settings.probe * probe).backward()
            objective.critics.ascend([take_gradient(each) for each in objective.critics.parameters])
            proximal_step(
                theta, take_gradient(theta), 1.0, step * adjustable,
                settings.attribute_fidelity, settings.attribute_sparsity,
            )  # fmt: skip
            curves = {
                "distance": distance.item() / len(names),
                "mean attribute weight": theta.detach().mean().item(),
            }
            history.append({"step": epoch + 1} | curves)
            message = f"Epoch {epoch + 1} of {settings.epochs}"
            report(progress, (epoch + 1) / settings.epochs, message, **curves)

        if settings.structure_module:
            # Handing `backward` the gradients themselves would import SymPy.
            gradients = (take_gradient(hop).to_dense() for hop in held)
            torch.stack(
                [(a * b).sum() for a, b in zip(spread, gradients, strict=True)]
            ).sum().backward()
            proximal_step(
                weights, take_gradient(weights).mul_(edge_scale / len(epochs)), objective.original,
                step * len(epochs), settings.edge_fidelity, settings.edge_sparsity,
            )  # fmt: skip

    delta = weights.detach() - objective.original
    return Learnt(theta.detach().cpu().numpy(), delta.cpu().numpy(), pd.DataFrame(history))


def _rounds(epochs: int, batches: int) -> list[range]:
    """The epochs that share one step of Ã.

    That step costs the whole graph, while a batch informs only the edges near its nodes. So it
    waits for a few batches, and is then as long as all their steps together.
    """
    length = min(batches, _LONGEST_ROUND)
    return [range(start, min(start + length, epochs)) for start in range(0, epochs, length)]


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
    The gradient is overwritten.
    """
    variable -= gradient.add_(sparsity).sub_(start, alpha=2 * fidelity).mul_(step)
    variable.div_(1 + 2 * step * fidelity).clamp_(0, 1)
