"""The jobs that pages start: each calls the library, and puts the outcome in the workspace."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.bias.audit import Audit
from fairgraph_core.bias.audit import audit as audit_graph
from fairgraph_core.datasets.loading import load
from fairgraph_core.evaluation import comparison as evaluation
from fairgraph_core.evaluation.protocol import ORIGINAL
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.mitigation import debias as mitigation
from fairgraph_core.mitigation.methods import Method
from fairgraph_core.mitigation.result import Result
from fairgraph_core.review.record import variant_of
from fairgraph_core.run import Run
from fairgraph_core.selection import tuning
from fairgraph_core.selection.ablation import Ablation, ablate
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.workspace import Tuning, Workspace, built_in_backbones

DEMO = "lending"

OPENING = "Opening the run"
AUDITING = "Auditing"
RUNNING_DEMO = "Running the demo"
DEBIASING = "Debiasing"
REVISING = "Updating the result"
RUNNING_BESIDE = "Running the other method"
TUNING = "Searching the settings"
SCORING = "Training along the frontier"
COMPARING = "Comparing"
ADDING = "Adding models"
ABLATING = "Running the ablation"
NEW_RESULT = (DEBIASING, REVISING, RUNNING_DEMO)


def open_run(workspace: Workspace, read: Callable[[], Run], request: object) -> Job:
    return workspace.start(
        "review", OPENING, lambda _: read(), workspace.open_run, trains=False, request=request
    )


def audit(workspace: Workspace, graph: AttributedGraph) -> Job:
    settings, seed = workspace.audit_settings, workspace.seed

    def work(progress: Progress) -> Audit:
        return audit_graph(graph, settings, seed=seed, progress=progress)

    def done(found: Audit) -> None:
        if workspace.is_current(graph):
            workspace.audit = found

    return workspace.start("audit", AUDITING, work, done, trains=False, request=settings)


def run_demo(workspace: Workspace) -> Job:
    def work(progress: Progress) -> Run:
        graph = load(DEMO)
        result = mitigation.debias(graph, progress=portion(progress, 0.0, 0.4))
        comparison = evaluation.compare(graph, result, progress=portion(progress, 0.4, 1.0))
        return Run(graph, result, _measured(comparison, progress))

    def done(run: Run) -> None:
        workspace.open_run(run)
        workspace.set_run(run)

    return workspace.start("debias", RUNNING_DEMO, work, done)


def revise_if_instant(workspace: Workspace, graph: AttributedGraph) -> Job | None:
    """Bring the result in line with the settings, if that takes no training."""
    last = workspace.jobs.get("debias")
    if workspace.has_tried("debias", (workspace.method, workspace.conditions)):
        return None
    if last is not None and last.title == REVISING:
        workspace.dismiss("debias")
    if workspace.busy("debias") or not _is_instant(workspace):
        return None
    return debias(workspace, graph)


def _is_instant(workspace: Workspace) -> bool:
    """Whether the settings differ from the result's only in what applies after training."""
    run = workspace.current_run
    if run is None or run.result.method == workspace.method:
        return False
    return workspace.conditions_match(run.result) and mitigation.is_instant(
        run.result, workspace.method
    )


def debias(workspace: Workspace, graph: AttributedGraph) -> Job:
    """Debias with the workspace's settings, without training if the last training serves."""
    method, conditions, last = workspace.method, workspace.conditions, workspace.current_run
    instant = _is_instant(workspace)

    def work(progress: Progress) -> Result:
        if instant and last:
            return mitigation.revise(last.result, method, progress=progress)
        return mitigation.debias(graph, method, progress=progress, **conditions)

    def done(result: Result) -> None:
        if workspace.is_current(graph):
            workspace.set_run(_run_with(workspace, result), revised=instant)
            workspace.audit = workspace.audit or result.before

    title = REVISING if instant else DEBIASING
    request = (method, conditions)
    return workspace.start("debias", title, work, done, trains=not instant, request=request)


def _run_with(workspace: Workspace, result: Result) -> Run:
    """The run for a new result, with the review so far and any models already trained on it."""
    last = workspace.current_run
    if last is None:
        return Run(result.original, result)
    repeated = last.result.method == result.method and workspace.conditions_match(last.result)
    if repeated and last.result.graph.fingerprint == result.graph.fingerprint:
        # An opened run has no training to revise, and takes the new one's.
        return replace(last, result=result)
    comparisons = (each.comparison for each in (last, *workspace.other_runs) if each.comparison)
    return last.with_result(result, next((c for c in comparisons if variant_of(c, result)), None))


