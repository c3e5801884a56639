"""The checks that the Review page starts. Each adds to the latest form of its run."""

from collections.abc import Callable

from fairgraph_core._utils.progress import Progress
from fairgraph_core.run import Run
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.tasks import REVIEW

RESTORING = "Trying each masked attribute"
CHECKING = "Checking the second column"


def check_restoring(study: Study, held: HeldRun) -> Job:
    def work(progress: Progress) -> Run:
        return held.run.check_restoring(progress=progress)

    return held.start(REVIEW, RESTORING, work, _adding_checks(study, held))


def check_second_column(study: Study, held: HeldRun, column: str) -> Job:
    def work(progress: Progress) -> Run:
        return held.run.check_second_column(column, progress=progress)

    return held.start(REVIEW, CHECKING, work, _adding_checks(study, held), trains=False)


def _adding_checks(study: Study, held: HeldRun) -> Callable[[Run], None]:
    return lambda made: study.change(held, lambda latest: latest.with_checks(made))
