"""The settings of EDITS."""

from dataclasses import dataclass

from fairgraph_core._utils.settings import AUTO, Auto, setting
from fairgraph_core.bias.settings import MOST_HOPS
from fairgraph_core.mitigation.contract import GraphMethod, budget_setting


@dataclass(frozen=True, kw_only=True)
class EditsSettings(GraphMethod):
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
    edge_budget: float = budget_setting(0.2)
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
