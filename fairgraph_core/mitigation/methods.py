"""The debiasing methods, each named by a frozen settings object."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

from fairgraph_core._utils.settings import AUTO, Auto, Settings, setting
from fairgraph_core.bias.settings import MOST_HOPS
from fairgraph_core.errors import unknown_name

if TYPE_CHECKING:
    from fairgraph_core._utils.progress import Progress
    from fairgraph_core.mitigation.task import Plan, Task

_BUDGETS = (0.0, 0.05, 0.1, 0.2, 0.4)


def _edge_budget(default: float) -> Any:
    return setting(
        default, "Edge budget", "The most edges to add or remove, as a share of those there were.",
        low=0, high=1, step=0.01, advanced=False, instant=True,
    )  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Method(Settings, ABC):
    """The settings that every method has. `key` names it in calls, `name` on screen."""

    key: ClassVar[str]
    name: ClassVar[str]
    summary: ClassVar[str]

    edge_budget: float = _edge_budget(0.1)
    attribute_module: bool = setting(True, "Debias attributes", "Off, only the edges change.")
    structure_module: bool = setting(True, "Debias structure", "Off, only the attributes change.")
    remove_only: bool = setting(False, "Only remove edges", "Never make up an edge.")
    candidates: int = setting(
        10, "Candidate edges per node",
        "How many of a node's look-alikes in other groups it may be linked to.", low=1, high=50,
    )  # fmt: skip

    @abstractmethod
    def learn(self, task: Task, progress: Progress | None) -> Plan:
        """Do the slow part of the method."""

    @abstractmethod
    def search_space(self, task: Task) -> dict[str, Sequence[Any]]:
        """The values that tuning tries for each setting."""

    def without_instant(self) -> Self:
        """These settings, with those that apply after training at their defaults."""
        return self.updated(**{each.name: each.default for each in self.describe() if each.instant})


@dataclass(frozen=True, kw_only=True)
class Edits(Method):
    """EDITS (Dong, Liu, Jalaian and Li, WWW 2022), on a sparse adjacency.

    >>> Edits(masked=3).changes()
    {'masked': 3}
    """

    key = "edits"
    name = "EDITS"
    summary = "Masks the most biased attributes and rewires edges. No value is altered."

    masked: int | Auto = setting(
        AUTO, "Attributes to mask",
        "How many of the lowest-weighted attributes are left out. Auto masks the strong proxies.",
        int, symbol="z", low=0, high=10_000, advanced=False, instant=True,
    )  # fmt: skip
    threshold: float | Auto = setting(
        AUTO, "Rewiring threshold",
        "An edge is flipped if its weight moved by more than this share of the largest move, so "
        "lower changes more. Auto picks by structural bias.",
        float, symbol="r", low=0, high=1, step=0.01, advanced=False, instant=True,
    )  # fmt: skip
    edge_budget: float = _edge_budget(0.2)
    epochs: int = setting(50, "Epochs", "Rounds of training.", low=1, high=2000)
    hops: int = setting(
        2, "Hops", "How many steps of spreading the critics see.", symbol="H", low=1, high=MOST_HOPS
    )
    alpha: float = setting(
        0.5, "Neighbours' share", "How much of a node's value its neighbours supply at each hop.",
        symbol="α", low=0, high=1, step=0.05,
    )  # fmt: skip
    attribute_fidelity: float = setting(
        0.5, "Keep attributes close", "The cost of lowering an attribute's weight.",
        symbol="μ₁", low=0, high=10, step=0.01,
    )  # fmt: skip
    attribute_sparsity: float = setting(
        0.01, "Prefer fewer attributes", "A constant pull of every weight towards 0.",
        symbol="μ₂", low=0, high=10, step=0.01,
    )  # fmt: skip
    edge_fidelity: float = setting(
        0.2, "Keep edges close", "The cost of changing an edge's weight.",
        symbol="μ₃", low=0, high=10, step=0.01,
    )  # fmt: skip
    edge_sparsity: float = setting(
        0.01, "Prefer fewer edges", "A constant pull of every edge's weight towards 0.",
        symbol="μ₄", low=0, high=10, step=0.01,
    )  # fmt: skip
    learning_rate: float = setting(
        0.1, "Step size", "The step of the attribute weights and the edge weights.",
        low=0.001, high=1, step=0.01,
    )  # fmt: skip
    critic_learning_rate: float = setting(
        0.003, "Critics' step size", "The critics' RMSprop rate.", low=0.0001, high=0.1, step=0.001
    )
    clip: float = setting(
        0.02, "Critics' weight limit", "The critics' weights are clipped to this size.",
        symbol="c", low=0.001, high=1, step=0.001,
    )  # fmt: skip
    critic_width: int = setting(8, "Critics' width", "Hidden units in each critic.", low=2, high=64)
    critic_nodes: int = setting(
        4096, "Critics' batch",
        "Nodes that the critics see per epoch, or an eighth of the graph if that is more.",
        low=100, high=2_000_000,
    )  # fmt: skip
    probe: float = setting(
        0.1, "Mix the groups",
        "The weight of a probe, the group itself, whose spreading pulls edges across groups.",
        low=0, high=10, step=0.1,
    )  # fmt: skip

    def learn(self, task: Task, progress: Progress | None) -> Plan:
        from fairgraph_core.mitigation.edits.plan import learn_edits

        return learn_edits(task, self, progress)

    def search_space(self, task: Task) -> dict[str, Sequence[Any]]:
        least = len(task.mask)
        most = max(least, min(task.most_masked, task.graph.attributes.shape[1] // 2))
        return {
            "probe": (0.1, 1.0),
            "masked": sorted({min(least + more, most) for more in (0, 1, 2, 3, 5)}),
            "edge_budget": _BUDGETS,
        }


@dataclass(frozen=True, kw_only=True)
class Transport(Method):
    """Transport repair: a joint quantile repair of the attributes, then greedy rewiring.

    >>> Transport(strength=0.5, edge_budget=0.05).strength
    0.5
    """

    key = "transport"
    name = "Transport repair"
    summary = "Keeps every attribute, shifts values until the groups match, and rewires edges."

    strength: float = setting(
        1.0, "Repair strength", "How far the groups' values move towards each other.",
        low=0, high=1, step=0.05, advanced=False,
    )  # fmt: skip
    skip_unbiased: bool = setting(
        True, "Skip what is not biased",
        "Leave the attributes, or the edges, alone if the audit finds no bias in them.",
    )  # fmt: skip
    repair_rounds: int = setting(
        10, "Joint repair rounds",
        "Rounds that even out how attributes go together. At 0 each is repaired alone.",
        low=0, high=200,
    )  # fmt: skip
    directions: int = setting(
        16, "Random directions", "Random views in which rewiring compares the groups.",
        low=4, high=256,
    )  # fmt: skip

    def learn(self, task: Task, progress: Progress | None) -> Plan:
        from fairgraph_core.mitigation.transport.plan import learn_transport

        return learn_transport(task, self, progress)

    def search_space(self, task: Task) -> dict[str, Sequence[Any]]:
        return {"strength": (0.0, 0.5, 0.75, 1.0), "edge_budget": _BUDGETS}


METHODS: dict[str, type[Method]] = {method.key: method for method in (Edits, Transport)}


def resolve_method(method: str | Method) -> Method:
    """The settings object for a method's key, or the object itself."""
    if isinstance(method, Method):
        return method
    if not isinstance(method, str) or method.lower() not in METHODS:
        raise unknown_name("method", method, METHODS)
    return METHODS[method.lower()]()
