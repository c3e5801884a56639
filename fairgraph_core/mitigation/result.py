"""What every debiasing method returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core.bias.audit import Audit
from fairgraph_core.graph import AttributedGraph, interop
from fairgraph_core.mitigation import differences
from fairgraph_core.mitigation.contract import Method
from fairgraph_core.mitigation.task import Plan
from fairgraph_core.wording.results import headline

if TYPE_CHECKING:
    from torch_geometric.data import Data


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """A debiased graph, with what was changed and why.

    Attributes:
        original: The graph that went in.
        graph: The debiased graph, with the same nodes in the same order.
        method: The settings.
        keep, mask: The attributes that had to be kept unchanged, or masked.
        before, after: The audits of both graphs. `after` covers the attributes that are left.
        attributes: One row per original attribute, most biased first: `name`, `fate` ("kept",
            "masked" or "repaired"), `weight`, `reason`, `changed_share`, and both kinds of
            bias before and after (missing after, for a masked one).
        history: One row per epoch or round: `step`, then the method's curves.
        chosen: The values that settings left on "auto" came to.
        notes: What was skipped, capped or approximated.
    """

    original: AttributedGraph
    graph: AttributedGraph
    method: Method
    seed: int
    keep: tuple[str, ...]
    mask: tuple[str, ...]
    before: Audit
    after: Audit
    attributes: pd.DataFrame
    history: pd.DataFrame
    chosen: dict[str, float]
    notes: tuple[str, ...]
    _plan: Plan | None = field(default=None)

    def __repr__(self) -> str:
        return f"<Result of {self.name}: {self.headline}>"

    @property
    def name(self) -> str:
        return self.method.name

    @property
    def masked(self) -> list[str]:
        """The names of the attributes that were left out."""
        return self._with_fate("masked")

    @property
    def repaired(self) -> list[str]:
        """The names of the attributes in which values changed."""
        return self._with_fate("repaired")

    @cached_property
    def added_pairs(self) -> np.ndarray:
        """The added edges as rows of node positions."""
        return self._pairs_where(1)

    @cached_property
    def removed_pairs(self) -> np.ndarray:
        """The removed edges as rows of node positions."""
        return self._pairs_where(-1)

    @property
    def added_edges(self) -> pd.DataFrame:
        """The added edges, as `source` and `target` ids."""
        return self._by_id(self.added_pairs)

    @property
    def removed_edges(self) -> pd.DataFrame:
        """The removed edges, as `source` and `target` ids."""
        return self._by_id(self.removed_pairs)

    @property
    def edges_changed_share(self) -> float:
        """(added + removed) / original edges."""
        return (len(self.added_pairs) + len(self.removed_pairs)) / max(self.original.edge_count, 1)

    @property
    def values_changed_share(self) -> float:
        """The share of attribute cells that were masked or altered."""
        return float(self.attributes["changed_share"].mean())

    @cached_property
    def value_changes(self) -> pd.DataFrame:
        """For each repaired attribute and group, how many values changed and by how far."""
        return differences.value_changes(self.original, self.graph, self.repaired)

    @cached_property
    def edge_changes_by_pair(self) -> pd.DataFrame:
        """For each pair of groups, the edges that there were, and those added and removed."""
        return differences.edges_by_pair(self.original, self.added_pairs, self.removed_pairs)

    @cached_property
    def edge_changes_by_group(self) -> pd.DataFrame:
        """How the changed edges fall on each group."""
        return differences.edges_by_group(self.original, self.added_pairs, self.removed_pairs)

    @property
    def headline(self) -> str:
        """What was changed, in one sentence."""
        changed = (self.masked, self.repaired, self.added_pairs, self.removed_pairs)
        return headline(self.name, *map(len, changed))

    def to_pyg(self, weighted: bool = False) -> Data:
        """The debiased graph for torch-geometric. `weighted` gives the paper's XΘ."""
        weights = self.attributes.set_index("name")["weight"][self.graph.attributes.columns]
        return interop.to_pyg(self.graph, weights.to_numpy() if weighted else None)

    @cached_property
    def _edge_difference(self) -> sparse.coo_array:
        return sparse.triu(self.graph.adjacency - self.original.adjacency, format="coo")

    def _pairs_where(self, sign: int) -> np.ndarray:
        return np.column_stack(self._edge_difference.coords)[self._edge_difference.data == sign]

    def _with_fate(self, fate: str) -> list[str]:
        return self.attributes["name"][self.attributes["fate"] == fate].tolist()

    def _by_id(self, pairs: np.ndarray) -> pd.DataFrame:
        ids = self.original.ids
        return pd.DataFrame({"source": ids[pairs[:, 0]], "target": ids[pairs[:, 1]]})
