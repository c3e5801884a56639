"""CSV, TSV and whitespace-separated text. Every cell is read as text, so that nothing is lost."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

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
_SAMPLE_BYTES = 4_000_000
_SEPARATOR_HINT = re.compile(rb'"?sep=([,;|\t])"?[ \t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_NETWORKX_DATA = re.compile(rb" \{(?:'.*)?\}(?=\r?$)", re.MULTILINE)


@dataclass
class _Rest:
    """The rows below the first, and the lines that did not fit."""

    columns: list[pd.Series] = field(default_factory=list)
    comments: int = 0
    short_lines: list[int] = field(default_factory=list)
    long_lines: list[int] = field(default_factory=list)


def read_delimited(name: str, content: bytes) -> Table:
    """The table in UTF-8 text, whatever its separator."""
    content = content.removesuffix(b"\x1a")
    if hint := _SEPARATOR_HINT.match(content):
        content, separator = b"\n" + content[hint.end() :], hint[1].decode()
    else:
        separator = _find_separator(_first_lines(content))
    if separator == " ":
        content = _single_spaced(content)
    lines = _first_lines(content)
    rows = [(end, row) for end, row in _numbered_rows(lines, separator) if any(row)]
    width = _usual_width(row for _, row in rows)[0]
    comments = [(end, row) for end, row in rows if _is_comment(row, width)]
    rows = [(end, row) for end, row in rows if not _is_comment(row, width)]
    if not rows:
        raise FairGraphError(f"'{name}' is empty. Export the data again.")

    titles = _count_titles([row for _, row in rows], separator, width)
    header_end, header = rows[titles]
    if len(header) == width - 1 and lines[header_end - 1].startswith('"') and separator in " \t":
        header = ["", *header]  # R names every column but its row names.
    body = memoryview(content)[sum(len(line.encode()) for line in lines[:header_end]) :]
    check_table(content.count(b"\n") - header_end, len(header), name)
    rest = _read_regular(content, body, separator, len(header)) or _read_irregular(
        name, body, separator, len(header), header_end
    )
    if b"'" in content:
        header = unescape_formulas(pd.Series(header, dtype="str")).tolist()
        rest.columns = [unescape_formulas(column) for column in rest.columns]
    first_row, frame = layout.without_empty_parts(header, rest.columns)

    above = [row for end, row in comments if end < header_end]
    skipped = len(above) + rest.comments
    return Table(
        name=name,
        frame=frame,
        first_row=first_row,
        commented_header=_as_header(above[-1], len(first_row)) if above else (),
        decimal="," if separator == ";" else ".",
        short_lines=tuple(rest.short_lines),
        long_lines=tuple(rest.long_lines),
        notices=(
            *layout.title_notices(name, [row for _, row in rows[:titles]]),
            *noted("comments", skipped, f"Skipped {counted(skipped, 'comment line')} in '{name}'."),
        ),
    )


def _first_lines(content: bytes) -> list[str]:
    lines = content[:_SAMPLE_BYTES].splitlines(keepends=True)
    return [line.decode(errors="ignore") for line in lines[: layout.SAMPLE_ROWS]]


def _numbered_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its last line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        yield reader.line_num, [cell.strip(BLANKS) for cell in row]


def _usual_width(rows: Iterable[list[str]]) -> tuple[int, float]:
    """The most common number of fields, and the share of rows that have it."""
    filled = [row for row in rows if any(row)]
    plain = [row for row in filled if not row[0].startswith(COMMENT_MARKS)]
    unmarked = [row for row in filled if not re.match(_COMMENT, row[0])]
    widths = Counter(map(len, plain if len(plain) > 1 else unmarked))
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    return width, widths[width] / max(widths.total(), 1)


def _find_separator(lines: list[str]) -> str:
    """The separator that gives most rows the same number of fields."""
    if any(re.fullmatch(r"[^\s,;]+ [^\s,;]+ \{'.*\}\s*", line) for line in lines):
        return " "

    def fit(separator: str, sample: list[str]) -> tuple[float, int]:
        try:
            width, share = _usual_width(row for _, row in _numbered_rows(sample, separator))
        except csv.Error:
            return 0.0, 0
        return (share, width) if width > 1 else (0.0, 0)

    fits = {separator: fit(separator, lines) for separator in _SEPARATORS}
    widest = max(width for _, width in fits.values())
    # A stray mark in one column splits every row too, but into far fewer fields.
    best = max(fits, key=lambda each: fits[each][0] * (1 if 3 * fits[each][1] > widest else 0.5))
    share, width = fit(" ", [" ".join(line.split()) for line in lines])
    if share > fits[best][0] and width >= fits[best][1]:
        return " "
    return best if widest else ","


def _single_spaced(content: bytes) -> bytes:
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
        if layout.looks_numeric(rows[wordy][0]) or any(
            rows[wordy][0] in r for r in rows[wordy + 1 :]
        ):
            break
        wordy += 1
    return wordy + layout.count_title_rows(rows[wordy:])


def _as_header(comment: list[str], width: int) -> tuple[str, ...]:
    names = tuple(filter(None, [comment[0].lstrip("#%/ "), *comment[1:]]))
    return names if len(names) == width else ()


def _read_regular(content: bytes, body: memoryview, separator: str, width: int) -> _Rest | None:
    """The quick way, which gives up at the first row that does not fit."""
    quotes = content.count(b'"')
    if quotes % 2 or (quotes and separator != " " and f'{separator} "'.encode() in content):
        return None
    rest = _Rest()

    def skip_or_stop(row: arrow_csv.InvalidRow) -> str:
        text = row.text.strip(BLANKS + separator)
        rest.comments += text.startswith(COMMENT_MARKS)
        return "skip" if not text or text.startswith(COMMENT_MARKS) else "error"

    names = [str(place) for place in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=quotes > 0, invalid_row_handler=skip_or_stop
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    rest.columns = [trimmed(pd.Series(column, dtype="str")) for column in table.columns]
    return rest


def _read_irregular(name: str, body: memoryview, separator: str, width: int, start: int) -> _Rest:
    """The careful way, for rows of different lengths and for stray quotes."""
    rest = _Rest()
    text = str(body, "utf-8")
    # A quote that is still open swallows this mark, which is how it is noticed.
    lines = io.StringIO(f"{text}\n\0", newline="")

    def fitted() -> Iterator[list[str]]:
        line = start + 1
        try:
            for end, row in _numbered_rows(lines, separator):
                spans_lines = start + end > line
                if spans_lines and (len(row) < width or lines.tell() > len(text) + 1):
                    raise csv.Error
                if row and _is_comment(row, width):
                    rest.comments += 1
                elif any(row):
                    if len(row) < width:
                        rest.short_lines.append(line)
                    elif any(row[width:]):
                        rest.long_lines.append(line)
                    yield row[:width] + [""] * (width - len(row))
                line = start + end + 1
        except csv.Error:
            raise FairGraphError(
                f"Line {line:,} of '{name}' opens a quotation mark that is never closed. "
                "Close it or remove it."
            ) from None

    rows = fitted()
    pieces: list[list[pa.Array]] = [[] for _ in range(width)]
    while batch := list(islice(rows, 100_000)):
        for piece, cells in zip(pieces, zip(*batch, strict=True), strict=True):
            piece.append(pa.array(cells, pa.large_string()))
    rest.columns = [
        trimmed(pd.Series(pa.chunked_array(piece, pa.large_string()), dtype="str"))
        for piece in pieces
    ]
    return rest
