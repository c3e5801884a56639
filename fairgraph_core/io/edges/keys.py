"""Guessing which columns of an edge table are the ends, and which node column they refer to."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text, is_whole
from fairgraph_core.io.columns.numerals import plain_numbers
from fairgraph_core.io.edges.ids import plain_spelling
from fairgraph_core.io.options import ROW_NUMBERS, LoadOptions, how_to_set
from fairgraph_core.io.raw import RawGraph

_END_WORDS = (
    ("source", "target"), ("start id", "end id"), ("src", "dst"), ("src", "dest"), ("src", "tgt"),
    ("source", "destination"), ("from", "to"), ("sender", "receiver"), ("sender", "recipient"),
    ("u", "v"), ("von", "nach"), ("start", "end"),
)  # fmt: skip
_SAMPLE = 2000
_MOST_COLUMNS = 30
_NEARLY_ALL = 0.9
_ENOUGH = 0.5
"""A column is what the edges refer to if it has this share of their ends."""


@dataclass(frozen=True)
class Keys:
    """How the edges refer to the nodes.

    Attributes:
        id: The column that names the nodes, or one of `ROW_NUMBERS`.
        key: The column that the edges refer to, or one of `ROW_NUMBERS`.
        ends: The edge table's two columns, or none if it is not used.
    """

    id: str
    key: str
    ends: tuple[str, ...] = ()


def named_ends(columns: list[str]) -> tuple[str, ...]:
    """The two columns whose names say that they are the ends of edges, if there are such.

    >>> named_ends(["weight", "FromNodeId", "ToNodeId"])
    ('FromNodeId', 'ToNodeId')
    """
    spoken = {names.words(column): column for column in reversed(columns)}
    short = {re.sub(r"( node)?( id)?$", "", said): column for said, column in spoken.items()}
    for first, second in _END_WORDS:
        for known in (spoken, short):
            if first in known and second in known:
                return known[first], known[second]
    return ()


def find_keys(raw: RawGraph, options: LoadOptions) -> Keys:
    """What the options say, with guesses for what they leave open."""
    given = options.id
    if given is not None and given not in ROW_NUMBERS:
        given = names.find_column(given, raw.nodes)
    if raw.edges is None or options.links_by_similarity:
        chosen = given or raw.key or _naming_column(raw.nodes) or ROW_NUMBERS[0]
        return Keys(chosen, chosen)

    ends = _given_ends(raw.edges, options) or named_ends(list(raw.edges))
    key = raw.key or given
    if key is None or not ends:
        key, ends = _best_match(raw, raw.edges, key, ends)
    if key in ROW_NUMBERS and raw.key is None:
        return Keys(given or _naming_column(raw.nodes, by_name=True) or key, key, ends)
    return Keys(given or key, key, ends)


def key_values(nodes: pd.DataFrame, key: str) -> pd.Series:
    if key in ROW_NUMBERS:
        name = names.unique_names([*nodes, "id"])[-1]
        return pd.Series(np.arange(len(nodes)) + ROW_NUMBERS.index(key), name=name)
    return nodes[key]


def possible_ids(nodes: pd.DataFrame) -> list[str]:
    """The columns that are called ids, or whose values are mostly distinct and no measurements."""
    return [str(name) for name, cells in nodes.items() if _could_be_ids(cells)]


def _given_ends(edges: pd.DataFrame, options: LoadOptions) -> tuple[str, ...]:
    given = [end for end in (options.edge_source, options.edge_target) if end is not None]
    ends = tuple(names.find_column(end, edges, "edge column") for end in given)
    if given and len(set(ends)) != 2:
        raise FairGraphError("Give both 'edge_source' and 'edge_target', as two different columns.")
    return ends


def _could_be_ids(cells: pd.Series) -> bool:
    top = as_text(cells.head(_SAMPLE)).dropna()
    if names.suggests_id(str(cells.name)):
        return not top.empty
    if top.nunique() <= _ENOUGH * min(len(cells), _SAMPLE):
        return False
    numbers = plain_numbers(top)
    return numbers is None or is_whole(numbers)


def _naming_column(nodes: pd.DataFrame, by_name: bool = False) -> str | None:
    """Without edges to go by: the first column that is called an id, or else is unique text."""
    possible = possible_ids(nodes.iloc[:, :_MOST_COLUMNS])
    distinct = {name: nodes[name].nunique() / len(nodes) for name in possible}
    # A few duplicates among ids are a fault to report, not a reason to look elsewhere.
    called_id = [name for name in possible if names.suggests_id(name)]
    called_id = [name for name in called_id if distinct[name] >= _NEARLY_ALL]
    worded = [
        name
        for name in possible
        if not by_name and distinct[name] == 1 and as_text(nodes[name][:50]).str.match(r"\pL").all()
    ]
    return next(iter(called_id + worded), None)


def _best_match(
    raw: RawGraph, edges: pd.DataFrame, key: str | None, ends: tuple[str, ...]
) -> tuple[str, tuple[str, ...]]:
    """The node column, and the two edge columns, that have most in common."""
    nodes, columns = raw.nodes, list(ends) or _possible_ends(edges)
    if edges.empty:
        return key or _naming_column(nodes) or ROW_NUMBERS[0], tuple(columns[:2])
    sampled = edges.iloc[:: max(1, len(edges) // _SAMPLE)]
    samples = {
        column: plain_spelling(as_text(sampled[column])).dropna().drop_duplicates()
        for column in columns
    }
    if key:
        return key, _match(key_values(nodes, key), samples)[1]
    matches = {name: _match(nodes[name], samples) for name in possible_ids(nodes)}

    def merit(name: str) -> tuple[bool, float, bool]:
        # A column that is called an id is not passed over for a few unknown ends.
        share, called_id = matches[name][0], names.suggests_id(name)
        return called_id and share >= _NEARLY_ALL, share, called_id

    best = max(matches, key=merit, default="")
    share, ends = matches.get(best, (0.0, ()))
    if share >= _ENOUGH and (names.suggests_id(best) or (share == 1 and nodes[best].is_unique)):
        return best, ends
    if numbering := _row_numbering(edges[columns[:2]], len(nodes), from_files=bool(raw.source)):
        return numbering, tuple(columns[:2])
    if share >= _ENOUGH / 2 or (share and names.suggests_id(best)):
        return best, ends
    raise FairGraphError(
        f"The edges ({quote_all(samples[columns[0]], 3)} in '{columns[0]}') match no column of the "
        "node table. Check that the two files belong together, or name the columns with "
        "id (--id), edge_source (--edge-source) and edge_target (--edge-target)."
    )


def _possible_ends(edges: pd.DataFrame) -> list[str]:
    columns = list(edges.columns[:_MOST_COLUMNS])
    first = edges[columns[0]].head(_SAMPLE)
    numbers = plain_numbers(as_text(first))
    counts_rows = numbers is not None and len(first) > 3 and (numbers.diff()[1:] == 1).all()
    return columns[1:] if len(columns) > 2 and counts_rows else columns


def _match(ids: pd.Series, samples: dict[str, pd.Series]) -> tuple[float, tuple[str, ...]]:
    """The share of the sampled ends that are among `ids`, and the columns that hold the ends."""
    text = as_text(ids)
    if not text.head(_SAMPLE).equals(plain_spelling(text.head(_SAMPLE))):
        text = plain_spelling(text)
    shared = text[text.isin(pd.concat(samples.values()))]
    found = {column: int(sample.isin(shared).sum()) for column, sample in samples.items()}
    ends = list(samples)[:2]
    if any(found[column] < _ENOUGH * len(samples[column]) for column in ends):
        best = sorted(samples, key=lambda column: -found[column])[:2]
        ends = [column for column in samples if column in best]
    total = sum(len(samples[column]) for column in ends)
    return sum(found[column] for column in ends) / max(total, 1), tuple(ends)


def _row_numbering(ends: pd.DataFrame, node_count: int, from_files: bool) -> str | None:
    """Which of `ROW_NUMBERS` the ends are, if they are all row numbers. Python counts from 0."""
    columns = [plain_numbers(as_text(cells)) for _, cells in ends.items()]
    if any(numbers is None or not is_whole(numbers) for numbers in columns):
        return None
    every = pd.concat(columns)
    low, high = every.min(), every.max()
    if not 0 <= low <= high <= node_count or (low == 0 and high == node_count):
        return None
    if from_files and low > 0 and high < node_count:
        raise FairGraphError(
            "The edges match no column of the node table. They may be row numbers, but it is "
            f"ambiguous where those start. Set {how_to_set('id', ROW_NUMBERS[0])} or "
            f"{how_to_set('id', ROW_NUMBERS[1])}, or name the column of ids."
        )
    return ROW_NUMBERS[1 if high == node_count else 0]
