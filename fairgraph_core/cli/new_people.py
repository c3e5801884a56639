"""The arguments with which `score` and `apply` take new people."""

from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import typer

from fairgraph_core.errors import FairGraphError

RunFile = Annotated[
    Path, typer.Argument(metavar="RUN_FILE", help="A saved run, such as run.fairgraph.")
]
Nodes = Annotated[
    Path, typer.Argument(metavar="NODES", help="The new people, with the original columns.")
]
Edges = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Their edges, to old people or each other.")
]
After = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="An earlier batch that they may link to. Repeatable."),
]
AfterEdges = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="The edges of each earlier batch.")
]


def earlier(nodes: list[Path] | None, edges: list[Path] | None) -> list[tuple[Path, Path | None]]:
    if edges and len(edges) != len(nodes or ()):
        raise FairGraphError("Give one --after-edges for each --after, in the same order, or none.")
    return list(zip_longest(nodes or (), edges or ()))
