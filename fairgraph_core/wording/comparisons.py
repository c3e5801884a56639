"""A comparison in plain words: each model's headline, and the warnings and notes."""

from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import join_words, quote_all
from fairgraph_core.graph import MIN_GROUP_SIZE, SCORE, UNKNOWN
from fairgraph_core.metrics.changes import WITHIN_NOISE, WORSE, overall
from fairgraph_core.metrics.policy import APPLIED, DEBIASED, GIVEN, MET, MISSED, RAW, UNCLEAR
from fairgraph_core.metrics.scoreboard import Scoreboard
from fairgraph_core.metrics.tables import ORIGINAL
from fairgraph_core.metrics.verdicts import REVERSED, flaw_of
from fairgraph_core.wording import other_tasks
from fairgraph_core.wording.effects import Effect
from fairgraph_core.wording.figures import moves, points, share_in_words
from fairgraph_core.wording.findings import said
from fairgraph_core.wording.names import BASELINES, SERVINGS, model_name

_TARGET = {MET: "met", MISSED: "missed", UNCLEAR: "not yet shown to be met"}
_HOW_SERVED = {
    DEBIASED: "Debiasing saw the people that the models are tested on, and their groups where "
    f"known. So the figures for {SERVINGS[DEBIASED]} do not hold for new people.",
    APPLIED: f"For {SERVINGS[APPLIED]}, the repair and the model were fitted without the tested "
    "people. These were then repaired, and added with their edges.",
    RAW: f"For {SERVINGS[RAW]}, the repair and the model were fitted without the tested people. "
    "The model then scored the whole graph as it came, less the masked columns, and was told "
    "nobody's group.",
}


def headlines(comparison: Scoreboard) -> dict[tuple[str, str], str]:
    leading, found = comparison.leading, {}
    changes = _changes_by_key(leading)
    whom = f"for {SERVINGS[leading.serve]}, " * (comparison.serves not in ((DEBIASED,), (GIVEN,)))
    for row in leading.table.itertuples():
        effect = Effect(comparison, row.variant, row.backbone)
        verdict, finding = _finding(row, changes, leading)
        opening = [f"{verdict}.", finding[0].upper() + finding[1:]] if verdict else [finding]
        if effect.policy is not None:
            opening = [f"the target is {_TARGET[effect.judged.verdict]}.", said(effect.gap())]
        sentences = [
            f"{_name(row)}: {whom}{opening[0]}",
            *opening[1:],
            said(each for each in effect.standing() if each.kind != "rests_on")
            * bool(comparison.policy),
            "The original model had collapsed, so its small gap meant nothing."
            * bool(effect.rows[0]["collapsed"] and not row.collapsed),
            effect.shortfall(),
            coverage(comparison, row.variant),
        ]
        found[row.variant, row.backbone] = " ".join(filter(None, sentences))
    return found


def carry_over(comparison: Scoreboard, variant: str, backbone: str) -> str:
    """A model's gap under each way of serving, led by whoever does not get the gain."""
    effect = Effect(comparison, variant, backbone)
    if len(changes := effect.by_serve) < 2:
        return ""
    gap = effect.metrics[0]
    name, shown = other_tasks.LEADING[comparison.task][gap], other_tasks.printer(comparison, gap)
    figures = [
        f"from {shown(each.before)} to {shown(each.after)} for {SERVINGS[serve]}"
        for serve, each in changes.items()
    ]
    return f"{effect.shortfall()} {name} goes {join_words(figures)}.".lstrip()


def coverage(comparison: Scoreboard, variant: str) -> str:
    """How many people the gaps leave out, if that is one in a hundred or more."""
    if not 0 < comparison.coverage <= 0.99:
        return ""
    repaired = variant != ORIGINAL and variant not in BASELINES.values()
    return (
        f"The gaps cover only the {share_in_words(comparison.coverage)} of these people who are "
        "in a known group that is large enough to measure."
    ) + " People of unknown group were not repaired." * (repaired and UNKNOWN in comparison.groups)


