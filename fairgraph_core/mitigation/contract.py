"""What every debiasing method is: a frozen settings object that can learn a plan."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from fairgraph_core._utils.progress import Progress
from fairgraph_core._utils.settings import Auto, Settings, setting

if TYPE_CHECKING:
    from fairgraph_core.mitigation.task import Plan, Task

BUDGETS = (0.0, 0.05, 0.1, 0.2, 0.4)
LARGEST_TILT = 8.0

Tilt = float | tuple[float, ...]
"""λ for every group after the first, or one λ for each of them."""


def budget_setting(default: float) -> Any:
    return setting(
        default, "Edge budget", "The most edges to add or remove, as a share of those there were.",
        low=0, high=1, step=0.01, advanced=False, instant=True,
    )  # fmt: skip


def tilt_setting(default: float | Auto, **details: Any) -> Any:
    return setting(
        default, "Tilt the training weights",
        "Above 0, a model learns to say yes more often to the groups after the first. Below 0, "
        "it says yes more often to the first.",
        float, symbol="λ", low=-LARGEST_TILT, high=LARGEST_TILT, step=0.01, instant=True, **details,
    )  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Method(Settings, ABC):
    """What every method has. `key` names it in calls, `name` on screen.

    Any method can be followed by sample weights. `tilt` also takes one number for each group
    after the first.
    """

    key: ClassVar[str]
    name: ClassVar[str]
    summary: ClassVar[str]

    tilt: Tilt | Auto = tilt_setting(0.0)  # noqa: RUF009

    def __post_init__(self) -> None:
        several = self.tilt
        if not isinstance(several, tuple | list | np.ndarray) or not len(several):
            super().__post_init__()
            return
        (described,) = (each for each in self.describe() if each.name == "tilt")
        tilts = tuple(replace(described, default=0.0).checked(each) for each in several)
        object.__setattr__(self, "tilt", tilts[0])
        super().__post_init__()
        if len(set(tilts)) > 1:
            object.__setattr__(self, "tilt", tilts)

    @property
    def title(self) -> str:
        """What a result of these settings is called."""
        return self.name if self.tilt == 0 else f"{self.name} with sample weights"

    @property
    def reads_labels(self) -> bool:
        """Whether these settings read labels, for the weights or for the graph."""
        return self.tilt != 0 or self.graph_reads_labels

    @property
    def graph_reads_labels(self) -> bool:
        """Whether the debiased graph itself depends on the training labels."""
        return False

    @abstractmethod
    def learn(self, task: "Task", progress: Progress | None) -> "Plan":
        """Do the slow part of the method."""

    def without_instant(self) -> Self:
        """These settings, with those that apply after training at their defaults."""
        return self.updated(**{each.name: each.default for each in self.describe() if each.instant})


@dataclass(frozen=True, kw_only=True)
class GraphMethod(Method):
    """A method that changes the graph, with a module for the attributes and one for the edges."""

    edge_budget: float = budget_setting(0.1)
    attribute_module: bool = setting(True, "Debias attributes", "Off, only the edges change.")
    structure_module: bool = setting(True, "Debias structure", "Off, only the attributes change.")
    remove_only: bool = setting(False, "Only remove edges", "Never make up an edge.")
    candidates: int = setting(
        10, "Candidate edges per node",
        "How many of a node's look-alikes in other groups it may be linked to.", low=1, high=50,
    )  # fmt: skip

    @abstractmethod
    def search_space(self, task: "Task") -> dict[str, Sequence[Any]]:
        """The values that tuning tries for each setting."""
