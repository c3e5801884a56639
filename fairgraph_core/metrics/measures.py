"""Utility and fairness of one model's scores, in the data and in each bootstrap resample.

Every array here has the data in row 0 and the resamples after it. NaN means not defined.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from fairgraph_core.metrics.bootstrap import Bootstrap, interval
from fairgraph_core.metrics.decisions import Decisions
from fairgraph_core.metrics.intervals import Tally, estimate, ratio, spread

METRICS = {
    "auc": "AUC",
    "f1": "F1",
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "delta_sp": "ΔSP",
    "delta_eo": "ΔEO",
    "rate_ratio": "Rate ratio",
    "score_distance": "W₁ between scores",
    "share_positive": "Share predicted positive",
}
"""Each metric's column, and its name for readers."""

LOWER_IS_BETTER = frozenset({"delta_sp", "delta_eo", "score_distance", "error_gap", "mae", "rmse"})
_SCORE_BINS = 128
_CHANCE_DRAWS = 4000


@dataclass(frozen=True)
class Measures:
    """One model's metrics, and its groups' rates with one column for each group."""

    threshold: float
    metrics: dict[str, np.ndarray]
    rates: dict[str, np.ndarray]
    adverse: bool = False
    tallies: dict[str, Tally] = field(default_factory=dict)

    @property
    def odds_gap(self) -> float:
        """The larger of the gaps in the true and in the false positive rate."""
        kinds = ("true_positive_rate", "false_positive_rate")
        return float(np.max([gap(self.rates[kind][:1]) for kind in kinds]))

    def interval(
        self, metric: str, inflation: float = np.nan, choices: int = 1
    ) -> tuple[float, float]:
        """A metric's interval. That of a gap is signed, so it covers 0 if the gap may be chance."""
        if metric not in ("delta_sp", "delta_eo", "rate_ratio"):
            return interval(self.metrics[metric])
        rate = _opportunity(self.adverse) if metric == "delta_eo" else "positive_rate"
        tally = self.tallies[rate].opposite() if self.adverse else self.tallies[rate]
        return estimate(tally.effective(inflation), metric == "rate_ratio", choices)[1:]


def measure(
    scores: np.ndarray,
    decisions: Decisions,
    labels: np.ndarray,
    groups: np.ndarray,
    bootstrap: Bootstrap,
    adverse: bool = False,
) -> Measures:
    """Score one model. A label or group of −1 is left out of the figures that need one.

    Where a yes is `adverse`, ΔEO and the rate ratio are about getting a no.
    """
    cells = 2 * (labels % 3) + decisions.yes
    true_no, false_yes, false_no, true_yes, *unlabelled = bootstrap.count(cells, 6).T
    labelled = true_no + false_yes + false_no + true_yes
    rates = _group_rates(cells, groups, bootstrap)
    favoured = 1 - rates["positive_rate"] if adverse else rates["positive_rate"]
    recalls = ratio(true_yes, true_yes + false_no), ratio(true_no, true_no + false_yes)
    metrics = {
        "auc": _auc(scores, labels, bootstrap),
        "f1": ratio(2 * true_yes, 2 * true_yes + false_yes + false_no),
        "balanced_accuracy": np.mean(recalls, axis=0),
        "accuracy": ratio(true_yes + true_no, labelled),
        "delta_sp": gap(rates["positive_rate"]),
        "delta_eo": gap(rates[_opportunity(adverse)]),
        "rate_ratio": spread(favoured[:, None], is_ratio=True),
        "score_distance": score_distance(scores, groups, bootstrap),
        "share_positive": ratio(true_yes + false_yes + unlabelled[1], labelled + sum(unlabelled)),
    }
    sets = zip(rates, (True, labels == 1, labels == 0), strict=True)
    tallies = {name: decisions.tally(groups, groups.max() + 1, among) for name, among in sets}
    return Measures(decisions.threshold, metrics, rates, adverse, tallies)


