"""Training with the user's own function, which is given a torch-geometric `Data`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from torch_geometric.data import Data

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.folds import Folds
from fairgraph_core.evaluation.models.factories import explained, run_seed, seeded
from fairgraph_core.evaluation.models.training import Exercise, Predict
from fairgraph_core.evaluation.variants import OwnLoop
from fairgraph_core.graph import UNKNOWN
from fairgraph_core.graph.interop import pyg_data
from fairgraph_core.graph.split import as_array

_CONTRACT = "'fit' must train on a Data, and return a function from a Data to a score for each node"


def train_own(exercise: Exercise, own: OwnLoop, progress: Progress | None) -> Predict:
    """Call `fit` once for each run."""
    scorers: list[Callable[[Data], Any]] = []
    for run in range(len(exercise.folds.starts)):
        report(progress, run / len(exercise.folds.starts), f"fit {run + 1}")
        with seeded(run_seed(exercise, run), exercise.device), explained(_CONTRACT):
            scorers.append(own.fit(_data(exercise, run)))
        if not callable(scorers[-1]):
            raise FairGraphError(f"{_CONTRACT}. It returned {type(scorers[-1]).__name__}.")

    def predict(scene: Exercise) -> np.ndarray:
        scores = []
        for run, scorer in enumerate(scorers):
            with seeded(run_seed(exercise, run), exercise.device), explained(_CONTRACT):
                output = as_array(scorer(_data(scene, run))).astype(np.float64)
            scores.append(_predictions(output, scene.folds))
        return np.array(scores)

    return predict


def _data(exercise: Exercise, run: int) -> Data:
    """The labels of the test nodes are hidden, so that no loop can lean on them."""
    folds, split = exercise.folds, exercise.folds.split(run)
    known, hidden = (folds.labels, UNKNOWN) if folds.truths is None else (folds.truths, np.nan)
    labels = np.where(split.train | split.validation, known, hidden)
    data = pyg_data(exercise.channels.values, exercise.weights, labels, exercise.groups, split)
    data.sample_weights = data.x.new_tensor(folds.factors[run])
    return data


def _predictions(output: np.ndarray, folds: Folds) -> np.ndarray:
    """Chances that do not all lie from 0 to 1 are logits."""
    node_count = len(folds.labels)
    widths = [(folds.classes,)] if folds.classes else [(), (1,), *[(2,)] * (folds.truths is None)]
    if output.shape not in [(node_count, *width) for width in widths]:
        raise FairGraphError(
            f"{_CONTRACT}. That gave the shape {output.shape} for {node_count:,} nodes."
        )
    if not np.isfinite(output).all():
        raise FairGraphError(f"{_CONTRACT}. Some scores were not numbers; check the training.")
    columns = output.reshape(node_count, -1).T
    are_chances = columns.min() >= 0 and columns.max() <= 1
    if folds.classes:
        return output if are_chances else softmax(output, axis=1)
    if are_chances or folds.truths is not None:
        return columns[-1]
    return expit(columns[1] - columns[0] if len(columns) == 2 else columns[0])
