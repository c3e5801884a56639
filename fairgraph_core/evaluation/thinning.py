"""Scoring a graph again and again, with a random part of its people taken out each time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairgraph_core._utils.arrays import with_entries
from fairgraph_core.evaluation.models.training import Exercise
from fairgraph_core.metrics.shared_luck import KEPT_SHARE, ROUNDS


def thinned(exam: Exercise, nodes: np.ndarray) -> Iterator[tuple[Exercise, np.ndarray]]:
    """For each round, the exam without some people's edges, and who stays.

    `nodes` are its people's positions in the original, so that every run loses the same ones.
    """
    rng, edges = np.random.default_rng([exam.seed, ROUNDS]), exam.weights
    for _ in range(ROUNDS):
        stays = (rng.random(len(nodes)) < KEPT_SHARE)[nodes]
        kept = np.repeat(stays, np.diff(edges.indptr)) & stays[edges.indices]
        yield replace(exam, weights=with_entries(edges, kept)), stays
