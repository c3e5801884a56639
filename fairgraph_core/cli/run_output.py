"""What `fairgraph debias` prints about a run, as text or as JSON."""

from typing import Any

from fairgraph_core.bias.audit import Audit
from fairgraph_core.cli import shared, terminal
from fairgraph_core.evaluation.protocol import model_name
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.measures import METRICS
from fairgraph_core.mitigation.result import Result
from fairgraph_core.reporting.summary import summarise
from fairgraph_core.reporting.words import distance
from fairgraph_core.run import Run
from fairgraph_core.wording.figures import points


def run_json(run: Run) -> dict[str, Any]:
    result, comparison = run.result, run.comparison
    return shared.graph_json(run.graph) | {
        "summary": summarise(run).headline,
        "method": result.method.key,
        "settings": run.settings["method"],
        "seed": result.seed,
        "before": {"verdict": result.before.verdict, **_biases(result.before)},
        "after": {"verdict": result.after.verdict, **_biases(result.after)},
        "masked": result.masked,
        "repaired": result.repaired,
        "added_edges": len(result.added_pairs),
        "removed_edges": len(result.removed_pairs),
        "attributes": shared.records(result.attributes),
        "notes": list(result.notes),
        "comparison": comparison and shared.records(comparison.table),
        "changes": comparison and shared.records(comparison.changes),
        "warnings": comparison.warnings if comparison else [],
    }


def show_run(run: Run) -> None:
    shared.show_graph(run.graph)
    summary = summarise(run)
    for title, sentences in summary.parts.items():
        terminal.section(title, sentences)
    if run.result.notes:
        terminal.section("Notes from the method", run.result.notes)
    _show_bias(run.result)
    if run.comparison is not None:
        _show_models(run.comparison)
    terminal.say()
    terminal.say(summary.headline, "bold")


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
    terminal.section("Models, in percent")
    terminal.table(
        ["Model", *(METRICS[metric] for metric in shown)],
        (
            [model_name(row["variant"], row["backbone"]), *map(points, row[shown])]
            for _, row in comparison.table.iterrows()
        ),
    )
