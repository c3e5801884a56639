"""Cheap surrogates for a GNN and its input: a logistic regression, and a few components."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from fairgraph_core._utils.linear_algebra import principal_axes
from fairgraph_core.graph.propagation import Operator, propagate

MOST_CHANNELS = 32
_LARGEST_VALUE = 5.0  # In standard deviations, so that a few outliers do not attract every flip.
_RIDGE = 0.003  # For each node, on inputs whose mean variance is 1.


def as_seen(values: np.ndarray) -> np.ndarray:
    """The channels that rewiring looks at. A constant is added, which spreads into the degrees."""
    constant = np.ones((len(values), 1), dtype=np.float32)
    return np.hstack([values.clip(-_LARGEST_VALUE, _LARGEST_VALUE), constant])


def fit_surrogate(
    features: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """The direction and offset of a logistic regression in which the classes weigh the same.

    The features share one scale, as they do for a GNN, so that one which hardly varies counts
    for little. scikit-learn gives the same fit, but importing it would add a tenth to the demo.
    """
    unit = np.sqrt(features.var(axis=0, dtype=np.float64).mean()) + 1e-9
    inputs = np.column_stack([features / unit, np.ones(len(labels))])
    shares = (1 if weights is None else weights) / (2 * np.bincount(labels)[labels])
    ridge = np.append(np.full(features.shape[1], _RIDGE), 0)

    def loss(slopes: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ slopes
        value = shares @ (np.logaddexp(0, logits) - labels * logits) + ridge @ slopes**2 / 2
        return value, (shares * (expit(logits) - labels)) @ inputs + ridge * slopes

    def curvature(slopes: np.ndarray) -> np.ndarray:
        chances = expit(inputs @ slopes)
        return (inputs.T * (shares * chances * (1 - chances))) @ inputs + np.diag(ridge)

    found = minimize(loss, 0 * ridge, method="trust-exact", jac=True, hess=curvature, tol=1e-6).x
    return found[:-1] / unit, float(found[-1])


def condensed(
    values: np.ndarray,
    adjacencies: list[sparse.csr_array],
    members: list[np.ndarray],
    labels: np.ndarray | None = None,
) -> np.ndarray:
    """Principal components, led by the directions in which means differ after one and two hops.

    The means are those of the groups and of any classes, in each of some graphs on the first
    rows of `values`. Later rows are only projected.
    """
    fitted = values[: adjacencies[0].shape[0]]
    sides = [(members[0], nodes) for nodes in members[1:]]
    if labels is not None:
        sides.append((np.flatnonzero(labels == 0), np.flatnonzero(labels == 1)))
    contrasts = np.zeros((len(fitted), len(sides)), dtype=np.float32)
    for contrast, (first, second) in zip(contrasts.T, sides, strict=True):
        contrast[first], contrast[second] = -1 / len(first), 1 / len(second)
    operators = [Operator.normalised(each) for each in adjacencies]
    gaps = fitted.T @ np.hstack(
        [hop for at in operators for hop in propagate(at, contrasts, 2)[1:]]
    )
    leading = np.linalg.svd(gaps, full_matrices=False)[0][:, : MOST_CHANNELS // 2]
    axes = np.linalg.qr(np.hstack([leading, principal_axes(fitted, MOST_CHANNELS)]))[0]
    components = values @ axes[:, :MOST_CHANNELS]
    own = components[: len(fitted)]
    return (components - own.mean(axis=0)) / own.std(axis=0).clip(1e-3)
