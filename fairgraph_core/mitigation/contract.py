"""What every debiasing method is: a frozen settings object that can learn a plan."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

from fairgraph_core._utils.progress import Progress
from fairgraph_core._utils.settings import Settings, setting

if TYPE_CHECKING:
    from fairgraph_core.mitigation.task import Plan, Task

BUDGETS = (0.0, 0.05, 0.1, 0.2, 0.4)


def budget_setting(default: float) -> Any:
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

    edge_budget: float = budget_setting(0.1)
    attribute_module: bool = setting(True, "Debias attributes", "Off, only the edges change.")
    structure_module: bool = setting(True, "Debias structure", "Off, only the attributes change.")
    remove_only: bool = setting(False, "Only remove edges", "Never make up an edge.")
    candidates: int = setting(
        10, "Candidate edges per node",
        "How many of a node's look-alikes in other groups it may be linked to.", low=1, high=50,
    )  # fmt: skip

    @abstractmethod
    def learn(self, task: "Task", progress: Progress | None) -> "Plan":
        """Do the slow part of the method."""

    @abstractmethod
    def search_space(self, task: "Task") -> dict[str, Sequence[Any]]:
        """The values that tuning tries for each setting."""

    def without_instant(self) -> Self:
        """These settings, with those that apply after training at their defaults."""
        return self.updated(**{each.name: each.default for each in self.describe() if each.instant})
