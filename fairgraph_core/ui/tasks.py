"""The jobs that pages start: each calls the library, and puts the outcome in the workspace."""

from functools import partial

from fairgraph_core.data.loading import load
from fairgraph_core.evaluation.comparison import compare
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.mitigation import debias as mitigation
from fairgraph_core.progress import Progress, portion
from fairgraph_core.review.run import Run
from fairgraph_core.ui.jobs import Job
from fairgraph_core.ui.workspace import Workspace

DEMO = "lending"


def load_named(workspace: Workspace, name: str) -> Job:
    return workspace.start(
        "data", "Loading", lambda _: load(name), workspace.set_graph, trains=False, request=name
    )


def run_demo(workspace: Workspace) -> Job:
    def work(progress: Progress) -> Run:
        graph = load(DEMO)
        result = mitigation.debias(graph, progress=portion(progress, 0.0, 0.4))
        return Run(graph, result, compare(graph, result, progress=portion(progress, 0.4, 1.0)))

    def done(run: Run) -> None:
        workspace.open_run(run)
        workspace.set_run(run)

    return workspace.start("debias", "Running the demo", work, done)


def debias(workspace: Workspace, graph: AttributedGraph) -> Job:
    work = partial(mitigation.debias, graph, workspace.method)
    return workspace.start(
        "debias", "Debiasing", lambda progress: work(progress=progress),
        lambda result: workspace.set_run(Run(graph, result)),
    )  # fmt: skip
