"""The one sentence that leads a run without a policy."""

from statistics import fmean

from fairgraph_core._utils.words import counted, join_words
from fairgraph_core.evaluation.outcomes import Outcome
from fairgraph_core.metrics.changes import BETTER, COLLAPSED, NOT_DEFINED, WORSE
from fairgraph_core.mitigation.result import Result
from fairgraph_core.wording.figures import share_in_words

_VISIBLE_CHANGE = 0.01


def lead_sentence(result: Result, models: list[Outcome]) -> str:
    if not (done := what_was_done(result)):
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


def what_was_done(result: Result) -> str:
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
