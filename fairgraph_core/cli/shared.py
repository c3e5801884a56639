"""The arguments that several commands take, and the graph that they name."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

import fairgraph_core as fg
from fairgraph_core._utils.progress import Progress
from fairgraph_core.cli import flags, terminal
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.mitigation.methods import METHODS
from fairgraph_core.reporting.output.formats import FORMATS
from fairgraph_core.review.saving.container import SUFFIX

Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help="A dataset's name such as lending, a graph file, a node table, or a saved run.",
    ),
]
Edges = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The edge table.", rich_help_panel=flags.READING),
]
Seed = Annotated[int, typer.Option(metavar="NUMBER", help="The same seed gives the same output.")]
AsJson = Annotated[
    bool,
    typer.Option("--json", metavar=flags.SWITCH, help="Print one JSON object in place of text."),
]
FailUnlessMet = Annotated[
    bool,
    typer.Option(
        "--fail-unless-met", metavar=flags.SWITCH, help="Exit with 1 on 'unclear' too.",
        rich_help_panel="The policy",
    ),
]  # fmt: skip
MethodKey = Annotated[str, typer.Option("--method", metavar="NAME", help=", ".join(METHODS))]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")]
Format = Annotated[str, typer.Option(metavar="NAME", help=", ".join(FORMATS))]
Keep = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="An attribute that must stay unchanged. Repeatable."),
]
Mask = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="An attribute that must be left out. Repeatable."),
]
Device = Annotated[
    str, typer.Option(metavar="NAME", help="auto (CUDA for a large graph), cpu, cuda or cuda:N.")
]


def load_source(
    source: str, edges: Path | None, given: flags.Given, progress: Progress | None
) -> AttributedGraph:
    options = flags.load_options(given)
    destination = options.pop("save_schema", None)
    inputs = existing(source, edges, options.get("features"))
    if existing(destination) and any(Path(destination).samefile(each) for each in inputs):
        raise FairGraphError(f"'{destination}' is an input. Give --save-schema another name.")
    graph = _load(source, edges, options, progress)
    if destination:
        graph.schema.save(destination)
    return graph


def _load(
    source: str, edges: Path | None, options: dict[str, Any], progress: Progress | None
) -> AttributedGraph:
    if not source.lower().endswith(SUFFIX):
        graph = fg.load(source, edges=edges, progress=progress, **options)
        # Loading notes only the files' names. The command that repeats it needs the typed paths.
        files = flags.typed_text([source, "--edges", str(edges)] if edges else [source])
        for name in ("features", "schema"):
            files += [flags.flag(name), options.pop(name)] if name in options else []
        return replace(graph, source=(*files, *LoadOptions(**options).arguments()))
    if options or edges:
        raise FairGraphError(
            "A saved run holds its graph with the columns' roles already set. Leave out "
            f"{flags.flag(next(iter(options), 'edges'))}, or give the original files."
        )
    return fg.Run.open(source).graph


def existing(*paths: str | Path | None) -> list[str | Path]:
    """The inputs that are files or folders, which no output may replace."""
    return [path for path in paths if path and Path(path).exists()]


def check_device(name: str) -> None:
    """Refuse a device that is not there before the work, and not after it."""
    if name not in ("auto", "cpu"):
        from fairgraph_core._utils.devices import resolve_device

        resolve_device(name, node_count=0)


def graph_json(graph: AttributedGraph) -> dict[str, Any]:
    return {
        "nodes": graph.node_count,
        "edges": graph.link_count,
        "groups": graph.group_sizes,
        "schema": graph.schema.to_dict(),
        "notices": [str(notice) for notice in graph.notices],
    }


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows for JSON, with null where a figure is not defined."""
    return json.loads(table.to_json(orient="records", double_precision=15))


def show_graph(graph: AttributedGraph) -> None:
    terminal.say(
        f"{graph.name}: {graph.node_count:,} nodes, {graph.link_count:,} edges, "
        f"{graph.attributes.shape[1]:,} attributes",
        "bold",
    )
    sizes = ", ".join(f"{name} ({size:,})" for name, size in graph.group_sizes.items())
    terminal.say(f"Groups by '{graph.groups.name}': {sizes}")
    facts = graph.schema.facts() | graph.schema.column_facts()
    terminal.section("What was read", (f"{title}: {text}" for title, text in facts.items()))
    if graph.notices:
        terminal.section("Notices", graph.notices)
