"""One graph, with the settings on screen, the reviewer's decisions and the runs made from it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.bias.audit import Audit
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.graph import BINARY, AttributedGraph
from fairgraph_core.metrics.policy import Policy
from fairgraph_core.metrics.verdicts import STOP
from fairgraph_core.mitigation.methods import METHODS, Method
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.folds import TEST_SHARE
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.review.history import Choice, Decision, latest_decisions
from fairgraph_core.run import Run
from fairgraph_core.selection.search.found import Search
from fairgraph_core.selection.tuning import Frontier
from fairgraph_core.ui.state.draft import Draft
from fairgraph_core.ui.state.held import SCORES, HeldRun, Keeper
from fairgraph_core.ui.state.jobs import JobOwner
from fairgraph_core.ui.state.memory import Memory

MOST_RUNS = 6


@dataclass(frozen=True, eq=False)
class Tuning:
    """A frontier, the `Study.conditions` that it was found under, and its GNNs' scores."""

    frontier: Frontier
    conditions: dict[str, Any]
    scores: pd.DataFrame | None = None


@dataclass(eq=False, kw_only=True)
class Study(JobOwner):
    """Everything about one graph.

    Three rules hold. Only a person changes a setting. Only `decide` adds a decision, which then
    holds for every run but those already signed. Only a person's act on a signed run changes it.

    Attributes:
        draft: The files and roles that the graph was built from, if it was.
        kind: The kind of run that the Debias page is turned to, as in `HeldRun.kind`.
        methods: Each method's settings as they stand on screen.
        policy, searched_backbone: The target as it stands on screen, and the model to meet it with.
        seed, training_seed: For debiasing, and for training models.
        decisions: Every decision that has been entered, oldest first.
        runs: The one looked at or made last comes first.
        picks: How often a person has picked a run, so that a job can leave their pick in view.
    """

    graph: AttributedGraph
    number: int = 1
    draft: Draft | None = None
    keeper: Keeper = field(default_factory=Keeper)

    kind: str = "edits"
    methods: dict[str, Method] = field(default_factory=lambda: {k: m() for k, m in METHODS.items()})
    audit_settings: AuditSettings = field(default_factory=AuditSettings)
    seed: int = 0
    backbones: list[str] = field(default_factory=lambda: ["gcn", "sage", "gin"])
    protocol: TrainingProtocol = field(default_factory=TrainingProtocol)
    training_seed: int = 0

    policy: Policy = field(default_factory=Policy)
    searched_backbone: str = "gcn"
    test_share: float = TEST_SHARE.default
    audit: Audit | None = None
    tunings: dict[str, Tuning] = field(default_factory=dict)
    decisions: tuple[Decision, ...] = ()
    runs: list[HeldRun] = field(default_factory=list)
    picks: int = 0
    memory: Memory = field(default_factory=Memory)
    _made: int = 0

    @property
    def method(self) -> Method:
        """The settings of the method that the Debias page is turned to."""
        return self.methods.get(self.kind, self.methods["edits"])

    @method.setter
    def method(self, method: Method) -> None:
        self.methods[method.key] = method

    @property
    def shown(self) -> HeldRun | None:
        """The run that the pages show: the latest of the chosen kind, or else the latest."""
        runs = self.runs
        return next((each for each in runs if each.kind == self.kind), next(iter(runs), None))

    @property
    def usable_methods(self) -> dict[str, Method]:
        """Those of `methods` that can run on this graph as they are set."""
        labelled = self.graph.labels is not None and self.graph.task == BINARY
        return {
            key: each for key, each in self.methods.items() if labelled or not each.reads_labels
        }

    @property
    def conditions(self) -> dict[str, Any]:
        """What debiasing takes besides the graph and the method."""
        decided = latest_decisions(self.decisions).values()
        keep, mask = (
            frozenset(each.attribute for each in decided if each.choice == choice)
            for choice in ("keep", "mask")
        )
        given = {"seed": self.seed, "audit_settings": self.audit_settings}
        return given | {"keep": keep, "mask": mask}

    def settings_moved(self, held: HeldRun) -> bool:
        """Whether the controls now ask for another result than this run's."""
        result = held.run.result
        if result is None:
            return False
        if (result.seed, result.before.settings) != (self.seed, self.audit_settings):
            return True
        if (found := held.run.search) is not None:
            made = found.policy, found.backbone, found.test_share or self.test_share
            return made != (self.policy, self.searched_backbone, self.test_share)
        return result.method != self.methods[result.method.key]

    def trained_as_set(self, comparison: Comparison) -> bool:
        made = (set(comparison.built_in), comparison.protocol, comparison.seed)
        return made == (set(self.backbones), self.protocol, self.training_seed)

    def missed_by(self, held: HeldRun) -> list[Decision]:
        """The decisions that were entered on other runs after this one was signed."""
        if held.run.result is None:
            return []
        decided = latest_decisions(self.decisions).values()
        return [each for each in decided if held.run.decisions.get(each.attribute) != each]

    def turn_to(self, kind: str) -> None:
        with self.lock:
            if shown := self.shown:
                self._put_first(shown)
            self.kind = kind

    def pick(self, held: HeldRun) -> None:
        """Look at a run, with the controls as they were for it. No run changes."""
        with self.lock:
            if held not in self.runs:
                return
            self._put_first(held)
            self.kind, self.picks = held.kind, self.picks + 1
            if result := held.run.result:
                if found := held.run.search:
                    self.policy, self.searched_backbone = found.policy, found.backbone
                    self.test_share = found.test_share or self.test_share
                else:
                    self.method = result.method
                self.seed = result.seed
                self.audit = result.before
                self.audit_settings = result.before.settings
                if comparison := held.comparison:
                    self.protocol, self.training_seed = comparison.protocol, comparison.seed
                    self.backbones = comparison.built_in

    def decide(self, held: HeldRun, attribute: str, choice: Choice, note: str = "") -> None:
        with self.lock:
            self._check_held(held)
            run = self._following(held)
            if run.decide(attribute, choice, note) is not run:
                self.decisions += (Decision(attribute, choice, note),)
            held.unrecorded.pop(attribute, None)
            for each in self.runs:
                if each is held or not each.is_signed:
                    self.catch_up(each)

    def catch_up(self, held: HeldRun) -> None:
        """Add the decisions that a run has missed to its record, which voids its sign-off."""
        self.change(held, lambda _: self._following(held))

    def sign(self, held: HeldRun, seen: str, name: str, *, approve: bool, note: str = "") -> None:
        """Sign the run, provided that `seen` is still its fingerprint."""
        with self.lock:
            self._check_held(held)
            if approve and held.run.recommendation == STOP and not note.strip():
                raise FairGraphError("This run did not meet its target. Say why you approve it.")
            if approve and (names := held.overrides_not_recorded):
                raise FairGraphError(
                    f"Your choice for {quote_all(names)} is not recorded. "
                    "Press “Record decision”, or put the choice back."
                )
            if approve and self.missed_by(held):
                raise FairGraphError("Add the newer decisions to this run before approving it.")
            last = held.run.sign_off if held.is_signed else None
            if last and (last.name, last.approved, last.note) == (name, approve, note):
                return  # A double click.
            self.change(held, lambda run: run.sign(name, approve=approve, note=note, seen=seen))

    def change(self, held: HeldRun, changed: Callable[[Run], Run]) -> None:
        """Replace a run by `changed` of its latest form. One that has been deleted stays so."""
        with self.lock:
            if held in self.runs and (run := changed(held.run)) is not held.run:
                held.run = run
                if not held.is_signed:  # A voided sign-off no longer holds newer decisions off.
                    held.run = self._following(held)
                self.keeper.keep(held)

    def add_models(self, held: HeldRun, comparison: Comparison) -> None:
        """Give a run new models. They wait beside a sign-off, or models that cannot be remade."""
        with self.lock:
            own = set(held.run.comparison.custom_backbones) if held.run.comparison else set()
            if held.is_signed or not own <= set(comparison.custom_backbones):
                held.later_models = comparison
            else:
                self.review_models(held, comparison)

    def review_models(self, held: HeldRun, comparison: Comparison) -> None:
        """Make these the models of the run's review. That voids a sign-off."""
        with self.lock:
            self.change(held, lambda run: run.with_comparison(comparison))
            held.later_models = None

    def add(self, run: Run, *, first: bool = True, replacing: HeldRun | None = None) -> HeldRun:
        """Hold a run that a job has made, with the decisions so far, and keep it on disk.

        It takes the place of `replacing` if that is scratch, so that a slider leaves no trail.
        """
        with self.lock:
            held = self.hold(run, first=first)
            held.run = self._following(held)
            scratch = replacing if replacing in self.runs and replacing.is_scratch else None
            self.keeper.keep(held, scratch)
            if scratch is not None:
                self.drop(scratch)
            self._make_room(held)
            return held

    def hold(self, run: Run, *, first: bool = True) -> HeldRun:
        """Hold a run just as it is."""
        with self.lock:
            self._made += 1
            held = HeldRun(number=self._made, run=run, lock=self.lock)
            if first and SCORES in (self.kind, held.kind):  # No control leads to or from scores.
                self.kind = held.kind
            self.runs = [held, *self.runs] if first else [*self.runs, held]
            return held

    def bring_back(self, held: HeldRun, result: Result, *, first: bool) -> None:
        """Take a result that a run already has. An opened run gains its training, for sliders."""
        with self.lock:
            held.run = replace(held.run, result=result)
            if first:
                self.kind = held.kind if self.kind == SCORES else self.kind
                self._put_first(held)

    def drop(self, held: HeldRun) -> None:
        with self.lock:
            held.cancel_jobs()
            self.runs = [each for each in self.runs if each is not held]
            result = held.run.result
            self.memory.forget(
                lambda part: (
                    isinstance(part, Run | Result | Comparison | Search)
                    or (result is not None and part is result.graph)
                )
            )

    def forget_failures(self) -> None:
        """A control has moved, so what failed may now work."""
        for owner in self.owners():
            for slot in [slot for slot, job in list(owner.jobs.items()) if job.state == "failed"]:
                owner.dismiss(slot)

    def owners(self) -> list[JobOwner]:
        return [self, *self.runs]

    def _following(self, held: HeldRun) -> Run:
        missed = self.missed_by(held)
        return replace(held.run, history=(*held.run.history, *missed)) if missed else held.run

    def _check_held(self, held: HeldRun) -> None:
        if held not in self.runs:
            raise FairGraphError("That run has been deleted or replaced, so nothing was recorded.")

    def _put_first(self, held: HeldRun) -> None:
        self.runs = [held, *(each for each in self.runs if each is not held)]

    def _make_room(self, newest: HeldRun) -> None:
        """Let go of the runs unseen for longest, but of none that was signed or is at work."""
        spare = [
            each
            for each in self.runs
            if each not in (newest, self.shown) and not (each.run.sign_off or each.active_jobs)
        ]
        spare.sort(key=lambda each: each.is_scratch)
        while spare and len(self.runs) > MOST_RUNS:
            self.drop(spare.pop())
