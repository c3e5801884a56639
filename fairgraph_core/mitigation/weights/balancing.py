"""A graph's weights, and the automatic tilt: where a surrogate for a GCN treats groups alike."""

import numpy as np
from scipy.optimize import approx_fprime, least_squares
from scipy.special import expit

from fairgraph_core._utils.settings import AUTO, Auto
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph import UNKNOWN, AttributedGraph, Split
from fairgraph_core.graph.encoding import encode_for_training
from fairgraph_core.graph.propagation import Operator, propagate
from fairgraph_core.mitigation.contract import Tilt
from fairgraph_core.mitigation.labels import (
    labelled_sample,
    with_both_classes,
    with_training_labels,
)
from fairgraph_core.mitigation.surrogate import MOST_CHANNELS, condensed, fit_surrogate
from fairgraph_core.mitigation.weights.tilting import balanced_weights, sample_weights

_LARGEST = 4.0
_PRICE = 0.02  # Of a unit of λ, as a gap. It keeps λ small where weights hardly move the gap.
_SOFTNESS = 0.2  # Of the cut-off, as a share of the scores' spread, so that gaps have a slope.
_SAMPLE = 20_000


def weigh(
    graph: AttributedGraph,
    groups: MeasuredGroups,
    split: Split | None,
    tilt: Tilt | Auto,
    seed: int,
) -> tuple[np.ndarray | None, Tilt]:
    """The weights of a split's nodes, or None at a tilt of 0, and the tilt that it came to.

    Validation nodes are weighted as well, since an epoch picked on an unweighted loss undoes the
    tilt. Their labels decide nothing but their own weights.
    """
    if tilt == 0:
        return None, 0.0
    labels = with_both_classes(with_training_labels(graph, split).label_codes)
    if tilt == AUTO:
        tilt = balancing_tilt(graph, groups, labels, seed)
    weights = balanced_weights(groups.codes, labels, labels != UNKNOWN, tilt)
    if split is not None:
        weights *= balanced_weights(groups.codes, graph.label_codes, split.validation, tilt)
    return (None if tilt == 0 else weights), tilt


def balancing_tilt(
    graph: AttributedGraph, groups: MeasuredGroups, labels: np.ndarray, seed: int
) -> Tilt:
    """λ for each group after the first, to two decimals. One number where there are two groups."""
    values = encode_for_training(graph.attributes).values
    if values.shape[1] > MOST_CHANNELS:
        values = condensed(values, [graph.weights], groups.members, labels)
    features = propagate(Operator.normalised(graph.weights), values, 2)[-1]
    rng = np.random.default_rng(seed)
    samples = [features[nodes] for nodes in groups.sample(_SAMPLE, rng)]
    nodes = labelled_sample(labels, _SAMPLE, rng)

    def residuals(tilts: np.ndarray) -> np.ndarray:
        weights = sample_weights(groups.codes, labels, labels >= 0, tuple(tilts))
        direction, offset = fit_surrogate(features[nodes], labels[nodes], weights[nodes])
        scores = [sample @ direction + offset for sample in samples]
        softness = _SOFTNESS * np.concatenate(scores).std() + 1e-9
        rates = np.array([expit(each / softness).mean() for each in scores])
        return np.concatenate([rates[1:] - rates[0], _PRICE * tilts])

    def slopes(tilts: np.ndarray) -> np.ndarray:
        # The solver's own steps are smaller than the surrogate's tolerance.
        return approx_fprime(tilts, residuals, 0.05).reshape(-1, len(tilts))

    start = np.zeros(len(groups.names) - 1)
    found = least_squares(residuals, start, slopes, (-_LARGEST, _LARGEST), xtol=1e-3, max_nfev=20)
    tilts = tuple((found.x.round(2) + 0.0).tolist())
    return tilts if len(set(tilts)) > 1 else tilts[0]
