"""`fairgraph evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import fairgraph_core as fg
from fairgraph_core._utils.progress import Progress
from fairgraph_core.cli import flags, shared, terminal
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.reporting.output.formats import SCORES
from fairgraph_core.review.saving.container import SUFFIX


@flags.with_flags(flags.policy_flags(), flags.load_flags())
def evaluate(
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
    score_id: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column of ids in --scores.")
    ] = None,
    edges: shared.Edges = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for the saved run and its report.")
    ] = None,
    fail_unless_met: shared.FailUnlessMet = False,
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
    run_output.check_gate(fail_unless_met, policy)
    if out is not None:
        bundle.check_destination(out, "csv", inputs, SCORES)
    with terminal.progress_bar() as progress:
        graph = _load_people(source, edges, given, progress)
        by_model = read_scores(graph, scores, *flags.typed_text([score_column or [], score_id]))
        run = fg.Run(graph, None, fg.evaluate(graph, by_model, policy=policy))
        written = [] if out is None else bundle.write_bundle(run, out, inputs=inputs)
    return run_output.finish(run, as_json, out, written, fail_unless_met)


def _load_people(
    source: str, edges: Path | None, given: flags.Given, progress: Progress | None
) -> AttributedGraph:
    """The graph that the other commands would load, or else a table of people without edges."""
    from fairgraph_core.datasets.loading import read_source

    try:
        return shared.load_source(source, edges, given, progress)
    except FairGraphError:
        if edges or source.lower().endswith(SUFFIX) or not shared.existing(source):
            raise
        options = {k: v for k, v in flags.load_options(given).items() if k != "features"}
        if read_source(source, options=LoadOptions().updated(**options)).edges is not None:
            raise
    no_edges: Any = []
    return shared.load_source(source, no_edges, given, progress)
