"""Scoring a graph again and again, with a random part of its people taken out each time."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fairgraph_core._utils.arrays import with_entries
from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.metrics.design_effect import KEPT_SHARE, ROUNDS
from fairgraph_core.model.network import Inputs, Network

Name = TypeVar("Name")


def rescored(
    models: Mapping[Name, tuple[Network, Inputs]], seed: int, progress: Progress | None
) -> dict[Name, np.ndarray]:
    """Each model's scores as rounds × nodes, with NaN for those who were taken out."""
    graphs = {id(inputs.weights): inputs.weights for _, inputs in models.values()}
    found: dict[Name, list[np.ndarray]] = {name: [] for name in models}
    for done in range(ROUNDS):
        report(progress, done / ROUNDS, "Measuring the margin of error")
        for weights in graphs.values():
            stays = np.random.default_rng([seed, done]).random(weights.shape[0]) < KEPT_SHARE
            fewer = with_entries(
                weights, np.repeat(stays, np.diff(weights.indptr)) & stays[weights.indices]
            )
            for name, (network, inputs) in models.items():
                if inputs.weights is weights:
                    scores = network.scores(replace(inputs, weights=fewer))
                    found[name].append(np.where(stays, scores, np.nan))
    return {name: np.array(each) for name, each in found.items()}
