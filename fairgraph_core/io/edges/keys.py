"""Which columns of an edge table are the ends, and which node column they refer to.

A wrong guess here links the wrong people. So one is made only where a reading clearly wins.
"""

import re
from itertools import combinations, islice

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.graph.schema import ROW_NUMBERS, Keys
from fairgraph_core.io import names
from fairgraph_core.io.cells import as_text, is_among, is_whole
from fairgraph_core.io.columns.numerals import plain_numbers
from fairgraph_core.io.edges.ids import plain_spelling
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import ALL_OTHERS, LoadOptions, how_to_set
from fairgraph_core.io.raw import RawGraph

_END_WORDS = (
    ("source", "target"), ("start id", "end id"), ("src", "dst"), ("src", "dest"), ("src", "tgt"),
    ("source", "destination"), ("from", "to"), ("sender", "receiver"), ("sender", "recipient"),
    ("vertex 1", "vertex 2"), ("node1", "node2"), ("ego", "alter"), ("u", "v"), ("von", "nach"),
    ("start", "end"),
)  # fmt: skip
_SAMPLE = 2000
_MOST_COLUMNS = 30
_NEARLY_ALL = 0.9
_ENOUGH = 0.5
"""A column may be what the edges refer to if it has this share of their ends."""

Samples = dict[str, pd.Series]
"""For each column of the edge table, its distinct values in some of the rows."""


def named_ends(columns: list[str]) -> tuple[str, ...]:
    """The two columns whose names say that they are the ends of edges, if there are such.

    >>> named_ends(["weight", "FromNodeId", "ToNodeId"])
    ('FromNodeId', 'ToNodeId')
    """
    if {"START_ID", "END_ID"} <= set(columns):  # Beside Neo4j's own, the others are properties.
        return "START_ID", "END_ID"
    spoken = {names.words(column): column for column in reversed(columns)}
    short = {re.sub(r"( node)?( id)?$", "", said): column for said, column in spoken.items()}
    for first, second in _END_WORDS:
        for known in (spoken, short):
            if first in known and second in known:
                return known[first], known[second]
    return ()


def find_keys(raw: RawGraph, options: LoadOptions, guess_ends: bool = False) -> Keys:
    """What the options say, or else the stored schema, with guesses for what they leave open.

    Where the edges lack the schema's ends, they are guessed only if `guess_ends`.
    """
    stored, edges = raw.schema.keys, raw.edges
    given, key = options.id, raw.key
    if given is None and stored.id:
        has_key = stored.key in (*ROW_NUMBERS, *raw.nodes)
        given, key = stored.id, stored.key if has_key else key or stored.id
    if given is not None and given not in ROW_NUMBERS:
        given = names.find_column(given, raw.nodes)
    if edges is None or options.links_by_similarity:
        chosen = given or key or _naming_column(raw.nodes) or ROW_NUMBERS[0]
        return Keys(chosen, chosen)

    ends = _given_ends(edges, options) or _stored_ends(edges, stored.ends, options, guess_ends)
    if options.id in ROW_NUMBERS and raw.key in raw.nodes:
        given, key, ends = raw.key, options.id, ends or named_ends(list(edges))
    elif not ((key := key or given) and ends):
        key, ends = _best_reading(raw, edges, key, ends)
    if key in ROW_NUMBERS and raw.key is None:
        given = given or _naming_column(raw.nodes, by_name=True)
    others = [name for name in edges if name not in (*ends, "added")]
    weighing = [name for name in others if names.suggests_weight(name) or name == stored.absent]
    # In a list of most pairs, a lone third column says which of them are edges.
    most_pairs = 4 * len(edges) * (len(ends) - 1) >= len(raw.nodes) * (len(raw.nodes) - 1) > 20
    lone = others if most_pairs and len(others) == 1 and not stored.ends else []
    lone = [name for name in lone if not counts_rows(edges[name])]
    return Keys(given or key, key, ends, "".join([*weighing, *lone][:1]))


