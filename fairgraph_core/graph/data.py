"""A graph's tables and edges, and the checks that they pass once."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.encoding import Encoder, is_category
from fairgraph_core.graph.split import Split
from fairgraph_core.graph.ties import Ties

UNKNOWN = -1
"""The code of an unknown group or a missing label."""
MIN_GROUP_SIZE = 10
"""Smaller groups count as unknown, since figures on them would be mostly noise."""
CROSS = " × "
"""What stands between the names of crossed columns, and of their groups."""
BINARY, CLASSES, SCORE = TASKS = "binary", "classes", "score"
"""What a label may be: a yes or a no, one of several classes, or a number."""

# Adjacencies known to be valid, by id, so that a graph made from another is not checked again.
_SEALED: WeakValueDictionary[int, sparse.csr_array] = WeakValueDictionary()


@dataclass(frozen=True)
class Notice:
    """Something that loading merged, dropped, filled in or guessed.

    `text` may name columns but never ids or cell values. Those go in `examples`, which a
    report leaves out.
    """

    kind: str
    text: str
    count: int = 0
    examples: tuple[str, ...] = ()
    warning: bool = False

    def __post_init__(self) -> None:
        # A saved run is JSON, which takes no NumPy scalar.
        object.__setattr__(self, "count", int(self.count))
        object.__setattr__(self, "warning", bool(self.warning))

    def __str__(self) -> str:
        if not self.examples:
            return self.text
        return f"{self.text} For example: {quote_all(self.examples)}."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GraphData:
    """What an `AttributedGraph` holds."""

    ids: pd.Index
    attributes: pd.DataFrame
    adjacency: sparse.csr_array
    groups: pd.Series
    labels: pd.Series | None = None
    targets: pd.DataFrame = field(default_factory=pd.DataFrame)
    split: Split | None = None
    notices: tuple[Notice, ...] = ()
    name: str = "graph"
    description: str = ""
    source: tuple[str, ...] = ()
    conventions: Mapping[str, Any] = field(default_factory=dict)
    x_columns: tuple[str, ...] = ()
    ties: Ties | None = None
    kinds: pd.Series | None = None
    task: str = BINARY
    encoder: Encoder | None = None
    made_up_edges: np.ndarray = field(default_factory=lambda: np.empty((0, 2), dtype=np.int32))

    def __post_init__(self) -> None:
        ids = _checked_ids(self.ids)
        groups = _checked_groups(self.groups)
        labels = None if self.labels is None else _checked_labels(self.labels, self.task)
        targets = self.targets
        if targets.columns.empty:
            targets = pd.concat([groups, labels], axis=1)
        checked = {
            "attributes": _checked_attributes(self.attributes),
            "groups": groups,
            "labels": labels,
            "kinds": None if self.kinds is None else _as_text_categories(self.kinds, "kind"),
            "targets": targets.reset_index(drop=True),
        }
        for part, rows in checked.items():
            if rows is not None and len(rows) != len(ids):
                raise FairGraphError(
                    f"There are {len(ids):,} ids but {len(rows):,} rows of {part}. "
                    "Give one row for each node."
                )
        checked |= {"ids": ids, "adjacency": _checked_adjacency(self.adjacency, len(ids))}
        checked["split"] = self.split and self.split.on(ids)
        for part, value in checked.items():
            object.__setattr__(self, part, value)
        object.__setattr__(self, "ties", _checked_ties(self.ties, self.kind_codes))

    def __repr__(self) -> str:
        return (
            f"<AttributedGraph {self.name!r}: {self.node_count:,} nodes, {self.link_count:,} "
            f"edges, {self.attributes.shape[1]} attributes, {len(self.group_names)} groups>"
        )

    @property
    def node_count(self) -> int:
        return len(self.ids)

    @property
    def edge_count(self) -> int:
        """The number of linked pairs, whichever way their edges run."""
        return int(self.adjacency.nnz) // 2

    @property
    def link_count(self) -> int:
        """The number of edges to show. With direction, a → b and b → a are two."""
        return int(self.weights.nnz) if self.ties and self.ties.directed else self.edge_count

    @property
    def degrees(self) -> np.ndarray:
        return np.diff(self.adjacency.indptr)

    @property
    def weights(self) -> sparse.csr_array:
        """What each node (row) takes in from each other. On a plain graph, the adjacency."""
        return self.adjacency if self.ties is None else self.ties.weights_on(self.adjacency)

    @property
    def is_plain(self) -> bool:
        """Whether the edges count without weight or direction."""
        return self.ties is None or self.ties.is_plain

    @property
    def kind_codes(self) -> np.ndarray:
        if self.kinds is None:
            return np.zeros(self.node_count, dtype=np.int32)
        return self.kinds.cat.codes.to_numpy(dtype=np.int32)

    @property
    def is_person(self) -> np.ndarray:
        """Which nodes are of a kind in which some have a group."""
        return np.isin(self.kind_codes, np.unique(self.kind_codes[self.group_codes != UNKNOWN]))

    @property
    def group_names(self) -> list[str]:
        return list(self.groups.cat.categories)

    @property
    def group_codes(self) -> np.ndarray:
        """Each node's place in `group_names`, or −1."""
        return self.groups.cat.codes.to_numpy(dtype=np.int32)

    @property
    def group_sizes(self) -> dict[str, int]:
        return {str(name): int(size) for name, size in self.groups.value_counts(sort=False).items()}

    @property
    def label_codes(self) -> np.ndarray:
        """Each node's class, of which 1 is the positive one, or −1 for none. Any score is 0."""
        if self.labels is None:
            return np.full(self.node_count, UNKNOWN, dtype=np.int32)
        if self.task == SCORE:
            return np.where(self.labels.isna(), UNKNOWN, 0).astype(np.int32)
        return self.labels.cat.codes.to_numpy(dtype=np.int32)

    @property
    def class_names(self) -> list[str]:
        return [] if self.labels is None or self.task == SCORE else list(self.labels.cat.categories)

    @property
    def true_scores(self) -> np.ndarray | None:
        """The labels as numbers, if they are scores."""
        return self.labels.to_numpy() if self.labels is not None and self.task == SCORE else None

    @property
    def edges(self) -> np.ndarray:
        """Each undirected edge once, as sorted rows of (lower node, higher node)."""
        rows = np.repeat(np.arange(self.node_count, dtype=np.int32), self.degrees)
        upper = rows < self.adjacency.indices
        return np.column_stack([rows[upper], self.adjacency.indices[upper]])

    def edge_rows(self) -> tuple[np.ndarray, pd.DataFrame]:
        """The edges as the user wrote them, then any made-up ones: their ends and other cells."""
        if self.ties is None:
            return self.edges, pd.DataFrame(index=pd.RangeIndex(self.edge_count))
        return self.ties.rows_on(self.adjacency)

    def check_task(self, work: str, *tasks: str) -> None:
        """Refuse work that has a meaning only for a yes or a no, or for the given tasks too."""
        if self.task not in (BINARY, *tasks):
            label = {CLASSES: "has several classes", SCORE: "is a score"}[self.task]
            raise FairGraphError(
                f"{work} needs a label that is a yes or a no, and this one {label}. Load the graph "
                "with the task 'binary', and say which values count as a yes."
            )

    @property
    def fingerprint(self) -> str:
        """A SHA-256 of the ids, attributes, edges with any weights, groups, labels and kinds."""
        # pandas lets a caller edit a table in place. A shallow copy does not follow such edits.
        now = pd.concat([self.attributes, self.groups, self.labels], axis=1)
        then, digest = self.__dict__.get("_hashed", (None, ""))
        if not now.equals(then):
            digest = self._digest()
            self.__dict__["_hashed"] = now, digest
        return digest

    def subgraph(self, chosen: np.ndarray) -> Self:
        """The nodes for which `chosen` is true, with no trace of the others."""
        attributes = self.attributes[chosen]
        for name, column in attributes.items():
            if is_category(column):
                attributes[name] = column.cat.remove_unused_categories()
        return replace(
            self,
            ids=self.ids[chosen],
            attributes=attributes,
            adjacency=sealed(self.adjacency[chosen][:, chosen]),
            groups=self.groups[chosen],
            labels=None if self.labels is None else self.labels[chosen],
            targets=self.targets[chosen],
            split=self.split and self.split.among(chosen),
            ties=self.ties and self.ties.among(chosen),
            kinds=None if self.kinds is None else self.kinds[chosen],
            made_up_edges=self.made_up_edges[:0],
            notices=(),
            source=(),
        )

    def _digest(self) -> str:
        digest = hashlib.sha256()
        for _, column in self.attributes.items():
            digest.update(_canonical_bytes(column))
        for column in (self.ids.to_series(), self.groups, self.labels, self.kinds):
            if column is not None:
                digest.update(_canonical_bytes(column))
        digest.update(self.edges.astype("<i4").tobytes())
        if not self.is_plain:
            digest.update(np.array(sparse.find(self.weights), dtype="<f8").tobytes())
        return digest.hexdigest()


