"""A comparison's tidy tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core.graph import MIN_GROUP_SIZE
from fairgraph_core.metrics.bootstrap import interval
from fairgraph_core.metrics.changes import outcome
from fairgraph_core.metrics.decisions import Decisions
from fairgraph_core.metrics.intervals import rate_interval
from fairgraph_core.metrics.measures import LOWER_IS_BETTER, Measures
from fairgraph_core.metrics.people import People

ORIGINAL = "Original"
"""The variant that every other one is set against."""


@dataclass(frozen=True)
class Scored:
    """One model's answers to the people that it scored, and its figures."""

    people: People
    decisions: Decisions
    measures: Measures
    collapsed: bool
    inflation: float = np.nan

    @property
    def yes(self) -> np.ndarray:
        return self.decisions.yes


Models = Mapping[tuple[str, str], Scored]


def metrics_table(models: Models) -> pd.DataFrame:
    rows = []
    for (variant, backbone), model in models.items():
        measures = model.measures
        figures = {metric: values[0] for metric, values in measures.metrics.items()}
        intervals = {}
        for metric in figures:
            ends = measures.interval(metric, model.inflation)
            intervals[f"{metric}_low"], intervals[f"{metric}_high"] = ends
        rows.append(
            {
                "variant": variant,
                "backbone": backbone,
                **figures,
                "collapsed": model.collapsed,
                "threshold": measures.threshold,
                **intervals,
                "why_undefined": _why_undefined(figures, model.people),
                "delta_odds": measures.odds_gap,
            }
        )
    return pd.DataFrame(rows)


def changes_table(models: Models) -> pd.DataFrame:
    columns = "variant backbone metric before after change change_low change_high outcome"
    rows = []
    for (variant, backbone), model in models.items():
        if variant == ORIGINAL:
            continue
        for metric, after in model.measures.metrics.items():
            if metric == "share_positive":  # Neither direction is better.
                continue
            before = models[ORIGINAL, backbone].measures.metrics[metric]
            low, high = interval(after - before)
            figures = before[0], after[0], after[0] - before[0], low, high
            found = outcome(low, high, metric in LOWER_IS_BETTER, model.collapsed)
            rows.append((variant, backbone, metric, *figures, found))
    return pd.DataFrame(rows, columns=columns.split())


def rates_table(models: Models) -> pd.DataFrame:
    parts = []
    for (variant, backbone), model in models.items():
        groups = model.people.measured_groups
        part = {"variant": variant, "backbone": backbone}
        part |= dict(groups.drop(columns="labelled").items())
        for name, rates in model.measures.rates.items():
            (low,), (high,) = rate_interval(model.measures.tallies[name])
            part |= {name: rates[0], f"{name}_low": low, f"{name}_high": high}
        table = pd.DataFrame(part | {"why_undefined": _why_no_rate(groups)})
        favoured = 1 - table["positive_rate"] if model.measures.adverse else table["positive_rate"]
        parts.append(
            table.assign(
                labelled=groups["labelled"],
                favourable_rate=favoured,
                ratio=favoured / favoured.max(),
            )
        )
    return pd.concat(parts, ignore_index=True)


def flips_table(models: Models) -> pd.DataFrame:
    rows = []
    for (variant, backbone), model in models.items():
        if variant == ORIGINAL:
            continue
        before, groups = models[ORIGINAL, backbone].yes, model.people.measured_groups
        gained, lost = (
            np.bincount(model.people.measured_indices[flipped] + 1, minlength=len(groups) + 1)[1:]
            for flipped in (model.yes & ~before, before & ~model.yes)
        )
        by_group = zip(groups["group"], groups["nodes"], gained, lost, strict=True)
        rows += [(variant, backbone, *each) for each in by_group]
    return pd.DataFrame(rows, columns=["variant", "backbone", "group", "nodes", "gained", "lost"])


def _why_no_rate(groups: pd.DataFrame) -> np.ndarray:
    positives, labelled = groups["positives"], groups["labelled"]
    return np.select(
        [labelled == 0, positives == 0, positives == labelled],
        [
            "The error rates are not defined: nobody in the group has a label.",
            "The true positive rate is not defined: nobody in the group is truly positive.",
            "The false positive rate is not defined: everybody in the group is truly positive.",
        ],
        "",
    )


def _why_undefined(figures: Mapping[str, float], people: People) -> str:
    if len(people.measured_groups) < 2:
        return (
            f"No gap is defined: fewer than two groups have {MIN_GROUP_SIZE} or more scored nodes."
        )
    reasons = {
        "auc": "AUC is not defined: every labelled node is in the same class.",
        "delta_eo": "ΔEO is not defined: fewer than two groups have anyone whose true outcome is "
        "the favourable one.",
        "rate_ratio": "The rate ratio is not defined: nobody in any group gets the favourable "
        "answer.",
    }
    if np.isnan(people.base_rate):
        reasons |= {"auc": "AUC and ΔEO are not defined without labels.", "delta_eo": ""}
    found = (reason for metric, reason in reasons.items() if np.isnan(figures.get(metric, 0)))
    return " ".join(filter(None, found))
