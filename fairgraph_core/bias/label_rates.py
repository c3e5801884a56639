"""How the label itself differs between the groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from fairgraph_core.bias.measure import Meter
from fairgraph_core.bias.noise import Readings
from fairgraph_core.bias.permutation_null import PermutationNull
from fairgraph_core.graph import BINARY, UNKNOWN


@dataclass(frozen=True, eq=False)
class LabelRates:
    """Each measured group's share of one class, or its mean score.

    Attributes:
        rates: By group, and missing where too few of it have a label.
        labelled: How many of each group have one.
        outcome: The positive class, or of several the one that differs most. Empty for a score.
        apart: The groups with the lower and the higher rate, of the pair furthest apart among
            those whose gap is more than chance. Empty if there is none.
    """

    rates: pd.Series
    labelled: np.ndarray
    outcome: str
    apart: tuple[str, ...]

    @property
    def columns(self) -> dict[str, object]:
        """For `Audit.groups`."""
        rates = self.rates.to_numpy()
        return {"labelled": self.labelled, "label_rate": rates, "label_class": self.outcome}


def label_rates(meter: Meter) -> LabelRates | None:
    """None unless at least two groups have enough labels to be measured."""
    graph, names, codes = meter.graph, meter.groups.names, meter.graph.label_codes
    members = [nodes[codes[nodes] != UNKNOWN] for nodes in meter.members]
    labelled = np.array([len(nodes) for nodes in members])
    enough = np.flatnonzero(labelled >= meter.settings.min_group_size)
    if len(enough) < 2:
        return None
    members, scores = [members[group] for group in enough], graph.true_scores
    pairs = np.column_stack(np.triu_indices(len(members), 1))
    if scores is None:
        classes = len(graph.class_names)
        rates = np.array(
            [np.bincount(codes[each], minlength=classes) / len(each) for each in members]
        )
        null = meter.null
        if (labelled < meter.groups.sizes).any():
            null = PermutationNull(members, graph.node_count, null.count, meter.rng)
        differ = Readings.of(null.distances(codes.astype(np.float64), levels=True)).above
    else:
        rates = np.array([[scores[nodes].mean()] for nodes in members])
        # W₁ would also see unequal spreads, which say nothing of who is worse off.
        differ = _means_differ(scores, members, pairs, meter.settings.rate)
    gaps = np.abs(np.diff(rates[pairs], axis=1)[:, 0])
    gaps *= differ[:, None] | ~differ.any()
    pair, column = np.unravel_index(gaps.argmax(), gaps.shape)
    shown = 1 if graph.task == BINARY else int(column)
    by_group = pd.Series(rates[:, shown], [names[group] for group in enough])
    apart = tuple(by_group.iloc[pairs[pair]].sort_values().index) if differ.any() else ()
    outcome = graph.class_names[shown] if scores is None else ""
    return LabelRates(by_group.reindex(names), labelled, outcome, apart)


def _means_differ(
    values: np.ndarray, members: list[np.ndarray], pairs: np.ndarray, rate: float
) -> np.ndarray:
    """Welch's t-test for each pair, at a shared rate (Bonferroni)."""
    sizes = np.array([len(nodes) for nodes in members])[pairs]
    means = np.array([values[nodes].mean() for nodes in members])[pairs]
    errors = np.array([values[nodes].var(ddof=1) for nodes in members])[pairs] / sizes
    limits = -stdtrit(sizes.min(axis=1) - 1, rate / len(pairs) / 2)
    return np.abs(means[:, 0] - means[:, 1]) > limits * np.sqrt(errors.sum(axis=1)) + 1e-12
