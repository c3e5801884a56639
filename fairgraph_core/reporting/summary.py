"""A run in plain words, built from its figures. It never calls a graph fair.

The sentences hold users' names for things, so escape them to show them.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import pandas as pd

from fairgraph_core._utils.words import counted, join_words, quote_all
from fairgraph_core.evaluation.outcomes import Outcome, narrowed_to, outcomes
from fairgraph_core.evaluation.protocol import BACKBONES, ORIGINAL
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.policy import DEBIASED
from fairgraph_core.metrics.verdicts import BETTER, COLLAPSED, NOT_DEFINED, WORSE
from fairgraph_core.mitigation.result import Result, passed_by
from fairgraph_core.reporting.brief import Brief, disadvantage
from fairgraph_core.reporting.checks import second_column_effect
from fairgraph_core.reporting.words import went
from fairgraph_core.review.record import Record
from fairgraph_core.wording.comparisons import caveats
from fairgraph_core.wording.figures import movement, points, share_in_words
from fairgraph_core.wording.other_tasks import explained
from fairgraph_core.wording.policies import MEASURE_NAMES, SERVINGS, about_the_bounds

NO_CERTIFICATE = (
    "None of this shows that the data, or a model trained on it, is fair. It covers one sensitive "
    "column."
)
_LINKS_CLEARED = "There is no sign that the links between people add bias."
_NAMED = 3
_VISIBLE_CHANGE = 0.01
_HIGH_FLOOR = 0.25
_BIAS_LEFT = {
    "none": "No bias in the debiased data stands out from chance.",
    "attributes": "Bias can still be found in the attributes.",
    "structure": "Bias can still be found in the links.",
    "both": "Bias can still be found in both the attributes and the links.",
}


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: str
    detail: str


@dataclass(frozen=True)
class Summary:
    """One sentence, a few figures, and the sentences that answer a reviewer's questions."""

    headline: str
    figures: list[KeyFigure]
    parts: dict[str, list[str]]
    brief: Brief | None = None

    @classmethod
    def of(
        cls,
        headline: str,
        figures: Iterable[KeyFigure],
        parts: Mapping[str, Iterable[str]],
        brief: Brief | None = None,
    ) -> "Summary":
        said = {title: list(sentences) for title, sentences in parts.items()}
        return cls(headline, list(figures), {k: each for k, each in said.items() if each}, brief)


def summarise(run: Record) -> Summary:
    brief = Brief.of(run)
    if run.comparison is not None and not run.comparison.is_binary:
        return _of_other_task(run, run.comparison)
    if run.result is None:
        assert run.comparison is not None
        return _of_scores(run.comparison, brief)
    if brief is not None:
        return _of_policy(run, brief)
    result, variant = run.result, run.variant
    comparison, models, qualified = None, [], []
    if run.comparison is not None and variant is not None:
        comparison = narrowed_to(run.comparison, variant)
        models, qualified = outcomes(comparison, variant), caveats(comparison, variant)
    parts = {
        "What was found": _found(result),
        "What was changed": what_changed(result),
        "What it did to fairness": _fairness(run, comparison, models),
        "What it cost": _cost(result, models),
        "What remains uncertain": _uncertain(result, comparison),
    }
    headline = " ".join(
        [_headline(result, models), *(qualified or passed_by(result, result.before))]
    )
    return Summary.of(headline, _key_figures(result, models), parts)


