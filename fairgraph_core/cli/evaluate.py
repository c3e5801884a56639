"""`fairgraph evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import fairgraph_core as fg
from fairgraph_core.cli import flags, shared, terminal
from fairgraph_core.errors import FairGraphError
from fairgraph_core.reporting.output.formats import SCORES


@flags.with_flags(flags.policy_flags(), flags.load_flags())
def command(
    source: shared.Source,
    scores: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A table of ids, with a column of scores for each model."
        ),
    ] = None,
    score_column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="A column of scores, in --scores or else in SOURCE. Repeatable."
        ),
    ] = None,
    edges: shared.Edges = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for the saved run and its report.")
    ] = None,
    as_json: shared.AsJson = False,
    **given: Any,
) -> int:
    from fairgraph_core.cli import run_output
    from fairgraph_core.io import read_scores
    from fairgraph_core.reporting.output import bundle

    if scores is None and not score_column:
        raise FairGraphError(
            "Give the scores: a file with --scores, or a column with --score-column."
        )
    policy, inputs = flags.policy(given), shared.existing(source, edges, scores)
    if out is not None:
        bundle.check_destination(out, "csv", inputs, SCORES)
    with terminal.progress_bar() as progress:
        graph = shared.load_source(source, edges, given, progress)
        by_model = read_scores(graph, scores, flags.typed_text(score_column or []))
        run = fg.Run(graph, None, fg.evaluate(graph, by_model, policy=policy))
        written = [] if out is None else bundle.write_bundle(run, out, inputs=inputs)
    return run_output.finish(run, as_json, out, written)
