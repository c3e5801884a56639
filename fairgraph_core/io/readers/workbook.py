"""Excel workbooks. openpyxl parses their XML through defusedxml, so without entities."""

import io
import re
import warnings
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from fairgraph_core._utils.words import quote_all
from fairgraph_core.io.cells import BLANKS, cell_text, column_from_cells
from fairgraph_core.io.limits import check_table, reading
from fairgraph_core.io.notices import noted
from fairgraph_core.io.raw import Table
from fairgraph_core.io.readers import layout

_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_OWN = "Other Columns"  # NodeXL's caption above the columns that are not its own.


def read_workbook(name: str, content: bytes) -> list[Table]:
    """One table for each visible sheet that holds anything."""
    import openpyxl  # It takes a third of a second, and most graphs do not need it.

    with warnings.catch_warnings(), reading(name):
        warnings.filterwarnings("ignore", module="openpyxl")  # They concern styles, not values.
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        with closing(book):
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            hidden = [sheet.title for sheet in book.worksheets if sheet not in visible]
            sheets = {f"{name}: {sheet.title}": _filled_rows(sheet, name) for sheet in visible}
    tables = [_as_table(title, rows) for title, rows in sheets.items() if rows]
    text = f"Did not use the hidden {quote_all(hidden)} of '{name}'."
    notices = noted("unused-table", len(hidden), text, warning=True)
    return [replace(table, notices=[*table.notices, *notices]) for table in tables]


def _filled_rows(sheet: Any, name: str) -> list[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Programs often record the wrong size.
    rows, width, starts = [], 0, _merged_downwards(sheet)
    merged: dict[int, tuple[int, Any]] = {}
    for count, row in enumerate(sheet.iter_rows(values_only=True), start=1):
        # A merged cell has its value in its first row, and means it for all.
        merged = {k: (last, cell) for k, (last, cell) in merged.items() if last >= count}
        merged |= {k: (last, row[k]) for k, last in starts.get(count, ()) if k < len(row)}
        if merged and any(cell is not None for cell in row):
            row = (*row, *[None] * (max(merged) + 1 - len(row)))
            row = tuple(merged[k][1] if k in merged else cell for k, cell in enumerate(row))
        filled = [k for k, cell in enumerate(row) if cell is not None and str(cell).strip(BLANKS)]
        if filled:
            rows.append(row[: filled[-1] + 1])  # Formatting can stretch a row to the last column.
            width = max(width, len(rows[-1]))
        check_table(count, width, name)
    return rows


def _merged_downwards(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row, each merged cell's column and last row. openpyxl's quick mode skips them."""
    from openpyxl.utils import range_boundaries

    starts = defaultdict(list)
    with sheet._get_source() as source:
        for cells in _MERGED.findall(source.read()):
            column, first, _, last = range_boundaries(cells.decode())
            starts[first].append((column - 1, last))
    return starts


def _as_table(name: str, rows: list[tuple[Any, ...]]) -> Table:
    sample = [[cell_text(cell).strip(BLANKS) for cell in row] for row in rows[: layout.SAMPLE_ROWS]]
    by_nodexl = len(sample) > 1 and sample[1][0] in ("Vertex", "Vertex 1") and not sample[0][0]
    titles = 1 if by_nodexl else layout.count_title_rows(sample)
    columns = list(zip_longest(*rows[titles:]))
    header = [cell_text(cells[0]).strip(BLANKS) for cells in columns]
    below = [column_from_cells(cells[1:]) for cells in columns]
    table = layout.table_below(name, sample[:titles], header, below)
    if not by_nodexl:
        return table
    own = sample[0].index(_OWN) if _OWN in sample[0] else 1
    return replace(table, drawn=(*sample[1][1:own], "Add Your Own Columns Here"))
