"""A run as a visitor holds it, with the work that is not part of its review, and on disk."""

from dataclasses import dataclass, field

from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.metrics.policy import Policy
from fairgraph_core.mitigation.result import Result
from fairgraph_core.review.consistency import variant_of
from fairgraph_core.review.history import Change, Choice
from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.review.scoring import Scoring
from fairgraph_core.run import Run
from fairgraph_core.selection.ablation import Ablation
from fairgraph_core.ui.state.jobs import JobOwner

TARGET, SCORES = "target", "scores"


@dataclass
class CutOff:
    """When a model says yes: `rule` names the one of the others that applies."""

    rule: str
    threshold: float
    share: float
    policy: Policy


@dataclass(eq=False, kw_only=True)
class HeldRun(JobOwner):
    """One run under a lasting identity. Only its `Study` replaces `run`.

    Attributes:
        number: What it is called among the runs on its graph.
        later_models: Models that would have voided the sign-off, and so wait beside the review.
        cut_off: The rule being tried on Compare. The review has its own.
        unrecorded: Choices and notes that a reviewer has entered, but not recorded.
        newcomers: The new people who were last uploaded, as they were repaired or scored.
        key: Its file in the store, if it has had one.
        deleted: Whether that file has been deleted, after which it is not written again.
    """

    number: int
    run: Run
    later_models: Comparison | None = None
    ablation: Ablation | None = None
    cut_off: CutOff | None = None
    unrecorded: dict[str, tuple[Choice, str]] = field(default_factory=dict)
    newcomers: tuple[Result, AttributedGraph | Scoring] | None = None
    key: str | None = None
    deleted: bool = False

    @property
    def kind(self) -> str:
        """How it was made: the key of a method, `TARGET` or `SCORES`."""
        run = self.run
        return SCORES if run.result is None else TARGET if run.search else run.result.method.key

    @property
    def name(self) -> str:
        names = {SCORES: "Your model's scores", TARGET: "Meeting a target"}
        return f"{self.number}. {names.get(self.kind) or self.run.debiased.name}"

    @property
    def is_signed(self) -> bool:
        return self.run.status in ("approved", "rejected")

    @property
    def comparison(self) -> Comparison | None:
        """The newest models of this run, whether or not its review has taken them in."""
        if self.run.search is not None:
            return self.run.search.comparison
        later, result = self.later_models, self.run.result
        if later is not None and (result is None or variant_of(later, result)):
            return later
        return self.run.comparison

    @property
    def overrides_not_recorded(self) -> list[str]:
        decided = {name: each.choice for name, each in self.run.decisions.items()}
        entered = self.unrecorded.items()
        return [name for name, (choice, _) in entered if choice != decided.get(name, "accept")]

    @property
    def is_scratch(self) -> bool:
        """Whether it holds only a result, which its settings can make again, and decisions."""
        run = self.run
        work = (
            self.comparison,
            self.ablation,
            self.newcomers,
            run.restored,
            run.sign_off,
            *run.second_columns,
        )
        rerun = any(isinstance(each, Change) for each in run.history)
        return not (any(work) or rerun or self.unrecorded or self.active_jobs)


@dataclass
class Keeper:
    """`problem` says why the last run could not be written, if it could not."""

    saves: bool = False
    problem: str = ""

    def keep(self, held: HeldRun, replacing: HeldRun | None = None) -> None:
        """Write a run as it is now. Its file takes the place of that of a scratch run."""
        if not self.saves or held.deleted:
            return
        store = RunStore()
        try:
            if held.key is not None:
                key = store.update(held.key, held.run)
            elif replacing is not None and replacing.key is not None:
                key = store.update(replacing.key, held.run, revised=True) or store.keep(held.run)
            else:
                key = store.keep(held.run)
        except FairGraphError as error:
            self.problem = str(error)
        else:
            held.key, held.deleted, self.problem = key, key is None, ""
