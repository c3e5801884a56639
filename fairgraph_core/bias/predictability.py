"""How well the group can be told from all attributes together, which no one distance shows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fairgraph_core._utils.linear_algebra import principal_axes
from fairgraph_core._utils.threads import map_threads
from fairgraph_core.bias import forest
from fairgraph_core.bias.noise import Grade, grades
from fairgraph_core.graph.encoding import encode_for_training, has_indicators, rare_levels
from fairgraph_core.graph.propagation import Operator, propagate

SAMPLE_SIZE = 20_000
GUESSABLE_FROM = 0.6
"""A lower AUC is no finding, however many people it rests on."""
_NOTABLE_LIFT = 0.05
_LEAST_DOUBT = 0.015
_FOLDS = 5
_MOST_SPREAD_CHANNELS = 32


@dataclass(frozen=True)
class Guesses:
    """By group, the best held-out AUC from people's own attributes and with their neighbours' too.

    `error` is an AUC's standard error where there is nothing to guess, and `floor` is what chance
    tops in some group at the audit's rate of false alarms.
    """

    own: np.ndarray
    spread: np.ndarray
    error: np.ndarray
    floor: np.ndarray

    def grade(self, aucs: np.ndarray) -> Grade:
        """Whether some group can be guessed."""
        return Grade(self._grades(aucs - np.maximum(self.floor, GUESSABLE_FROM)).max())

    @property
    def lift(self) -> Grade:
        """Whether the neighbours make some group clearly easier to guess."""
        guessed = self.spread - np.maximum(self.floor, GUESSABLE_FROM)
        # Two AUCs of the same people differ by less than either does from 0.5, and less near 1.
        noise = (self.floor - 0.5) * np.sqrt(2 * self.own * (1 - self.own))
        lifted = self.spread - self.own - np.maximum(noise, _NOTABLE_LIFT)
        return Grade(self._grades(np.minimum(guessed, lifted)).max())

    def best_group(self, aucs: np.ndarray) -> int:
        """The best guessed group among those above their floor, or of all if none is."""
        return int(np.argmax(aucs + (aucs > np.maximum(self.floor, GUESSABLE_FROM))))

    def _grades(self, excess: np.ndarray) -> np.ndarray:
        return grades(excess > 0, np.abs(excess) < np.maximum(self.error / 2, _LEAST_DOUBT))


def guess_groups(
    attributes: pd.DataFrame,
    operator: Operator,
    hops: int,
    members: list[np.ndarray],
    rate: float,
    rng: np.random.Generator,
) -> Guesses:
    """Try a ridge regression, a forest, and each category of many levels by itself.

    Args:
        attributes: With ranks in place of numbers, so that no extreme value flattens a column.
        members: Each group's nodes, in random order. The first of them are the sample.
        rate: How often chance may top a floor.
    """
    sample = [nodes[: max(SAMPLE_SIZE // len(members), 2)] for nodes in members]
    sizes, nodes = np.array([len(each) for each in sample]), np.concatenate(sample)
    codes = np.repeat(np.arange(len(members)), sizes)
    by_level = [
        _aucs(_shares_of_others(column, members, nodes), codes)
        for _, column in attributes.items()
        if has_indicators(column) and rare_levels(column).any()
    ]

    def best(inputs: np.ndarray) -> np.ndarray:
        scores = _ridge_scores(inputs, codes), forest.held_out_scores(inputs, codes, rng)
        return np.max([*by_level, *(_aucs(each, codes) for each in scores)], axis=0)

    values = encode_for_training(attributes).values
    own = best(inputs := values[nodes])
    spread = best(np.hstack([inputs, *_hops(values, operator, hops, nodes)])) if hops else own
    # Mann and Whitney's variance, doubled: each of two like people is scored by the other's group.
    error = np.sqrt(2 * (len(nodes) + 1) / (12 * sizes * (len(nodes) - sizes)))
    tries = (len(by_level) + 4) * (len(members) if len(members) > 2 else 1)
    return Guesses(own, spread, error, 0.5 - ndtri(rate / tries) * error)


def _hops(values: np.ndarray, operator: Operator, hops: int, nodes: np.ndarray) -> list[np.ndarray]:
    """The sample's values after each hop. The order of a sum must not move a tree."""
    if values.shape[1] > _MOST_SPREAD_CHANNELS:
        axes = principal_axes(values[nodes], _MOST_SPREAD_CHANNELS).astype(np.float64)
        values = np.vstack(map_threads(lambda rows: rows @ axes, np.array_split(values, 64)))
    return [hop[nodes] for hop in propagate(operator.exactly(), values, hops)[1:]]


def _shares_of_others(
    column: pd.Series, members: list[np.ndarray], nodes: np.ndarray
) -> np.ndarray:
    """For each node and group, how far the others who have the node's level lean to that group."""
    levels, count = column.cat.codes.to_numpy() + np.intp(1), len(column.cat.categories) + 1
    counts = np.column_stack([np.bincount(levels[each], minlength=count) for each in members])
    others = counts[levels[nodes]]
    for group, each in enumerate(members):
        others[np.isin(nodes, each), group] -= 1
    total = others.sum(axis=1, keepdims=True)
    return (others - total * counts.sum(axis=0) / counts.sum()) / (total + 1)


def _ridge_scores(inputs: np.ndarray, codes: np.ndarray) -> np.ndarray:
    features = inputs - inputs.mean(axis=0)
    features /= np.maximum(np.sqrt(np.einsum("nc,nc->c", features, features) / len(codes)), 1e-6)
    features.clip(-5, 5, out=features)
    strength = 100 + features.shape[1]
    if features.shape[1] > len(features):  # The same regression, within the span of the rows.
        features = np.linalg.qr(features.T)[1].T
    targets = np.eye(codes.max() + 1, dtype=np.float32)[codes]
    targets -= targets.mean(axis=0)
    # Rows are ordered by group, so every fifth one is stratified.
    folds = [(features[fold::_FOLDS].copy(), targets[fold::_FOLDS]) for fold in range(_FOLDS)]
    grams = np.array([held.T @ held for held, _ in folds], dtype=np.float64)
    moments = np.array([held.T @ wanted for held, wanted in folds], dtype=np.float64)
    penalty = strength * np.eye(features.shape[1])
    weights = np.linalg.solve(grams.sum(axis=0) - grams + penalty, moments.sum(axis=0) - moments)
    scores = np.empty_like(targets)
    for fold, (held, _) in enumerate(folds):
        scores[fold::_FOLDS] = held @ weights[fold].astype(np.float32)
    return scores


def _aucs(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each group, the chance that a member outscores someone else."""
    aucs = []
    for group, own in enumerate(scores.T):
        others, members = np.sort(own[codes != group]), np.sort(own[codes == group])
        beaten = sum(np.searchsorted(others, members, side) for side in ("left", "right"))
        aucs.append(np.mean(beaten) / (2 * len(others)))
    return np.array(aucs)
