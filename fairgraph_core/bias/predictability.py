"""How well the group can be told from all attributes together, which no one distance shows."""

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph.encoding import encode_for_training
from fairgraph_core.graph.propagation import propagate

SAMPLE_SIZE = 4000
_FOLDS = 5
_RANDOM_FEATURES = 128
_MOST_CHANNELS = 128


def group_predictability(
    attributes: pd.DataFrame,
    operator: sparse.csr_array,
    hops: int,
    groups: MeasuredGroups,
    seed: int,
) -> tuple[float, float]:
    """Cross-validated AUC for the best-predicted group, from attributes and from their hops too.

    The model is a ridge regression on the channels and on random ReLU features of them, which
    let it see how attributes go together. It is fitted to a sample of at most `SAMPLE_SIZE`.
    """
    rng = np.random.default_rng(seed)
    nodes = np.concatenate([rng.permutation(each) for each in groups.sample(SAMPLE_SIZE, rng)])
    values = encode_for_training(attributes).values
    own = values[nodes]
    if values.shape[1] > _MOST_CHANNELS:
        values = values @ np.linalg.eigh(own.T @ own)[1][:, -_MOST_CHANNELS:]
    spread = np.hstack([own, *(hop[nodes] for hop in propagate(operator, values, hops)[1:])])
    indicators = np.eye(len(groups.names))[groups.codes[nodes]]
    return _best_auc(own, indicators, rng), _best_auc(spread, indicators, rng)


def _best_auc(inputs: np.ndarray, indicators: np.ndarray, rng: np.random.Generator) -> float:
    inputs = _standardised(inputs.astype(np.float64)).clip(-5, 5)
    directions = rng.normal(size=(inputs.shape[1], _RANDOM_FEATURES)) / np.sqrt(inputs.shape[1])
    bends = np.abs(inputs @ directions + rng.normal(scale=0.5, size=_RANDOM_FEATURES))
    features = np.hstack([inputs, 0.3 * _standardised(bends)])
    targets = indicators - indicators.mean(axis=0)
    gram = features.T @ features + features.shape[1] * np.eye(features.shape[1])
    moments = features.T @ targets
    scores = np.empty_like(targets)
    for fold in range(_FOLDS):  # Rows are ordered by group, so every fifth one is stratified.
        held, held_targets = features[fold::_FOLDS], targets[fold::_FOLDS]
        weights = np.linalg.solve(gram - held.T @ held, moments - held.T @ held_targets)
        scores[fold::_FOLDS] = held @ weights
    return max(map(_auc, scores.T, indicators.T == 1))


def _auc(scores: np.ndarray, is_member: np.ndarray) -> float:
    """The chance that a member outscores a non-member. scikit-learn's takes a second to import."""
    others, members = np.sort(scores[~is_member]), scores[is_member]
    beaten = np.searchsorted(others, members, "left") + np.searchsorted(others, members, "right")
    return float(beaten.mean() / (2 * len(others)))


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-6)
