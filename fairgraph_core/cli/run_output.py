"""What the commands print about a run, as text or as JSON."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from fairgraph_core._utils.words import join_words
from fairgraph_core.bias.audit import Audit
from fairgraph_core.cli import shared, terminal
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.measures import METRICS
from fairgraph_core.metrics.policy import MET, MISSED, Policy
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.protocol import model_name
from fairgraph_core.reporting import model_tables
from fairgraph_core.reporting.summary import Summary, summarise
from fairgraph_core.reporting.words import distance
from fairgraph_core.run import Run
from fairgraph_core.wording.figures import points
from fairgraph_core.wording.findings import NEXT, NO_CERTIFICATE
from fairgraph_core.wording.names import SERVINGS

TARGET_MISSED = 1


def check_gate(fail_unless_met: bool, policy: Policy | None) -> None:
    if fail_unless_met and policy is None:
        raise FairGraphError("--fail-unless-met needs a policy. Add one, such as --limit 0.03.")


def exit_status(verdict: str | None, fail_unless_met: bool) -> int:
    fails = verdict != MET if fail_unless_met else verdict == MISSED
    return TARGET_MISSED if fails else 0


def finish(
    run: Run, as_json: bool, out: Path | None, written: list[str], fail_unless_met: bool
) -> int:
    """Print a run and the files that were written, and give the exit status."""
    summary = summarise(run)
    if as_json:
        terminal.print_json(_as_json(run, summary) | files_json(out, written))
    else:
        _show(run, summary)
        show_files(out, written)
    return exit_status(run.verdict, fail_unless_met)


def files_json(out: Path | None, written: list[str]) -> dict[str, Any]:
    return {"files": [str(out / name) for name in written] if out else []}


def show_files(out: Path | None, written: list[str]) -> None:
    if written:
        terminal.say()
        terminal.say(f"Wrote {join_words(written)} to {out}")


def _as_json(run: Run, summary: Summary) -> dict[str, Any]:
    comparison, options = run.comparison, run.search and run.search.options
    check = summary.effects[0].board if run.verdict else None
    found = shared.graph_json(run.graph) | {"summary": summary.headline}
    if (result := run.result) is not None:
        found |= {
            "method": result.method.key,
            "settings": run.settings["method"],
            "seed": result.seed,
            "before": {"verdict": result.before.verdict, **_biases(result.before)},
            "after": {"verdict": result.after.verdict, **_biases(result.after)},
            "masked": result.masked,
            "repaired": result.repaired,
            "added_edges": len(result.added_edges),
            "removed_edges": len(result.removed_edges),
            "needs_group": result.needs_group,
            "attributes": shared.records(result.attributes),
            "notes": list(result.notes),
        }
    return found | {
        "comparison": comparison and shared.records(comparison.table),
        "changes": comparison and shared.records(comparison.changes),
        "rates": comparison and shared.records(comparison.rates),
        "warnings": comparison.warnings if comparison else [],
        "policy": check and check.policy and asdict(check.policy),
        "verdict": run.verdict,
        "judgements": check and shared.records(check.judgements),
        "recommendation": run.recommendation,
        "options": None if options is None else shared.records(options),
        "trials": run.search and shared.records(run.search.table),
    }


def _show(run: Run, summary: Summary) -> None:
    shared.show_graph(run.graph)
    if run.comparison is not None and run.comparison.remarks:
        terminal.section("Notes on the models", run.comparison.remarks)
    for title, sentences in summary.parts.items():
        terminal.section(title, sentences)
    if run.result is not None:
        if run.result.notes:
            terminal.section("Notes from the method", run.result.notes)
        _show_bias(run.result)
    if run.comparison is not None and not run.comparison.is_binary:
        show_table("Models, with 95% intervals", model_tables.leading_figures(run.comparison))
    elif run.comparison is not None:
        for serve in run.comparison.serves:
            _show_models(run.comparison.as_served(serve))
    for title, table in model_tables.by_group_for(summary.effects):
        show_table(f"Group by group: {title}", table)
    if summary.effect and not (options := model_tables.options(run, summary.effect)).empty:
        show_table("The options", options)
        terminal.say(model_tables.options_explained(options, summary.effect))
    if run.search is not None and len(run.search.table) > 1:
        show_table("The best trial of each kind", model_tables.alternatives(run.search), names=3)
    terminal.section(NEXT, [summary.next_step, NO_CERTIFICATE])
    terminal.say()
    terminal.say(f"{summary.title} {summary.lead}".strip(), "bold")


def show_table(title: str, table: pd.DataFrame, names: int = 1) -> None:
    terminal.section(title)
    terminal.table(list(table), table.to_numpy().tolist(), names)


def _show_bias(result: Result) -> None:
    audits = {"Before": result.before, "After": result.after}
    terminal.section("Bias in the data")
    terminal.table(
        ["Graph", "Verdict", "Attribute bias", "Structural bias"],
        (
            [when, each.verdict, *(distance(bias, each) for bias in _biases(each).values())]
            for when, each in audits.items()
        ),
        names=2,
    )


def _biases(audit: Audit) -> dict[str, float]:
    return {"attribute_bias": audit.attribute_bias, "structural_bias": audit.structural_bias}


def _show_models(comparison: Comparison) -> None:
    shown = ["auc", "f1", "delta_sp", "delta_eo", "share_positive"]
    whom = "the people set aside" if comparison.population else SERVINGS[comparison.serve]
    terminal.section(f"Models, in percent, for {whom}")
    terminal.table(
        ["Model", *(METRICS[metric] for metric in shown)],
        (
            [model_name(row["variant"], row["backbone"]), *map(points, row[shown])]
            for _, row in comparison.table.iterrows()
        ),
    )
