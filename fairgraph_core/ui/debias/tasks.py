"""The Debias page's searches."""

from dataclasses import replace

from fairgraph_core._utils.progress import Progress
from fairgraph_core.mitigation.methods import Method
from fairgraph_core.selection import tuning
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.study import Study, Tuning

TUNING = "Searching the settings"
SCORING = "Training along the frontier"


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