def key_notices(raw: RawGraph, keys: Keys, options: LoadOptions) -> list[Notice]:
    """What `find_keys` guessed."""
    stored, notices = raw.schema.keys, []
    is_stored = set(keys.ends) <= {names.match_column(end, keys.ends) for end in stored.ends}
    if options.directed and not (is_stored or options.edge_source or options.turn_edges):
        text = f"The edges run from '{keys.ends[0]}' to {quote_all(keys.ends[1:], 3)}. "
        text += f"To turn them, set {how_to_set('turn_edges', True)}."
        notices = noted("which-way", 1, text, warning=not named_ends(list(keys.ends)))
    if options.id is not None or stored.id or (raw.key is not None and keys.ends):
        return notices
    if keys.key not in ROW_NUMBERS:
        return noted("id", 1, f"Took '{keys.id}' as the id column.") + notices
    if not keys.ends:
        return noted("id", 1, "No column holds ids, so the nodes are numbered from 0.")
    first = ROW_NUMBERS.index(keys.key)
    text = f"The edges match no column, so they were read as row numbers from {first}."
    return noted("id", 1, text, warning=keys.id != keys.key) + notices


def counts_rows(cells: pd.Series) -> bool:
    """Whether an edges' column is their own number. In a file without a header, a third is not."""
    name = str(cells.name)
    is_named = names.suggests_counter(name) and not re.fullmatch(r"column [2-9]", name)
    return is_named and _counts(cells)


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
    if given[1:] == [ALL_OTHERS] and ALL_OTHERS not in edges:
        start = names.find_column(given[0], edges, "edge column")
        return start, *edges.columns.drop(start)
    ends = tuple(names.find_column(end, edges, "edge column") for end in given)
    if given and len(set(ends)) != 2:
        raise FairGraphError("Give both 'edge_source' and 'edge_target', as two different columns.")
    return ends


def _stored_ends(
    edges: pd.DataFrame, stored: tuple[str, ...], options: LoadOptions, may_guess: bool
) -> tuple[str, ...]:
    found = [names.match_column(end, edges) for end in stored]
    if any(found[:1]) and any(found[1:]):
        return tuple(filter(None, found))
    if stored and (named := named_ends(list(edges))):
        # These names say which way the edges run, so a turn that others needed is undone.
        return named[::-1] if options.turn_edges and not named_ends(list(stored)) else named
    if stored and len(edges) and not may_guess:
        raise FairGraphError(
            f"The edges lack the columns {quote_all(stored, 4)}, and have {quote_all(edges)}. "
            "Rename their ends. Or name them with edge_source (--edge-source) and edge_target "
            "(--edge-target)."
        )
    return ()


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
    called_id = [n for n in possible if names.suggests_id(n) and distinct[n] >= _NEARLY_ALL]
    unique = [name for name in possible if distinct[name] == 1 and not by_name]
    worded = [name for name in unique if as_text(nodes[name][:50]).str.match(r"\pL").all()]
    return next(iter(called_id + worded), None)


