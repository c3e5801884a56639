"""The figures of a model that predicts one of several classes, or a score.

Every array here has the data in row 0 and the bootstrap's resamples after it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np
import pandas as pd

from fairgraph_core.graph import UNKNOWN
from fairgraph_core.metrics.bootstrap import Bootstrap, interval
from fairgraph_core.metrics.decisions import Decisions, is_collapsed
from fairgraph_core.metrics.intervals import ratio
from fairgraph_core.metrics.measures import Measures, gap, measure, score_distance
from fairgraph_core.metrics.people import People
from fairgraph_core.metrics.tables import Models, Scored, rates_table

_LEAST_SPREAD = 0.05  # Of the predictions, as a share of the labels'.


@dataclass(frozen=True)
class ClassMeasures(Measures):
    """`against_rest` has each class as a yes, and every other as a no."""

    against_rest: tuple[Scored, ...] = ()

    @property
    def odds_gap(self) -> float:
        return float(np.fmax.reduce([each.measures.odds_gap for each in self.against_rest]))

    def worst(self, metric: str) -> int:
        gaps = [each.measures.metrics[metric][0] for each in self.against_rest]
        return int(np.argmax(np.nan_to_num(gaps, nan=-1)))

    def interval(
        self, metric: str, inflation: float = np.nan, choices: int = 1
    ) -> tuple[float, float]:
        if metric not in ("delta_sp", "delta_eo"):
            return interval(self.metrics[metric])
        worst = self.against_rest[self.worst(metric)]
        return worst.measures.interval(metric, choices=len(self.against_rest))


@dataclass(frozen=True)
class ScoreMeasures(Measures):
    @property
    def odds_gap(self) -> float:
        return np.nan

    def interval(
        self, metric: str, inflation: float = np.nan, choices: int = 1
    ) -> tuple[float, float]:
        errors = self.rates["mae"]
        if metric != "error_gap" or np.isnan(self.metrics[metric][0]):
            return interval(self.metrics[metric])
        widest = errors[:, np.nanargmax(errors[0])] - errors[:, np.nanargmin(errors[0])]
        return interval(widest, comb(errors.shape[1], 2))


def scored_classes(chances: np.ndarray, people: People, bootstrap: Bootstrap) -> Scored:
    """The gaps are the worst class's, and AUC and F1 are means over the classes."""
    answers, labels, sides = chances.argmax(axis=1), people.labels, []
    for code, scores in enumerate(chances.T):
        own, yes = np.where(labels == UNKNOWN, UNKNOWN, labels == code), Decisions(answers == code)
        measures = measure(scores, yes, own, people.measured_indices, bootstrap)
        sides.append(Scored(People(own, people.groups, people.group_names), yes, measures, False))

    def of_classes(metric: str) -> pd.DataFrame:
        return pd.DataFrame([each.measures.metrics[metric] for each in sides])

    hits, sizes = (
        bootstrap.count(each, len(sides))
        for each in (np.where(answers == labels, labels, UNKNOWN), labels)
    )
    metrics = {
        "auc": of_classes("auc").mean(),
        "f1": of_classes("f1").mean(),
        "balanced_accuracy": pd.DataFrame(ratio(hits, sizes)).mean(axis=1),
        "accuracy": pd.Series(ratio(hits.sum(axis=1), sizes.sum(axis=1))),
        "delta_sp": of_classes("delta_sp").max(),
        "delta_eo": of_classes("delta_eo").max(),
        "rate_ratio": of_classes("rate_ratio").min(),
        "score_distance": of_classes("score_distance").max(),
    }
    figures = {name: each.to_numpy() for name, each in metrics.items()}
    usual = sides[np.bincount(answers).argmax()]
    collapsed = is_collapsed(usual.yes.mean(), usual.people.base_rate)
    measures = ClassMeasures(np.nan, figures, {}, against_rest=tuple(sides))
    return Scored(people, Decisions(answers), measures, collapsed)


def scored_numbers(
    predicted: np.ndarray, truths: np.ndarray, people: People, bootstrap: Bootstrap
) -> Scored:
    """The gap is W₁ between the groups' predictions, beside each group's error."""
    known, groups, errors = ~np.isnan(truths), people.measured_indices, predicted - truths

    def mean(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
        size, cells = max(cells.max() + 1, 1), np.where(np.isnan(values), UNKNOWN, cells)
        return ratio(bootstrap.count(cells, size, values), bootstrap.count(cells, size))

    def overall(values: np.ndarray) -> np.ndarray:
        return mean(values, np.zeros_like(groups))[:, 0]

    centred = truths - overall(truths)[0]
    by_group = {"mean_prediction": predicted, "mean_label": truths, "mae": np.abs(errors)}
    rates = {name: mean(values, groups) for name, values in by_group.items()}
    variance = overall(centred**2) - overall(centred) ** 2
    metrics = {
        "score_distance": score_distance(predicted, groups, bootstrap),
        "error_gap": gap(rates["mae"]),
        "mae": overall(np.abs(errors)),
        "rmse": np.sqrt(overall(errors**2)),
        "r2": 1 - ratio(overall(errors**2), variance),
    }
    collapsed = bool(known.any() and predicted.std() < _LEAST_SPREAD * np.sqrt(variance[0]))
    return Scored(people, Decisions(predicted), ScoreMeasures(np.nan, metrics, rates), collapsed)


def class_rates(models: Models, classes: Sequence[str]) -> pd.DataFrame:
    """`rates_table` for each class against the rest."""
    parts = []
    for key, model in models.items():
        assert isinstance(model.measures, ClassMeasures)
        for name, side in zip(classes, model.measures.against_rest, strict=True):
            parts.append(rates_table({key: side}).assign(**{"class": name}))
    return pd.concat(parts, ignore_index=True)


def group_errors(models: Models) -> pd.DataFrame:
    parts = []
    for (variant, backbone), model in models.items():
        groups = model.people.measured_groups[["group", "nodes", "labelled"]]
        part = {"variant": variant, "backbone": backbone, **dict(groups.items())}
        for name, values in model.measures.rates.items():
            values = values[:, : len(groups)]
            low, high = np.reshape([interval(column) for column in values.T], (-1, 2)).T
            part |= {name: values[0], f"{name}_low": low, f"{name}_high": high}
        parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True)