def warnings(comparison: Scoreboard) -> list[str]:
    found = [] if comparison.is_binary else list(other_tasks.warnings(comparison))
    for serve in comparison.serves if comparison.is_binary else ():
        served = comparison.as_served(serve)
        changes = _changes_by_key(served)
        for row in served.table.itertuples():
            name = _name(row) + f", for {SERVINGS[serve]}," * bool(comparison.also_served)
            found.append(_warning(name, row, changes, comparison.base_rate_gap or 0.0))
    return list(filter(None, dict.fromkeys([*found, *comparison.table["why_undefined"]])))


def notes(comparison: Scoreboard) -> list[str]:
    if comparison.is_binary:
        found = [_decision(comparison), *_reference_gaps(comparison), *_left_out(comparison)]
    else:
        found = [other_tasks.explained(comparison), *_left_out(comparison)]
    if comparison.serve == GIVEN:
        found.append(
            f"The figures cover the {len(comparison.labels):,} nodes that have a score. If the "
            "model was trained on some of them, they flatter it. The 95% intervals cover the luck "
            "of who is in the data."
        )
    else:
        found.append(
            f"Each of the {len(comparison.labels):,} tested nodes is predicted by a model that "
            "never saw its label. The 95% intervals cover the luck of who is in the data, not that "
            "of training, so try another seed before trusting a small change."
        )
    if set(comparison.variants) - {ORIGINAL, BASELINES["sensitive"]}:
        found += [_HOW_SERVED[serve] for serve in comparison.serves]
    return found + ([_bounds(comparison.leading.judgements)] if comparison.policy else [])


def _bounds(judgements: pd.DataFrame) -> str:
    """What the bounds in `Comparison.judgements` allow for, under one way of serving."""
    if judgements["counted"].all():
        return "The verdict is a count of the people in this graph. It says nothing of anyone else."
    opening = "Each of the policy's bounds holds with 95% confidence"
    if judgements["inflation"].isna().all():
        return (
            f"{opening} if people are independent. Linked people are not, so for a new network "
            "with close communities the margin of error can be far larger."
        )
    return (
        f"{opening}. Linked people's answers go together, so the bounds count up to "
        f"{judgements['inflation'].max():.1f} people as one. Nothing allows for a change in who "
        "comes."
    )


def _name(row: Any) -> str:
    return row.backbone if row.serve == GIVEN else model_name(row.variant, row.backbone)


def _changes_by_key(comparison: Scoreboard) -> dict[tuple[str, str, str], Any]:
    return {(row.variant, row.backbone, row.metric): row for row in comparison.changes.itertuples()}


def _finding(row: Any, changes: dict[Any, Any], comparison: Scoreboard) -> tuple[str, str]:
    """A model's verdict in a word, if it has one, and the figures behind it."""
    if not comparison.is_binary:
        return other_tasks.finding(comparison, row)
    auc = "" if np.isnan(row.auc) else f" AUC is {points(row.auc)}."
    if row.collapsed:
        return "collapsed", (
            f"it says yes to {points(row.share_positive)}% of people and tells hardly any apart, "
            "so its gaps are no sign of fairness."
        )
    if np.isnan(row.delta_sp):
        return "", f"the gap between groups is not defined.{auc}"
    if row.variant == ORIGINAL:
        size = "more than chance explains" if row.delta_sp_low > 0 else WITHIN_NOISE
        return "", (
            f"the groups' chances of a yes differ by {points(row.delta_sp)} points (ΔSP), which is "
            f"{size}.{auc}"
        )
    parity, opportunity, accuracy = (
        changes[row.variant, row.backbone, each] for each in ("delta_sp", "delta_eo", "auc")
    )
    return overall(parity.outcome, opportunity.outcome, accuracy.outcome), (
        f"the gap between the groups' chances of a yes (ΔSP) {moves(parity)} points. Among those "
        f"who truly are {'negative' if comparison.yes_is_adverse else 'positive'} (ΔEO), it "
        f"{moves(opportunity)}. AUC {moves(accuracy)}."
    )


