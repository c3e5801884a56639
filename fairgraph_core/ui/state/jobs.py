"""Work that outlives a click, a page switch and a refresh. Nothing here calls Streamlit."""

import gc
import logging
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, TypeVar

from fairgraph_core._utils.memory import OUT_OF_MEMORY, is_out_of_memory
from fairgraph_core._utils.progress import Progress, Step
from fairgraph_core.errors import FairGraphError

State = Literal["waiting", "running", "done", "failed", "cancelled"]
Value = TypeVar("Value")

_MOST_WAITING = 100
_MOST_POINTS = 2000
UNEXPECTED = "This is a fault in FairGraph. The terminal that started the app has the details."

_log = logging.getLogger(__name__)


class Cancelled(BaseException):
    """Raised through the work by its progress callback. No `except Exception` swallows it."""


class Job:
    """One piece of work and how far it is. Two jobs with equal `request`s do the same thing."""

    def __init__(self, title: str, request: object = None) -> None:
        self.title = title
        self.request = request
        self.state: State = "waiting"
        self.step = Step(0.0, "Starting")
        self.points: deque[dict[str, float]] = deque(maxlen=_MOST_POINTS)
        self.error = ""
        self._ended = threading.Event()
        self._committed = False
        self._lock = threading.Lock()

    @property
    def active(self) -> bool:
        return not self._ended.is_set()

    def wait(self, seconds: float) -> bool:
        """Wait for the job to end, and say whether it has."""
        return self._ended.wait(seconds)

    def cancel(self) -> None:
        """End the job now, unless it is committed. Its thread stops at its next report."""
        with self._lock:
            if not self._committed:
                self._end("cancelled")

    def commit(self) -> None:
        """Pass the point from which the job can no longer be cancelled."""
        with self._lock:
            self.report(Step(1.0, "Finishing"))
            self._committed = True

    def report(self, step: Step) -> None:
        if not self.active:
            raise Cancelled
        self.step = step
        if step.figures:
            self.points.append(dict(step.figures))

    def run(self, work: Callable[[Progress], None]) -> None:
        try:
            with self._lock:
                self.report(self.step)
                self.state = "running"
            work(self.report)
        except Cancelled:
            self._end("cancelled")
        except FairGraphError as error:
            self._end("failed", str(error))
        except Exception as error:  # The top of a worker thread: nobody else would see it.
            if not is_out_of_memory(error):
                _log.exception("A job failed")
            self._end("failed", OUT_OF_MEMORY if is_out_of_memory(error) else UNEXPECTED)
        else:
            self._end("done")

    def _end(self, state: State, error: str = "") -> None:
        if self.active:
            self.state, self.error = state, error
            self._ended.set()


class Lane:
    """A bounded queue of jobs, of which `workers` run at a time, in the order of arrival."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._pool = ThreadPoolExecutor(workers, thread_name_prefix="fairgraph-job")
        self._work: dict[Job, Callable[[Progress], None]] = {}
        self._lock = threading.Lock()

    def submit(self, job: Job, work: Callable[[Progress], None]) -> None:
        with self._lock:
            self._work = {each: kept for each, kept in self._work.items() if each.active}
            if len(self._work) >= _MOST_WAITING:
                raise FairGraphError("The server is busy with other work. Try again in a minute.")
            self._work[job] = work
        self._pool.submit(self._run, job)

    def jobs_ahead(self, job: Job) -> int:
        """How many jobs must end before this one starts."""
        with self._lock:
            line = [each for each in self._work if each.active]
        return max(line.index(job) - self._workers + 1, 0) if job in line else 0

    def cancel_all(self) -> None:
        with self._lock:
            for job in self._work:
                job.cancel()

    def _run(self, job: Job) -> None:
        with self._lock:
            work = self._work.get(job)
        if work is not None:
            _freeze_once("torch" in sys.modules)
            job.run(work)
        with self._lock:
            self._work.pop(job, None)
        del work
        gc.collect()  # Frees what only cycles still hold, such as the results of drawn pages.


@cache
def _freeze_once(torch_is_loaded: bool) -> None:
    """Spare later collections the libraries' objects, which would take half a second each time."""
    gc.freeze()


# Torch's generator is shared between threads, so training side by side would not be repeatable.
TRAINING = Lane(workers=1)
LIGHT = Lane(workers=2)
LANES = (TRAINING, LIGHT)


@dataclass(eq=False, kw_only=True)
class JobOwner:
    """What jobs are started for: a workspace, a graph or a run. Each slot holds its latest job.

    The owners of one visitor share a `lock`, under which a job's outcome is applied.
    """

    jobs: dict[str, Job] = field(default_factory=dict)
    lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def active_jobs(self) -> list[Job]:
        return [job for job in list(self.jobs.values()) if job.active]

    def start(
        self,
        slot: str,
        title: str,
        work: Callable[[Progress], Value],
        done: Callable[[Value], None],
        *,
        trains: bool = True,
        request: object = None,
        supersedes: bool = False,
    ) -> Job:
        """Run `work(progress)` in the background, then `done(value)` unless it was cancelled.

        While the slot is busy, as after a double click, nothing starts. Only a job that follows a
        control `supersedes` the last one, if that was for another `request`.
        """
        job = Job(title, request)

        def work_then_apply(progress: Progress) -> None:
            value = work(progress)
            with self.lock:
                job.commit()
                done(value)

        with self.lock:
            last = self.jobs.get(slot)
            if last and last.active:
                same = (last.title, last.request) == (title, request)
                if same or not supersedes:
                    return last
            (TRAINING if trains else LIGHT).submit(job, work_then_apply)
            self.dismiss(slot)
            self.jobs[slot] = job
        return job

    def dismiss(self, slot: str) -> None:
        """Cancel the slot's job, if it has one, and forget it."""
        with self.lock:
            if job := self.jobs.get(slot):
                job.cancel()
                if not job.active:
                    del self.jobs[slot]

    def cancel_jobs(self) -> None:
        for slot in list(self.jobs):
            self.dismiss(slot)

    def busy(self, slot: str) -> bool:
        job = self.jobs.get(slot)
        return job is not None and job.active

    def has_tried(self, slot: str, request: object) -> bool:
        """Whether this request is under way, failed or was cancelled, and so must not restart."""
        job = self.jobs.get(slot)
        return job is not None and job.request == request and job.state != "done"
