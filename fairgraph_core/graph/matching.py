"""Matching scores, masks, splits and lists of ids to people. A match is sure, or it is refused."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError

IN_ROW_ORDER = "in row order"
_IDS_OR_ORDER = (
    "For ids, name the index, as in .rename_axis('id'). For the nodes' order, give .to_numpy()."
)
_IDS_OR_ROWS = "For ids, write them as text. For row numbers, give graph.ids[rows]."


@dataclass(frozen=True, eq=False)
class Match:
    """The node that each row stands for, and how that is known."""

    nodes: np.ndarray
    by: str


def match_people(
    keys: pd.Index | int,
    ids: pd.Index,
    name: str,
    order: np.ndarray | None = None,
    remedy: str = _IDS_OR_ORDER,
    first_row: int = 0,
) -> Match:
    """Find the node of each row.

    Text and named keys are ids. Numbers with no name may as well count the rows of a table, so
    they pass only if one reading fits, or if all that fit agree.

    Args:
        keys: Each row's key or, if the rows have none, their number.
        ids: The graph's ids.
        name: What to call the rows in an error.
        order: The nodes that as many rows without keys stand for. Else they must cover all nodes.
        remedy: How the user says which reading is meant.
        first_row: The number that the rows would be counted from.

    Returns:
        The nodes' positions, and the way that they were matched.

    >>> match_people(pd.Index([2, 0], name="id"), pd.Index(["2", "1", "0"]), "scores").nodes
    array([0, 2])
    """
    rows = keys if isinstance(keys, int) else len(keys)
    in_order = order if order is not None and len(order) == rows else np.arange(len(ids))
    if isinstance(keys, int):
        if rows != len(in_order):
            raise FairGraphError(
                f"{name} has {counted(rows, 'score')}, but there are {len(ids):,} nodes. Give one "
                "for each node, in their order, or give each its id."
            )
        return Match(in_order, IN_ROW_ORDER)
    written = id_texts(keys)
    nodes = ids.get_indexer(written)
    known = nodes >= 0
    are_bare_numbers = keys.name is None and keys.dtype.kind in "iuf"
    if are_bare_numbers and rows and not keys.hasnans:
        numbers = keys.to_numpy().astype(np.int64) - first_row
        counts_rows = np.array_equal(numbers, np.arange(len(in_order)))
        is_filtered = rows == len(ids) and (np.diff(numbers) > 0).all() and known.mean() < 0.5
        if not known.all() and (counts_rows or is_filtered):
            return Match(in_order, IN_ROW_ORDER)
        by_row = in_order if counts_rows else numbers
        if known.all() and 0 <= by_row.min() <= by_row.max() < len(ids) and any(by_row != nodes):
            row = np.argmax(by_row != nodes)
            raise FairGraphError(
                f"{name} can be matched to people in two ways. As an id, {written[row]} is the "
                f"node '{ids[nodes[row]]}'. As a row number, it is the node '{ids[by_row[row]]}'. "
                f"{remedy}"
            )
    if not known.all():
        strangers = written[~known].fillna("").unique()
        how = f" {remedy}" * are_bare_numbers
        raise FairGraphError(
            f"{name} has {counted(len(strangers), 'id')} that the graph does not have, such as "
            f"{quote_all(strangers, 3)}. Give the graph's own ids, such as '{ids[0]}'.{how}"
        )
    return Match(nodes, "by id" if keys.name is None else f"by the column '{keys.name}'")


def chosen_nodes(choices: dict[str, Any], ids: pd.Index) -> dict[str, np.ndarray]:
    """Masks or lists of ids, by name, as the nodes' positions. A list keeps its order.

    >>> chosen_nodes({"train": ["c", "a"], "test": [0, 1, 0]}, pd.Index(list("abc")))
    {'train': array([2, 0]), 'test': array([1])}
    """
    chosen, lists = {}, {}
    for name, given in choices.items():
        values = as_array(() if given is None else given)
        if (mask := _as_mask(values)) is None:
            called = given.name if isinstance(given, pd.Series | pd.Index) else None
            lists[name] = pd.Index(values.reshape(-1), name=called)
        elif isinstance(given, pd.Series):
            match = match_people(given.index, ids, f"The mask for '{name}'")
            check_once_each(match.nodes, ids, f"The mask for '{name}'", "rows")
            chosen[name] = match.nodes[mask]
        elif values.shape in (ids.shape, (len(ids), 1)):
            chosen[name] = np.flatnonzero(mask)
        else:
            raise FairGraphError(
                f"The mask for '{name}' has shape {values.shape}, but there are {len(ids):,} "
                "nodes. Give one true or false for each node, or give ids."
            )
    # Lists are written alike, so a number that is no row shows that they all hold ids.
    are_ids = any(keys.dtype.kind in "iuf" and keys.max() >= len(ids) for keys in lists.values())
    for name, keys in lists.items():
        written = id_texts(keys) if are_ids else keys
        chosen[name] = match_people(written, ids, f"'{name}'", remedy=_IDS_OR_ROWS).nodes
    return {name: chosen[name] for name in choices}


def check_once_each(nodes: np.ndarray, ids: pd.Index, name: str, things: str) -> None:
    if (repeated := np.bincount(nodes, minlength=len(ids)) > 1).any():
        raise FairGraphError(
            f"{name} has several {things} for {quote_all(ids[repeated], 3)}. Give each node one."
        )


def _as_mask(values: np.ndarray) -> np.ndarray | None:
    if values.dtype == bool:
        return values.reshape(-1)
    cells = pd.Series(values.reshape(-1))
    if pd.api.types.infer_dtype(cells) == "boolean":
        return cells.fillna(False).to_numpy(dtype=bool)
    if len(cells) > 2 and cells.isin([0, 1, "0", "1"]).all():
        return cells.isin([1, "1"]).to_numpy()
    return None


def id_texts(ids: Any) -> pd.Index:
    """Ids as the text that a graph keeps them in. 7.0 is the id 7."""
    index = pd.Index(ids).to_flat_index()
    if index.dtype.kind == "f" and (index % 1 == 0).all():
        index = index.astype("int64")
    return index.astype("str")


def as_array(values: Any) -> np.ndarray:
    """A tensor, set or anything else that holds values, as an array."""
    if not hasattr(values, "detach"):
        return np.asarray(list(values) if isinstance(values, Set | Iterator) else values)
    tensor = values.detach().cpu().to_dense()
    # NumPy has no bfloat16.
    return (
        tensor.float() if tensor.is_floating_point() and tensor.itemsize < 4 else tensor
    ).numpy()