def adjacency_from_edges(edges: np.ndarray, node_count: int) -> sparse.csr_array:
    """The adjacency of rows of node pairs, without their direction, repeats and self-loops."""
    pairs = np.asarray(edges, dtype=np.int32).reshape(-1, 2)
    first, second = pairs[:, 0], pairs[:, 1]
    distinct = first != second
    lower, higher = np.minimum(first, second)[distinct], np.maximum(first, second)[distinct]
    upper = sparse.csr_array(
        (np.ones(len(lower), dtype=bool), (lower, higher)), shape=(node_count, node_count)
    )
    return sealed((upper + upper.T).astype(np.float32))


def sealed(matrix: sparse.csr_array) -> sparse.csr_array:
    """An adjacency that is known to be valid, made read-only so that it need not be checked."""
    matrix.sum_duplicates()
    matrix.indices = matrix.indices.astype(np.int32, copy=False)
    matrix.indptr = matrix.indptr.astype(np.int32, copy=False)
    for array in (matrix.data, matrix.indices, matrix.indptr):
        array.flags.writeable = False
    _SEALED[id(matrix)] = matrix
    return matrix


def _checked_ids(ids: pd.Index) -> pd.Index:
    index = pd.Index(ids)
    index = index.astype("str").rename("id" if index.name is None else str(index.name))
    if index.hasnans:
        raise FairGraphError("Some nodes have no id. Give every node one.")
    if not index.is_unique:
        repeated = index[index.duplicated()].unique()
        raise FairGraphError(f"Node ids must be unique, but {quote_all(repeated, 5)} repeat.")
    return index


