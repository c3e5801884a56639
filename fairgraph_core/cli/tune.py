"""`fairgraph tune`."""

from dataclasses import asdict
from typing import Any

import fairgraph_core as fg
from fairgraph_core._utils.progress import portion
from fairgraph_core.cli import flags, shared, terminal
from fairgraph_core.reporting.command import AUDIT_PREFIX, debias_command, flag


@flags.with_flags(flags.load_flags(), flags.method_flags(), flags.audit_flags(AUDIT_PREFIX))
def tune(
    source: shared.Source,
    edges: shared.Edges = None,
    method: shared.MethodKey = "edits",
    keep: shared.Keep = None,
    mask: shared.Mask = None,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    as_json: shared.AsJson = False,
    **given: Any,
) -> None:
    base = flags.chosen_method(method, given)
    shared.check_device(device)
    options = flags.debiasing_options(seed, keep, mask, given)
    with terminal.progress_bar() as progress:
        graph = shared.load_source(source, edges, given, portion(progress, 0.0, 0.05))
        rest = portion(progress, 0.05, 1)
        frontier = fg.tune(graph, base, **options, device=device, progress=rest)
    best = debias_command(graph.source or [source], frontier.best, **options)
    searched = [each.name for each in base.describe() if each.name in frontier.table]
    notes = [
        f"{flag(name)} was not held fixed: it is one of the settings that are searched."
        for name in searched
        if given[name] is not None
    ]
    if as_json:
        found = {"method": base.key, "seed": seed, "best": asdict(frontier.best), "command": best}
        trials = shared.records(frontier.table)
        terminal.print_json(shared.graph_json(graph) | found | {"trials": trials, "notes": notes})
        return
    shared.show_graph(graph)
    _show(frontier, searched, notes)
    terminal.section("To apply the recommended settings")
    terminal.say_unwrapped(best)


def _show(frontier: "fg.Frontier", searched: list[str], notes: list[str]) -> None:
    def cells(row: Any) -> list[str]:
        return [
            "recommended" if row.recommended else "",
            *(str(getattr(row, name)) for name in searched),
            *(f"{bias:.4f}" for bias in (row.attribute_bias, row.structural_bias)),
            *(f"{share:.1%}" for share in (row.edges_changed, row.values_changed)),
        ]

    shown = frontier.table[frontier.table["on_frontier"]]
    terminal.section(
        f"The frontier: {len(shown)} of {len(frontier.table)} trials",
        ["No other trial has less bias for as little change. Labels played no part.", *notes],
    )
    figures = ["Attribute bias", "Structural bias", "Edges changed", "Values changed"]
    terminal.table(["", *map(flag, searched), *figures], map(cells, shown.itertuples()))
