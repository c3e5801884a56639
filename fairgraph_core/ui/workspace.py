"""What one visitor has loaded and made. It lives on the server, so it survives a refresh."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.protocol import TrainingProtocol
from fairgraph_core.mitigation.settings import Edits, Method
from fairgraph_core.progress import Progress
from fairgraph_core.review.run import Run
from fairgraph_core.review.store import RunStore
from fairgraph_core.ui import jobs
from fairgraph_core.ui.jobs import Job

if TYPE_CHECKING:
    from fairgraph_core.bias.audit import Audit
    from fairgraph_core.graph import AttributedGraph

Value = TypeVar("Value")

_MOST_REMEMBERED = 48
_MOST_OTHER_RUNS = 3
_PAGES_ABOUT_THE_RUN = ("debias", "compare", "review")
_PAGES_ABOUT_THE_GRAPH = ("data", "audit", *_PAGES_ABOUT_THE_RUN)


@dataclass(eq=False, kw_only=True)
class Workspace:
    """One visitor's graph, settings, results and jobs.

    Attributes:
        shared: Whether other people use this server too.
        saves: Whether anything of this visitor's may be written to disk.
        run: The latest run. It is out of date once `graph` is another one.
        other_runs: Other runs on the same graph as `run`, newest first, to set beside it.
        saving_problem: Why the last run could not be kept on disk, if it could not.
        jobs: The latest job of each page.
    """

    shared: bool = False
    saves: bool = False
    graph: AttributedGraph | None = None
    audit: Audit | None = None
    run: Run | None = None
    other_runs: list[Run] = field(default_factory=list)
    saving_problem: str = ""
    audit_settings: AuditSettings = field(default_factory=AuditSettings)
    method: Method = field(default_factory=Edits)
    protocol: TrainingProtocol = field(default_factory=TrainingProtocol)
    seed: int = 0
    jobs: dict[str, Job] = field(default_factory=dict)
    _remembered: dict[Any, Any] = field(default_factory=dict)
    _kept_as: str | None = None
    _lock: threading.RLock = field(default_factory=threading.RLock)
    _memory_lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def current_run(self) -> Run | None:
        """The latest run, if it was made from the current graph."""
        run = self.run
        return run if run and _same(run.graph, self.graph) else None

    def set_graph(self, graph: AttributedGraph) -> None:
        """Work on another graph, and stop what was being done to the last one."""
        with self._lock:
            for page in _PAGES_ABOUT_THE_GRAPH:
                self.dismiss(page)
            self.graph, self.audit = graph, None
        with self._memory_lock:
            self._remembered.clear()

    def set_run(self, run: Run, *, revised: bool = False) -> None:
        """Make `run` the current one, and keep it on disk where that is allowed.

        The last run moves to `other_runs`. But a `revised` run takes the place of one that was
        neither compared nor reviewed, so that moving a slider leaves no trail.
        """
        with self._lock:
            last, last_key = self.run, self._kept_as
            was_draft = revised and last and last.comparison is None and not last.history
            self._show(run, [] if was_draft or last is None else [last])
            self._kept_as = self._keep(run, replacing=last_key if was_draft else None)

    def open_run(self, run: Run) -> None:
        """Go back to a run, with its graph and the settings that made it."""
        with self._lock:
            if not _same(run.graph, self.graph):
                self.set_graph(run.graph)
            for page in _PAGES_ABOUT_THE_RUN:
                self.dismiss(page)
            self._show(run, [self.run] if self.run else [])
            self._kept_as = None
            self.method, self.seed = run.result.method, run.result.seed
            self.audit, self.audit_settings = run.result.before, run.result.before.settings
            if run.comparison is not None:
                self.protocol = run.comparison.protocol

    def add_other_run(self, run: Run) -> None:
        with self._lock:
            if self.run is not None:
                self._show(self.run, [run])
            self._keep(run)

    def _show(self, run: Run, newcomers: list[Run]) -> None:
        distinct = {run.result.graph.fingerprint: run}
        for other in (*newcomers, *self.other_runs):
            if _same(other.graph, run.graph):
                distinct.setdefault(other.result.graph.fingerprint, other)
        self.run, *self.other_runs = list(distinct.values())[: _MOST_OTHER_RUNS + 1]

    def _keep(self, run: Run, replacing: str | None = None) -> str | None:
        if not self.saves:
            return None
        store = RunStore()
        try:
            key = store.keep(run)
            if replacing not in (None, key):
                store.delete(str(replacing))
        except FairGraphError as error:
            self.saving_problem = str(error)
            return None
        self.saving_problem = ""
        return key

    def remember(self, key: Any, compute: Callable[[], Value]) -> Value:
        """`compute()`, or what it gave for this key before. Only the latest keys are kept."""
        with self._memory_lock:
            if key in self._remembered:
                self._remembered[key] = self._remembered.pop(key)
                return self._remembered[key]
        value = compute()
        with self._memory_lock:
            self._remembered[key] = value
            while len(self._remembered) > _MOST_REMEMBERED:
                del self._remembered[next(iter(self._remembered))]
        return value

    def start(
        self,
        page: str,
        title: str,
        work: Callable[[Progress], Value],
        done: Callable[[Value], None],
        *,
        trains: bool = True,
        request: object = None,
    ) -> Job:
        """Run `work(progress)` in the background, then `done(value)` unless it was cancelled.

        A page has one job. Asking again for the one that is under way, as a double click does,
        changes nothing; another `title` or `request` takes its place.
        """
        job = Job(title, request)

        def work_then_apply(progress: Progress) -> None:
            value = work(progress)
            with self._lock:
                job.report(job.step)
                done(value)

        with self._lock:
            last = self.jobs.get(page)
            if last and last.active and (last.title, last.request) == (title, request):
                return last
            (jobs.TRAINING if trains else jobs.LIGHT).submit(job, work_then_apply)
            self.dismiss(page)
            self.jobs[page] = job
        return job

    def dismiss(self, page: str) -> None:
        """Cancel the page's job, if it has one, and forget it."""
        with self._lock:
            if job := self.jobs.pop(page, None):
                job.cancel()

    def close(self) -> None:
        for page in list(self.jobs):
            self.dismiss(page)


def _same(graph: AttributedGraph, other: AttributedGraph | None) -> bool:
    return other is not None and (graph is other or graph.fingerprint == other.fingerprint)
