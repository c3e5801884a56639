"""What a reviewer's checks found, in words."""

from dataclasses import dataclass

from fairgraph_core._utils.words import join_words
from fairgraph_core.evaluation.outcomes import outcomes
from fairgraph_core.graph import SCORE
from fairgraph_core.metrics.changes import NOT_DEFINED, WORSE
from fairgraph_core.reporting.words import went
from fairgraph_core.review.checks.retraining import restored_name
from fairgraph_core.review.checks.second_column import SecondColumn
from fairgraph_core.review.record import Record
from fairgraph_core.wording.figures import movement

_KINDS = {"attribute": "in the attributes", "structural": "along the links"}


@dataclass(frozen=True)
class Effect:
    """What debiasing did to a second column's groups."""

    headline: str
    details: list[str]
    worse: bool


def second_column_effect(run: Record, second: SecondColumn) -> Effect:
    if run.result is None and run.comparison is not None:
        found = second.regrouped(run.comparison.under(None), run.graph).headlines
        return Effect(f"Between the groups of '{second.column}':", list(found.values()), False)
    models = []
    if run.comparison is not None and run.variant is not None and run.graph.task != SCORE:
        models = second.outcomes(run.comparison, run.variant, run.graph)
    worse = [f"the bias {where}" for kind, where in _KINDS.items() if second.rose(kind)]
    worse += [f"the {each.model} model's gap" for each in models if each.fairness == WORSE]
    if worse:
        finding = f"things got worse: {join_words(worse)} rose"
    elif any(model.fairness != NOT_DEFINED for model in models):
        finding = "neither the data nor the models show a clear worsening"
    else:
        finding = "the data shows no clear worsening, and no model was measured"
    details = [
        f"The distance between these groups {where} "
        f"{went(second.before, second.after, f'{kind}_bias')}."
        for kind, where in _KINDS.items()
    ]
    details += [
        f"For the {model.model} model, their gap (ΔSP) {movement(model.parity, ' points')}."
        for model in models
    ]
    return Effect(f"For the groups of '{second.column}', {finding}.", details, bool(worse))


def restoring_effects(run: Record) -> dict[str, str]:
    """For each masked attribute, what putting it back does. Empty unless that is up to date."""
    if run.restored is None or not run.restoring_is_current:
        return {}
    effects, unweighted = {}, run.debiased.sample_weights is not None
    for name in run.debiased.masked:
        (model,) = outcomes(run.restored, restored_name(name))
        effects[name] = (
            f"With '{name}' put back{', and no sample weights' * unweighted}, the gap (ΔSP) of the "
            f"{model.model} model "
            f"{movement(model.parity, ' points')}. Its AUC {movement(model.auc)}."
        ) + " The model gives nearly everyone the same answer." * model.collapsed
    return effects