def run_beside(workspace: Workspace, page: str, run: Run, method: Method) -> Job:
    """Run another method as `run` was run. On Compare, its models are trained too."""
    first = run.result
    comparison = run.comparison if page == "compare" else None

    def work(progress: Progress) -> tuple[Result, Comparison | None]:
        result = mitigation.debias(
            run.graph, method, seed=first.seed, keep=first.keep, mask=first.mask,
            audit_settings=first.before.settings,
            progress=portion(progress, 0.0, 0.5 if comparison else 1.0),
        )  # fmt: skip
        if comparison is None:
            return result, None
        rest = portion(progress, 0.5, 1.0)
        extended = evaluation.extend(comparison, run.graph, result, progress=rest)
        return result, _measured(extended, progress)

    def done(made: tuple[Result, Comparison | None]) -> None:
        result, extended = made
        workspace.add_other_run(run.with_result(result))
        if extended is not None:
            _set_comparison(workspace, run, extended)

    return workspace.start(page, RUNNING_BESIDE, work, done)


def tune(workspace: Workspace, graph: AttributedGraph) -> Job:
    method, conditions = workspace.method, workspace.conditions

    def work(progress: Progress) -> Tuning:
        return Tuning(tuning.tune(graph, method, progress=progress, **conditions), conditions)

    return _start_tuning(workspace, TUNING, work)


def score_frontier(workspace: Workspace, graph: AttributedGraph, found: Tuning) -> Job:
    def work(progress: Progress) -> Tuning:
        scores = tuning.score_frontier(graph, found.frontier, progress=progress)
        return replace(found, scores=scores)

    return _start_tuning(workspace, SCORING, work)


def compare(workspace: Workspace, run: Run) -> Job:
    """Train the chosen backbones on both graphs, reusing the original's models where they fit."""
    backbones, protocol = list(workspace.backbones), workspace.protocol
    seed = workspace.training_seed
    earlier = (each.comparison for each in workspace.other_runs if each.comparison)
    base = next((each for each in earlier if trained_as_set(workspace, each)), None)

    def work(progress: Progress) -> Comparison:
        if base is None or base.custom_backbones:
            made = evaluation.compare(
                run.graph, run.result, backbones=backbones, protocol=protocol, seed=seed,
                progress=progress,
            )  # fmt: skip
        else:
            original = base.without(*(name for name in base.variants if name != ORIGINAL))
            made = evaluation.extend(original, run.graph, run.result, progress=progress)
        return _measured(made, progress)

    return _start_comparing(workspace, COMPARING, run, work, (backbones, protocol, seed))


def trained_as_set(workspace: Workspace, comparison: Comparison) -> bool:
    """Whether a comparison was made with the workspace's backbones, protocol and seed."""
    made = (set(built_in_backbones(comparison)), comparison.protocol, comparison.seed)
    return made == (set(workspace.backbones), workspace.protocol, workspace.training_seed)


def add_models(
    workspace: Workspace,
    run: Run,
    comparison: Comparison,
    *results: Result,
    baselines: Iterable[str] = (),
) -> Job:
    def work(progress: Progress) -> Comparison:
        extended = evaluation.extend(
            comparison, run.graph, *results, baselines=baselines, progress=progress
        )
        return _measured(extended, progress)

    return _start_comparing(workspace, ADDING, run, work, baselines)


def run_ablation(workspace: Workspace, run: Run, comparison: Comparison) -> Job:
    def work(progress: Progress) -> Ablation:
        backbones = built_in_backbones(comparison)
        return ablate(run.result, backbones=backbones, comparison=comparison, progress=progress)

    def done(ablation: Ablation) -> None:
        workspace.ablation = ablation

    return workspace.start("compare", ABLATING, work, done)


def _start_tuning(workspace: Workspace, title: str, work: Callable[[Progress], Tuning]) -> Job:
    def done(found: Tuning) -> None:
        workspace.tuning = found

    return workspace.start("debias", title, work, done)


def _start_comparing(
    workspace: Workspace,
    title: str,
    run: Run,
    work: Callable[[Progress], Comparison],
    request: object,
) -> Job:
    def done(comparison: Comparison) -> None:
        if title == COMPARING:
            workspace.ablation = None
        _set_comparison(workspace, run, comparison)

    return workspace.start("compare", title, work, done, request=request)


def _set_comparison(workspace: Workspace, run: Run, comparison: Comparison) -> None:
    """Put it in the latest form of the run, which may have gained decisions meanwhile."""
    latest = workspace.run
    if latest is not None and latest.result is run.result:
        workspace.set_run(latest.with_comparison(comparison))


def _measured(comparison: Comparison, progress: Progress) -> Comparison:
    """The comparison with its bootstrap done, so that no page has to wait for it."""
    report(progress, 1.0, "Finding the intervals")
    _ = comparison.table
    return comparison
