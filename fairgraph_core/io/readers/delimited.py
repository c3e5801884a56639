"""CSV, TSV and whitespace-separated text. Every cell is read as text, so that nothing is lost."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from fairgraph_core._utils.words import counted
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.cells import BLANKS, trimmed, unescape_formulas
from fairgraph_core.io.limits import check_table
from fairgraph_core.io.notices import noted
from fairgraph_core.io.raw import Table
from fairgraph_core.io.readers import layout

COMMENT_MARKS = ("#", "%", "//", "```")
_COMMENT = r"(?:#+|%+|//)(?:\s|$)"
_SEPARATORS = ("\t", ";", "|", ",")
_LONGEST_LINE = 1 << 24
_SAMPLE_BYTES = 4_000_000
_SEPARATOR_HINT = re.compile(rb'"?sep=([,;|\t])"?[ \t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_NETWORKX_DATA = re.compile(rb" \{(?:'.*)?\}(?=\r?$)", re.MULTILINE)
_NETWORKX_EDGE = re.compile(rb"^[^\s,;]+ [^\s,;]+ \{'.*\}\s*$", re.MULTILINE)
_Rows = dict[int, list[str]]
"""Rows of cells, by their number from 1."""


def read_delimited(name: str, content: bytes) -> Table:
    """The table in UTF-8 text, whatever its separator."""
    content = content.removesuffix(b"\x1a")
    if hint := _SEPARATOR_HINT.match(content):
        content, separator = b"\n" + content[hint.end() :], hint[1].decode()
    else:
        separator = _find_separator(_start_of(content))
    content = _unpadded(content, separator)
    start = _start_of(content)
    sample = _all_rows(start, separator)
    width = _usual_width(sample.values())[0]
    numbers = [number for number, row in sample.items() if not _is_comment(row, width)]
    if not numbers:
        raise FairGraphError(f"'{name}' is empty. Export the data again.")

    titles = _count_titles([sample[number] for number in numbers], separator, width)
    top = numbers[titles]
    header = sample[top]
    below = [sample[number] for number in numbers[titles + 1 :]]
    quoted = start.splitlines()[top - 1][:1] == b'"' and separator in " \t"
    if len(header) == width - 1 and (quoted or _have_row_names(header, below)):
        header = ["", *header]  # R names every column but its row names.
    width = len(header)
    check_table(content.count(b"\n") - top, width, name)
    cells, uneven = _rows_below(name, content, separator, width, top)
    columns = [trimmed(column) for _, column in cells.items()]
    if b"'" in content:
        header = unescape_formulas(pd.Series(header, dtype="str")).tolist()
        columns = [unescape_formulas(column) for column in columns]
    table = layout.table_below(name, [sample[each] for each in numbers[:titles]], header, columns)

    above = [row for number, row in sample.items() if number < top and number not in numbers]
    kept = {number: row for number, row in uneven.items() if not _is_comment(row, width)}
    skipped = len(above) + len(uneven) - len(kept)
    text = f"Skipped {counted(skipped, 'comment line')} in '{name}'."
    return replace(
        table,
        commented_header=_as_header(above[-1], len(table.first_row)) if above else (),
        decimal="," if separator == ";" else ".",
        short_lines=tuple(number for number, row in kept.items() if len(row) < width),
        long_lines=tuple(number for number, row in kept.items() if any(row[width:])),
        all_rows=partial(_data_rows, content, separator) if kept or titles else None,
        notices=[*table.notices, *noted("comments", skipped, text)],
    )


def _have_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """Whether each row has a rising number in front that the header has no name for."""
    if any(map(layout.looks_numeric, header)) or {len(row) for row in rows} != {len(header) + 1}:
        return False
    numbers = [int(row[0]) for row in rows if row[0].isdecimal() and row[-1]]
    return len(numbers) == len(rows) and numbers == sorted(set(numbers))


def _data_rows(content: bytes, separator: str) -> list[list[str]]:
    return [row for row in _all_rows(content, separator).values() if not re.match(_COMMENT, row[0])]


def _parse(content: bytes, separator: str, width: int) -> tuple[pa.Table, np.ndarray, _Rows]:
    """The rows that have `width` fields, their numbers, and the other rows, not yet trimmed."""
    others: dict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: csv.InvalidRow) -> str:
        others[row.actual_columns][row.number] = row.text
        return "skip"

    names = [str(place) for place in range(width)]
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=_LONGEST_LINE),
        csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in content,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    uneven: _Rows = {}
    for count, texts in others.items():
        alike = _parse("\n".join(texts.values()).encode(), separator, count)[0]
        uneven |= zip(texts, map(list, zip(*alike.to_pydict().values(), strict=True)), strict=True)
    numbers = np.delete(np.arange(1, len(table) + len(uneven) + 1), [n - 1 for n in uneven])
    return table, numbers, uneven


def _filled(rows: _Rows) -> _Rows:
    """The rows that hold anything, trimmed and in order."""
    stripped = {number: [cell.strip(BLANKS) for cell in rows[number]] for number in sorted(rows)}
    return {number: row for number, row in stripped.items() if any(row)}


def _all_rows(content: bytes, separator: str) -> _Rows:
    table, numbers, uneven = _parse(content + b"\n", separator, 1)
    single = zip(numbers.tolist(), table["0"].to_pylist(), strict=True)
    return _filled(uneven | {number: [cell] for number, cell in single})


def _rows_below(
    name: str, content: bytes, separator: str, width: int, top: int
) -> tuple[pd.DataFrame, _Rows]:
    """The rows below row `top`, padded or cut to `width`, and those that had another width."""
    # A quote that is still open swallows this row, which is how it is noticed.
    end = ["\0"] * (width + 1)
    table, numbers, uneven = _parse(content + f"\n{separator.join(end)}".encode(), separator, width)
    last = len(table) + len(uneven)
    broken = [n for n, row in uneven.items() if n > top and len(row) < width and "\n" in row[-1]]
    if broken or uneven.get(last) != end:
        raise FairGraphError(
            f"Line {min(broken, default=last):,} of '{name}' opens a quotation mark that is never "
            "closed. Close it or remove it."
        )
    uneven = {number: row for number, row in _filled(uneven).items() if number > top}
    cells = table.to_pandas().set_axis(numbers).loc[top + 1 :]
    kept = {number: row[:width] for number, row in uneven.items() if not _is_comment(row, width)}
    if kept:
        rows = [[*row, *[None] * (width - len(row))] for row in kept.values()]
        padded = pd.DataFrame(rows, list(kept), dtype="str").rename(columns=str)
        cells = pd.concat([cells, padded]).sort_index()
    return cells.reset_index(drop=True), uneven


def _start_of(content: bytes) -> bytes:
    lines = content[:_SAMPLE_BYTES].splitlines(keepends=True)
    return b"".join(lines[: layout.SAMPLE_ROWS]).decode(errors="ignore").encode()


def _usual_width(rows: Collection[list[str]]) -> tuple[int, float]:
    """The most common number of fields, and the share of rows that have it."""
    plain = [row for row in rows if not row[0].startswith(COMMENT_MARKS)]
    unmarked = [row for row in rows if not re.match(_COMMENT, row[0])]
    widths = Counter(map(len, plain if len(plain) > 1 else unmarked))
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    return width, widths[width] / max(widths.total(), 1)


def _find_separator(start: bytes) -> str:
    """The separator that gives most rows the same number of fields."""
    if _NETWORKX_EDGE.search(start):
        return " "

    def fit(separator: str) -> tuple[float, int]:
        width, share = _usual_width(_all_rows(_unpadded(start, separator), separator).values())
        return (share, width) if width > 1 else (0.0, 0)

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    widest = max(width for _, width in fits.values())
    # A stray mark in one column splits every row too, but into far fewer fields.
    best = max(fits, key=lambda each: fits[each][0] * (1 if 3 * fits[each][1] > widest else 0.5))
    share, width = fit(" ")
    if share > fits[best][0] and width >= fits[best][1]:
        return " "
    return best if widest else ","


def _unpadded(content: bytes, separator: str) -> bytes:
    """Without the spaces that would hide an opening quote, or would count as empty fields."""
    if separator != " ":
        if b' "' not in content:
            return content
        mark = re.escape(separator.encode())
        return re.sub(rb'(?m)(^|%s) *("(?:[^"]|"")*+")' % mark, rb"\1\2", content)
    content = content.replace(b"\t", b" ")
    while b"  " in content:
        content = content.replace(b"  ", b" ")
    for end in (b"\n", b"\r"):
        content = content.replace(b" " + end, end).replace(end + b" ", end)
    return (_NETWORKX_DATA.sub(b" {}", content) if b"{'" in content else content).strip(b" ")


def _is_comment(row: list[str], width: int) -> bool:
    """An id may start with '#' too, so a row of the right width needs a space after the mark."""
    if not row[0].startswith(COMMENT_MARKS):
        return False
    return len(row) != width or not any(row[1:]) or bool(re.match(r"(#+|%+|//)\s", row[0]))


def _count_titles(rows: list[list[str]], separator: str, width: int) -> int:
    """Between spaces a title is many fields, where it is otherwise few."""
    wordy = 0
    while separator == " " and wordy < len(rows) - 1 and len(rows[wordy]) > width:
        word = rows[wordy][0]
        if layout.looks_numeric(word) or any(word in row for row in rows[wordy + 1 :]):
            break
        wordy += 1
    return wordy + layout.count_title_rows(rows[wordy:])


def _as_header(comment: list[str], width: int) -> tuple[str, ...]:
    names = tuple(filter(None, [comment[0].lstrip("#%/ "), *comment[1:]]))
    return names if len(names) == width else ()
