"""The EDITS training loop.

Its gradients are written out, so that it needs torch only on a GPU. Importing torch takes several
times as long as training on a few thousand nodes does. The tests check them against autograd.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core._utils.devices import Array, array_module, to_numpy
from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.sparse_products import reusing_memory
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


@reusing_memory()
def train(
    task: Task,
    channels: Channels,
    steering: np.ndarray,
    pairs: Pairs,
    settings: EditsSettings,
    device: str,
    progress: Progress | None,
) -> Learnt:
    """Alternate ascent for the critics with proximal descent for θ and Ã."""
    xp, names = array_module(device), task.attributes.columns
    objective = Objective(channels, steering, task.groups, pairs, settings, task.seed, device)
    theta = xp.ones(len(names), dtype=xp.float32, device=device)
    is_free = ~names.isin(task.keep) & settings.attribute_module
    adjustable = xp.asarray(is_free, dtype=xp.float32, device=device)
    weights = xp.asarray(objective.original, copy=True)
    # An edge's gradient is of order √attributes / edges. This makes it of order 1 on any graph.
    edge_scale = task.graph.edge_count / len(np.unique(channels.owners[steering])) ** 0.5
    step = settings.learning_rate
    batches, history = objective.batches(), []

    for epochs in _rounds(settings.epochs, len(batches)):
        spread = objective.spread(weights)
        by_hop = [xp.zeros_like(hop) for hop in spread.hops[1:]]
        for epoch in epochs:
            batch = batches[epoch % len(batches)]
            loss = objective(theta, spread, batch)
            objective.critics.ascend(loss.by_critic)
            proximal_step(
                theta, loss.by_theta, 1.0, step * adjustable,
                settings.attribute_fidelity, settings.attribute_sparsity,
            )  # fmt: skip
            for total, own in zip(by_hop, loss.by_hop, strict=True):
                total[batch.nodes] += own * (edge_scale / len(epochs))
            curves = {
                "distance": loss.distance / len(names),
                "mean attribute weight": float(theta.mean()),
            }
            history.append({"step": epoch + 1} | curves)
            message = f"Epoch {epoch + 1} of {settings.epochs}"
            report(progress, (epoch + 1) / settings.epochs, message, **curves)

        if settings.structure_module:
            proximal_step(
                weights, spread.by_pair(by_hop), objective.original,
                step * len(epochs), settings.edge_fidelity, settings.edge_sparsity,
            )  # fmt: skip

    return Learnt(to_numpy(theta), to_numpy(weights - objective.original), pd.DataFrame(history))


def _rounds(epochs: int, batches: int) -> list[range]:
    """The epochs that share one step of Ã.

    That step costs the whole graph, while a batch informs only the edges near its nodes. So it
    waits for a few batches, and is then as long as all their steps together.
    """
    length = min(batches, _LONGEST_ROUND)
    return [range(start, min(start + length, epochs)) for start in range(0, epochs, length)]


def proximal_step(
    variable: Array,
    gradient: Array,
    start: Array | float,
    step: Array | float,
    fidelity: float,
    sparsity: float,
) -> None:
    """A gradient step, then the proximal map of fidelity·‖v − start‖² + sparsity·‖v‖₁ on [0, 1].

    Both penalties are in the map, which has a closed form, so no setting can make it diverge.
    The gradient is overwritten.
    """
    gradient += sparsity
    gradient -= 2 * fidelity * start
    gradient *= step
    variable -= gradient
    variable /= 1 + 2 * step * fidelity
    variable[:] = variable.clip(0, 1)
