"""What a run holds: a graph, its debiased form, the comparison, and what reviewers made of them."""

import platform
from collections.abc import Mapping
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from importlib import metadata
from typing import Any, Literal, Self

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.variants import Variant
from fairgraph_core.graph import AttributedGraph, Notice
from fairgraph_core.metrics import verdicts
from fairgraph_core.metrics.policy import GIVEN
from fairgraph_core.mitigation.debias import debias
from fairgraph_core.mitigation.fitted import Earlier
from fairgraph_core.mitigation.methods import Weights
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.backbones import Backbones
from fairgraph_core.model.fitted import Model
from fairgraph_core.model.protocol import ORIGINAL
from fairgraph_core.review.checks import retraining
from fairgraph_core.review.checks.explaining import Explanations, Subjects, explain_run
from fairgraph_core.review.checks.second_column import SecondColumn
from fairgraph_core.review.consistency import check_parts, same_result, variant_of
from fairgraph_core.review.fingerprints import hashable_scores
from fairgraph_core.review.hashing import hash_json, sha256
from fairgraph_core.review.history import Change, Choice, Decision, Entry, SignOff, latest_decisions
from fairgraph_core.selection.search.found import Search

Status = Literal["unsigned", "approved", "rejected", "void"]

_EVALUATED = "A model's scores were evaluated."
_PACKAGES = ("fairgraph-core", "numpy", "pandas", "scipy", "torch", "torch-geometric")


