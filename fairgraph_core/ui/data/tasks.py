"""The Data page's jobs: reading a source, checking its options, and building the graph."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.datasets.loading import load
from fairgraph_core.datasets.synthetic import social_graph
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.io import Upload, build_graph
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.ui.state.draft import Check, Draft, check_options, read_draft
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.workspace import Workspace

LOADING = "Loading the graph"
READING = "Reading the files"
CHECKING = "Checking the roles"


def load_named(workspace: Workspace, name: str) -> Job:
    return _load(workspace, lambda progress: load(name, progress=progress), name)


def generate(workspace: Workspace) -> Job:
    dials = asdict(workspace.dials) | {"seed": workspace.generator_seed}
    return _load(workspace, lambda _: social_graph(**dials), dials)


def build(workspace: Workspace, draft: Draft) -> Job:
    return _load(
        workspace, partial(build_graph, draft.raw, draft.options), draft.options, replace(draft)
    )


def read(
    workspace: Workspace, source: str | list[Upload], chosen: LoadOptions | None = None
) -> Job:
    def done(draft: Draft) -> None:
        workspace.draft = draft

    chosen = chosen or LoadOptions()
    work = partial(read_draft, source, chosen)
    named = source if isinstance(source, str) else [file.name for file in source]
    return _start(workspace, READING, work, done, (named, chosen.of_reading))


def check_if_changed(workspace: Workspace, draft: Draft) -> Job | None:
    """Bring the draft's check in line with its options, unless other work is under way."""
    options, job = draft.options, workspace.jobs.get("data")
    if options == draft.check.options or workspace.has_tried("data", options):
        return None
    if job is not None and job.active and job.title != CHECKING:
        return None

    def done(check: Check) -> None:
        if draft.options == options:
            draft.options, draft.check = check.options, check

    return _start(workspace, CHECKING, lambda _: check_options(draft, options), done, options)


def _load(
    workspace: Workspace,
    make: Callable[[Progress], AttributedGraph],
    request: object,
    draft: Draft | None = None,
) -> Job:
    def work(progress: Progress) -> AttributedGraph:
        graph = make(progress)
        report(progress, 1.0, "Loaded")
        _ = graph.fingerprint  # Slow on a large graph, so not left for a page.
        return graph

    def done(graph: AttributedGraph) -> None:
        workspace.add_graph(graph, draft)
        if draft is not None:
            workspace.draft = None

    return _start(workspace, LOADING, work, done, request)


def _start(
    workspace: Workspace,
    title: str,
    work: Callable[[Progress], Any],
    done: Callable[[Any], None],
    request: object,
) -> Job:
    return workspace.start(
        "data", title, work, done, trains=False, request=request, supersedes=True
    )
