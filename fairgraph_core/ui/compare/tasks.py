"""The Compare page's jobs. Each trains on the run as it is when the job's turn comes."""

from collections.abc import Iterable
from dataclasses import replace

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core.evaluation import comparison as evaluation
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.policy import DEBIASED
from fairgraph_core.mitigation import debias as mitigation
from fairgraph_core.mitigation.methods import Method
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.protocol import BASELINES, ORIGINAL
from fairgraph_core.review.record import variant_of
from fairgraph_core.selection.ablation import Ablation, ablate
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.tasks import add_result, measured, score_new_people

COMPARING = "Comparing"
ADDING = "Adding models"
ABLATING = "Running the ablation"

MODELS = "models"
"""The slot of the jobs that change a run's models, which take turns."""


def compare(study: Study, held: HeldRun) -> Job:
    """Train the chosen models. The baselines, other runs and cut-off of the last time stay."""
    backbones, protocol, seed = list(study.backbones), study.protocol, study.training_seed
    earlier = (each.comparison for each in study.runs if each.comparison and not each.run.search)
    base = next((c for c in earlier if study.trained_as_set(c) and not c.custom_backbones), None)

    def work(progress: Progress) -> Comparison:
        last, results = held.comparison, [held.run.debiased]
        baselines = [key for key, name in BASELINES.items() if last and name in last.variants]
        others = (each.run.result for each in study.runs if each is not held)
        results += [each for each in others if each and last and variant_of(last, each)]
        if base is None or held.run.search:
            made = evaluation.compare(
                study.graph, *results, backbones=backbones, baselines=baselines,
                protocol=protocol, split=results[0].split, seed=seed, progress=progress,
            )  # fmt: skip
        else:
            made = evaluation.extend(
                base.without(*(name for name in base.variants if name != ORIGINAL)),
                study.graph, *results, baselines=baselines, progress=progress,
            )  # fmt: skip
        rule = last or replace(made, threshold=0.5, share=None, policy=None)
        return measured(
            replace(made, threshold=rule.threshold, share=rule.share, policy=rule.policy), progress
        )

    def done(comparison: Comparison) -> None:
        study.add_models(held, comparison)
        score_new_people(study, held)

    return held.start(MODELS, COMPARING, work, done)


def add_models(study: Study, held: HeldRun, *results: Result, baselines: Iterable[str] = ()) -> Job:
    def work(progress: Progress) -> Comparison:
        extended = evaluation.extend(
            _models(held), study.graph, *results, baselines=baselines, progress=progress
        )
        return measured(extended, progress)

    return held.start(MODELS, ADDING, work, lambda comparison: study.add_models(held, comparison))


def add_method(study: Study, held: HeldRun, method: Method) -> Job:
    """Make a run with another method, and train this run's models on it too."""
    conditions = study.conditions

    def work(progress: Progress) -> tuple[Result, Comparison]:
        first, rest = portion(progress, 0.0, 0.5), portion(progress, 0.5, 1.0)
        result = mitigation.debias(study.graph, method, progress=first, **conditions)
        extended = evaluation.extend(_models(held), study.graph, result, progress=rest)
        return result, measured(extended, progress)

    def done(made: tuple[Result, Comparison]) -> None:
        study.add_models(held, made[1])
        add_result(study, made[0], first=False)

    return held.start(MODELS, ADDING, work, done)


def run_ablation(held: HeldRun) -> Job:
    def work(progress: Progress) -> Ablation:
        models = _models(held)
        models = models.as_served(DEBIASED) if DEBIASED in models.serves else models
        backbones = models.built_in
        return ablate(held.run.debiased, backbones=backbones, comparison=models, progress=progress)

    def done(ablation: Ablation) -> None:
        held.ablation = ablation

    return held.start(ABLATING, ABLATING, work, done)


def ablation_is_current(held: HeldRun, ablation: Ablation) -> bool:
    """Whether it is of the run's result, and was trained as the run's models were."""
    models, own = _models(held), ablation.comparison
    same_result = ablation.results["full"].graph.fingerprint == held.run.debiased.graph.fingerprint
    return same_result and (own.protocol, own.seed) == (models.protocol, models.seed)


def _models(held: HeldRun) -> Comparison:
    assert held.comparison is not None
    return held.comparison