def installed_versions() -> dict[str, str]:
    """The versions that a result depends on, found without importing the packages."""
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in _PACKAGES}
    versions = {name: each.version for name, each in found.items() if each is not None}
    return {"python": platform.python_version(), **versions}


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """A run's state and decisions. It never changes: a method that alters it returns a new one.

    Attributes:
        graph: The original graph.
        result: What debiasing made of it. None if only a model's scores were evaluated.
        comparison: Models trained on both, if any were.
        history: Decisions, sign-offs and changes, oldest first.
        restored: The models with each masked attribute put back, after `check_restoring`.
        second_columns: What `check_second_column` found.
        explanations: Why the model has a gap, `before` and `after` the change, once `explained`.
        search: The search for a policy that chose the result, if one did.
        versions: The packages that made the result.
    """

    graph: AttributedGraph
    result: Result | None = None
    comparison: Comparison | None = None
    _: KW_ONLY
    history: tuple[Entry, ...] = ()
    restored: Comparison | None = None
    second_columns: tuple[SecondColumn, ...] = ()
    explanations: Explanations | None = None
    search: Search | None = None
    versions: Mapping[str, str] = field(default_factory=installed_versions)
    _trained: Model | None = None
    # Settings that are newer than the opened file. Leaving them out keeps its sign-off whole.
    _unstated: frozenset[tuple[str, str]] = frozenset()

    def __post_init__(self) -> None:
        check_parts(self.graph, self.result, self.comparison)
        if self.search is not None and not (
            self.result and same_result(self.search.best, self.result)
        ):
            raise FairGraphError("The search chose another result. Give its `best`.")
        if self.result is not None:
            # `keep=` and `mask=` are the caller's own decisions, but they never overrule the log.
            given = [each for each in _applied(self.result) if each.attribute not in self.decisions]
            object.__setattr__(self, "history", (*self.history, *given))
        if self.restored is not None and self.comparison is not None:
            aligned = retraining.at_cut_off_of(self.comparison, self.restored)
            object.__setattr__(self, "restored", aligned)

    @classmethod
    def of_search(cls, found: Search) -> Self:
        """The run for what a search chose, with its check as the comparison."""
        return cls(found.best.original, found.best, found.comparison, search=found)

    @classmethod
    def of_model(cls, model: Model) -> Self:
        """The run for a model that `train` gave, to sign and save. No check comes with it."""
        graph, result = model.graph, model.result
        if not isinstance(result, Result):
            result = debias(graph, result.method if result else Weights(tilt=0), split=model.split)
        if model.result is not None and result.graph.fingerprint != model.result.graph.fingerprint:
            raise FairGraphError("Debias with the model's split, and train on that result.")
        return cls(graph, result, _trained=replace(model, result=result))

    def __repr__(self) -> str:
        return f"<Run on {self.graph.name!r}, {self.status}: {self.headline}>"

    @property
    def headline(self) -> str:
        """What was done, in one sentence."""
        return _EVALUATED if self.result is None else self.result.headline

    @property
    def debiased(self) -> Result:
        """The result, for what cannot do without one."""
        if self.result is None:
            raise FairGraphError(
                "This run holds a model's scores, and nothing was debiased. Debias the graph first."
            )
        return self.result

    @property
    def variant(self) -> str | None:
        """The result's name in the comparison."""
        if self.comparison is None or self.result is None:
            return None
        return variant_of(self.comparison, self.result)

    @property
    def checked(self) -> Comparison | None:
        """The models that were held against a policy: a search's one check before any others."""
        if self.search is not None:
            return self.search.comparison
        return self.comparison if self.comparison and self.comparison.policy else None

    @cached_property
    def model(self) -> Model | None:
        """The very model that was checked, or that `train` gave.

        None where models were compared in folds, and for a run of format 1 or 2.
        """
        if self.search is not None:
            return self.search.model
        if self.comparison is None or self.variant is None:
            return self._trained
        return self.comparison.model(self.variant)

    @cached_property
    def judgements(self) -> dict[str, Any]:
        """For each backbone that the run's verdict is about, its row of the check's judgements."""
        if (check := self.checked) is None or check.policy is None:
            return {}
        if check.policy.serve not in check.serves and check.serve != GIVEN:
            return {}
        variant = (self.result and variant_of(check, self.result)) or ORIGINAL
        trained = [backbone for name, backbone in check.scores if name == variant]
        backbones = trained if self.search is None else [self.search.backbone]
        return {each: check.judgement(variant, each) for each in backbones}

    @property
    def verdict(self) -> str | None:
        """ "met", "missed" or "unclear": the worst of its models'. None without a policy."""
        if self.search is not None:
            return self.search.verdict
        found = [each.verdict for each in self.judgements.values()]
        return verdicts.worst(found) if found else None

    @property
    def recommendation(self) -> str | None:
        """ "use", "pilot" or "stop". None without a policy."""
        causes = [each.cause for each in self.judgements.values()]
        return self.verdict and verdicts.recommend(self.verdict, causes)

    @property
    def decisions(self) -> dict[str, Decision]:
        """The decision in force for each attribute that has one."""
        return latest_decisions(self.history)

    @property
    def keep(self) -> tuple[str, ...]:
        """The attributes that must be kept unchanged."""
        return self._decided("keep")

    @property
    def mask(self) -> tuple[str, ...]:
        """The attributes that must be masked."""
        return self._decided("mask")

    @property
    def pending(self) -> list[str]:
        """The attributes whose decision takes effect only once the run is re-run."""
        if (result := self.result) is None:
            return []
        unmet = {
            "keep": {*result.masked, *result.repaired},
            "mask": set(result.graph.attributes.columns),
            "accept": {*result.keep, *result.mask},
        }
        return [name for name, decision in self.decisions.items() if name in unmet[decision.choice]]

    @property
    def sign_off(self) -> SignOff | None:
        """The latest sign-off. `status` says whether it still holds."""
        return next((each for each in reversed(self.history) if isinstance(each, SignOff)), None)

    @property
    def status(self) -> Status:
        """The sign-off's verdict, or "void" if anything has changed since, or "unsigned"."""
        signed = self.sign_off
        if signed is None:
            return "unsigned"
        if signed is not self.history[-1] or signed.fingerprint != self.fingerprint:
            return "void"
        if signed.verdict and signed.verdict != self.verdict:
            return "void"
        return "approved" if signed.approved else "rejected"

    @property
    def settings(self) -> dict[str, Any]:
        """What the result was made with: the method's key, the seed, and every setting."""
        if (result := self.result) is None:
            return {}
        given = {"method": asdict(result.method), "audit": asdict(result.before.settings)}
        for part, name in self._unstated:
            given[part].pop(name, None)
        decided = {"keep": result.keep, "mask": result.mask}
        return {"key": result.method.key, "seed": result.seed, **decided, **given}

    @property
    def restoring_is_current(self) -> bool:
        """Whether the models in `restored` were trained as those of the comparison were."""
        restored, comparison = self.restored, self.comparison
        return restored is not None and retraining.trained_alike(restored, comparison)

    @cached_property
    def scores_hash(self) -> str:
        """A SHA-256 of what the comparison's figures follow from."""
        return hash_json(hashable_scores(self.comparison))

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of both graphs, the settings, the decisions, the scores and the model."""
        decisions = [[each.attribute, each.choice, each.note] for each in self.decisions.values()]
        graphs = [self.graph.fingerprint, self.result and self.result.graph.fingerprint]
        # Only what a run has is added, so that the fingerprints of earlier releases hold.
        more: list[Any] = []
        if self.result is not None and self.result.sample_weights is not None:
            more.append(Variant.of(self.result).fingerprint)
        if self.search is not None:
            more += [self.search.to_parts()[0], hashable_scores(self.search.comparison)]
        if self.model is not None and self.model.network.layers:
            about, numbers = self.model.to_parts()
            more += [about, sha256(numbers["number"].to_numpy("<f4").tobytes())]
        return hash_json(
            [graphs, self.settings, decisions, hashable_scores(self.comparison), *more]
        )

    def decide(self, attribute: str, choice: Choice, note: str = "") -> Self:
        """Record a decision: "accept", "keep" (values unchanged) or "mask". `rerun` applies it."""
        names = self.debiased.original.attributes.columns
        if attribute not in names:
            raise unknown_name("attribute", attribute, names)
        decision = Decision(attribute, choice, note)
        if self.decisions.get(attribute) == decision:
            return self
        if choice == "mask" and len({*self.mask, attribute}) == len(names):
            raise FairGraphError("Masking every attribute leaves nothing to train on. Keep one.")
        return self._after(decision)

    def sign(
        self, name: str, *, approve: bool = True, note: str = "", seen: str | None = None
    ) -> Self:
        """Approve or reject the run as it is now. The name is recorded, not authenticated.

        With `seen`, the fingerprint of what the signer looked at, any other run is refused.
        """
        if seen not in (None, self.fingerprint):
            raise FairGraphError(
                "The run has changed since you looked at it, so nothing was signed. Read it as it "
                "is now, and sign again."
            )
        if approve and self.pending:
            raise FairGraphError(
                f"The result does not yet follow the decision on {quote_all(self.pending)}. "
                "Re-run before approving it."
            )
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return self._after(
            SignOff(name, bool(approve), now, self.fingerprint, note, self.verdict or "")
        )

    def rerun(
        self,
        *,
        backbones: Backbones | None = None,
        device: str = "auto",
        progress: Progress | None = None,
    ) -> Self:
        """Debias again with the same settings and seed, or search again, honouring the decisions.

        The comparison and the second columns are brought up to date too. A saved run holds the
        scores of your own model but not its code, so give it again in `backbones`. Otherwise it
        leaves the comparison, and the history says so.
        """
        old = self.debiased
        given: dict[str, Any] = {"keep": self.keep, "mask": self.mask, "device": device}
        given |= {"seed": old.seed, "split": old.split, "audit_settings": old.before.settings}
        if self.search is not None:
            if not self.pending:
                return self
            found = retraining.search_again(self.search, backbones, given, progress)
            run = self.with_result(found.best, found.comparison, found)
        else:
            share = 1.0 if self.comparison is None else 0.5
            result = debias(self.graph, old.method, progress=portion(progress, 0, share), **given)
            if same_result(result, old):
                return self.with_result(result)
            comparison = self.comparison and retraining.compare_again(
                self.comparison, result, backbones, device, portion(progress, share, 1.0)
            )
            run = self.with_result(result, comparison)
        for second in self.second_columns:
            run = run.check_second_column(second.column, progress=portion(progress, 1.0, 1.0))
        return run

    def with_result(
        self, result: Result, comparison: Comparison | None = None, search: Search | None = None
    ) -> Self:
        """The same review, carried over to another result for the same graph.

        The decisions stay as they are, and those that the result does not follow are `pending`.
        A result that equals this run's changes nothing.
        """
        if self.result is not None and same_result(result, self.result):
            run = self if result is self.result else replace(self, result=result)
            return run.with_comparison(comparison or self.comparison)
        run = type(self)(self.graph, result, comparison, history=self.history, search=search)
        before, after = (each.backbones if each else [] for each in (self.comparison, comparison))
        text = f"Run again: {result.headline}"
        if lost := [name for name in before if name not in after]:
            text += f" Not trained again, and so no longer compared: {quote_all(lost)}."
        return run._after(Change(text)) if self.history else run

    def with_comparison(self, comparison: Comparison | None) -> Self:
        """The run with another comparison. That voids a sign-off, unless its figures are equal."""
        if comparison is self.comparison:
            return self
        run = replace(self, comparison=comparison)
        run = replace(run, explanations=run._explanations_from(self))
        is_same = (run.fingerprint, run.verdict) == (self.fingerprint, self.verdict)
        voids = self.status in ("approved", "rejected") and not is_same
        return run._after(Change("The comparison of models changed.")) if voids else run

    def with_checks(self, other: "Record") -> Self:
        """The run with the checks that were made on `other`, if that has the same result."""
        if self.result is None or other.result is None:
            is_same = self.result is other.result and self.graph is other.graph
        else:
            is_same = same_result(self.result, other.result)
        if not is_same:
            return self
        seconds = {each.column: each for each in (*self.second_columns, *other.second_columns)}
        found = [each for each in (other.restored, self.restored) if each is not None]
        current = [each for each in found if retraining.trained_alike(each, self.comparison)]
        restored = next(iter(current or found), None)
        return replace(
            self,
            restored=restored,
            second_columns=tuple(seconds.values()),
            explanations=self._explanations_from(other) or self.explanations,
        )

    def apply(self, nodes: Any, edges: Any = None, *, after: Earlier = ()) -> AttributedGraph:
        """`result.apply`, which also warns if the review stands against the result."""
        grown = self.debiased.apply(nodes, edges, after=after)
        return replace(grown, notices=(*self.objections, *grown.notices))

    @property
    def objections(self) -> list[Notice]:
        """What anyone who uses this run should be warned of."""
        objections = {
            "A reviewer rejected this run.": self.status == "rejected",
            f"This run does not follow the decision on {quote_all(self.pending)}.": self.pending,
            "This run did not meet its policy.": self.recommendation == verdicts.STOP,
        }
        return [Notice("review", text, warning=True) for text, holds in objections.items() if holds]

    def check_restoring(self, *, device: str = "auto", progress: Progress | None = None) -> Self:
        """Train with each masked attribute put back in turn. The models go in `restored`."""
        restored = retraining.restore_each(self.debiased, self.comparison, device, progress)
        return replace(self, restored=restored)

    def check_second_column(self, column: str, *, progress: Progress | None = None) -> Self:
        """Measure what debiasing did to the groups of another column, such as "age<25"."""
        second = SecondColumn.measure(self.graph, self.result, column, progress)
        others = (each for each in self.second_columns if each.column != column)
        return replace(self, second_columns=(*others, second))

    def explained(self, progress: Progress | None = None, *, device: str = "auto") -> Self:
        """The run with `explanations` of its own models, or of GCNs where it holds none."""
        found = explain_run(self.graph, self.result, self._subjects, device, progress)
        return replace(self, explanations=found)

    @property
    def _subjects(self) -> Subjects:
        return Subjects.of(self.graph, self.checked or self.comparison, self.model)

    def _explanations_from(self, other: "Record") -> Explanations | None:
        """Those of a run with the same result, unless they are about other models."""
        is_current = other.explanations and self._subjects.is_like(other._subjects)
        return other.explanations if is_current else None

    def _decided(self, choice: Choice) -> tuple[str, ...]:
        return tuple(name for name, each in self.decisions.items() if each.choice == choice)

    def _after(self, entry: Entry) -> Self:
        return replace(self, history=(*self.history, entry))


def _applied(result: Result) -> tuple[Decision, ...]:
    kept = (Decision(name, "keep") for name in result.keep)
    return (*kept, *(Decision(name, "mask") for name in result.mask))
