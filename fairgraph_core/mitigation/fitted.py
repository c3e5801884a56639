"""A method fitted to a graph: what it made of the graph, and what it does to new people."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core._utils.threads import serial_blas
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import AttributedGraph, Split, adjacency_from_edges
from fairgraph_core.graph.encoding import is_category
from fairgraph_core.graph.interop import encoder_of
from fairgraph_core.io import Newcomers, read_newcomers
from fairgraph_core.mitigation.contract import GraphMethod, Method
from fairgraph_core.mitigation.differences import changed_cells
from fairgraph_core.mitigation.newcomers.batch import Batch
from fairgraph_core.mitigation.newcomers.draws import Draws
from fairgraph_core.mitigation.newcomers.edges import Rewired, rewire_newcomers
from fairgraph_core.mitigation.newcomers.notices import treatment
from fairgraph_core.mitigation.newcomers.repair import Repair
from fairgraph_core.mitigation.newcomers.values import OldColumn
from fairgraph_core.mitigation.weights.balancing import weigh
from fairgraph_core.wording.results import group_need

Earlier = Sequence[tuple[Any, Any]]
"""Earlier batches of new people, each as its nodes and its edges."""

_SAID_OF_THE_BATCH = ("filled", "unknown-group")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fitted:
    """A debiased graph that can take in new people. A `Result` adds the audits and the reasons.

    Attributes:
        original: The graph that went in.
        graph: The debiased graph, with the same nodes in the same order.
        method: The settings.
        keep, mask: The attributes that had to be kept unchanged, or masked.
        split: The split whose training labels the method was allowed to read, if there was one.
        labels_read: A mask of the nodes whose labels it did read, or None if it read none.
        sample_weights: None, or a factor on each node's loss, which balances the classes too.
            It is 1 outside `labels_read`.
        repair: The fitted state. None for a run that was saved before there was any.
    """

    original: AttributedGraph
    graph: AttributedGraph
    method: Method
    seed: int
    keep: tuple[str, ...]
    mask: tuple[str, ...]
    split: Split | None = None
    labels_read: np.ndarray | None = None
    sample_weights: np.ndarray | None = None
    repair: Repair | None = None

    @property
    def name(self) -> str:
        return self.method.title

    @property
    def masked(self) -> list[str]:
        """The names of the attributes that were left out."""
        return self.original.attributes.columns.drop(self.graph.attributes.columns).tolist()

    @property
    def needs_group(self) -> bool:
        """Whether `apply` needs the new people's group: it does if values or edges changed."""
        return bool(self._altered) or self._edge_difference.nnz > 0

    @property
    def graph_reads_labels(self) -> bool:
        """Whether `graph` depends on the training labels, so that another split needs a refit."""
        return self.method.graph_reads_labels

    @property
    def group_need(self) -> str:
        """`needs_group` as a sentence."""
        return group_need(self.needs_group, str(self.graph.groups.name))

    def apply(self, nodes: Any, edges: Any = None, *, after: Earlier = ()) -> AttributedGraph:
        """The debiased graph, followed by new people whose values and edges are repaired alike.

        Old nodes and the edges between them do not change. A person's values depend on their own
        row, group and id alone. The graph's `notices` count what was done, and warn of drift.

        Args:
            nodes: A frame or file of the new people, with the original column names.
            edges: A frame or file of their edges, to the graph's nodes or to each other.
            after: Earlier batches that they may link to, which come before them in the graph.
        """
        return self.admit(self.read(nodes, edges, after)[0])

    def read(
        self,
        nodes: Any,
        edges: Any,
        after: Earlier = (),
        *,
        strict: bool = False,
        with_group: bool = False,
    ) -> tuple[Newcomers, int]:
        """Any earlier batches and then this one, read as the source was, and this one's size."""
        self._checked_repair()
        how: dict[str, Any] = {"needs_group": with_group or self.needs_group, "strict": strict}
        known, batches = self.original, list[Newcomers]()
        for given in (*after, (nodes, edges)):
            if batches:
                last = batches[-1]
                parts = last.ids, last.attributes, last.groups, last.edges, last.labels, last.cells
                known = Batch.checked(known, *parts, last.kinds).appended_to(known, last.targets)
            batches.append(read_newcomers(known, *given, needed=list(self.graph.attributes), **how))
        return _joined(batches), len(batches[-1].ids)

    def admit(self, new: Newcomers) -> AttributedGraph:
        """`apply` for people who have been read."""
        grown = self.extend(
            new.ids, new.attributes, new.groups, new.edges, new.labels, new.targets, new.cells,
            new.kinds,
        )  # fmt: skip
        read = (each for each in new.notices if each.kind not in _SAID_OF_THE_BATCH)
        return replace(grown, notices=(*grown.notices, *read))

    @serial_blas
    def extend(
        self,
        ids: pd.Index,
        attributes: pd.DataFrame,
        groups: pd.Series | None,
        edges: np.ndarray,
        labels: pd.Series | None = None,
        targets: pd.DataFrame | None = None,
        cells: pd.DataFrame | None = None,
        kinds: pd.Series | None = None,
    ) -> AttributedGraph:
        """`apply` for people in memory.

        `edges` holds positions, old nodes and then the new ones, and `cells` their other columns.
        """
        repair = self._checked_repair()
        if groups is None and self.needs_group:
            raise FairGraphError(f"{self.group_need} Give it, with blanks where it is not known.")
        batch = given = Batch.checked(
            self.graph, ids, attributes, groups, edges, labels, cells, kinds
        )
        old_groups, codes = repair.measured(self.graph.groups), repair.measured(batch.groups).codes
        before, after = self.original.attributes, self.graph.attributes
        draws, encoder = Draws.of(batch.ids, self.seed), encoder_of(self.graph)
        if repair.values is not None:
            old = {at: OldColumn(before[at], after[at], old_groups.codes) for at in self._altered}
            repaired = repair.values.repaired(batch.attributes, codes, draws, old)
            batch = replace(batch, attributes=repaired)
        if isinstance(self.method, GraphMethod) and self._edge_difference.nnz:
            values = np.vstack([encoder.encode(each).values for each in (after, batch.attributes)])
            rewired = Rewired(
                old_groups, self.original.weights, self.graph.weights, self.original.adjacency
            )
            candidates = self.method.candidates * (not self.method.remove_only)
            edges = rewire_newcomers(rewired, values, codes, batch, candidates, draws)
            batch = replace(batch, edges=edges)
        passed = (codes < 0) & self.needs_group
        if batch.kinds is not None and self.graph.kinds is not None:
            passed &= batch.kinds.isin(self.graph.kinds[self.graph.is_person]).to_numpy()
        notices = tuple(treatment(self.original, given, batch, passed))
        added = np.column_stack(sparse.triu(batch.edges > given.edges).coords)
        return batch.appended_to(
            self.graph, targets, notices=notices, encoder=encoder, made_up_edges=added
        )

    def completed(self, whole: AttributedGraph) -> AttributedGraph:
        """`whole` with this fit's people as they were debiased, and its others as newcomers."""
        attributes = whole.attributes[self.graph.attributes.columns]
        if not self.needs_group:
            return replace(whole, attributes=attributes, source=())
        new = ~whole.ids.isin(self.original.ids)
        order = np.argsort(new, kind="stable")
        edges, cells = (whole.edges, None) if whole.is_plain else whole.edge_rows()
        brought = new[edges[:, 0]] | new[edges[:, 1]]
        grown = self.extend(
            whole.ids[new],
            whole.attributes[new].reset_index(drop=True),
            whole.groups[new].reset_index(drop=True),
            np.argsort(order)[edges[brought]],
            cells=None if cells is None else cells[brought],
            kinds=None if whole.kinds is None else whole.kinds[new],
        )
        repaired = grown.attributes.iloc[np.argsort(order)]
        for name, column in attributes.items():
            if is_category(column):
                repaired[name] = repaired[name].cat.set_categories(column.cat.categories)
        adjacency = adjacency_from_edges(order[grown.edges], whole.node_count)
        return replace(whole, attributes=repaired, adjacency=adjacency, source=())

    @serial_blas
    def weights_for(self, split: Split) -> np.ndarray | None:
        """`sample_weights` for another split of the same nodes. An automatic tilt is found anew."""
        if self.method.tilt == 0:
            return None
        graph, groups = self.graph, self._checked_repair().measured(self.graph.groups)
        return weigh(graph, groups, split.on(graph.ids), self.method.tilt, self.seed)[0]

    @cached_property
    def _altered(self) -> list[str]:
        before, after = self.original.attributes, self.graph.attributes
        return [name for name in after if changed_cells(before[name], after[name]).any()]

    @cached_property
    def _edge_difference(self) -> sparse.coo_array:
        return sparse.triu(self.graph.adjacency - self.original.adjacency, format="coo")

    def _checked_repair(self) -> Repair:
        if self.repair is None:
            raise FairGraphError(
                "This run was saved by an earlier FairGraph, which kept no fitted repair. "
                "Run the method again, and apply the new run."
            )
        return self.repair


def _joined(batches: list[Newcomers]) -> Newcomers:
    """Each batch's edges count the earlier batches among the graph's nodes, so they stay right."""
    if len(batches) == 1:
        return batches[0]

    def stacked(name: str) -> Any:
        parts = [getattr(each, name) for each in batches]
        return None if parts[0] is None else pd.concat(parts, ignore_index=True)

    tables = ("attributes", "groups", "labels", "targets", "cells", "kinds", "others")
    return replace(
        batches[-1],
        ids=batches[0].ids.append([each.ids for each in batches[1:]]),
        edges=np.vstack([each.edges for each in batches]),
        **{name: stacked(name) for name in tables},
    )
