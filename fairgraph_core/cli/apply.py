"""`fairgraph apply`."""

from fairgraph_core._utils.words import join_words
from fairgraph_core.cli import new_people, shared, terminal
from fairgraph_core.reporting.output import bundle
from fairgraph_core.reporting.output.formats import NEW_PEOPLE
from fairgraph_core.reporting.output.outputs import newcomer_files
from fairgraph_core.run import Run


def command(
    run_file: new_people.RunFile,
    nodes: new_people.Nodes,
    out: shared.Out,
    edges: new_people.Edges = None,
    after: new_people.After = None,
    after_edges: new_people.AfterEdges = None,
    format: shared.Format = "csv",
    as_json: shared.AsJson = False,
) -> None:
    earlier = new_people.earlier(after, after_edges)
    inputs = shared.existing(run_file, nodes, edges, *after or (), *after_edges or ())
    bundle.check_destination(out, format, inputs, NEW_PEOPLE)
    run = Run.open(run_file)
    result, grown = run.debiased, run.apply(nodes, edges, after=earlier)
    written = bundle.write_folder(newcomer_files(result, grown, format), NEW_PEOPLE, out, inputs)
    count = grown.node_count - result.graph.node_count
    if as_json:
        found = {"newcomers": count, "needs_group": result.needs_group}
        found |= {"drifted": any(notice.kind == "drift" for notice in grown.notices)}
        files = [str(out / name) for name in written]
        terminal.print_json(shared.graph_json(grown) | found | {"files": files})
        return
    terminal.say(f"New people: {count:,}. {result.group_need}", "bold")
    terminal.section("What was done", grown.notices or ["Nothing of theirs needed a change."])
    terminal.say()
    terminal.say(f"Wrote {join_words(written)} to {out}")