def _of_policy(run: Record, brief: Brief) -> Summary:
    result, lead = run.debiased, brief.backbones[0]
    models = [m for m in outcomes(brief.check, brief.variant) if m.auc.backbone in brief.backbones]
    seconds = (second_column_effect(run, each).headline for each in run.second_columns)
    bounds = about_the_bounds(brief.check.leading.judgements)
    searched = [] if brief.search is None else brief.search.notes
    parts = {
        "The verdict": brief.findings(),
        "Who was at a disadvantage": [f"Before the change: {disadvantage(brief.check, lead)}"],
        "What was changed": what_changed(result),
        "What it cost": [*_cost(result, models), *brief.losers()],
        "The other measure and models": [*brief.side_effects(), *seconds],
        "What must be true at decision time": brief.conditions(),
        "What remains uncertain": [*_uncertain(result, brief.check), bounds, *searched],
    }
    aucs = {model.model: model.auc for model in models}
    figures = [
        _policy_figure(brief),
        _least_favourable("Model quality", "AUC", aucs, worse=-1),
        *_key_figures(result, []),
    ]
    return Summary.of(brief.headline, figures, parts, brief)


def _of_other_task(run: Record, comparison: Comparison) -> Summary:
    """For a label with several classes, or a score."""
    result, variant = run.result, run.variant or ORIGINAL
    found = [text for (name, _), text in comparison.headlines.items() if name == variant]
    models = {"What the models do": [explained(comparison), *found, *comparison.warnings]}
    if result is None:
        return Summary.of(found[0], [], models | {"What remains uncertain": [NO_CERTIFICATE]})
    parts: dict[str, Iterable[str]] = {"What was found": _found(result)}
    parts |= {"What was changed": what_changed(result), **models}
    headline = f"Debiasing {_done(result) or 'changed nothing'}. {found[0]}"
    parts["What remains uncertain"] = _uncertain(result, comparison)
    return Summary.of(headline, _key_figures(result, []), parts)


def _of_scores(comparison: Comparison, brief: Brief | None) -> Summary:
    """For a model that the user brought."""
    first, found = comparison.table.iloc[0], list(comparison.headlines.values())
    figures = [] if brief is None else [_policy_figure(brief)]
    shown = {"delta_sp": ("Gap between groups", "points (ΔSP)"), "auc": ("Model quality", "AUC")}
    figures += [
        KeyFigure(label, points(first[metric]), f"{unit}, {first['backbone']}")
        for metric, (label, unit) in shown.items()
        if pd.notna(first[metric])
        and (brief is None or metric == "auc" or brief.policy.measure != "sp")
    ]
    parts = {
        "What was found": [*found, *comparison.warnings],
        "Who is at a disadvantage": [
            disadvantage(comparison, each) for each in comparison.backbones
        ],
        "What must be true at decision time": [] if brief is None else brief.conditions(),
        "What remains uncertain": [NO_CERTIFICATE, *comparison.notes],
    }
    headline = f"The scores of {counted(len(found), 'model')} were measured. Nothing was changed."
    return Summary.of(
        brief.headline if brief else found[0] if len(found) == 1 else headline,
        figures,
        parts,
        brief,
    )


def _policy_figure(brief: Brief) -> KeyFigure:
    policy, backbone = brief.policy, brief.backbones[0]
    name, unit = (
        MEASURE_NAMES[policy.measure].removeprefix("the "),
        "points, " * (not policy.is_ratio),
    )
    detail = f"{unit}{BACKBONES.get(backbone, backbone)}, {SERVINGS[brief.check.serve]}"
    return KeyFigure(name[0].upper() + name[1:], brief.move(backbone), detail)


def _key_figures(result: Result, models: list[Outcome]) -> Iterator[KeyFigure]:
    touched = f"{len(result.masked) + len(result.repaired):,} of {len(result.attributes):,}"
    fates = {"masked": result.masked, "repaired": result.repaired}
    how = " or ".join(fate for fate, names in fates.items() if names) or "changed"
    yield KeyFigure(f"Attributes {how}", touched, "columns of the data")
    yield KeyFigure("Links changed", share_in_words(result.edges_changed_share), "added or removed")
    if models:
        if not any(model.fairness in (COLLAPSED, NOT_DEFINED) for model in models):
            gaps = {model.model: model.parity for model in models}
            yield _least_favourable("Gap between groups", "points", gaps, worse=1)
        aucs = {model.model: model.auc for model in models}
        yield _least_favourable("Model quality", "AUC", aucs, worse=-1)


