"""A comparison in plain words, for the app, the report and the command line alike.

The sentences are plain text that may hold users' names for things. Escape them to show them.
"""

from typing import Any

import numpy as np

from fairgraph_core._utils.words import quote_all
from fairgraph_core.graph import MIN_GROUP_SIZE
from fairgraph_core.metrics.scoreboard import Scoreboard
from fairgraph_core.metrics.tables import ORIGINAL
from fairgraph_core.metrics.verdicts import BETTER, WITHIN_NOISE, WORSE
from fairgraph_core.wording.figures import points
from fairgraph_core.wording.names import BASELINES, model_name


def headlines(comparison: Scoreboard) -> dict[tuple[str, str], str]:
    table, changes, found = comparison.table, _changes_by_key(comparison), {}
    collapsed_originals = set(
        table["backbone"][table["collapsed"] & (table["variant"] == ORIGINAL)]
    )
    for row in table.itertuples():
        key = row.variant, row.backbone
        if row.collapsed:
            finding = (
                f"collapsed. It says yes to {points(row.share_positive)}% of people, so its gaps "
                "are no sign of fairness."
            )
        elif np.isnan(row.delta_sp):
            finding = f"AUC is {points(row.auc)}, and the gap between groups is not defined."
        elif row.variant == ORIGINAL:
            finding = _state(row)
        else:
            finding = _change(*(changes[*key, each] for each in ("delta_sp", "delta_eo", "auc")))
            if row.backbone in collapsed_originals:
                finding += " The original model had collapsed, so its small gap meant nothing."
        found[key] = f"{model_name(*key)}: {finding}"
    return found


def warnings(comparison: Scoreboard) -> list[str]:
    changes, found = _changes_by_key(comparison), []
    for row in comparison.table.itertuples():
        key = row.variant, row.backbone
        if row.collapsed:
            found.append(
                f"{model_name(*key)} has collapsed: it gives nearly everyone the same answer "
                f"({points(row.share_positive)}% predicted positive). Such a model has small gaps "
                "because it decides nothing, not because it is fair."
            )
        elif row.auc_low <= 0.5:
            found.append(
                f"{model_name(*key)} predicts no better than chance (AUC {points(row.auc)}), so "
                "its gaps say little about a useful model."
            )
        elif row.variant != ORIGINAL:
            parity, opportunity = changes[*key, "delta_sp"], changes[*key, "delta_eo"]
            if opportunity.outcome == WORSE and parity.change < 0:
                found.append(_trade_off(parity, opportunity, comparison.base_rate_gap or 0.0))
    return found + [reason for reason in comparison.table["why_undefined"].unique() if reason]


def notes(comparison: Scoreboard) -> list[str]:
    found = [_decision(comparison), *_reference_gaps(comparison), *_left_out(comparison)]
    found.append(
        f"Each of the {len(comparison.labels):,} labelled nodes is predicted by a model that never "
        "saw its label. The 95% intervals cover the luck of who is in the data, not that of "
        "training, so try another seed before trusting a small change."
    )
    if set(comparison.variants) - {ORIGINAL, BASELINES["sensitive"]}:
        found.append(
            "Debiasing saw every node's group, including the nodes that the models are tested on. "
            "The figures hold for this graph, not for new people whose group is unknown."
        )
    return found


def _changes_by_key(comparison: Scoreboard) -> dict[tuple[str, str, str], Any]:
    return {(row.variant, row.backbone, row.metric): row for row in comparison.changes.itertuples()}


def _state(row: Any) -> str:
    size = "more than chance explains" if row.delta_sp_low > 0 else WITHIN_NOISE
    return (
        f"the groups' chances of a yes differ by {points(row.delta_sp)} points (ΔSP), which is "
        f"{size}. AUC is {points(row.auc)}."
    )


def _change(parity: Any, opportunity: Any, auc: Any) -> str:
    among_positives = "is not defined" if np.isnan(opportunity.change) else _moved(opportunity)
    return (
        f"{parity.outcome}. The gap between the groups' chances of a yes (ΔSP) {_moved(parity)} "
        f"points. Among those who truly are positive (ΔEO), it {among_positives}. "
        f"AUC {_moved(auc)}."
    )


def _moved(change: Any) -> str:
    before, after = points(change.before), points(change.after)
    if before == after:
        return f"stays at {after}"
    if change.outcome not in (BETTER, WORSE):
        return f"goes from {before} to {after}"
    return f"{'falls' if change.change < 0 else 'rises'} from {before} to {after}"


def _trade_off(parity: Any, opportunity: Any, base_rate_gap: float) -> str:
    if parity.after < base_rate_gap:
        why = (
            f"The groups' true rates differ by {points(base_rate_gap)} points, so even a perfect "
            "model has that ΔSP. To go below it, a model must say yes more readily to one group "
            "than to another among people who truly are positive, and ΔEO measures that."
        )
    else:
        why = (
            "ΔSP counts everyone, and ΔEO only those who truly are positive. The overall rates "
            "came closer while the mistakes fell more unevenly on those people."
        )
    return (
        f"{model_name(parity.variant, parity.backbone)}: ΔSP {_moved(parity)}, but ΔEO "
        f"{_moved(opportunity)}. {why} Choose by which kind of fairness the decision calls for."
    )


def _decision(comparison: Scoreboard) -> str:
    rule = (
        f"from a score of {comparison.threshold:g}"
        if comparison.share is None
        else f"to the {100 * comparison.share:g}% of people that it scores highest"
    )
    return (
        f"Positive, or a yes, means that '{comparison.label_name}' is "
        f"'{comparison.positive_class}'. A model says yes {rule}."
    )


def _reference_gaps(comparison: Scoreboard) -> list[str]:
    if comparison.base_rate_gap is None:
        return []
    return [
        f"The groups' true rates differ by {points(comparison.base_rate_gap)} points, which is the "
        "ΔSP of a perfect model. Tossing a coin for groups of these sizes gives "
        f"{points(comparison.chance_gap)} on average."
    ]


def _left_out(comparison: Scoreboard) -> list[str]:
    found = []
    if comparison.small_groups:
        found.append(
            f"Too small to measure, with fewer than {MIN_GROUP_SIZE} labelled nodes, and counted "
            f"as unknown: {quote_all(comparison.small_groups)}."
        )
    if (comparison.groups < 0).any():
        found.append("Nodes of unknown group count towards AUC, F1 and accuracy, but no gap.")
    if without := [group for group, rate in comparison.base_rates.items() if rate == 0]:
        found.append(f"Left out of ΔEO, as nobody there is truly positive: {quote_all(without)}.")
    return found
