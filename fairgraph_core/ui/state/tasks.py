"""The jobs that the pages start. Each adds to the study or the run that it was started for."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.bias.audit import Audit
from fairgraph_core.bias.audit import audit as audit_graph
from fairgraph_core.datasets.loading import load
from fairgraph_core.evaluation import comparison as evaluation
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.policy import DEBIASED, SERVES, Policy
from fairgraph_core.mitigation import debias as mitigation
from fairgraph_core.mitigation.methods import Method
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.protocol import BASELINES, ORIGINAL
from fairgraph_core.reporting.report import explained
from fairgraph_core.review.consistency import variant_of
from fairgraph_core.run import Run
from fairgraph_core.selection import tuning
from fairgraph_core.selection.ablation import Ablation, ablate
from fairgraph_core.selection.search import choosing
from fairgraph_core.ui.state.held import TARGET, HeldRun
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.study import Study, Tuning
from fairgraph_core.ui.state.workspace import Workspace

DEMO = "lending"
DEMO_POLICY = Policy("sp", 0.05, DEBIASED)

OPENING = "Opening the run"
AUDITING = "Auditing"
RUNNING_DEMO = "Running the demo"
SEARCHING = "Searching for the target"
NEW_PEOPLE = "Scoring new people"
REVISING = "Updating the result"
RERUNNING = "Running again with your decisions"
COMPARING = "Comparing"
ADDING = "Adding models"
ABLATING = "Running the ablation"
TUNING = "Searching the settings"
SCORING = "Training along the frontier"
RESTORING = "Trying each masked attribute"
EXPLAINING = "Explaining the gap"
CHECKING = "Checking the second column"

REVIEW, MODELS = "review", "models"
"""The slots in which jobs take turns: a run's re-run and checks, and what changes its models."""


def debiasing(method: Method | type[Method]) -> str:
    """The title and slot of a method's job. Each has its own, so that none cancels another."""
    return f"Debiasing with {method.name}"


def open_run(
    workspace: Workspace, read: Callable[[], Run], request: object, key: str | None = None
) -> Job:
    def done(run: Run) -> None:
        workspace.open_run(run, key)

    return workspace.start(
        OPENING, OPENING, lambda _: read(), done, trains=False, request=request, supersedes=True
    )


def audit(study: Study) -> Job:
    settings, seed = study.audit_settings, study.seed

    def work(progress: Progress) -> Audit:
        return audit_graph(study.graph, settings, seed=seed, progress=progress)

    def done(found: Audit) -> None:
        study.audit = found

    return study.start(
        AUDITING, AUDITING, work, done, trains=False, request=settings, supersedes=True
    )


def compile_audit() -> None:
    """Numba compiles on first use, which is better done while Home is being read."""
    audit_graph(load(DEMO))


def run_demo(workspace: Workspace) -> Job:
    """The audit and a decision, on a graph of its own. EDITS and its models follow unseen."""
    study = workspace.add_graph(load(DEMO))
    if found := next((each for each in study.runs if each.kind == TARGET), None):
        study.pick(found)
    study.turn_to(TARGET)
    study.policy = study.policy if found else DEMO_POLICY
    searching, method, conditions = _searching(study), study.methods["edits"], study.conditions

    def work(progress: Progress) -> Run | None:
        study.audit = study.audit or audit_graph(
            study.graph, conditions["audit_settings"], seed=conditions["seed"]
        )
        return None if found else searching(progress)

    def add_edits(result: Result) -> None:
        held = add_result(study, result, first=False)
        if held.comparison is None:
            compare(study, held)

    def done(made: Run | None) -> None:
        if made is not None:
            _add_search(study, made, first=study.kind == TARGET)
            edits = partial(mitigation.debias, study.graph, method, **conditions)
            study.start(
                debiasing(method), debiasing(method), lambda at: edits(progress=at), add_edits
            )

    return study.start(RUNNING_DEMO, RUNNING_DEMO, work, done)


