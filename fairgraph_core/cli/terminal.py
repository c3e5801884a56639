"""Printing. All text goes through `plain`, so that users' names cannot steer a terminal."""

import codecs
import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars
from rich.table import Column, Table
from rich.text import Text

from fairgraph_core._utils.progress import Progress, Step
from fairgraph_core.reporting.characters import escaped, visible

READER_LEFT = 141
"""The exit status when a pipe is closed early. Rich's own, 1, would read as "too biased"."""

_SPELL_OUT = "fairgraph-spell-out"
_SPELLINGS = {
    "Δ": "d", "α": "alpha", "β": "beta", "θ": "theta", "λ": "lambda", "μ": "mu", "₁": "1",
    "₂": "2", "₃": "3", "₄": "4", "−": "-", "–": "-", "…": "...", "×": "x", "≥": ">=", "≤": "<=",
}  # fmt: skip
_WIDEST = 110


def prepare_streams() -> None:
    """Where the terminal's encoding lacks a character, spell it out in place of failing."""
    codecs.register_error(_SPELL_OUT, _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_SPELL_OUT)


def plain(text: object, style: str = "") -> Text:
    r"""Text that is shown as it is, with control characters as escapes.

    >>> print(plain("[red]\x1b[2J"))
    [red]\x1b[2J
    """
    shown = visible(str(text))
    encoding = sys.stdout.encoding or "utf-8"
    try:
        shown.encode(encoding)
    except UnicodeEncodeError:  # Spelt out before it is laid out, so that columns line up.
        shown = shown.encode(encoding, _SPELL_OUT).decode(encoding)
    return Text(shown, style)


def say(text: object = "", style: str = "") -> None:
    console = _console()
    console.print(plain(text, style), soft_wrap=not console.is_terminal)


def say_unwrapped(text: object) -> None:
    """Print a line that is meant to be copied."""
    _console().print(plain(text), soft_wrap=True)


def complain(text: object) -> None:
    _console(stderr=True).print(plain(text, "red"), soft_wrap=True)


def section(title: str, lines: Iterable[object] = ()) -> None:
    say()
    say(title, "bold")
    for line in lines:
        console = _console()
        if console.is_terminal:
            indented = Table.grid(Column(width=2), Column(overflow="fold"))
            indented.add_row("-", plain(line))
            console.print(indented)
        else:
            say(f"- {line}")


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], names: int = 1) -> None:
    """Print a table whose first `names` columns are text, and the others figures."""
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, header in enumerate(headers):
        justify: Any = "left" if index < names else "right"
        drawn.add_column(plain(header), justify=justify, overflow="fold")
    for row in rows:
        drawn.add_row(*map(plain, row))
    _console().print(drawn)


def print_json(content: Mapping[str, Any]) -> None:
    """Strict JSON in ASCII, which survives any locale."""
    print(json.dumps(content, indent=2, allow_nan=False))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal. It goes once the work is done."""
    console = _console(stderr=True)
    columns = (
        BarColumn(bar_width=24),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Bars(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task("Starting", total=1.0)

        def show(step: Step) -> None:
            bars.update(task, completed=step.fraction, description=plain(step.message).plain)

        yield show


def drop_unwritten_output() -> None:
    """After a failed write, keep Python from trying it again, with a traceback, as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Console(Console):
    def on_broken_pipe(self) -> None:
        drop_unwritten_output()
        raise SystemExit(READER_LEFT)


def _console(stderr: bool = False) -> Console:
    console = _Console(stderr=stderr, highlight=False, emoji=False, markup=False)
    # In a file or a pipe nothing is folded, so that names can be searched for.
    console.width = min(console.width, _WIDEST) if console.is_terminal else 10_000
    return console


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_SPELLINGS.get(each) or escaped(each) for each in lacking), error.end
