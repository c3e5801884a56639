"""Which nodes each run trains on, validates on and predicts."""

from dataclasses import dataclass

import numpy as np

from fairgraph_core._utils.settings import AUTO
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.protocol import TrainingProtocol
from fairgraph_core.graph import UNKNOWN, AttributedGraph, Split


@dataclass(frozen=True)
class Folds:
    """Each node's label and fold (−1 if unlabelled), and its weight in each run's two losses.

    `training` and `validation` are runs × nodes, and each row sums to 1. Run k predicts fold k.
    """

    labels: np.ndarray
    fold: np.ndarray
    training: np.ndarray
    validation: np.ndarray

    def out_of_sample(self, values: np.ndarray) -> np.ndarray:
        """From runs × nodes, each labelled node's value in the run that never saw its label."""
        labelled = np.flatnonzero(self.fold != UNKNOWN)
        return values[self.fold[labelled], labelled]


def check_labels(graph: AttributedGraph, folds: int) -> None:
    """Refuse a graph whose labels cannot fill every fold with both classes."""
    if graph.labels is None:
        raise FairGraphError(
            "The graph has no label, so there is nothing for a model to predict. "
            "Load it again with a label column."
        )
    counts = graph.labels.value_counts(sort=False)
    if counts.min() < folds:
        raise FairGraphError(
            f"The class '{counts.idxmin()}' of '{graph.labels.name}' has {counts.min()} labelled "
            f"nodes, and {folds} folds need at least {folds} of each class. Label more nodes, "
            "choose another label or positive class, or use fewer folds."
        )


def make_folds(
    labels: np.ndarray, groups: np.ndarray, protocol: TrainingProtocol, seed: int
) -> Folds:
    """Deal the labelled nodes into folds, like cards sorted by label and group."""
    shuffled = _shuffled(labels, seed)
    dealt = shuffled[np.lexsort((groups[shuffled], labels[shuffled]))]
    fold = np.full(len(labels), UNKNOWN)
    fold[dealt] = np.arange(len(dealt)) % protocol.folds
    tests = [fold == run for run in range(protocol.folds)]
    splits = [
        Split((fold != UNKNOWN) & ~test & ~validation, validation, test)
        for test, validation in zip(tests, [*tests[1:], tests[0]], strict=True)
    ]
    return from_splits(splits, labels, protocol, seed)


def from_splits(
    splits: list[Split], labels: np.ndarray, protocol: TrainingProtocol, seed: int
) -> Folds:
    """One run for each split."""
    shuffled, fold = _shuffled(labels, seed), np.full(len(labels), UNKNOWN)
    training, validation = np.zeros((2, len(splits), len(labels)), dtype=np.float32)
    for run, split in enumerate(splits):
        fold[split.test] = run
        trains, validates = (shuffled[part[shuffled]] for part in (split.train, split.validation))
        if protocol.training_labels != AUTO:
            half = protocol.training_labels // 2
            trains = np.concatenate([trains[labels[trains] == label][:half] for label in (0, 1)])
        for weights, nodes in ((training, trains), (validation, validates)):
            weights[run, nodes] = _loss_weights(labels[nodes], protocol.balance_classes)
    return Folds(labels, fold, training, validation)


def _shuffled(labels: np.ndarray, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(np.flatnonzero(labels != UNKNOWN))


def _loss_weights(labels: np.ndarray, balanced: bool) -> np.ndarray:
    weights = 1 / np.bincount(labels)[labels] if balanced else np.ones(len(labels))
    return weights / weights.sum()