def _least_favourable(label: str, unit: str, changes: dict[str, Any], worse: int) -> KeyFigure:
    """One model's figure. A mean could rise under a headline that says that one model fell."""
    name, change = max(
        changes.items(), key=lambda each: (each[1].outcome == WORSE, worse * each[1].change)
    )
    among = f", which did worst of {len(changes)}" * (len(changes) > 1)
    figures = f"{points(change.before)} → {points(change.after)}"
    return KeyFigure(label, figures, f"{unit}, {name}{among}")


def _headline(result: Result, models: list[Outcome]) -> str:
    if not (done := _done(result)):
        if result.before.verdict == "none":
            return "No bias stood out from chance, and nothing was changed."
        return "The audit found bias, but these settings changed nothing."
    if not models:
        return f"Debiasing {done}. What that does to a model has not been measured."

    def those(outcome: str) -> str:
        count = sum(model.fairness == outcome for model in models)
        if count == len(models):
            return "the model tested" if count == 1 else "every model tested"
        return f"{count} of the {len(models)} models tested" if count else ""

    if those(WORSE) and those(BETTER):
        return (
            f"The result is mixed: the gap between groups narrowed for {those(BETTER)}, and grew "
            f"for {those(WORSE)}."
        )
    if those(WORSE):
        return f"Debiasing made things worse: the gap between groups grew for {those(WORSE)}."
    if those(COLLAPSED):
        return f"After debiasing, {those(COLLAPSED)} gave nearly everyone the same answer."
    if all(model.fairness == NOT_DEFINED for model in models):
        return f"Debiasing {done}. Too few people have a label to measure a gap."
    return _trend(models, those(BETTER))


def _trend(models: list[Outcome], improved: str) -> str:
    """The headline when no model is worse. `improved` names those that are better, if any are."""
    grew = not improved and fmean(model.parity.change for model in models) >= _VISIBLE_CHANGE
    costs = {
        "another kind of gap (ΔEO) grew": any(m.opportunity.outcome == WORSE for m in models),
        "model quality (AUC) fell": any(model.auc.outcome == WORSE for model in models),
    }
    remains = not grew and any(model.gap_remains for model in models)
    drawbacks = costs | {"a gap remains": remains}
    listed = join_words([text for text, holds in drawbacks.items() if holds])
    if improved:
        opening = "The result is mixed: the" if any(costs.values()) else "The"
        lead = f"{opening} gap between groups narrowed for {improved}"
        return f"{lead}, but {listed}." if listed else f"{lead}."
    lead = "The change in the gap between groups is within noise."
    if grew:
        lead = "The gap between groups grew, though the change is within noise."
    return f"{lead} {listed[:1].upper()}{listed[1:]}." if listed else lead


def _done(result: Result) -> str:
    done = [
        f"{verb} {counted(len(names), 'attribute')}"
        for verb, names in (("masked", result.masked), ("repaired", result.repaired))
        if names
    ]
    if result.edges_changed_share:
        done.append(f"changed {share_in_words(result.edges_changed_share)} of the links")
    if result.sample_weights is not None:
        done.append("weighted the training examples")
    return join_words(done)


def _found(result: Result) -> Iterator[str]:
    audit = result.before
    groups = f"Divided by '{result.original.groups.name}', the groups"
    flagged = audit.attributes[audit.attributes["attribute_flagged"]]["name"].tolist()
    if flagged:
        most = ", most of all " if len(flagged) > _NAMED else ": "
        yield (
            f"{groups} differ by more than chance in {len(flagged):,} of "
            f"{counted(len(audit.attributes), 'attribute')}{most}{quote_all(flagged[:_NAMED])}. "
            "A model can use that to tell them apart."
        )
    elif audit.attributes_biased:
        yield f"{groups} differ in the attributes taken together, though none stands out alone."
    else:
        yield f"{groups} show no difference in their attributes that stands out from chance."
    yield audit.reasons[-1] if audit.structure_biased else _LINKS_CLEARED
    yield from audit.qualifications


