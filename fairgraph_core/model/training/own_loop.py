"""Training with the user's own function, which is given a torch-geometric `Data`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy.special import logit
from torch_geometric.data import Data

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import SCORE, UNKNOWN, Split
from fairgraph_core.graph.interop import pyg_data
from fairgraph_core.graph.matching import as_array
from fairgraph_core.model.backbones import OwnLoop
from fairgraph_core.model.folds import Folds
from fairgraph_core.model.network import Inputs, Network
from fairgraph_core.model.training.data import TrainingSet
from fairgraph_core.model.training.factories import explained, run_seed, seeded

_CONTRACT = "'fit' must train on a Data, and return a function from a Data to a score for each node"
_LEAST_CHANCE = 1e-15


@torch.enable_grad()
def train_own(data: TrainingSet, own: OwnLoop, progress: Progress | None) -> list[Network]:
    """Call `fit` once for each run. The labels of the test nodes are hidden from it."""
    folds, networks = data.folds, []
    known, hidden = (folds.labels, UNKNOWN) if folds.truths is None else (folds.truths, np.nan)
    for run in range(len(folds.starts)):
        report(progress, run / len(folds.starts), f"fit {run + 1}")
        split = folds.split(run)
        given = _as_data(
            data.inputs, np.where(split.train | split.validation, known, hidden), split
        )
        given.sample_weights = given.x.new_tensor(folds.factors[run])
        with seeded(run_seed(data, run), data.device), explained(_CONTRACT):
            scorer = own.fit(given)
        if not callable(scorer):
            raise FairGraphError(f"{_CONTRACT}. It returned {type(scorer).__name__}.")
        member = partial(_score, scorer, data, run, hidden)
        is_score = folds.truths is not None
        networks.append(Network((member,), task=SCORE) if is_score else data.network(run, member))
    return networks


def _score(
    scorer: Callable[[Data], Any], data: TrainingSet, run: int, blank: float, inputs: Inputs
) -> np.ndarray:
    """On the graph that it was trained on, it is given its own masks and labels again."""
    count, folds = len(inputs.groups), data.folds
    split, labels = Split(*np.zeros((3, count), dtype=bool)), np.full(count, blank)
    if count == len(folds.labels):
        split, known = folds.split(run), folds.labels if folds.truths is None else folds.truths
        labels = np.where(split.train | split.validation, known, blank)
    with seeded(run_seed(data, run), data.device), explained(_CONTRACT):
        output = as_array(scorer(_as_data(inputs, labels, split))).astype(np.float64)
    return _as_logits(output, count, folds)


def _as_data(inputs: Inputs, labels: np.ndarray, split: Split) -> Data:
    x = inputs.own_x() if inputs.own_x else inputs.channels.values
    return pyg_data(x, inputs.weights, labels, inputs.groups, split)


def _as_logits(output: np.ndarray, node_count: int, folds: Folds) -> np.ndarray:
    """Chances that do not all lie from 0 to 1 are logits already."""
    widths = [(folds.classes,)] if folds.classes else [(), (1,), *[(2,)] * (folds.truths is None)]
    if output.shape not in [(node_count, *width) for width in widths]:
        raise FairGraphError(
            f"{_CONTRACT}. That gave the shape {output.shape} for {node_count:,} nodes."
        )
    if not np.isfinite(output).all():
        raise FairGraphError(f"{_CONTRACT}. Some scores were not numbers; check the training.")
    columns = output.reshape(node_count, -1)
    if folds.truths is None and columns.min() >= 0 and columns.max() <= 1:
        chances = columns.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
        return np.log(chances) if folds.classes else logit(chances[:, -1:])
    return np.diff(columns) if columns.shape[1] == 2 and not folds.classes else columns
