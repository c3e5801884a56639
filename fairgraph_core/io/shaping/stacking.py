"""Making one table of several: the parts of a table, or a table for each kind of node."""

import re
from collections.abc import Mapping
from dataclasses import replace
from os.path import commonprefix
from urllib.parse import unquote

import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import limits, names
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.edges.keys import possible_ids
from fairgraph_core.io.notices import noted
from fairgraph_core.io.raw import Part, RawGraph, Table
from fairgraph_core.io.readers.layout import looks_numeric
from fairgraph_core.io.shaping.rows import with_first_row

_PARTITION = re.compile(r"(?:^|/)([^/=]+)=([^/]*)(?=/)")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_PART = re.compile(r"(part|chunk|shard)[-_ ]?(?:[a-z]-)?\d.*")
_UUID_OR_DATE = re.compile(r"[\da-f-]{32,}|\d{4}[\d_-]*")
_ID = "id"


def stacked(parts: dict[Part, str], file_column: str | None = None) -> dict[Part, str]:
    """The parts, with those of one table joined. `file_column` gets the name of each row's."""
    wholes: dict[Table, list[Table]] = {}
    parts = {_named_apart(part, parts): origin for part, origin in parts.items()}
    for table in (part for part in parts if isinstance(part, Table)):
        first = next((each for each in wholes if _belong_together(each, table)), table)
        wholes.setdefault(first, []).append(table)
    kept = {part: origin for part, origin in parts.items() if not isinstance(part, Table)}
    return kept | {_stack(each, file_column): parts[first] for first, each in wholes.items()}


def _named_apart(part: Part, parts: dict[Part, str]) -> Part:
    """Pajek's partitions and vectors are called after their files, which may share a name."""
    if not (isinstance(part, Table) and part.name.lower().endswith((".clu", ".vec"))):
        return part
    alike = [each for each in parts if isinstance(each, Table) and each.stem == part.stem]
    renamed = part.frame.rename(columns={part.stem: part.name})
    return replace(part, frame=renamed) if alike[1:] else part


def _belong_together(first: Table, other: Table) -> bool:
    """They have the same header, or none and names that differ only in their numbers."""
    if first.frame.shape[1] != other.frame.shape[1]:
        return False
    if _family(first.name) != _family(other.name):
        return _same_header(first, other)
    return _same_header(first, other) or bool(_PART.search(other.name)) or _is_data(first, other)


def _same_header(first: Table, other: Table) -> bool:
    if not all(names.match_column(name, first.frame) for name in other.frame):
        return False
    if all(map(looks_numeric, first.first_row or map(str, first.frame))):
        return False
    # Parts without a header may start with the same ids.
    return _family(first.name) != _family(other.name) or not _recurs(first.first_row, first, other)


def _is_data(*parts: Table) -> bool:
    rows = [part.first_row[:2] for part in parts]
    return all(any(map(looks_numeric, row)) or _recurs(row, *parts) for row in rows)


def _recurs(row: tuple[str, ...], *parts: Table) -> bool:
    return any(
        as_text(c).isin(row[:2]).any() for t in parts for _, c in t.frame.iloc[:, :2].items()
    )


def _family(name: str) -> str:
    """Numbered sheets, and numbered files such as table1 and table2, may be anything."""
    return _UUID_OR_DATE.sub("", _PART.sub(r"\1", _PARTITION.sub("", name)))


