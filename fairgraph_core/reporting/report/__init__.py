"""The report: one HTML page of aggregates, with no script and nothing to fetch."""

from collections.abc import Iterable
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from fairgraph_core.reporting import command
from fairgraph_core.reporting import words as wording
from fairgraph_core.reporting.characters import visible
from fairgraph_core.reporting.charts import style
from fairgraph_core.reporting.checks import restoring_effects, second_column_effect
from fairgraph_core.reporting.report import decision, distributions, models, privacy, tables
from fairgraph_core.reporting.summary import summarise
from fairgraph_core.review import history
from fairgraph_core.review.record import Record


def check_reportable(run: Record) -> None:
    audits = [each.before for each in (run.result, *run.second_columns) if each is not None]
    privacy.check_measured_sizes(size for audit in audits for size in audit.groups["nodes"])


def render_report(run: Record) -> str:
    check_reportable(run)
    result, summary = run.result, summarise(run)
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_controls,
    )
    small_groups = [name for name, size in run.graph.group_sizes.items() if privacy.is_few(size)]
    environment.filters |= {
        "screened": partial(privacy.screened, small_groups=small_groups),
        "showable": partial(_showable, run=run),
        "count_of_people": privacy.count,
        "distance": lambda value: wording.distance(value, run.debiased.before),
    }
    return environment.get_template("report.html").render(
        run=run,
        graph=run.graph,
        result=result,
        audit=result and result.before,
        summary=summary,
        decision=decision.FirstPage(run, summary.brief),
        thin_attributes=_thin_attributes(run),
        tables=tables.Tables(run),
        distributions=result and distributions.most_telling(result),
        models=run.comparison and models.Models(run.comparison, run.variant),
        restoring=restoring_effects(run),
        second_columns=[second_column_effect(run, each) for each in run.second_columns],
        command=command.reproducing_command(run),
        caveats=list(command.command_caveats(run)),
        style=style,
        wording=wording,
        history=history,
    )


def _without_controls(value: object) -> object:
    """Markup is a macro's output, whose own values have been through here."""
    return value if hasattr(value, "__html__") else visible(str(value), spared="\n\r\t")


def _thin_attributes(run: Record) -> list[str]:
    """The attributes for which only a few people have a value."""
    return [name for name, count in run.graph.attributes.count().items() if privacy.is_few(count)]


def _showable(sentences: Iterable[object], run: Record) -> list[object]:
    """The sentences that give no figure on a few people's values, or on a few true positives."""
    thin = [f"'{name}'" for name in _thin_attributes(run)]
    findings = [finding.text for finding in run.result.before.findings] if run.result else []
    withheld = [text for text in findings if any(name in text for name in thin)]
    if any(map(privacy.hides_outcomes, (run.comparison, run.checked))):
        withheld += ["ΔEO", "mean error", "odds gap", "true rates", "recorded outcomes differ"]
    return [each for each in sentences if not any(text in str(each) for text in withheld)]