def auc(scores: np.ndarray, labels: np.ndarray) -> float:
    """The area under the ROC curve, over the nodes that have a label."""
    is_positive = labels[labels >= 0] == 1
    if is_positive.all() or not is_positive.any():
        return np.nan
    ranks, count = pd.Series(scores[labels >= 0]).rank().to_numpy(), is_positive.sum()
    return float((ranks[is_positive].mean() - (count + 1) / 2) / (len(ranks) - count))


def gap(rates: np.ndarray) -> np.ndarray:
    """The largest minus the smallest rate in each row, if at least two are defined."""
    return spread(rates[:, None], is_ratio=False)


def chance_gap(sizes: np.ndarray) -> float:
    """The mean ΔSP of a coin toss on groups of these sizes.

    >>> round(chance_gap(np.array([690, 310])), 3), round(chance_gap(np.full(8, 30)), 2)
    (0.027, 0.26)
    """
    heads = np.random.default_rng(0).binomial(sizes, 0.5, (_CHANCE_DRAWS, len(sizes)))
    return float(gap(heads / sizes).mean())


def _opportunity(adverse: bool) -> str:
    return "false_positive_rate" if adverse else "true_positive_rate"


def _group_rates(
    cells: np.ndarray, groups: np.ndarray, bootstrap: Bootstrap
) -> dict[str, np.ndarray]:
    counts = bootstrap.count(6 * groups + cells, 6 * (groups.max() + 1))
    true_no, false_yes, false_no, true_yes, no, yes = (counts[:, cell::6] for cell in range(6))
    positives, negatives = true_yes + false_no, true_no + false_yes
    return {
        "positive_rate": ratio(true_yes + false_yes + yes, positives + negatives + no + yes),
        "true_positive_rate": ratio(true_yes, positives),
        "false_positive_rate": ratio(false_yes, negatives),
    }


def _histograms(
    bins: np.ndarray, first: np.ndarray, second: np.ndarray, bootstrap: Bootstrap
) -> list[np.ndarray]:
    """How the nodes of each of two sets are shared out over the score bins."""
    size = bins.max() + 1
    counts = (bootstrap.count(np.where(chosen, bins, -1), size) for chosen in (first, second))
    return [ratio(count, count.sum(axis=1, keepdims=True)) for count in counts]


def _auc(scores: np.ndarray, labels: np.ndarray, bootstrap: Bootstrap) -> np.ndarray:
    """The exact AUC, and around it the spread of the AUC of binned scores."""
    positive, negative = _histograms(_binned(scores)[1], labels == 1, labels == 0, bootstrap)
    binned = (positive * (negative.cumsum(axis=1) - negative / 2)).sum(axis=1)
    return (binned - binned[0] + auc(scores, labels)).clip(0, 1)


def _binned(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    edges = np.unique(np.quantile(scores, np.linspace(0, 1, _SCORE_BINS + 1)))
    return edges, np.searchsorted(edges, scores)


def score_distance(scores: np.ndarray, groups: np.ndarray, bootstrap: Bootstrap) -> np.ndarray:
    """The exact W₁ of the two groups furthest apart, and around it the spread of the binned one."""
    group_count, known = groups.max() + 1, groups >= 0
    if group_count < 2:
        return np.full_like(bootstrap.count(groups, 1)[:, 0], np.nan)
    edges, bins = _binned(scores)
    widths = np.diff(edges, append=edges[-1])[: bins.max() + 1]
    counts = np.zeros((group_count, len(widths)))
    np.add.at(counts, (groups[known], bins[known]), 1)
    curves = counts.cumsum(axis=1) / counts.sum(axis=1, keepdims=True)
    furthest = pdist(curves * widths, "cityblock").argmax()
    first, second = (groups == pair[furthest] for pair in np.triu_indices(group_count, 1))
    one, other = _histograms(bins, first, second, bootstrap)
    binned = np.abs((one - other).cumsum(axis=1)) @ widths
    # scipy.stats has this, but importing it would add a twentieth to the wait for the demo.
    order = np.argsort(scores)
    apart = (first / first.sum() - second / second.sum())[order].cumsum()
    return (binned - binned[0] + np.abs(apart[:-1]) @ np.diff(scores[order])).clip(0)
