"""A run's gap explained before and after its change."""

from dataclasses import dataclass
from typing import NamedTuple

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.graph import BINARY, AttributedGraph
from fairgraph_core.inspection.explain import explain
from fairgraph_core.inspection.explanation import Explanation
from fairgraph_core.metrics.policy import DEBIASED, GIVEN, Policy
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.fitted import Model
from fairgraph_core.model.protocol import BACKBONES, ORIGINAL, TrainingProtocol
from fairgraph_core.model.train import train


@dataclass(frozen=True, eq=False)
class Explanations:
    """Why the model has a gap without the run's change, and with it.

    Attributes:
        after: None when nothing was changed.
        trained: Which of "before" and "after" needed a model to be trained for it. The others
            explain the run's own models.
    """

    before: Explanation
    after: Explanation | None
    trained: tuple[str, ...]


class Subjects(NamedTuple):
    """The run's own models, and how to train one that it lacks."""

    before: Model | None
    after: Model | None
    policy: Policy | None
    protocol: TrainingProtocol
    seed: int

    @classmethod
    def of(
        cls, graph: AttributedGraph, comparison: Comparison | None, model: Model | None
    ) -> "Subjects":
        if comparison is None:
            return cls(None, model, model.policy if model else None, TrainingProtocol(), 0)
        before = comparison.model(ORIGINAL, model.backbone if model else "")
        policy, serve = comparison.policy, comparison.leading.serve
        if graph.task == BINARY and serve == GIVEN:  # Their cut-off is in their scores' units.
            policy = (policy or Policy(share=comparison.share)).updated(threshold=0.5)
        elif graph.task == BINARY and policy is None:
            threshold = comparison.threshold if comparison.share is None else 0.5
            policy = Policy(serve=serve, share=comparison.share, threshold=threshold)
        return cls(before if model else None, model, policy, comparison.protocol, comparison.seed)

    def is_like(self, other: "Subjects") -> bool:
        """Whether both would give the same explanations of one result."""

        def essence(of: Subjects) -> tuple[object, ...]:
            models = [each and (each.network, each.cutoff, each.serve) for each in of[:2]]
            return *models, of.policy or Policy(serve=DEBIASED), of.protocol, of.seed

        return essence(self) == essence(other)


def explain_run(
    graph: AttributedGraph,
    result: Result | None,
    subjects: Subjects,
    device: str,
    progress: Progress | None,
) -> Explanations:
    """A model that the run lacks is a GCN, or of the kind and split of the one that it has."""
    before, after, policy, protocol, seed = subjects
    sides: dict[str, tuple[AttributedGraph | Result, Model | None]]
    sides, changed = {"before": (graph, after or before)}, []
    if result is not None and _changes_something(result):
        sides = {"before": (graph, before), "after": (result, after)}
        changed = [*result.masked, *result.repaired]
    backbone = after.backbone if after and after.backbone in BACKBONES else "gcn"
    split = after.split if after else result.split if result else None
    found = []
    for done, (source, model) in enumerate(sides.values()):
        part = portion(progress, done / len(sides), (done + 1) / len(sides))
        if model is None:
            model = train(
                source, backbone, policy, split, seed, protocol=protocol, device=device,
                progress=portion(part, 0, 0.2),
            )  # fmt: skip
            part = portion(part, 0.2, 1.0)
        found.append(explain(graph, model, named=changed, seed=seed, progress=part))
    trained = tuple(side for side, (_, model) in sides.items() if model is None)
    return Explanations(found[0], found[1] if len(found) > 1 else None, trained)


def _changes_something(result: Result) -> bool:
    is_weighted = result.sample_weights is not None and bool((result.sample_weights != 1).any())
    return is_weighted or result.graph.fingerprint != result.original.fingerprint
