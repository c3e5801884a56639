"""Aiming the rewiring: views along which a model trained on the training labels would decide."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from fairgraph_core.graph.encoding import encode
from fairgraph_core.mitigation.labels import labelled_sample
from fairgraph_core.mitigation.surrogate import MOST_CHANNELS, condensed, fit_surrogate
from fairgraph_core.mitigation.task import Task
from fairgraph_core.mitigation.transport.gcn_view import GcnView
from fairgraph_core.mitigation.transport.views import Views

_SAMPLE = 10_000
_ROUNDS_PER_FIT = 3
# The shares of the loss: a surrogate for a GCN, which sees two hops, and one that also sees each
# node's own values, as GraphSAGE does. The rest stays with the views that know no labels.
_SHARES = (0.7, 0.2)


class Aim:
    """Adds the surrogates' directions to each round's views, and fits them again now and then."""

    def __init__(self, task: Task, rng: np.random.Generator) -> None:
        self._nodes = labelled_sample(task.labels, _SAMPLE, rng)
        self._labels = task.labels[self._nodes]
        self._rounds = 0

    def __call__(self, views: Views, features: np.ndarray) -> Views:
        if self._rounds % _ROUNDS_PER_FIT == 0:
            self._directions = self._fit(features[self._nodes])
        self._rounds += 1
        spreads = (features[:: -(-len(features) // _SAMPLE)] @ self._directions).std(axis=0)
        return replace(
            views,
            directions=np.hstack([self._directions / spreads.clip(1e-6), views.directions]),
            weights=np.concatenate([_SHARES, (1 - sum(_SHARES)) * views.weights]),
        )

    def _fit(self, features: np.ndarray) -> np.ndarray:
        width = features.shape[1]
        directions = np.zeros((width, len(_SHARES)), dtype=np.float32)
        seen = (slice(2 * (width // 3), -1), slice(None))
        for direction, columns in zip(directions.T, seen, strict=True):
            direction[columns], _ = fit_surrogate(features[:, columns], self._labels)
        return directions


def chance_of_yes(task: Task, rng: np.random.Generator) -> np.ndarray:
    """Each node's chance of a positive label, from its group and its data before any repair.

    Equal opportunity is about all who have that label. Rewiring for the training nodes that are
    known to have it would do nothing for the others.
    """
    graph, groups, labels = task.graph, task.groups, task.labels
    values = encode(task.pooled(task.attributes)).values
    if values.shape[1] > MOST_CHANNELS:
        values = condensed(values, [graph.weights], groups.members, labels)
    indicators = groups.codes[:, None] == np.arange(len(groups.names))
    features = np.hstack([GcnView(graph.weights, values).features, indicators], dtype=np.float32)
    nodes = labelled_sample(task.labels, _SAMPLE, rng)
    direction, offset = fit_surrogate(features[nodes], labels[nodes])
    odds = np.sum(labels == 1) / np.sum(labels == 0)
    return expit(features @ direction + offset + np.log(odds)).astype(np.float32).clip(1e-4)
