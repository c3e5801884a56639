"""`fairgraph score`."""

from typing import Annotated

import typer

from fairgraph_core._utils.words import join_words
from fairgraph_core.cli import new_people, run_output, shared, terminal
from fairgraph_core.errors import FairGraphError
from fairgraph_core.reporting import model_tables
from fairgraph_core.reporting.output import bundle
from fairgraph_core.reporting.output.formats import DECISIONS
from fairgraph_core.reporting.output.outputs import decision_files
from fairgraph_core.review import scoring
from fairgraph_core.run import Run
from fairgraph_core.wording import monitoring as words


def command(
    run_file: new_people.RunFile,
    nodes: new_people.Nodes,
    out: shared.Out,
    edges: new_people.Edges = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Hold each batch, such as a month, to the policy."),
    ] = None,
    after: new_people.After = None,
    after_edges: new_people.AfterEdges = None,
    fail_unless_met: shared.FailUnlessMet = False,
    as_json: shared.AsJson = False,
) -> int:
    earlier = new_people.earlier(after, after_edges)
    inputs = shared.existing(run_file, nodes, edges, *after or (), *after_edges or ())
    bundle.check_destination(out, "csv", inputs, DECISIONS)
    scored = scoring.score(Run.open(run_file), nodes, edges, by, earlier)
    if (watch := scored.watch) is None and fail_unless_met:
        raise FairGraphError(
            "--fail-unless-met needs a verdict, and so a run with a policy and the people's groups."
        )
    written = bundle.write_folder(decision_files(scored), DECISIONS, out, inputs)
    if as_json:
        terminal.print_json(
            {
                "people": len(scored.decisions),
                "needs_group": scored.model.needs_group,
                "verdict": watch and watch.verdict,
                "summary": watch and watch.headline,
                "batches": watch and shared.records(watch.table),
                "notices": list(map(str, scored.notices)),
                "files": [str(out / name) for name in written],
            }
        )
    else:
        terminal.say(words.decided(scored.decisions), "bold")
        if scored.notices:
            terminal.section("Notices", scored.notices)
        if watch is not None:
            run_output.show_table("Against the policy", model_tables.batches(watch))
            terminal.say(watch.headline, "bold")
        terminal.say()
        terminal.say(f"Wrote {join_words(written)} to {out}")
    is_asked = by is not None or fail_unless_met
    return run_output.exit_status(watch.verdict if watch and is_asked else None, fail_unless_met)