def search(study: Study, policy: Policy | None = None) -> Job:
    """Search for a target, by default that on screen. Its run comes into view, unless a person
    has turned to another meanwhile."""
    study.policy, view = policy or study.policy, (study.kind, study.shown)

    def done(made: Run) -> None:
        _add_search(study, made, first=view == (study.kind, study.shown))

    return study.start(SEARCHING, SEARCHING, _searching(study), done)


def _searching(study: Study) -> Callable[[Progress], Run]:
    """The search that the controls ask for now."""
    policy, backbone = study.policy, study.searched_backbone
    given: dict[str, Any] = {"protocol": study.protocol, "test_share": study.test_share}
    given |= study.conditions

    def work(progress: Progress) -> Run:
        found = choosing.search(study.graph, policy, backbone, progress=progress, **given)
        measured(found.comparison, progress)
        return Run.of_search(found)

    return work


def _add_search(study: Study, made: Run, *, first: bool) -> None:
    """The decision is shown at once, and the reason for its gap when that is known."""
    found = made.search
    assert found is not None
    earlier = [each.run.search for each in study.runs if each.run.search]
    used = [each.checks for each in earlier if each.has_test_nodes_of(found)]
    run = replace(made, search=replace(found, checks=max(used, default=0) + 1))
    study.audit = study.audit or found.best.before
    if first:
        study.kind = TARGET
    explain(study, study.add(replace(run, history=study.decisions), first=first))


def score_new_people(study: Study, held: HeldRun) -> Job | None:
    """Add the ways of serving that a run's models lack. Like all training, it waits its turn."""
    if held.comparison is None or held.comparison.serves == SERVES:
        return None

    def work(progress: Progress) -> Comparison:
        models = held.comparison
        assert models is not None
        made = (each.run.result for each in [*study.runs, held] if each.run.result)
        results = {name: each for each in made if (name := variant_of(models, each))}
        return measured(
            evaluation.serve_every_way(models, study.graph, results, progress), progress
        )

    return held.start(NEW_PEOPLE, NEW_PEOPLE, work, lambda models: study.add_models(held, models))


def debias(study: Study, method: Method | None = None) -> Job:
    """Run a method as its controls stand. Its run comes into view, unless one is picked first."""
    method, conditions, picks = method or study.method, study.conditions, study.picks

    def work(progress: Progress) -> Result:
        return mitigation.debias(study.graph, method, progress=progress, **conditions)

    def done(result: Result) -> None:
        add_result(study, result, first=study.picks == picks)

    title = debiasing(method)
    return study.start(title, title, work, done)


def revise_if_instant(study: Study) -> Job | None:
    """Bring the result in view in line with the sliders, if that takes no training."""
    held, method, picks = study.shown, study.method, study.picks
    if held is None or held.kind != study.kind or not is_instant(study, held):
        if held is not None and held.kind == study.kind:
            study.dismiss(REVISING)  # A slider has been moved away and back.
        return None
    if study.has_tried(REVISING, (held.number, method)):
        return None
    result = held.run.debiased

    def work(progress: Progress) -> Result:
        return mitigation.revise(result, method, progress=progress)

    def done(revised: Result) -> None:
        if held in study.runs:
            add_result(study, revised, first=study.picks == picks, replacing=held)

    return study.start(
        REVISING, REVISING, work, done, trains=False, request=(held.number, method), supersedes=True
    )


def is_instant(study: Study, held: HeldRun) -> bool:
    """Whether the controls differ from the run's settings only in what applies after training."""
    result = held.run.result
    if result is None or held.kind not in study.methods:
        return False
    method = study.methods[held.kind]
    same_conditions = _conditions_of(result) == tuple(study.conditions.values())
    return method != result.method and same_conditions and mitigation.is_instant(result, method)


