"""`fairgraph report`."""

from pathlib import Path
from typing import Annotated

import typer

from fairgraph_core.cli import terminal
from fairgraph_core.errors import FairGraphError
from fairgraph_core.run import Run


def command(
    run_file: Annotated[
        Path, typer.Argument(metavar="RUN_FILE", help="A saved run, such as run.fairgraph.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write it.")] = Path(
        "report.html"
    ),
) -> None:
    run = Run.open(run_file)
    if out.is_dir():
        raise FairGraphError(f"'{out}' is a folder. Name a file, such as '{out / 'report.html'}'.")
    if out.exists() and out.stat().st_size and out.suffix.lower() not in (".html", ".htm"):
        raise FairGraphError(
            f"'{out}' exists and is not an HTML file, so it is left alone. Choose another --out."
        )
    if out.exists() and out.samefile(run_file):
        raise FairGraphError(f"'{out}' is the saved run itself. Choose another --out.")
    run.report(out)
    terminal.say(f"Wrote {out}")