def _warning(name: str, row: Any, changes: dict[Any, Any], base_rate_gap: float) -> str:
    if row.collapsed:
        return (
            f"{name} has collapsed: it gives nearly everyone the same answer or score "
            f"({points(row.share_positive)}% predicted positive). Such a model has small gaps "
            "because it decides nothing, not because it is fair."
        )
    if (flaw := flaw_of(False, row.auc, row.auc_low, row.auc_high)) == REVERSED:
        return (
            f"{name} ranks people the wrong way round (AUC {points(row.auc)}). These look like the "
            "other class's scores: give those of the positive class."
        )
    if flaw:
        return (
            f"{name} predicts no better than chance (AUC {points(row.auc)}), so its gaps say "
            "little about a useful model."
        )
    if row.variant == ORIGINAL:
        return ""
    parity, opportunity = (changes[row.variant, row.backbone, f"delta_{of}"] for of in ("sp", "eo"))
    if opportunity.outcome != WORSE or parity.change >= 0:
        return ""
    if parity.after < base_rate_gap:
        why = (
            f"The groups' true rates differ by {points(base_rate_gap)} points, so even a perfect "
            "model has that ΔSP. To go below it, a model must say yes more readily to one group "
            "than to another among people with the same true outcome, and ΔEO measures that."
        )
    else:
        why = (
            "ΔSP counts everyone, and ΔEO only those whose true outcome is the favourable one. The "
            "overall rates came closer while the mistakes fell more unevenly on those people."
        )
    return (
        f"{name.removesuffix(',')}: ΔSP {moves(parity)}, but ΔEO {moves(opportunity)}. {why} "
        "Choose by which kind of fairness the decision calls for."
    )


def _decision(comparison: Scoreboard) -> str:
    rule = (
        f"from a score of {comparison.threshold:g}"
        if comparison.share is None
        else f"to the {100 * comparison.share:g}% of people that it scores highest"
    )
    meaning = (
        f"Positive, or a yes, means that '{comparison.label_name}' is "
        f"'{comparison.positive_class}'. "
    )
    adverse = " A yes is the adverse answer, so ΔEO and the rate ratio are about getting a no."
    return (
        meaning * bool(comparison.label_name)
        + f"A model says yes {rule}."
        + adverse * comparison.yes_is_adverse
    )


def _reference_gaps(comparison: Scoreboard) -> list[str]:
    if comparison.chance_gap is None:
        return []
    perfect = (
        f"The groups' true rates differ by {points(comparison.base_rate_gap)} points, which is the "
        "ΔSP of a perfect model. "
    )
    coin = (
        f"Tossing a coin for groups of these sizes gives a ΔSP of {points(comparison.chance_gap)}"
    )
    return [perfect * (comparison.base_rate_gap is not None) + f"{coin} on average."]


def _left_out(comparison: Scoreboard) -> list[str]:
    found = []
    if comparison.small_groups:
        found.append(
            f"Too small to measure, with fewer than {MIN_GROUP_SIZE} scored nodes, and counted "
            f"as unknown: {quote_all(comparison.small_groups)}."
        )
    if comparison.task == SCORE:
        return found
    if (comparison.groups < 0).any():
        found.append("Nodes of unknown group count towards AUC, F1 and accuracy, but no gap.")
    if 0 < (unlabelled := (comparison.labels < 0).sum()) < len(comparison.labels):
        found.append(f"Nodes without a label ({unlabelled:,}) count in ΔSP, but not ΔEO or AUC.")
    nobody, kind = (1, "negative") if comparison.yes_is_adverse else (0, "positive")
    if without := [group for group, rate in comparison.base_rates.items() if rate == nobody]:
        found.append(f"Left out of ΔEO, as nobody there is truly {kind}: {quote_all(without)}.")
    return found
