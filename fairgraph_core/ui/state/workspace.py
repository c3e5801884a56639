"""One visitor's graphs. They live on the server, so they survive a refresh."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from fairgraph_core.datasets.synthetic import SocialDials
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.review.history import Decision, latest_decisions
from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.run import Run
from fairgraph_core.ui.state.draft import Draft
from fairgraph_core.ui.state.held import HeldRun, Keeper
from fairgraph_core.ui.state.jobs import Job, JobOwner
from fairgraph_core.ui.state.memory import Key, Memory
from fairgraph_core.ui.state.study import Study

Value = TypeVar("Value")

MOST_STUDIES = 3


@dataclass(eq=False, kw_only=True)
class Workspace(JobOwner):
    """A visitor's studies, one for each graph, and the jobs that belong to none of them.

    Attributes:
        shared: Whether other people use this server too.
        studies: The one that the pages show comes first.
        draft: The source whose roles are being confirmed.
        set_aside: Uploaded files that were left before a graph had been loaded from them.
    """

    shared: bool = False
    keeper: Keeper = field(default_factory=Keeper)
    studies: list[Study] = field(default_factory=list)
    draft: Draft | None = None
    set_aside: Draft | None = None
    dials: SocialDials = field(default_factory=lambda: SocialDials(attribute_bias=1.0))
    generator_seed: int = 0
    _memory: Memory = field(default_factory=Memory)
    _made: int = 0

    @property
    def study(self) -> Study | None:
        return next(iter(self.studies), None)

    def add_graph(self, graph: AttributedGraph, draft: Draft | None = None) -> Study:
        """Turn to a graph. If it has been loaded before, its runs are still there."""
        with self.lock:
            study = next((each for each in self.studies if _same(each.graph, graph)), None)
            study = study or self._new_study(graph)
            study.draft = draft or study.draft
            self.turn_to(study)
            return study

    def leave_draft(self) -> None:
        """Abandon the edits to a loaded graph's roles, but not files that are nowhere else."""
        with self.lock:
            self.dismiss("data")
            draft, self.draft = self.draft, None
            loaded = [each.draft.source for each in self.studies if each.draft]
            if draft and isinstance(draft.source, list):
                self.set_aside = self.set_aside if draft.source in loaded else draft

    def open_run(self, run: Run, key: str | None = None) -> HeldRun:
        """Turn to a saved run, just as it is. `key` is its file in the store.

        It joins the other runs on its graph only if their decisions are the same as its own.
        """
        with self.lock:
            study, held = self._find(run, key)
            if study is None:
                study = self._new_study(run.graph)
                study.decisions = tuple(each for each in run.history if isinstance(each, Decision))
            held = held or study.hold(run)
            held.key = key or held.key
            study.pick(held)
            self.turn_to(study)
            return held

    def turn_to(self, study: Study) -> None:
        with self.lock:
            if study in self.studies:
                self.studies = [study, *(each for each in self.studies if each is not study)]
            spare = [each for each in self.studies[1:] if not self.would_lose(each)]
            while spare and len(self.studies) > MOST_STUDIES:
                self.close_study(spare.pop())

    def would_lose(self, study: Study) -> list[str]:
        """What closing a study would discard that cannot simply be made again."""
        source = study.draft and study.draft.source
        others = (each.draft.source for each in self.studies if each is not study and each.draft)
        on_disk = bool(study.runs) and all(each.key for each in study.runs)
        reviewed = study.decisions or any(each.run.sign_off for each in study.runs)
        at_stake = {
            "the uploaded files": isinstance(source, list) and source not in others,
            "the decisions and sign-offs": reviewed and (not on_disk or self.keeper.problem),
            "the running jobs": any(owner.active_jobs for owner in study.owners()),
        }
        return [what for what, is_so in at_stake.items() if is_so]

    def close_study(self, study: Study) -> None:
        with self.lock:
            for owner in study.owners():
                owner.cancel_jobs()
            self.studies = [each for each in self.studies if each is not study]
            study.runs = []

    def delete_kept(self, key: str) -> None:
        """Delete a run from the disk and from this workspace."""
        with self.lock:
            RunStore().delete(key)
            for study in self.studies:
                for held in [each for each in study.runs if each.key == key]:
                    study.drop(held)
                    # Its decisions go with it, unless another run, or one being made, has them.
                    if not study.runs and not study.active_jobs:
                        study.decisions = ()

    def remember(self, key: Key, compute: Callable[[], Value]) -> Value:
        """`compute()`, or what it gave for this key before."""
        study = self.study
        return (study.memory if study else self._memory).recall(key, compute)

    def all_active_jobs(self) -> list[Job]:
        owners = [self, *(owner for study in self.studies for owner in study.owners())]
        return [job for owner in owners for job in owner.active_jobs]

    def close(self) -> None:
        self.cancel_jobs()
        for study in self.studies:
            self.close_study(study)

    def _new_study(self, graph: AttributedGraph) -> Study:
        self._made += 1
        study = Study(graph=graph, number=self._made, keeper=self.keeper, lock=self.lock)
        self.studies = [*self.studies, study]
        return study

    def _find(self, run: Run, key: str | None) -> tuple[Study | None, HeldRun | None]:
        studies = [each for each in self.studies if _same(each.graph, run.graph)]
        for study in studies:
            for held in study.runs:
                if key in (None, held.key) and _contents(held.run) == _contents(run):
                    return study, held
        agreeing = (each for each in studies if latest_decisions(each.decisions) == run.decisions)
        return next(agreeing, None), None


def _contents(run: Run) -> tuple[object, ...]:
    checks = [each.column for each in run.second_columns], run.restored is None
    return run.fingerprint, run.history, checks


def _same(graph: AttributedGraph, other: AttributedGraph) -> bool:
    return graph is other or (graph.fingerprint, graph.name) == (other.fingerprint, other.name)
