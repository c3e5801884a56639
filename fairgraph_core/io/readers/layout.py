"""Finding the table among the titles and empty rows of a text file or a sheet."""

import re
from collections.abc import Sequence
from statistics import median_high

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted
from fairgraph_core.io.cells import frame_from_columns
from fairgraph_core.io.notices import noted
from fairgraph_core.io.raw import Table

SAMPLE_ROWS = 300
_MOST_TITLE_ROWS = 30
_NUMBER = re.compile(r"[-+]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)


def looks_numeric(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def count_title_rows(rows: Sequence[Sequence[str]]) -> int:
    """How many of the rows, none of them empty, stand above the table.

    >>> count_title_rows([["Loans, 2024"], ["id", "age"], ["a", "31"], ["b", "45"]])
    1
    """
    filled = [sum(map(bool, row)) for row in rows]
    usual = median_high(filled)
    for place, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        lacks_only_index_name = filled[place] == usual - 1 and not row[0] and all(row[1:])
        if filled[place] >= usual or lacks_only_index_name:
            return place
        fuller_header_follows = any(
            filled[later] > filled[place] and not any(map(looks_numeric, rows[later]))
            for later in range(place + 1, min(len(rows), _MOST_TITLE_ROWS))
        )
        if filled[place] > 1 and not fuller_header_follows:
            return place
    return 0


def table_below(
    name: str, titles: Sequence[Sequence[str]], header: Sequence[str], columns: Sequence[pd.Series]
) -> Table:
    """The table without empty rows and without empty, unnamed columns."""
    kept = [place for place, each in enumerate(header) if each or columns[place].notna().any()]
    first_row = tuple(header[place] for place in kept)
    frame = frame_from_columns(first_row, (columns[place] for place in kept))
    filled = np.zeros(len(frame), dtype=bool)
    for _, column in frame.items():
        filled |= column.notna().to_numpy()
        if filled.all():
            break
    else:
        frame = frame[filled].reset_index(drop=True)
    text = f"Skipped {counted(len(titles), 'row')} above the table in '{name}'."
    notices = noted("title", len(titles), text, (" ".join(row).strip() for row in titles))
    return Table(name=name, frame=frame, first_row=first_row, notices=notices)