def what_changed(result: Result) -> Iterator[str]:
    if result.masked:
        yield f"Masked, so that a model never sees the column: {quote_all(result.masked)}."
    if result.repaired:
        yield (
            "Repaired, by shifting people's values so that the groups are more alike: "
            f"{quote_all(result.repaired)}."
        )
    if not result.masked and not result.repaired:
        yield "No attribute was masked or altered."
    moves = {"made up": len(result.added_pairs), "removed": len(result.removed_pairs)}
    if listed := [f"{verb} {counted(count, 'link')}" for verb, count in moves.items() if count]:
        total = counted(result.original.edge_count, "link")
        yield f"In a network of {total}, the method {join_words(listed)}."
    else:
        yield "No link was changed."
    if result.sample_weights is not None:
        yield "In training, some people count for more than others, by their group and outcome."
    for names, verb in ((result.keep, "kept unchanged"), (result.mask, "masked")):
        if names:
            yield f"It follows the decision that {quote_all(names)} must be {verb}."


def _fairness(run: Record, comparison: Comparison | None, models: list[Outcome]) -> Iterator[str]:
    if comparison is None:
        why = "the data has no label" if run.graph.labels is None else "none has been trained yet"
        yield f"The effect on a model's decisions is not known, because {why}."
    else:
        yield (
            "The gap (ΔSP) is how many more people in 100 get a model's yes in one group than in "
            f"another. A yes predicts that '{comparison.label_name}' is "
            f"'{comparison.positive_class}'."
        )
        for model in models:
            yield f"With the {model.model} model the gap {movement(model.parity)}."
        first = models[0].parity
        if carried := comparison.carry_over(first.variant, first.backbone):
            yield f"{models[0].model}: {carried}"
        yield from comparison.warnings
    before, after = run.debiased.before, run.debiased.after
    figures = ("attribute_bias", "structural_bias")
    if not models or any(getattr(after, each) > getattr(before, each) for each in figures):
        own, linked = (went(before, after, figure) for figure in figures)
        yield (
            f"The distance between the groups (0 is alike) {own} in the attributes, and {linked} "
            "along the links."
        )
    yield _BIAS_LEFT[after.verdict]
    for second in run.second_columns:
        yield second_column_effect(run, second).headline


def _cost(result: Result, models: list[Outcome]) -> Iterator[str]:
    if models:
        yield (
            "A model's quality (AUC) is how often it ranks a true yes above a true no: 50 is "
            "guessing, and 100 is perfect."
        )
    else:
        yield "The cost to a model has not been measured."
    for model in models:
        yield f"With the {model.model} model it {movement(model.auc)}."
    if result.values_changed_share:
        share = share_in_words(result.values_changed_share)
        yield f"Of all attribute values, {share} were masked or altered."
    if isolated := int(result.edge_changes_by_group["newly_isolated"].sum()):
        people = "1 person" if isolated == 1 else f"{isolated:,} people"
        yield f"The changes left {people} without any link."


def _uncertain(result: Result, comparison: Comparison | None) -> Iterator[str]:
    yield NO_CERTIFICATE
    if comparison is None or comparison.serves == (DEBIASED,):
        yield "Nothing was measured for people who come later."
    if comparison is not None and comparison.base_rate_gap is not None:
        yield (
            f"The recorded outcomes differ by {points(comparison.base_rate_gap)} points between "
            "the groups, and may be unfair themselves. Chance alone gives a gap of about "
            f"{points(comparison.chance_gap)}."
        )
    audit = result.before
    if audit.settings.scaling == "standard" and audit.attribute_floor >= _HIGH_FLOOR:
        yield (
            f"Chance alone can give a distance of {audit.attribute_floor:.2f} in this data, so a "
            "sizeable difference could go unnoticed."
        )
    yield from (finding.text for finding in audit.findings if finding.warning)
    if result.caution:
        yield result.caution
