"""What one visitor has loaded and made. It lives on the server, so it survives a refresh."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from fairgraph_core._utils.progress import Progress
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.datasets.synthetic import SocialDials
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.protocol import TrainingProtocol
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.mitigation.methods import METHODS, Edits, Method
from fairgraph_core.mitigation.result import Result
from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.run import Run
from fairgraph_core.ui.state import jobs
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.state.memory import Key, Memory

if TYPE_CHECKING:
    import pandas as pd

    from fairgraph_core.bias.audit import Audit
    from fairgraph_core.graph import AttributedGraph
    from fairgraph_core.selection.ablation import Ablation
    from fairgraph_core.selection.tuning import Frontier
    from fairgraph_core.ui.state.draft import Draft

Value = TypeVar("Value")

_MOST_OTHER_RUNS = 3
_PAGES_ABOUT_THE_RUN = ("debias", "compare", "review")
_PAGES_ABOUT_THE_GRAPH = ("data", "audit", *_PAGES_ABOUT_THE_RUN)


@dataclass(frozen=True, eq=False)
class Tuning:
    """A frontier, the `Workspace.conditions` that it was found under, and its GNNs' scores."""

    frontier: Frontier
    conditions: dict[str, Any]
    scores: pd.DataFrame | None = None


@dataclass
class CutOff:
    """When a model says yes: `rule` names the one of the other two that applies."""

    rule: str
    threshold: float
    share: float


@dataclass(eq=False, kw_only=True)
class Workspace:
    """One visitor's graph, settings, results and jobs.

    Attributes:
        shared: Whether other people use this server too.
        saves: Whether anything of this visitor's may be written to disk.
        run: The latest run. It is out of date once `graph` is another one.
        other_runs: Other runs on the same graph as `run`, newest first, to set beside it.
        saving_problem: Why the last run could not be kept on disk, if it could not.
        draft: The source whose roles are being confirmed, or were last.
        seed, training_seed, generator_seed: For debiasing, comparing and generating a graph.
        jobs: The latest job of each page.
    """

    shared: bool = False
    saves: bool = False
    graph: AttributedGraph | None = None
    audit: Audit | None = None
    run: Run | None = None
    other_runs: list[Run] = field(default_factory=list)
    saving_problem: str = ""
    draft: Draft | None = None
    dials: SocialDials = field(default_factory=lambda: SocialDials(attribute_bias=1.0))
    generator_seed: int = 0
    audit_settings: AuditSettings = field(default_factory=AuditSettings)
    method: Method = field(default_factory=Edits)
    protocol: TrainingProtocol = field(default_factory=TrainingProtocol)
    backbones: list[str] = field(default_factory=lambda: ["gcn", "sage", "gin"])
    seed: int = 0
    training_seed: int = 0
    tuning: Tuning | None = None
    ablation: Ablation | None = None
    cut_off: CutOff | None = None
    jobs: dict[str, Job] = field(default_factory=dict)
    _memory: Memory = field(default_factory=Memory)
    _kept_as: str | None = None
    _lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def current_run(self) -> Run | None:
        """The latest run, if it was made from the current graph."""
        run = self.run
        return run if run and self.is_current(run.graph) else None

    def is_current(self, graph: AttributedGraph) -> bool:
        return _same(graph, self.graph)

    @property
    def conditions(self) -> dict[str, Any]:
        """What debiasing takes besides the graph and the method, reviewers' decisions included."""
        run = self.current_run
        keep, mask = (run.keep, run.mask) if run else ((), ())
        given = {"seed": self.seed, "audit_settings": self.audit_settings}
        return given | {"keep": frozenset(keep), "mask": frozenset(mask)}

    def conditions_match(self, result: Result) -> bool:
        made = (result.seed, result.before.settings, set(result.keep), set(result.mask))
        return made == tuple(self.conditions.values())

    def set_graph(self, graph: AttributedGraph) -> None:
        """Work on another graph, and stop what was being done to the last one."""
        with self._lock:
            for page in _PAGES_ABOUT_THE_GRAPH:
                self.dismiss(page)
            self.graph, self.audit, self.tuning, self.ablation = graph, None, None, None
            self.method = type(self.method)()
            self._memory = Memory()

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
            if not self.is_current(run.graph):
                self.set_graph(run.graph)
            for page in _PAGES_ABOUT_THE_RUN:
                self.dismiss(page)
            self._show(run, [self.run] if self.run else [])
            self._kept_as = None
            self.method, self.seed = run.result.method, run.result.seed
            self.audit, self.audit_settings = run.result.before, run.result.before.settings
            if comparison := run.comparison:
                self.protocol, self.training_seed = comparison.protocol, comparison.seed
                self.backbones = built_in_backbones(comparison)

    def choose_method(self, key: str) -> None:
        """Turn to a method, and to its latest run on this graph if it has one."""
        run = self.current_run
        runs = [run, *self.other_runs] if run else []
        latest = next((each for each in runs if each.result.method.key == key), None)
        if latest is None or latest is run:
            self.method = latest.result.method if latest else METHODS[key]()
        else:
            self.switch_to(latest)

    def switch_to(self, other: Run) -> None:
        """Make another run on this graph the current one. The decisions so far still stand."""
        with self._lock:
            run = self.current_run
            if run is not None and run.history not in ((), other.history):
                other = run.with_result(other.result, other.comparison)
                self._keep(other)
            self.open_run(other)

    def add_other_run(self, run: Run) -> None:
        with self._lock:
            if self.run is not None:
                self._show(self.run, [run])
            self._keep(run)

    def _show(self, run: Run, newcomers: list[Run]) -> None:
        if self.run is not None and self.run.result is not run.result:
            self.dismiss("compare")
            self.ablation = self.cut_off = None
            old = self.run.result
            self._memory.forget(
                lambda part: isinstance(part, Run | Result | Comparison) or part is old.graph
            )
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

    def remember(self, key: Key, compute: Callable[[], Value]) -> Value:
        """`compute()`, or what it gave for this key before."""
        return self._memory.recall(key, compute)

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
                job.commit()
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
            if job := self.jobs.get(page):
                job.cancel()
                if not job.active:
                    del self.jobs[page]

    def busy(self, page: str) -> bool:
        job = self.jobs.get(page)
        return job is not None and job.active

    def has_tried(self, page: str, request: object) -> bool:
        """Whether this request is under way, failed or was cancelled, and so must not restart."""
        job = self.jobs.get(page)
        return job is not None and job.request == request and job.state != "done"

    def close(self) -> None:
        for page in list(self.jobs):
            self.dismiss(page)


def built_in_backbones(comparison: Comparison) -> list[str]:
    """The backbones that the app can train again. A saved run may hold the user's own too."""
    return [name for name in comparison.backbones if name not in comparison.custom_backbones]


def _same(graph: AttributedGraph, other: AttributedGraph | None) -> bool:
    return other is not None and (graph is other or graph.fingerprint == other.fingerprint)
