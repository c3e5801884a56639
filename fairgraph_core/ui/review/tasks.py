"""The jobs that the Review page starts."""

from collections.abc import Callable
from dataclasses import replace

from fairgraph_core._utils.progress import Progress
from fairgraph_core.run import Run
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.workspace import Workspace

RERUNNING = "Running again with your decisions"
RESTORING = "Trying each masked attribute"
CHECKING = "Checking the second column"


def rerun(workspace: Workspace, run: Run) -> Job:
    def merge(latest: Run, made: Run) -> Run:
        carried = latest.with_result(made.result, made.comparison)
        return replace(carried, second_columns=made.second_columns)

    return _start(workspace, RERUNNING, run, lambda progress: run.rerun(progress=progress), merge)


def check_restoring(workspace: Workspace, run: Run) -> Job:
    return _start(
        workspace, RESTORING, run,
        lambda progress: run.check_restoring(progress=progress),
        lambda latest, made: replace(latest, restored=made.restored),
    )  # fmt: skip


def check_second_column(workspace: Workspace, run: Run, column: str) -> Job:
    return _start(
        workspace, CHECKING, run,
        lambda progress: run.check_second_column(column, progress=progress),
        lambda latest, made: replace(latest, second_columns=made.second_columns),
    )  # fmt: skip


def _start(
    workspace: Workspace,
    title: str,
    run: Run,
    work: Callable[[Progress], Run],
    merge: Callable[[Run, Run], Run],
) -> Job:
    """`merge` puts what was made into the latest form of the run, which may have new decisions."""

    def done(made: Run) -> None:
        latest = workspace.run
        if latest is not None and latest.result is run.result:
            workspace.set_run(merge(latest, made))

    return workspace.start("review", title, work, done, trains=title != CHECKING)
