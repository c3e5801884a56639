"""Which nodes each run trains on, validates on and predicts."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fairgraph_core._utils.settings import AUTO
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.protocol import TrainingProtocol
from fairgraph_core.graph import SCORE, UNKNOWN, AttributedGraph, Split

VALIDATION_SHARE = 0.2
"""Of the training nodes, where a split has no validation nodes of its own."""


@dataclass(frozen=True)
class Folds:
    """Several runs of training on one graph. The arrays but `labels` are runs × nodes.

    Attributes:
        training, validation: Each node's weight in the two losses. Each row sums to 1.
        tested: The nodes that each run predicts.
        starts: Runs with the same number start from the same weights.
        factors: The sample weights that `training` and `validation` include.
        truths: The labels as numbers, if they are scores.
        classes: How many classes there are, if the task is to tell several apart.
    """

    labels: np.ndarray
    training: np.ndarray
    validation: np.ndarray
    tested: np.ndarray
    starts: tuple[int, ...]
    factors: np.ndarray
    truths: np.ndarray | None = None
    classes: int | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        """That of a model's predictions."""
        return self.tested.shape if self.classes is None else (*self.tested.shape, self.classes)

    def out_of_sample(self, values: np.ndarray) -> np.ndarray:
        """From runs × nodes, each tested node's value in the run that tests it."""
        nodes, runs = np.nonzero(self.tested.T)
        return values[runs, nodes]

    def split(self, run: int) -> Split:
        return Split(self.training[run] > 0, self.validation[run] > 0, self.tested[run])

    def part(self, runs: list[int], nodes: np.ndarray | slice = slice(None)) -> Folds:
        """Some of the runs, in any order and any number of times, on some of the nodes."""
        training, validation, tested, factors = (
            each[runs][:, nodes]
            for each in (self.training, self.validation, self.tested, self.factors)
        )
        starts = tuple(self.starts[run] for run in runs)
        truths = None if self.truths is None else self.truths[nodes]
        parts = training, validation, tested, starts, factors
        return Folds(self.labels[nodes], *parts, truths, self.classes)

    def weighted(self, factors: list[np.ndarray | None]) -> Folds:
        """With each run's sample weights, if it has any."""
        ones = np.ones(len(self.labels))
        stacked = np.array([ones if each is None else each for each in factors], dtype=np.float32)
        training, validation = (
            each * stacked * (each.sum(axis=1) / (each * stacked).sum(axis=1))[:, None]
            for each in (self.training, self.validation)
        )
        return replace(self, training=training, validation=validation, factors=stacked)


def check_labels(graph: AttributedGraph, folds: int) -> None:
    """Refuse a graph whose labels cannot fill every fold with both classes."""
    if graph.labels is None:
        raise FairGraphError(
            "The graph has no label, so there is nothing for a model to predict. "
            "Load it again with a label column."
        )
    if graph.task == SCORE:
        if graph.labels.count() < 2 * folds:
            raise FairGraphError(
                f"'{graph.labels.name}' is known for {graph.labels.count()} nodes, and {folds} "
                f"folds need at least {2 * folds}. Label more nodes, or use fewer folds."
            )
        return
    counts = graph.labels.value_counts(sort=False)
    if counts.min() < folds:
        raise FairGraphError(
            f"The class '{counts.idxmin()}' of '{graph.labels.name}' has {counts.min()} labelled "
            f"nodes, and {folds} folds need at least {folds} of each class. Label more nodes, "
            "choose another label or positive class, or use fewer folds."
        )


def checked_split(graph: AttributedGraph, split: Split, seed: int) -> Split:
    """The split as masks, fit to train on. No test node's label is read."""
    if not isinstance(split, Split):
        raise FairGraphError(
            f"'split' must be a Split(train=…, validation=…, test=…), not {type(split).__name__}."
        )
    check_labels(graph, 0)
    split, labels = split.on(graph.ids), graph.label_codes
    if not split.test.any():
        raise FairGraphError("The split has no test nodes. Give some, to score the model on.")
    if not split.validation.any():
        trains = np.where(split.train, labels, UNKNOWN)
        validation = deal(trains, graph.group_codes, round(1 / VALIDATION_SHARE), seed) == 0
        split = Split(split.train & ~validation, validation, split.test)
    assert graph.labels is not None
    for code, name in enumerate(graph.class_names):
        if not (labels[split.train] == code).any():
            raise FairGraphError(
                f"No training node of the split has '{graph.labels.name}' equal to '{name}'. "
                "A model needs every class, so train on more nodes."
            )
    if (labels[split.validation] == UNKNOWN).all():
        raise FairGraphError(
            "No validation node of the split has a label. Label some, or leave validation out."
        )
    return split


def deal(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Deal the labelled nodes into folds, like cards sorted by label and group. Others get −1."""
    shuffled = _shuffled(labels != UNKNOWN, seed)
    dealt = shuffled[np.lexsort((groups[shuffled], labels[shuffled]))]
    fold = np.full(len(labels), UNKNOWN)
    fold[dealt] = np.arange(len(dealt)) % count
    return fold


def make_folds(
    labels: np.ndarray, groups: np.ndarray, protocol: TrainingProtocol, seed: int
) -> Folds:
    """Run k tests on fold k, picks its epoch on the next and trains on the others."""
    fold = deal(labels, groups, protocol.folds, seed)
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
    tested = np.array([split.test for split in splits])
    shuffled = _shuffled((labels != UNKNOWN) & ~tested.all(axis=0), seed)
    training, validation = np.zeros((2, *tested.shape), dtype=np.float32)
    for run, split in enumerate(splits):
        trains, validates = (shuffled[part[shuffled]] for part in (split.train, split.validation))
        if protocol.training_labels != AUTO:
            classes = np.unique(labels[trains])
            each = max(protocol.training_labels // len(classes), 1)
            trains = np.concatenate([trains[labels[trains] == label][:each] for label in classes])
        for weights, nodes in ((training, trains), (validation, validates)):
            weights[run, nodes] = _loss_weights(labels[nodes], protocol.balance_classes)
    starts = tuple(range(len(splits)))
    return Folds(labels, training, validation, tested, starts, np.ones_like(training))


def _shuffled(chosen: np.ndarray, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(np.flatnonzero(chosen))


def _loss_weights(labels: np.ndarray, balanced: bool) -> np.ndarray:
    weights = 1 / np.bincount(labels)[labels] if balanced else np.ones(len(labels))
    return weights / weights.sum()
