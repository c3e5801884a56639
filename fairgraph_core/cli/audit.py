"""`fairgraph audit`."""

from typing import Annotated, Any

import typer

import fairgraph_core as fg
from fairgraph_core._utils.progress import portion
from fairgraph_core._utils.settings import checked_seed
from fairgraph_core._utils.words import quote_all
from fairgraph_core.cli import flags, shared, terminal
from fairgraph_core.errors import FairGraphError
from fairgraph_core.reporting.words import distance

TOO_BIASED = 1
_KINDS = ("attribute", "structural")
_HIDDEN = ("hidden_in", "hidden_bias", "hidden_floor", "close")
_MOST_ROWS = 30


@flags.with_flags(flags.load_flags(), flags.audit_flags())
def audit(
    source: shared.Source,
    edges: shared.Edges = None,
    fail_above: Annotated[
        float | None,
        typer.Option(metavar="SIZE", help="Exit 1 if bias is found, and is above this size."),
    ] = None,
    seed: shared.Seed = 0,
    as_json: shared.AsJson = False,
    **given: Any,
) -> int:
    settings, seed = flags.audit_settings(given), checked_seed(seed)
    if fail_above is not None and not fail_above >= 0:
        raise FairGraphError(f"--fail-above must be a number from 0, not '{fail_above:g}'.")
    with terminal.progress_bar() as progress:
        graph = shared.load_source(source, edges, given, portion(progress, 0.0, 0.3))
        found = fg.audit(graph, settings, seed=seed, progress=portion(progress, 0.3, 1.0))
    if as_json:
        terminal.print_json(shared.graph_json(graph) | _as_json(found))
    else:
        shared.show_graph(graph)
        _show(found)
    return 0 if fail_above is None else _judge(found, fail_above)


def _as_json(audit: "fg.Audit") -> dict[str, Any]:
    figures = [f"{kind}_{figure}" for kind in _KINDS for figure in ("bias", "floor")]
    flagged = [f"{kind}_flagged" for kind in _KINDS]
    return {
        "verdict": audit.verdict,
        "close_call": audit.close_call,
        "headline": audit.headline,
        "evidence": dict(audit.evidence),
        **{name: getattr(audit, name) for name in (*figures, "size")},
        "attributes": shared.records(audit.attributes[["name", *figures, *flagged, *_HIDDEN]]),
        "pairs": shared.records(audit.pairs[["first", "second", *figures, *flagged]]),
        "groups_measured": shared.records(audit.groups),
        "segregation": audit.segregation,
        "findings": [finding.text for finding in audit.findings],
    }


def _show(audit: "fg.Audit") -> None:
    def cells(row: Any) -> list[str]:
        found = []
        for kind in _KINDS:
            mark = "* " if getattr(row, f"{kind}_flagged") else ""
            found.append(mark + distance(getattr(row, f"{kind}_bias"), audit))
            found.append(distance(getattr(row, f"{kind}_floor"), audit))
        if row.hidden_in:
            found[0] += f" ({row.hidden_in}: {distance(row.hidden_bias, audit)})"
        return found

    terminal.say()
    shown = audit.attributes.head(_MOST_ROWS)
    terminal.table(
        ["Attribute", "Attribute bias", "Noise floor", "Structural bias", "Noise floor"],
        ([row.name, *cells(row)] for row in shown.itertuples()),
    )
    rest = len(audit.attributes) - len(shown)
    terminal.say("* above what chance gives." + f" --json has {rest:,} more rows." * (rest > 0))
    terminal.section("Findings", audit.findings)
    overall = (_overall(audit, kind) for kind in _KINDS)
    terminal.section(f"Verdict: {audit.verdict}", [audit.headline, *audit.reasons, *overall])


def _overall(audit: "fg.Audit", kind: str) -> str:
    bias, floor = (distance(getattr(audit, f"{kind}_{each}"), audit) for each in ("bias", "floor"))
    pair = quote_all(getattr(audit, f"{kind}_pair"))
    return f"{kind.title()} bias is {bias} between {pair}, and its noise floor is {floor}."


def _judge(audit: "fg.Audit", limit: float) -> int:
    for kind in _KINDS:
        flagged = audit.pairs.loc[audit.pairs[f"{kind}_flagged"], f"{kind}_bias"]
        if (flagged > limit).any():
            terminal.complain(
                f"{kind.title()} bias is {flagged.max():.4g}, above both {limit:g} and its noise "
                "floor."
            )
            return TOO_BIASED
    if audit.verdict != "none" and audit.size > limit:
        terminal.complain(f"The bias is {audit.size:.4g}, above {limit:g}. {audit.reasons[0]}")
        return TOO_BIASED
    return 0
