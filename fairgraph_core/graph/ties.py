"""The edges as the user wrote them: their direction, their weight and their other columns."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

_LEAST_SHARE_OF_A_DIRECTION = 0.25


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ties:
    """The user's rows of edges. Debiasing never edits them: it only says which pairs are linked.

    A row whose pair is no longer linked was removed, and a linked pair without a row is made up.

    Attributes:
        ends: For each row, the positions of its source and its target.
        columns: The rows' other cells.
        kinds: Each node's kind as a number, which a graph sets to its `kind_codes`. It is held
            here too because new people's rows are weighed before they are part of any graph.
        weight: The column whose numbers are the weights, if they count.
        directed: Whether a node takes in only what its in-edges send.
        overlooked: Which of "weights" and "direction" the rows seem to have, but do not count.
        old_rows: How many of the rows came before any new people's.
    """

    ends: np.ndarray
    columns: pd.DataFrame
    kinds: np.ndarray
    weight: str | None = None
    directed: bool = False
    overlooked: tuple[str, ...] = ()
    old_rows: int | None = None

    @property
    def is_plain(self) -> bool:
        return self.weight is None and not self.directed

    def weights_on(self, adjacency: sparse.csr_array) -> sparse.csr_array:
        """What each node (row) takes in from each other (column), given the linked pairs."""
        if self.is_plain:
            return adjacency
        for linked, weights in list(self._recent):
            if linked is adjacency:
                return weights
        weights, changes = self._listed, adjacency - self._linked
        if changes.nnz:
            made_up = (adjacency > self._linked).tocoo()
            made_up.data = self.typical(made_up.col, made_up.row)
            weights = sparse.csr_array(weights.multiply(adjacency) + made_up)
            weights.sort_indices()
        self._recent.append((adjacency, weights))
        return weights

    def typical(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The weight of a made-up edge: the median between such kinds, or 0 if few go that way."""
        return self._typical[self.kinds[sources], self.kinds[targets]]

    def rows_on(self, adjacency: sparse.csr_array) -> tuple[np.ndarray, pd.DataFrame]:
        """The ends and cells of the rows whose pair is still linked, and then of made-up ones."""
        kept = entries(adjacency, *self.ends.T) > 0
        if self.columns.columns.empty:
            distinct = self.ends if self.directed else np.sort(self.ends, axis=1)
            kept &= ~pd.Index(distinct @ np.array([len(self.kinds), 1])).duplicated()
        made_up = np.column_stack((adjacency > self._linked).nonzero())
        weights = self.typical(*made_up.T)
        used = weights > 0 if self.directed else made_up[:, 0] < made_up[:, 1]
        ends = np.vstack([self.ends[kept], made_up[used]])
        cells = self.columns[kept].reset_index(drop=True).reindex(pd.RangeIndex(len(ends)))
        if self.weight is not None:
            cells.loc[kept.sum() :, self.weight] = weights[used].astype(str).astype(float)
        return ends, cells

    def among(self, chosen: np.ndarray) -> Ties:
        """The rows between the chosen nodes, who are numbered anew."""
        kept = chosen[self.ends[:, 0]] & chosen[self.ends[:, 1]]
        indices = (np.cumsum(chosen) - 1).astype(np.int32)
        return replace(
            self,
            ends=indices[self.ends[kept]],
            columns=self.columns[kept].reset_index(drop=True),
            kinds=self.kinds[chosen],
            old_rows=None,
        )

    def only(self, ends: np.ndarray, columns: pd.DataFrame, kinds: np.ndarray) -> Ties:
        """Other rows that are read alike, among these nodes and new ones of the given kinds."""
        columns = columns.reset_index(drop=True).reindex(columns=self.columns.columns)
        return replace(self, ends=ends, columns=columns, kinds=np.append(self.kinds, kinds))

    def followed_by(self, new: Ties) -> Ties:
        """These rows, and then those of new people."""
        return replace(
            new,
            ends=np.vstack([self.ends, new.ends]),
            columns=pd.concat([self.columns, new.columns], ignore_index=True),
            old_rows=self.old_rows or len(self.ends),
        )

    @cached_property
    def _recent(self) -> deque[tuple[sparse.csr_array, sparse.csr_array]]:
        return deque(maxlen=3)

    @property
    def _amounts(self) -> np.ndarray:
        if self.weight is None:
            return np.ones(len(self.ends), dtype=bool)
        return self.columns[self.weight].to_numpy(np.float64)

    @cached_property
    def _listed(self) -> sparse.csr_array:
        """Repeated rows add up. Without direction, a pair listed both ways gets the mean."""
        sources, targets = self.ends.astype(np.int32).T
        weights = sparse.csr_array((self._amounts, (targets, sources)), (len(self.kinds),) * 2)
        if not self.directed:
            ways = (weights > 0).astype(np.int8)
            weights = weights + weights.T
            weights.data = weights.data / (ways + ways.T).data
        return weights.astype(np.float32)

    @cached_property
    def _linked(self) -> sparse.csr_array:
        listed = self._listed > 0
        return (listed + listed.T if self.directed else listed).astype(np.float32)

    @cached_property
    def _typical(self) -> np.ndarray:
        count = int(self.kinds.max()) + 1
        if self.is_plain:
            return np.ones((count, count), dtype=np.float32)
        sources, targets = self.kinds[self.ends[: self.old_rows]].astype(np.int64).T
        if not self.directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        amounts = pd.Series(self._amounts[: self.old_rows], dtype=np.float64)
        by_kinds, cells = amounts.groupby(sources * count + targets), range(count * count)
        medians, sizes = (
            each.reindex(cells, fill_value=0).to_numpy(np.float32).reshape(count, count)
            for each in (by_kinds.median(), by_kinds.size())
        )
        if not self.directed:
            return np.maximum(medians, medians.T)
        return medians * (sizes >= _LEAST_SHARE_OF_A_DIRECTION * (sizes + sizes.T))


def entries(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The values at these indices. SciPy gives a sparse array when there are none."""
    return matrix[rows, columns] if len(rows) else np.empty(0, dtype=matrix.dtype)


def transposed(matrix: sparse.csr_array) -> sparse.csr_array:
    """The transpose in rows. A symmetric matrix, known by a random probe, is returned itself."""
    probe = np.random.default_rng(0).random(matrix.shape[0], dtype=np.float32) + 1
    return matrix if np.array_equal(matrix @ probe, matrix.T @ probe) else matrix.T.tocsr()


def arcs(weights: sparse.csr_array) -> tuple[np.ndarray, np.ndarray | None]:
    """The rows of sources and of targets, and the weights unless each is 1."""
    sent = transposed(weights).tocoo()
    return np.array(sent.coords, dtype=np.int64), None if (sent.data == 1).all() else sent.data