def one_below_another(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """The frames' rows. A column whose type differs between them becomes text."""
    for name in dict.fromkeys(name for frame in frames for name in frame):
        columns = [frame[name] for frame in frames if name in frame]
        if len({"number" if is_number(each) else each.dtype for each in columns}) > 1:
            frames = [f.assign(**{name: as_text(f[name])}) if name in f else f for f in frames]
    return pd.concat(frames, ignore_index=True)


def _named_values(part: Table, file_column: str | None) -> dict[str, str | None]:
    """What a part's name says of all its rows."""
    values: dict[str, str | None] = {
        unquote(name): None if value == _NULL_PARTITION else unquote(value)
        for name, value in _PARTITION.findall(part.name)
    }
    is_wanted = file_column and not names.match_column(file_column, part.frame)
    return values | ({str(file_column): part.stem} if is_wanted else {})


def _stack(parts: list[Table], file_column: str | None) -> Table:
    first, frames = parts[0], []
    if len(parts) == 1 and not _named_values(first, file_column):
        return first
    has_header = all(_same_header(first, part) for part in parts[1:])
    for part in parts:
        if part is first or not part.first_row or _same_header(first, part):
            frame = part.frame.rename(columns=lambda n: names.match_column(n, first.frame) or n)
        else:
            frame = with_first_row(part).set_axis(first.frame.columns, axis="columns")
        said = _named_values(part, file_column).items()
        frames.append(frame.assign(**{n: pd.Series(v, frame.index, "str") for n, v in said}))
    titles = [part.name for part in parts]
    name = commonprefix(titles).rstrip(":-_/0 ") or first.name  # noqa: RUF071 (they are no paths)
    limits.check_table(sum(map(len, frames)), frames[0].shape[1], name)
    whole, values = one_below_another(frames), _named_values(first, file_column)
    added = whole.columns[len(first.first_row) :]
    heads = (each if has_header and parts[1:] else values.get(each) or "" for each in added)
    text = f"Joined the rows of {quote_all(titles, 4)}, which have the same columns."
    notices = [notice for part in parts for notice in part.notices]
    return replace(
        first,
        name=name,
        title=quote_all(titles, 3),
        frame=whole,
        first_row=first.first_row and (*first.first_row, *heads),
        short_lines=tuple(line for part in parts for line in part.short_lines),
        long_lines=tuple(line for part in parts for line in part.long_lines),
        all_rows=first.all_rows if len(parts) == 1 else None,
        notices=(*dict.fromkeys(notices), *noted("stacked", len(parts) * (len(parts) > 1), text)),
    )


def of_kinds(raw: RawGraph, tables: Mapping[str, pd.DataFrame], column: str) -> RawGraph:
    """`raw` with these tables for its nodes, and each one's name in `column` unless it has that.

    Where two kinds use the same id, every id is led by its kind, as in "shop:7".
    """
    if not tables:
        raise FairGraphError("There are no nodes. Give a table for each of the several kinds.")
    keys = {kind: _id_column(kind, table) for kind, table in tables.items()}
    ids = {kind: as_text(table[keys[kind]]) for kind, table in tables.items()}
    shared = pd.concat([each.dropna().drop_duplicates() for each in ids.values()]).duplicated()
    edges = raw.edges
    if shared.any():
        ids = {kind: f"{kind}:" + each for kind, each in ids.items()}
        edges = None if edges is None else _with_kinds(edges, keys)
    key = next(iter(keys.values())) if len(set(keys.values())) == 1 else _ID
    frames = [
        table.drop(columns=keys[kind]).assign(**{key: ids[kind], column: table.get(column, kind)})
        for kind, table in tables.items()
    ]
    text = f"Took {quote_all(tables, 8)} for kinds of node, in the column '{column}'."
    text += " They share ids, so each id is led by its kind." * bool(shared.any())
    raw = replace(raw, nodes=one_below_another(frames), edges=edges, key=key)
    return raw.noting("kinds", len(tables), text)


def _id_column(kind: str, table: pd.DataFrame) -> str:
    distinct = [name for name in possible_ids(table) if table[name].dropna().is_unique]
    if not distinct:
        raise FairGraphError(
            f"The table '{kind}' has no column with another id in each row. Add one called 'id'."
        )
    return next(filter(names.suggests_id, distinct), distinct[0])


def _with_kinds(edges: pd.DataFrame, keys: Mapping[str, str]) -> pd.DataFrame:
    """The ends are the two columns that are each named after one kind, or after its id column."""
    ends: dict[str, str] = {}
    for name in map(str, edges):
        said = names.words(name).removesuffix(" id")
        found = [k for k, key in keys.items() if key == name or said in _spellings(k)]
        ends |= {name: found[0]} if len(found) == 1 else {}
    if len(ends) != 2:
        raise FairGraphError(
            f"{quote_all(keys)} use the same ids, so it is not known which of them an edge means. "
            "Name the edges' two columns after the kinds, or give every node an id of its own."
        )
    return edges.assign(**{name: f"{kind}:" + as_text(edges[name]) for name, kind in ends.items()})


def _spellings(kind: str) -> set[str]:
    said = names.words(kind)
    return {said, said.removesuffix("s"), said.removesuffix("es"), said.removesuffix("ies") + "y"}
