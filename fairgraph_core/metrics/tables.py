"""A comparison's three tidy tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from fairgraph_core.graph import MIN_GROUP_SIZE
from fairgraph_core.metrics.bootstrap import interval
from fairgraph_core.metrics.measures import LOWER_IS_BETTER, METRICS, Measures
from fairgraph_core.metrics.verdicts import BETTER, NOT_DEFINED, WITHIN_NOISE, WORSE, is_collapsed

ORIGINAL = "Original"
"""The variant that every other one is set against."""

Models = Mapping[tuple[str, str], Measures]


def metrics_table(models: Models, groups: pd.DataFrame, base_rate: float) -> pd.DataFrame:
    rows = []
    for (variant, backbone), model in models.items():
        figures = {metric: values[0] for metric, values in model.metrics.items()}
        intervals = {}
        for metric in METRICS:
            intervals[f"{metric}_low"], intervals[f"{metric}_high"] = model.interval(metric)
        rows.append(
            {
                "variant": variant,
                "backbone": backbone,
                **figures,
                "collapsed": is_collapsed(figures["share_positive"], base_rate),
                "threshold": model.threshold,
                **intervals,
                "why_undefined": _why_undefined(figures, len(groups)),
            }
        )
    return pd.DataFrame(rows)


def changes_table(models: Models) -> pd.DataFrame:
    columns = "variant backbone metric before after change change_low change_high outcome"
    rows = []
    for (variant, backbone), model in models.items():
        if variant == ORIGINAL:
            continue
        for metric, after in model.metrics.items():
            if metric == "share_positive":  # Neither direction is better.
                continue
            before = models[ORIGINAL, backbone].metrics[metric]
            low, high = interval(after - before)
            figures = before[0], after[0], after[0] - before[0], low, high
            rows.append((variant, backbone, metric, *figures, _outcome(metric, low, high)))
    return pd.DataFrame(rows, columns=columns.split())


def rates_table(models: Models, groups: pd.DataFrame) -> pd.DataFrame:
    groups = groups.assign(base_rate=groups["positives"] / groups["nodes"])
    why_undefined = np.select(
        [groups["positives"] == 0, groups["positives"] == groups["nodes"]],
        [
            "The true positive rate is not defined: nobody in the group is truly positive.",
            "The false positive rate is not defined: everybody in the group is truly positive.",
        ],
        "",
    )
    parts = []
    for (variant, backbone), model in models.items():
        part = {"variant": variant, "backbone": backbone, **dict(groups.items())}
        for name, rates in model.rates.items():
            low, high = np.reshape([interval(column) for column in rates.T], (-1, 2)).T
            part |= {name: rates[0], f"{name}_low": low, f"{name}_high": high}
        parts.append(pd.DataFrame(part | {"why_undefined": why_undefined}))
    return pd.concat(parts, ignore_index=True)


def _outcome(metric: str, low: float, high: float) -> str:
    if np.isnan(low):
        return NOT_DEFINED
    if low <= 0 <= high:
        return WITHIN_NOISE
    return BETTER if (high < 0) == (metric in LOWER_IS_BETTER) else WORSE


def _why_undefined(figures: Mapping[str, float], group_count: int) -> str:
    if group_count < 2:
        return (
            f"No gap is defined: fewer than two groups have {MIN_GROUP_SIZE} or more labelled "
            "nodes."
        )
    reasons = {
        "delta_eo": "ΔEO is not defined: fewer than two groups have anyone who is truly positive.",
        "rate_ratio": "The rate ratio is not defined: nobody in any group is predicted positive.",
    }
    return " ".join(reason for metric, reason in reasons.items() if np.isnan(figures[metric]))
