"""The commands that start from a saved run: `fairgraph score`, `apply` and `report`."""

from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import typer

from fairgraph_core.cli import run_output, shared, terminal
from fairgraph_core.errors import FairGraphError
from fairgraph_core.reporting import model_tables
from fairgraph_core.reporting.output import bundle
from fairgraph_core.reporting.output.formats import DECISIONS, NEW_PEOPLE, REPORT
from fairgraph_core.reporting.output.outputs import decision_files, newcomer_files
from fairgraph_core.review import scoring
from fairgraph_core.run import Run
from fairgraph_core.wording.monitoring import decided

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


def score(
    run_file: RunFile,
    nodes: Nodes,
    out: shared.Out,
    edges: Edges = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Hold each batch, such as a month, to the policy."),
    ] = None,
    after: After = None,
    after_edges: AfterEdges = None,
    fail_unless_met: shared.FailUnlessMet = False,
    as_json: shared.AsJson = False,
) -> int:
    earlier = _earlier_batches(after, after_edges)
    inputs = shared.existing(run_file, nodes, edges, *after or (), *after_edges or ())
    bundle.check_destination(out, "csv", inputs, DECISIONS)
    scored = scoring.score(Run.open(run_file), nodes, edges, by, earlier)
    if (watch := scored.watch) is None and fail_unless_met:
        raise FairGraphError(
            "--fail-unless-met needs a verdict, and so a run with a policy and the people's groups."
        )
    written = bundle.write_folder(decision_files(scored), DECISIONS, out, inputs)
    if as_json:
        found = {
            "people": len(scored.decisions),
            "needs_group": scored.model.needs_group,
            "verdict": watch and watch.verdict,
            "summary": watch and watch.headline,
            "batches": watch and shared.records(watch.table),
            "notices": list(map(str, scored.notices)),
        }
        terminal.print_json(found | run_output.files_json(out, written))
    else:
        terminal.say(decided(scored.decisions), "bold")
        if scored.notices:
            terminal.section("Notices", scored.notices)
        if watch is not None:
            run_output.show_table("Against the policy", model_tables.batches(watch))
            terminal.say(watch.headline, "bold")
        run_output.show_files(out, written)
    is_asked = by is not None or fail_unless_met
    return run_output.exit_status(watch.verdict if watch and is_asked else None, fail_unless_met)


def apply(
    run_file: RunFile,
    nodes: Nodes,
    out: shared.Out,
    edges: Edges = None,
    after: After = None,
    after_edges: AfterEdges = None,
    format: shared.Format = "csv",
    as_json: shared.AsJson = False,
) -> None:
    earlier = _earlier_batches(after, after_edges)
    inputs = shared.existing(run_file, nodes, edges, *after or (), *after_edges or ())
    bundle.check_destination(out, format, inputs, NEW_PEOPLE)
    run = Run.open(run_file)
    result, grown = run.debiased, run.apply(nodes, edges, after=earlier)
    written = bundle.write_folder(newcomer_files(result, grown, format), NEW_PEOPLE, out, inputs)
    count = grown.node_count - result.graph.node_count
    if as_json:
        found = {"newcomers": count, "needs_group": result.needs_group}
        found |= {"drifted": any(notice.kind == "drift" for notice in grown.notices)}
        terminal.print_json(shared.graph_json(grown) | found | run_output.files_json(out, written))
        return
    terminal.say(f"New people: {count:,}. {result.group_need}", "bold")
    terminal.section("What was done", grown.notices or ["Nothing of theirs needed a change."])
    run_output.show_files(out, written)


def report(
    run_file: RunFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write it.")] = Path(REPORT),
) -> None:
    run = Run.open(run_file)
    if out.is_dir():
        raise FairGraphError(f"'{out}' is a folder. Name a file, such as '{out / REPORT}'.")
    if out.exists() and out.stat().st_size and out.suffix.lower() not in (".html", ".htm"):
        raise FairGraphError(
            f"'{out}' exists and is not an HTML file, so it is left alone. Choose another --out."
        )
    if out.exists() and out.samefile(run_file):
        raise FairGraphError(f"'{out}' is the saved run itself. Choose another --out.")
    run.report(out)
    terminal.say(f"Wrote {out}")


def _earlier_batches(
    nodes: list[Path] | None, edges: list[Path] | None
) -> list[tuple[Path, Path | None]]:
    if edges and len(edges) != len(nodes or ()):
        raise FairGraphError("Give one --after-edges for each --after, in the same order, or none.")
    return list(zip_longest(nodes or (), edges or ()))
