"""What a debiasing method is given, and what it hands back."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pandas as pd

from fairgraph_core.bias.audit import Audit
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph import AttributedGraph, Split
from fairgraph_core.graph.encoding import pool_rare_levels
from fairgraph_core.mitigation.newcomers.values import ValueMap

Remarks = dict[str, tuple[float, ...]]
"""What was skipped, capped or approximated: each kind of `wording.results.NOTES`, with figures."""


@dataclass(frozen=True)
class Task:
    """A graph without its labels, its audit, and the reviewer's decisions.

    `labels` holds the label codes of the split's training nodes, and −1 for all others.
    """

    graph: AttributedGraph
    audit: Audit
    groups: MeasuredGroups
    keep: tuple[str, ...]
    mask: tuple[str, ...]
    seed: int
    device: str
    split: Split | None
    labels: np.ndarray

    @property
    def attributes(self) -> pd.DataFrame:
        """The attributes that are not masked from the start."""
        return self.graph.attributes.drop(columns=list(self.mask))

    @property
    def bias(self) -> pd.DataFrame:
        """The audit's figures for `attributes`, by name and in the same order."""
        return self.audit.attributes.set_index("name").loc[self.attributes.columns]

    @property
    def most_masked(self) -> int:
        """How many attributes can be masked, given those that must be kept."""
        return self.graph.attributes.shape[1] - max(len(self.keep), 1)

    def edges_allowed(self, budget: float) -> int:
        return int(budget * self.graph.edge_count)

    def bar_to_rewiring(self, structure_module: bool, budget: float, needs_bias: bool) -> Remarks:
        """What keeps a run from changing edges, if anything does."""
        if not structure_module:
            return {"structure off": ()}
        if self.edges_allowed(budget) == 0:
            return {"no budget": ()}
        return {"edges unbiased": ()} if needs_bias and not self.audit.structure_biased else {}

    def pooled(self, attributes: pd.DataFrame) -> pd.DataFrame:
        """Attributes with few enough levels to train on, in which a proxy is still one."""
        proxies = attributes.columns[self.bias["attribute_flagged"][attributes.columns]]
        leaning = pool_rare_levels(attributes[proxies], self.groups.codes)
        others = pool_rare_levels(attributes.drop(columns=proxies))
        return pd.concat([leaning, others], axis=1)[attributes.columns]


@dataclass(frozen=True, kw_only=True)
class Changes:
    """A method's proposal.

    Attributes:
        attributes: The attributes to publish. Those left out are masked.
        edges: The edges to publish, as rows of node pairs. None leaves them as they are.
        values: What repairs new people's values, if any were repaired.
        weights: Each attribute's weight, where the method learns one.
        causes: Why each attribute was masked, repaired or left alone, as keys of `REASONS`.
        history: One row per epoch or round: `step`, then the curves worth plotting.
        chosen: The values that settings left on "auto" came to.
    """

    attributes: pd.DataFrame
    edges: np.ndarray | None = None
    values: ValueMap | None = None
    weights: dict[str, float] = field(default_factory=dict)
    causes: dict[str, str]
    history: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame({"step": [], "distance": []})
    )
    chosen: dict[str, Any] = field(default_factory=dict)
    remarks: Remarks = field(default_factory=dict)


class Plan(Protocol):
    """What training learnt. It is turned into changes cheaply, for any instant settings."""

    def serves(self, method: Any) -> bool:
        """Whether these settings, which differ in instant ones only, need no more training."""

    def changes(self, method: Any) -> Changes: ...