def _best_reading(
    raw: RawGraph, edges: pd.DataFrame, key: str | None, ends: tuple[str, ...]
) -> tuple[str, tuple[str, ...]]:
    """The key and the ends, of which one may be given already."""
    named = ends or named_ends(list(edges))
    if edges.empty or (named and key == raw.key is not None and named == ("source", "target")):
        key = key or _naming_column(raw.nodes) or ROW_NUMBERS[0]
        return key, named or tuple(edges.columns[:2])
    sampled = edges.iloc[:: max(1, len(edges) // _SAMPLE)]
    samples = {
        column: plain_spelling(as_text(sampled[column])).dropna().drop_duplicates()
        for column in dict.fromkeys([*(ends or edges.columns[:_MOST_COLUMNS]), *named])
    }
    keys = [key] if key else [*possible_ids(raw.nodes), *ROW_NUMBERS]
    shares = pd.DataFrame({each: _shares(raw.nodes, each, samples) for each in keys})
    # Columns that are called start and end may as well hold dates.
    if not ends and named and shares.loc[list(named)].min().max() < _ENOUGH:
        others = shares.drop(list(named))
        named = () if (others >= _NEARLY_ALL).sum().max() >= 2 else named
    pool = list(named) or _possible_ends(edges, shares)
    if key is None:
        fit = shares.loc[pool].apply(lambda each: each.nlargest(2).mean())
        key = _choose_key(raw, edges, fit, pool, samples)
    return key, named or _choose_ends(edges, shares[key][pool], key_values(raw.nodes, key))


def _shares(nodes: pd.DataFrame, key: str, samples: Samples) -> dict[str, float]:
    """For each edge column, the share of its values that are among the key's."""
    text = as_text(key_values(nodes, key))
    if not text.head(_SAMPLE).equals(plain_spelling(text.head(_SAMPLE))):
        text = plain_spelling(text)
    shared = text[is_among(text, pd.concat(samples.values()))]
    return {
        name: is_among(each, shared).sum() / max(len(each), 1) for name, each in samples.items()
    }


def _possible_ends(edges: pd.DataFrame, shares: pd.DataFrame) -> list[str]:
    """The columns but for the edges' own numbers and those that are named like values."""
    columns = list(shares.index)
    has_header = not all(map(names.is_unnamed, columns))
    numbering = has_header and names.suggests_counter(columns[0]) and _counts(edges[columns[0]])
    if numbering and not names.are_numbered(columns[1:]):
        columns = columns[1:] if len(columns) > 2 else columns
    likely = [column for column in columns if not names.suggests_value(column)]
    return likely if len(likely) >= 2 else columns


def _choose_key(
    raw: RawGraph, edges: pd.DataFrame, fit: pd.Series, pool: list[str], samples: Samples
) -> str:
    nodes, by_column = raw.nodes, fit.drop(list(ROW_NUMBERS))
    fitting = by_column.index[by_column >= _NEARLY_ALL]
    matching = [name for name in fitting if _is_distinct(nodes[name])]
    standings = {name: _standing(nodes, name, pool) for name in matching}
    if standings and max(standings.values()) > 0:
        leading = [name for name in matching if standings[name] == max(standings.values())]
        return _only_reading(nodes, [name for name in leading if fit[name] == fit[leading].max()])

    called_id = by_column[[names.suggests_id(name) for name in by_column.index]]
    if not matching and (called_id >= _ENOUGH).any():
        return str(called_id.idxmax())
    numbers = [column for column in pool if are_whole(samples[column])][:2]
    exact = [name for name in matching if fit[name] == 1]
    numbering = _row_numbering(edges[numbers], len(nodes), asks=bool(raw.source) and not exact)
    if readings := [*(exact if numbering else matching), *filter(None, [numbering])]:
        return _only_reading(nodes, readings)
    if (by_column >= _ENOUGH / 2).any() or called_id.any():
        return str((by_column if (by_column >= _ENOUGH / 2).any() else called_id).idxmax())
    raise FairGraphError(
        f"The edges ({quote_all(samples[pool[0]], 3)} in '{pool[0]}') match no column of the "
        "node table. Check that the two files belong together, or name the columns with "
        "id (--id), edge_source (--edge-source) and edge_target (--edge-target)."
    )


def _standing(nodes: pd.DataFrame, name: str, ends: list[str]) -> int:
    """How much speaks for a column being the ids, beside its values. Counting rows does not."""
    counts_rows = _counts(nodes[name]) and _numbers(nodes[name]).is_monotonic_increasing
    if counts_rows and names.suggests_counter(name) and names.words(name) != "id":
        return 0
    if any(names.words(name) in names.words(end) for end in ends if len(name) > 2):
        return 4
    if names.suggests_id(name) or names.suggests_person(name):
        return 2 + names.suggests_id(name)
    is_first = name == nodes.columns[0] and not names.suggests_value(name)
    return int(is_first or not are_whole(nodes[name]))


def _only_reading(nodes: pd.DataFrame, keys: list[str]) -> str:
    """The first of some keys, if they all come to the same."""
    first, *others = (as_text(key_values(nodes, key)).reset_index(drop=True) for key in keys)
    if rivals := [key for key, own in zip(keys[1:], others, strict=True) if not own.equals(first)]:
        choices = " or ".join(how_to_set("id", each) for each in (keys[0], *rivals[:2]))
        readings = quote_all([keys[0], *rivals], 3).replace(" and ", " or ")
        raise FairGraphError(
            f"The edges could refer to {readings}, "
            f"which would link different people. Say which, with {choices}."
        )
    return keys[0]


def _choose_ends(edges: pd.DataFrame, shares: pd.Series, ids: pd.Series) -> tuple[str, ...]:
    matching = list(shares.index[shares >= _ENOUGH])
    if len(matching) < 2:
        best = shares.nlargest(2).index if shares.any() else shares.index[:2]
        return tuple(column for column in shares.index if column in best)
    sure = [column for column in matching if shares[column] >= _NEARLY_ALL]
    matching = sure if len(sure) >= 2 and sure[:2] == matching[:2] else matching
    start, *others = matching
    one_row_each = edges[start].is_unique
    if len(others) > 1 and one_row_each and names.are_numbered(others):
        return tuple(matching)
    if len(others) > 1 and are_whole(ids):
        # Small counts are among the ids by chance. Real ends reach about as far as each other.
        reach = {column: _numbers(edges[column]).max() for column in matching}
        wide = [column for column in matching if reach[column] >= max(reach.values()) / 4]
        matching = wide if wide[:2] == matching[:2] or len(wide) == 2 < len(ids) / 20 else matching
    unnamed = all(map(names.is_unnamed, edges.columns))
    if len(matching) == 2 or (unnamed and not one_row_each):
        return tuple(matching[:2])
    if one_row_each and start == edges.columns[0] and not are_whole(ids) and unnamed:
        return tuple(matching)
    raise _unclear_ends(edges, matching)


def _unclear_ends(edges: pd.DataFrame, columns: list[str]) -> FairGraphError:
    def reading(first: str, second: str) -> str:
        ends = zip(as_text(edges[first][:2]), as_text(edges[second][:2]), strict=True)
        return f"'{first}' to '{second}' ({', '.join(f'{a}–{b}' for a, b in ends)})"

    readings = ", or ".join(reading(*pair) for pair in islice(combinations(columns, 2), 3))
    return FairGraphError(
        f"Several columns of the edge table hold ids, so it may link {readings}. Say which, with "
        f"{how_to_set('edge_source', columns[0])} and {how_to_set('edge_target', columns[1])}, or "
        f"with {how_to_set('edge_target', ALL_OTHERS)} for a link to every other column."
    )


def _numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(as_text(cells.iloc[:: max(1, len(cells) // _SAMPLE)]), errors="coerce")


def are_whole(cells: pd.Series) -> bool:
    numbers = plain_numbers(as_text(cells.head(_SAMPLE)))
    return numbers is not None and is_whole(numbers)


def _counts(cells: pd.Series) -> bool:
    return are_whole(cells) and _numbers(cells).is_unique


def _is_distinct(cells: pd.Series) -> bool:
    """A few duplicates among ids are a fault to report, not a reason to look elsewhere."""
    top = cells.head(10 * _SAMPLE)
    enough = min(_NEARLY_ALL * len(top), len(top) - 1)
    return names.suggests_id(str(cells.name)) or top.nunique() >= enough


def _row_numbering(ends: pd.DataFrame, node_count: int, asks: bool) -> str | None:
    """Which of `ROW_NUMBERS` the ends are, if they are all row numbers. Python counts from 0."""
    columns = [plain_numbers(as_text(cells)) for _, cells in ends.items()]
    if len(columns) < 2 or any(numbers is None or not is_whole(numbers) for numbers in columns):
        return None
    every = pd.concat(columns)
    low, high = every.min(), every.max()
    if not 0 <= low <= high <= node_count or (low == 0 and high == node_count):
        return None
    if asks and low > 0 and high < node_count:
        raise FairGraphError(
            "The edges match no column of the node table. They may be row numbers, but it is "
            f"ambiguous where those start. Set {how_to_set('id', ROW_NUMBERS[0])} or "
            f"{how_to_set('id', ROW_NUMBERS[1])}, or name the column of ids."
        )
    return ROW_NUMBERS[1 if high == node_count else 0]
