"""The report: one HTML page of aggregates, with no script and nothing to fetch."""

from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined

from fairgraph_core._utils.progress import Progress
from fairgraph_core.errors import FairGraphError
from fairgraph_core.reporting import command, model_tables
from fairgraph_core.reporting import words as wording
from fairgraph_core.reporting.characters import visible
from fairgraph_core.reporting.charts import style
from fairgraph_core.reporting.checks import restoring_effects, second_column_effect
from fairgraph_core.reporting.report import distributions, privacy, tables
from fairgraph_core.reporting.report.decision import Decision
from fairgraph_core.reporting.summary import APPENDIX, Summary, summarise
from fairgraph_core.review import history
from fairgraph_core.review.record import Record
from fairgraph_core.wording import explanations
from fairgraph_core.wording.findings import NO_CERTIFICATE, shortened

AnyRun = TypeVar("AnyRun", bound=Record)


def check_reportable(run: Record) -> None:
    audits = [each.before for each in (run.result, *run.second_columns) if each is not None]
    privacy.check_measured_sizes(size for audit in audits for size in audit.groups["nodes"])


def explained(run: AnyRun, progress: Progress | None = None) -> AnyRun:
    """The run with its gap explained, if it has models of a change and a gap to explain."""
    if run.explanations is None and run.result is not None and run.comparison is not None:
        with suppress(FairGraphError):
            return run.explained(progress)
    return run


def render_report(run: Record, explain: bool = True) -> str:
    """The app does not `explain` here, since its training takes turns."""
    check_reportable(run)
    run = explained(run) if explain else run
    result, summary = run.result, summarise(run)
    screen, check = privacy.Screen.of(run, summary.effects), run.checked or run.comparison
    small_groups = [name for name, size in run.graph.group_sizes.items() if privacy.is_few(size)]
    environment = _environment(
        screened=partial(privacy.screened, small_groups=small_groups),
        showable=screen.showable,
        count_of_people=privacy.count,
        distance=lambda value: wording.distance(value, run.debiased.before),
    )
    return environment.get_template("report.html").render(
        run=run,
        graph=run.graph,
        result=result,
        audit=result and result.before,
        decision=Decision(run, summary, screen),
        screen=screen,
        tables=tables.Tables(run),
        distributions=result and distributions.most_telling(result),
        models=check and tables.Models(run, check, summary.effects, screen),
        restoring=restoring_effects(run),
        second_columns=[second_column_effect(run, each) for each in run.second_columns],
        command=command.reproducing_command(run),
        caveats=list(command.command_caveats(run)),
    )


def render_part(part: str, run: Record, summary: Summary) -> str:
    """A macro of the decision's page, with its styles and nothing withheld, for the app."""
    macros = _unscreened().get_template("decision.html").module
    decision = Decision(run, summary, privacy.Screen())
    return str(macros.embedded(getattr(macros, part)(decision)))  # type: ignore[attr-defined]


@cache
def _unscreened() -> Environment:
    return _environment(screened=str, distance=str)


def _environment(**filters: Any) -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_controls,
    )
    environment.filters |= filters | {"shortened": shortened}
    environment.globals |= {"style": style, "wording": wording, "history": history}
    environment.globals |= {"model_tables": model_tables, "NO_CERTIFICATE": NO_CERTIFICATE}
    environment.globals |= {"explanations": explanations, "APPENDIX": APPENDIX}
    return environment


def _without_controls(value: object) -> object:
    """Markup is a macro's output, whose own values have been through here."""
    return value if hasattr(value, "__html__") else visible(str(value), spared="\n\r\t")
