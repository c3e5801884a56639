"""How bias is measured."""

from dataclasses import dataclass

import numpy as np

from fairgraph_core._utils.settings import Settings, setting
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import MIN_GROUP_SIZE
from fairgraph_core.graph.encoding import SCALINGS

MOST_HOPS = 8


@dataclass(frozen=True, kw_only=True)
class AuditSettings(Settings):
    """The settings of an audit. An explicit `beta` takes the place of `hops` and `decay`.

    Examples:
        >>> AuditSettings(hops=3).changes()
        {'hops': 3}
    """

    hops: int = setting(
        2, "Hops", "How many steps attributes spread along the edges: about a GNN's depth.",
        symbol="H", low=1, high=MOST_HOPS, advanced=False,
    )  # fmt: skip
    alpha: float = setting(
        0.5, "Neighbours' share", "How much of a node's value its neighbours supply at each hop.",
        symbol="α", low=0, high=1, step=0.05, advanced=False,
    )  # fmt: skip
    decay: float = setting(
        0.9, "Weight of each further hop", "Each hop counts this much of the one before it.",
        symbol="β", low=0, high=1, step=0.05, advanced=False,
    )  # fmt: skip
    scaling: str = setting(
        "standard", "Scaling",
        "How numbers are scaled. With 'standard', bias is in standard deviations.",
        choices=SCALINGS,
    )  # fmt: skip
    self_loops: bool = setting(False, "Add self-loops", "Count each node as its own neighbour.")
    min_group_size: int = setting(
        MIN_GROUP_SIZE, "Smallest group", "Smaller groups are listed, and counted as unknown.",
        low=2, high=1000,
    )  # fmt: skip
    shuffles: int = setting(
        128, "Shuffles", "How often the groups are shuffled to find the noise floor.",
        low=32, high=1024, step=32,
    )  # fmt: skip
    beta: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.beta is not None:
            beta = _checked_beta(self.beta)
            object.__setattr__(self, "beta", beta)
            object.__setattr__(self, "hops", len(beta))

    @property
    def rate(self) -> float:
        """How often, at most, chance passes any one of the audit's tests."""
        return 1 / (self.shuffles + 1)

    @property
    def hop_weights(self) -> list[float]:
        """β₁ … β_H."""
        if self.beta is not None:
            return list(self.beta)
        weights = self.decay ** np.arange(self.hops)
        return (weights / weights.sum()).tolist()


def _checked_beta(beta: tuple[float, ...]) -> tuple[float, ...]:
    problem = FairGraphError(
        f"'beta' must be 1 to {MOST_HOPS} weights from 0 to 100, one for each hop, the first "
        f"positive and none larger than the one before it, not {beta!r}."
    )
    try:
        weights = tuple(float(weight) for weight in beta)
    except (TypeError, ValueError):
        raise problem from None
    in_range = 0 < len(weights) <= MOST_HOPS and all(0 <= weight <= 100 for weight in weights)
    if not in_range or weights[0] == 0 or (np.diff(weights) > 0).any():
        raise problem
    return weights