def rerun(study: Study, held: HeldRun) -> Job:
    """Apply the decisions to a run, and go on with its record."""
    signed_before = held.run.sign_off

    def work(progress: Progress) -> Run:
        made = held.run.rerun(progress=portion(progress, 0.0, 0.85))
        return explained(made, portion(progress, 0.85, 1.0))

    def done(made: Run) -> None:
        def carried_over(latest: Run) -> Run:
            return latest.with_result(made.debiased, made.comparison, made.search).with_checks(made)

        if held.is_signed and held.run.sign_off is not signed_before:
            study.add(carried_over(held.run), first=False)
        else:
            study.change(held, carried_over)

    return held.start(REVIEW, RERUNNING, work, done)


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
        if base is None:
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
        explain(study, held)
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


def tuning_slot(method: Method) -> str:
    return f"tuning {method.key}"


def tune(study: Study) -> Job:
    method, conditions = study.method, study.conditions

    def work(progress: Progress) -> Tuning:
        return Tuning(tuning.tune(study.graph, method, progress=progress, **conditions), conditions)

    def done(found: Tuning) -> None:
        study.tunings[method.key] = found

    return study.start(tuning_slot(method), TUNING, work, done)


def score_frontier(study: Study, found: Tuning) -> Job:
    method = found.frontier.best

    def work(progress: Progress) -> Tuning:
        scores = tuning.score_frontier(study.graph, found.frontier, progress=progress)
        return replace(found, scores=scores)

    def done(scored: Tuning) -> None:
        study.tunings[method.key] = scored

    return study.start(tuning_slot(method), SCORING, work, done)


def check(study: Study, held: HeldRun, column: str | None = None) -> Job:
    """Check a second column, or else put each masked attribute back."""

    def work(progress: Progress) -> Run:
        if column is None:
            return held.run.check_restoring(progress=progress)
        return held.run.check_second_column(column, progress=progress)

    title = CHECKING if column else RESTORING
    return held.start(REVIEW, title, work, _adding_checks(study, held), trains=not column)


def explain(study: Study, held: HeldRun, how: Callable[[Run, Progress], Run] = explained) -> Job:
    """By default a gap that cannot be explained is passed over, since nobody asked."""
    done = _adding_checks(study, held)
    return held.start(EXPLAINING, EXPLAINING, lambda progress: how(held.run, progress), done)


def add_result(
    study: Study, result: Result, *, first: bool = True, replacing: HeldRun | None = None
) -> HeldRun:
    """Hold a result as a run, with any models already trained on it. A repeat adds no run."""
    study.audit = study.audit or result.before
    for held in study.runs:
        if held.kind == result.method.key and _is_repeat(held.run.debiased, result):
            study.bring_back(held, result, first=first)
            return held
    comparisons = (
        each.comparison for each in study.runs if each.comparison and each.kind != TARGET
    )
    comparison = next((each for each in comparisons if variant_of(each, result)), None)
    run = Run(study.graph, result, comparison, history=study.decisions)
    return study.add(run, first=first, replacing=replacing)


def measured(comparison: Comparison, progress: Progress | None) -> Comparison:
    """The comparison with its bootstrap done, so that no page has to wait for it."""
    report(progress, 1.0, "Finding the intervals")
    _ = comparison.table
    return comparison


def _models(held: HeldRun) -> Comparison:
    assert held.comparison is not None
    return held.comparison


def _adding_checks(study: Study, held: HeldRun) -> Callable[[Run], None]:
    return lambda made: study.change(held, lambda latest: latest.with_checks(made))


def _conditions_of(result: Result) -> tuple[object, ...]:
    return result.seed, result.before.settings, set(result.keep), set(result.mask)


def _is_repeat(old: Result, new: Result) -> bool:
    same_inputs = (old.method, _conditions_of(old)) == (new.method, _conditions_of(new))
    return same_inputs and old.graph.fingerprint == new.graph.fingerprint
