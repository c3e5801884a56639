"""What a search tries. The members of a family share one fit, and the first serves the rest."""

from fairgraph_core.metrics.policy import RAW, Policy
from fairgraph_core.mitigation.methods import Edits, Method, Transport, Weights
from fairgraph_core.mitigation.task import Task

_MASK_COUNTS = (1, 2, 4)


def nothing() -> Method:
    """Only what a reviewer has decided."""
    return Weights(tilt=0)


def masks(task: Task) -> list[list[Method]]:
    """The strongest proxies, the most first. If that does not help, fewer will not."""
    flags = task.bias[["attribute_flagged", "structural_flagged"]].drop(list(task.keep))
    decided, flagged = len(task.mask), flags.any(axis=1).sum()
    most = min(decided + flagged, task.most_masked, task.graph.attributes.shape[1] // 2)
    counts = sorted({min(decided + more, int(most)) for more in _MASK_COUNTS}, reverse=True)
    return [[Weights(tilt=0, masked=count)] for count in counts if count > decided]


def repairs(policy: Policy) -> list[list[Method]]:
    """None for people who are served raw, who keep their values and edges."""
    if policy.serve == RAW:
        return []
    return [[Edits()], *_aimed(policy, budgets=(0.1, 0.05))]


def last_resort(policy: Policy) -> list[list[Method]]:
    """Tried only if nothing else meets the policy, since it changes many edges."""
    return [] if policy.serve == RAW else _aimed(policy, budgets=(0.3,))


def _aimed(policy: Policy, budgets: tuple[float, ...]) -> list[list[Method]]:
    # Where the true rates differ, full repair overshoots equal opportunity.
    guide, strengths = ("eo", (0.0, 0.3)) if policy.needs_labels else ("sp", (1.0,))
    return [
        [Transport(guide=guide, strength=each, edge_budget=budget) for budget in budgets]
        for each in strengths
    ]
