"""What every debiasing method returns."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fairgraph_core.bias.audit import Audit
from fairgraph_core.bias.groups import measured_groups
from fairgraph_core.graph import interop
from fairgraph_core.mitigation import differences
from fairgraph_core.mitigation.fitted import Fitted
from fairgraph_core.mitigation.task import Plan
from fairgraph_core.wording import results as words

if TYPE_CHECKING:
    from torch_geometric.data import Data


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Fitted):
    """A debiased graph, with what was changed and why. It has the members of `Fitted` too.

    Attributes:
        before, after: The audits of both graphs. `after` covers the attributes that are left.
        attributes: One row per original attribute, most biased first: `name`, `fate` ("kept",
            "masked" or "repaired"), `weight`, `reason`, `changed_share`, and both kinds of
            bias before and after (missing after, for a masked one).
        history: One row per epoch or round: `step`, then the method's curves.
        chosen: The values that settings left on "auto" came to.
        notes: What was skipped, capped or approximated.

    Examples:
        >>> import fairgraph_core as fg
        >>> graph = fg.social_graph(nodes=200, attribute_bias=1.0)
        >>> result = fg.debias(graph, "weights", mask=["trait 1"])
        >>> result.masked, result.needs_group
        (['trait 1'], False)
    """

    before: Audit
    after: Audit
    attributes: pd.DataFrame
    history: pd.DataFrame
    chosen: dict[str, Any]
    notes: tuple[str, ...]
    _plan: Plan | None = field(default=None)

    def __repr__(self) -> str:
        return f"<Result of {self.name}: {self.headline}>"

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
        """The added edges, as `source` and `target` ids, each in its direction if it has one."""
        return self._by_id(self.added_pairs)

    @property
    def removed_edges(self) -> pd.DataFrame:
        """The removed edges, as `source` and `target` ids."""
        return self._by_id(self.removed_pairs)

    @property
    def edges_changed_share(self) -> float:
        """(added + removed) / original, in linked pairs, which is what the edge budget bounds."""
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
        """What was changed, and how many people that passed by for lack of a group."""
        weighted = 0 if self.sample_weights is None else int(np.sum(self.sample_weights != 1))
        done = words.headline(
            self.name, len(self.masked), len(self.repaired), len(self.added_edges),
            len(self.removed_edges), weighted,
        )  # fmt: skip
        return " ".join([done, *passed_by(self, self.before)])

    @property
    def caution(self) -> str:
        """What in this result is made up or depends on the group. Empty if nothing does."""
        added, removed = len(self.added_pairs) > 0, len(self.removed_pairs) > 0
        return words.caution(bool(self.repaired), added, removed, self.sample_weights is not None)

    def to_pyg(self, weighted: bool = False, *, like: Any = None) -> Data:
        """The debiased graph for torch-geometric, with any `sample_weights` and split's masks.

        `weighted` gives the paper's XΘ. `like`, your own `Data`, gives its columns and units.
        """
        theta = self.attributes.set_index("name")["weight"][self.graph.attributes.columns]
        graph = self.graph if self.split is None else replace(self.graph, split=self.split)
        weights = theta.to_numpy() if weighted else None
        return interop.to_pyg(graph, weights, like=like, sample_weights=self.sample_weights)

    def _pairs_where(self, sign: int) -> np.ndarray:
        return np.column_stack(self._edge_difference.coords)[self._edge_difference.data == sign]

    def _with_fate(self, fate: str) -> list[str]:
        return self.attributes["name"][self.attributes["fate"] == fate].tolist()

    def _by_id(self, pairs: np.ndarray) -> pd.DataFrame:
        ids, edges = self.original.ids, differences.as_edges(self.original, pairs)
        return pd.DataFrame({"source": ids[edges[:, 0]], "target": ids[edges[:, 1]]})


def passed_by(fitted: Fitted, before: Audit) -> list[str]:
    """The sentence about those whose group was not measured, if the repair needed it."""
    graph = fitted.original
    people, measured = graph.is_person, measured_groups(graph, before.settings.min_group_size)
    count = int(people.sum() - measured.sizes.sum())
    if not count or not fitted.needs_group:
        return []
    return [words.not_repaired(count, small_groups=count > graph.groups[people].isna().sum())]
