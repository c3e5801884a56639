"""A run in plain words, built from its figures. It never calls a graph fair.

The sentences hold users' names for things, so escape them to show them.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from fairgraph_core._utils.words import counted
from fairgraph_core.evaluation.outcomes import Outcome, narrowed_to, outcomes
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.changes import COLLAPSED, NOT_DEFINED, WORSE
from fairgraph_core.metrics.policy import GIVEN
from fairgraph_core.mitigation.result import Result, passed_by
from fairgraph_core.model.protocol import BACKBONES, ORIGINAL, model_name
from fairgraph_core.reporting.answers import (
    NO_CERTIFICATE,
    cost,
    effect_on_fairness,
    uncertain,
    what_changed,
    what_was_found,
)
from fairgraph_core.reporting.brief import Brief, disadvantage
from fairgraph_core.reporting.checks import second_column_effect
from fairgraph_core.reporting.lead_sentence import lead_sentence, what_was_done
from fairgraph_core.review.record import Record
from fairgraph_core.wording.comparisons import caveats
from fairgraph_core.wording.figures import points, share_in_words
from fairgraph_core.wording.other_tasks import explained, verdicts
from fairgraph_core.wording.policies import MEASURE_NAMES, SERVINGS, about_the_bounds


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
        "What was found": what_was_found(result),
        "What was changed": what_changed(result),
        "What it did to fairness": effect_on_fairness(run, comparison, models),
        "What it cost": cost(result, models),
        "What remains uncertain": uncertain(result, comparison),
    }
    headline = " ".join(
        [lead_sentence(result, models), *(qualified or passed_by(result, result.before))]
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
        "What it cost": [*cost(result, models), *brief.losers()],
        "The other measure and models": [*brief.side_effects(), *seconds],
        "What must be true at decision time": brief.conditions(),
        "What remains uncertain": [*uncertain(result, brief.check), bounds, *searched],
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
    own = {key: text for key, text in comparison.headlines.items() if key[0] == variant}
    found = list(own.values())
    models = {"What the models do": [explained(comparison), *comparison.warnings]}
    for key, text in own.items():
        name = key[1] if comparison.serve == GIVEN else model_name(*key)
        finding = text.removeprefix(f"{name}: ")
        models[name] = [finding[0].upper() + finding[1:]]
    if result is None:
        return Summary.of(found[0], [], models | {"What remains uncertain": [NO_CERTIFICATE]})
    parts: dict[str, Iterable[str]] = {"What was found": what_was_found(result)}
    parts |= {"What was changed": what_changed(result), **models}
    done = f"Debiasing {what_was_done(result) or 'changed nothing'}."
    headline = f"{done} {found[0]}"
    if len(found) > 1 and variant != ORIGINAL:
        headline = " ".join(
            [verdicts(comparison.leading, variant), done, *caveats(comparison, variant)]
        )
    parts["What remains uncertain"] = uncertain(result, comparison)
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