def _as_text_categories(column: pd.Series, default_name: str) -> pd.Series:
    column = pd.Series(column).astype("category").reset_index(drop=True)
    column = column.cat.rename_categories(column.cat.categories.astype("str")).cat.as_unordered()
    return column.rename(default_name if column.name is None else str(column.name))


def _checked_groups(groups: pd.Series) -> pd.Series:
    groups = _as_text_categories(groups, "group").cat.remove_unused_categories()
    names = groups.cat.categories
    if len(names) < 2:
        found = f"only the group {quote_all(names)}" if len(names) else "no values"
        raise FairGraphError(
            f"The sensitive column '{groups.name}' has {found}. Bias is a difference between "
            "groups, so choose a column with at least two."
        )
    return groups


def _checked_ties(ties: Ties | None, kinds: np.ndarray) -> Ties | None:
    if ties is None or np.array_equal(ties.kinds, kinds):
        return ties
    if len(ties.kinds) == len(kinds):
        return replace(ties, kinds=kinds)
    if not ties.is_plain:
        raise FairGraphError("The edges' weights belong to other nodes. Load the graph again.")
    return None


def _checked_labels(labels: pd.Series, task: str) -> pd.Series:
    if task == SCORE:
        return labels.astype(np.float64).reset_index(drop=True).rename(str(labels.name or "label"))
    labels = _as_text_categories(labels, "label")
    if task == BINARY and len(labels.cat.categories) != 2:
        raise FairGraphError(
            f"The label '{labels.name}' needs exactly two classes, not "
            f"{len(labels.cat.categories)}. Say which values count as positive, or use no label."
        )
    return labels


def _checked_attributes(attributes: pd.DataFrame) -> pd.DataFrame:
    attributes = attributes.reset_index(drop=True).rename(columns=str)
    if attributes.columns.empty:
        raise FairGraphError(
            "The graph has no attributes. Bias is measured on attributes, so give the nodes at "
            "least one column besides the id, the sensitive column and the label."
        )
    if not attributes.columns.is_unique:
        repeated = attributes.columns[attributes.columns.duplicated()]
        raise FairGraphError(f"Attribute names must be unique; rename {quote_all(repeated)}.")
    for name, column in attributes.items():
        if column.dtype.kind in "iuf":
            if np.isinf(column).any():
                raise FairGraphError(f"'{name}' holds infinite values. Replace them or blank them.")
        elif column.dtype.kind != "M":
            attributes[name] = _as_text_categories(column, str(name))
    return attributes


def _checked_adjacency(adjacency: sparse.csr_array, node_count: int) -> sparse.csr_array:
    if np.shape(adjacency) != (node_count, node_count):
        raise FairGraphError(
            f"The adjacency has shape {np.shape(adjacency)}, but there are {node_count:,} nodes."
        )
    if _SEALED.get(id(adjacency)) is adjacency:
        return adjacency
    matrix = sparse.csr_array(adjacency, dtype=np.float32, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if (matrix.data != 1).any() or matrix.diagonal().any() or (matrix != matrix.T).nnz:
        raise FairGraphError(
            "The adjacency must be symmetric and 0/1, without self-loops. "
            "from_pandas builds one from any edge list."
        )
    return sealed(matrix)


def _canonical_bytes(column: pd.Series) -> bytes:
    """A column as bytes that depend on its name and values, but not on its dtype."""
    missing = column.isna().to_numpy()
    present = column[~missing]
    if present.dtype.kind in "iuf":
        values = present.to_numpy(dtype="<f8").tobytes()
    elif present.dtype.kind == "M":
        values = present.dt.as_unit("us").astype("int64").to_numpy(dtype="<i8").tobytes()
    else:
        values = "\0".join(present.astype("str").tolist()).encode()
    return f"{column.name}\0".encode() + missing.tobytes() + values
