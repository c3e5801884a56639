"""Scoring a graph again and again, with a random part of its people taken out each time."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fairgraph_core._utils.arrays import with_entries
from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.threads import CORES, map_threads
from fairgraph_core.metrics.design_effect import KEPT_SHARE, ROUNDS
from fairgraph_core.model.network import Inputs, Network

Name = TypeVar("Name")


def rescored(
    models: Mapping[Name, tuple[Network, Inputs]], seed: int, progress: Progress | None
) -> dict[Name, np.ndarray]:
    """Each model's scores as rounds × nodes, with NaN for those who were taken out."""
    graphs = {id(inputs.weights): inputs.weights for _, inputs in models.values()}

    def one_round(number: int) -> dict[Name, np.ndarray]:
        found = {}
        for weights in graphs.values():
            stays = np.random.default_rng([seed, number]).random(weights.shape[0]) < KEPT_SHARE
            fewer = with_entries(
                weights, np.repeat(stays, np.diff(weights.indptr)) & stays[weights.indices]
            )
            # Models with the same inputs share their first hop.
            smaller = {id(of): replace(of, weights=fewer) for _, of in models.values()}
            for name, (network, inputs) in models.items():
                if inputs.weights is weights:
                    found[name] = np.where(stays, network.scores(smaller[id(inputs)]), np.nan)
        return found

    # A model of the user's own need not bear being called from two threads.
    side_by_side = CORES if all(network.layers for network, _ in models.values()) else 1
    rounds: list[dict[Name, np.ndarray]] = []
    for done in range(0, ROUNDS, side_by_side):
        report(progress, done / ROUNDS, "Measuring the margin of error")
        rounds += map_threads(one_round, range(done, min(done + side_by_side, ROUNDS)))
    return {name: np.array([each[name] for each in rounds]) for name in models}
