"""The debiasing methods by name. Each imports its computation only when it is run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.mitigation.contract import BUDGETS, GraphMethod, Method
from fairgraph_core.mitigation.edits.settings import EditsSettings
from fairgraph_core.mitigation.transport.settings import TransportSettings
from fairgraph_core.mitigation.weights.settings import WeightsSettings
from fairgraph_core.wording.results import UNCHANGED

if TYPE_CHECKING:
    from fairgraph_core._utils.progress import Progress
    from fairgraph_core.mitigation.task import Plan, Task


class Edits(EditsSettings):
    """EDITS (Dong, Liu, Jalaian and Li, WWW 2022), on a sparse adjacency.

    Examples:
        >>> Edits(masked=3).changes()
        {'masked': 3}
    """

    key = "edits"
    name = "EDITS"
    summary = "Masks the most biased attributes and rewires edges. No value is altered."

    def learn(self, task: Task, progress: Progress | None) -> Plan:
        from fairgraph_core.mitigation.edits.plan import learn_edits

        return learn_edits(task, self, progress)

    def search_space(self, task: Task) -> dict[str, Sequence[Any]]:
        least = len(task.mask)
        most = max(least, min(task.most_masked, task.graph.attributes.shape[1] // 2))
        return {
            "probe": (0.1, 1.0),
            "masked": sorted({min(least + more, most) for more in (0, 1, 2, 3, 5)}),
            "edge_budget": BUDGETS,
        }


class Transport(TransportSettings):
    """Transport repair: a joint quantile repair of the attributes, then greedy rewiring.

    Examples:
        >>> Transport(strength=0.5, edge_budget=0.05).strength
        0.5
    """

    key = "transport"
    name = "Transport repair"
    summary = "Keeps every attribute, moves the groups' values together, and rewires edges."

    def learn(self, task: Task, progress: Progress | None) -> Plan:
        from fairgraph_core.mitigation.transport.plan import learn_transport

        return learn_transport(task, self, progress)

    def search_space(self, task: Task) -> dict[str, Sequence[Any]]:
        return {"strength": (0.0, 0.5, 0.75, 1.0), "edge_budget": BUDGETS}


class Weights(WeightsSettings):
    """Sample weights, which tilt a model's training. Automatically, until a surrogate is even.

    Examples:
        >>> Weights(tilt=0).reads_labels
        False
    """

    key = "weights"
    name = "Sample weights"
    summary = "Weights the training examples by group and label. No value or edge is changed."

    @property
    def title(self) -> str:
        if self.tilt == 0:
            return "Masking" if self.masked else UNCHANGED
        return "Masking with sample weights" if self.masked else self.name

    def learn(self, task: Task, progress: Progress | None) -> Plan:
        from fairgraph_core.mitigation.weights.plan import WeightsPlan

        return WeightsPlan(task)


GRAPH_METHODS: dict[str, type[GraphMethod]] = {method.key: method for method in (Edits, Transport)}
"""The methods that change the graph, and so can be tuned on bias and taken apart."""

METHODS: dict[str, type[Method]] = {**GRAPH_METHODS, Weights.key: Weights}


def resolve_method(method: str | Method) -> Method:
    """The settings object for a method's key, or the object itself."""
    if isinstance(method, Method):
        return method
    if not isinstance(method, str) or method.lower() not in METHODS:
        raise unknown_name("method", method, METHODS)
    return METHODS[method.lower()]()


def resolve_graph_method(method: str | Method, purpose: str) -> GraphMethod:
    if isinstance(chosen := resolve_method(method), GraphMethod):
        return chosen
    raise FairGraphError(
        f"{purpose} is for the methods that change the graph, {' and '.join(GRAPH_METHODS)}. "
        "To set sample weights, search for a policy."
    )
