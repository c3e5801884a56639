"""Which nodes each run trains on, validates on and predicts."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairgraph_core._utils.settings import AUTO, Setting
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import CLASSES, SCORE, UNKNOWN, AttributedGraph, Split
from fairgraph_core.model.protocol import TrainingProtocol

VALIDATION_SHARE = 0.2
"""Of the training nodes, where a split has no validation nodes of its own."""
TEST_SHARE = Setting(
    "test_share", 0.25, float, "Share set aside",
    "More people make the check surer, and leave fewer to choose and to train on.",
    low=0.1, high=0.6, step=0.05,
)  # fmt: skip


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

    @classmethod
    def of(
        cls, graph: AttributedGraph, split: Split | None, protocol: TrainingProtocol, seed: int
    ) -> Folds:
        """One run for a split, or else the protocol's folds."""
        if split is None:
            folds = make_folds(graph.label_codes, graph.group_codes, protocol, seed)
        else:
            folds = from_splits([split], graph.label_codes, protocol, seed)
        classes = len(graph.class_names) if graph.task == CLASSES else None
        return replace(folds, truths=graph.true_scores, classes=classes)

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
        """With each run's sample weights, if it has any. Each class keeps its share of the loss."""
        ones = np.ones(len(self.labels))
        stacked = np.array([ones if each is None else each for each in factors], dtype=np.float32)
        classes = self.labels[:, None] == np.unique(self.labels)

        def tilted(weights: np.ndarray) -> np.ndarray:
            before, after = weights @ classes, (weights * stacked) @ classes
            return weights * stacked * ((before / np.where(after, after, 1)) @ classes.T)

        training, validation = tilted(self.training), tilted(self.validation)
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


def checked_split(
    graph: AttributedGraph, split: Split, seed: int, needs_test: bool = True
) -> Split:
    """The split as masks, fit to train on. No test node's label is read."""
    if not isinstance(split, Split):
        raise FairGraphError(
            f"'split' must be a Split(train=…, validation=…, test=…), not {type(split).__name__}."
        )
    check_labels(graph, 0)
    split, labels = split.on(graph.ids), graph.label_codes
    if needs_test and not split.test.any():
        raise FairGraphError("The split has no test nodes. Give some, to score the model on.")
    if not split.validation.any():
        trains = np.where(split.train, labels, UNKNOWN)
        validation = stratified(trains, graph.group_codes, round(1 / VALIDATION_SHARE), seed) == 0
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


def set_aside(graph: AttributedGraph, seed: int, share: float = TEST_SHARE.default) -> Split:
    """A split that is even in the groups and in who has a label. No label's value is read."""
    has_label = (graph.label_codes != UNKNOWN).astype(int)
    places = stratified(has_label, graph.group_codes, graph.node_count, seed)
    test = (places * TEST_SHARE.checked(share)) % 1 < share - 1e-9
    ranks = pd.Series(np.where(test, -1, places)).rank().to_numpy()
    validation = ~test & (ranks % round(1 / VALIDATION_SHARE) == 0)
    return Split(~validation & ~test, validation, test)


def stratified(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each labelled node's fold, with the same mix of labels and groups in all. Others get −1."""
    shuffled = _shuffled(labels != UNKNOWN, seed)
    dealt = shuffled[np.lexsort((groups[shuffled], labels[shuffled]))]
    fold = np.full(len(labels), UNKNOWN)
    fold[dealt] = np.arange(len(dealt)) % count
    return fold


def make_folds(
    labels: np.ndarray, groups: np.ndarray, protocol: TrainingProtocol, seed: int
) -> Folds:
    """Run k tests on fold k, picks its epoch on the next and trains on the others."""
    fold = stratified(labels, groups, protocol.folds, seed)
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
