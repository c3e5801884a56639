"""Joining the sheets and files that are parts of one table."""

import re
from dataclasses import replace
from os.path import commonprefix

import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.io import limits, names
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.notices import noted
from fairgraph_core.io.raw import Table
from fairgraph_core.io.readers.layout import looks_numeric
from fairgraph_core.io.shaping.node_rows import with_first_row

_PARTITION = re.compile(r"(?:^|/)([^/=]+)=([^/]*)(?=/)")


def stacked(tables: list[Table]) -> dict[Table, Table]:
    """Each whole table, with the first of its parts."""
    wholes: list[list[Table]] = []
    for table in tables:
        alike = next((parts for parts in wholes if _belong_together(parts[0], table)), None)
        if alike is None:
            wholes.append([table])
        else:
            alike.append(table)
    return {_stack(parts) if len(parts) > 1 else parts[0]: parts[0] for parts in wholes}


def _belong_together(first: Table, other: Table) -> bool:
    """They have the same header, or none and names that differ only in their numbers."""
    if first.frame.shape[1] != other.frame.shape[1]:
        return False
    return _same_header(first, other) or _family(first.name) == _family(other.name)


def _same_header(first: Table, other: Table) -> bool:
    worded = not all(map(looks_numeric, map(str, first.frame)))
    return worded and all(names.match_column(name, first.frame) for name in other.frame)


def _family(name: str) -> str:
    """Numbered sheets, and numbered files such as table1 and table2, may be anything."""
    return re.sub(r"(part|chunk|shard)[-_ ]?(?:[a-z]-)?\d.*", r"\1", _PARTITION.sub("", name))


def one_below_another(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """The frames' rows. A column whose type differs between them becomes text."""
    for name in dict.fromkeys(name for frame in frames for name in frame):
        columns = [frame[name] for frame in frames if name in frame]
        if len({"number" if is_number(each) else each.dtype for each in columns}) > 1:
            frames = [f.assign(**{name: as_text(f[name])}) if name in f else f for f in frames]
    return pd.concat(frames, ignore_index=True)


def _stack(parts: list[Table]) -> Table:
    first, frames = parts[0], []
    for part in parts:
        frame = part.frame
        if _same_header(first, part) or part is first:
            frame = frame.rename(columns=lambda name: names.match_column(name, first.frame))
        else:
            frame = with_first_row(part).set_axis(first.frame.columns, axis="columns")
        frames.append(frame.assign(**dict(_PARTITION.findall(part.name))))
    titles = [part.name for part in parts]
    name = commonprefix(titles).rstrip(":-_/0 ") or first.name  # noqa: RUF071 (they are no paths)
    limits.check_table(sum(map(len, frames)), frames[0].shape[1], name)
    whole = one_below_another(frames)
    text = f"Joined the rows of {quote_all(titles, 4)}, which have the same columns."
    notices = [notice for part in parts for notice in part.notices]
    return replace(
        first,
        name=name,
        frame=whole,
        first_row=first.first_row and (*first.first_row, *whole.columns[len(first.first_row) :]),
        short_lines=tuple(line for part in parts for line in part.short_lines),
        long_lines=tuple(line for part in parts for line in part.long_lines),
        all_rows=None,
        notices=(*dict.fromkeys(notices), *noted("stacked", len(parts), text)),
    )
