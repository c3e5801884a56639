"""A run's findings as every page shows them."""

from functools import partial

import streamlit as st

from fairgraph_core.graph import BINARY
from fairgraph_core.metrics.changes import BETTER, COLLAPSED, MIXED, WORSE
from fairgraph_core.metrics.policy import MET, MISSED, UNCLEAR
from fairgraph_core.reporting import charts, model_tables
from fairgraph_core.reporting.report import render_part
from fairgraph_core.reporting.summary import Summary, summarise
from fairgraph_core.run import Run
from fairgraph_core.selection.search.found import Search
from fairgraph_core.ui import navigation
from fairgraph_core.ui.state import tasks
from fairgraph_core.ui.state.held import TARGET, HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.visitors import current_workspace
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.text import plain
from fairgraph_core.wording.figures import limit_in_words, printer
from fairgraph_core.wording.names import LEADING, MEASURE_NAMES, SERVINGS

_BADGES = {BETTER: "green", MET: "green", MIXED: "orange", UNCLEAR: "orange"}
_BADGES |= dict.fromkeys([WORSE, COLLAPSED, MISSED], "red")


def summary_of(run: Run) -> Summary:
    return current_workspace().remember(("summary", *_evidence(run)), partial(summarise, run))


def header(page: str, held: HeldRun, run: Run) -> None:
    """Open a page on a run's name and headline."""
    summary = summary_of(run)
    layout.header(f"{page} · Run {held.name}", summary.title, summary.lead)


def show(part: str, run: Run) -> None:
    """A part of the decision's page, just as the report has it."""
    render = partial(render_part, part, run, summary_of(run))
    st.html(current_workspace().remember((part, *_evidence(run)), render))


def show_key_figures(summary: Summary) -> None:
    """A card for each model that the headline is about, with the verdict that it counted."""
    grid = st.grid(min(len(summary.effects), 3), min_column_width=220)
    for each in sorted(summary.effects, key=lambda of: of.comparison.backbones.index(of.backbone)):
        names, (gap, *others) = LEADING[each.board.task], each.metrics
        name = MEASURE_NAMES[each.policy.measure] if each.policy else names[gap]
        word = each.judged.verdict if each.policy else each.outcome if each.changes else ""
        figures = [
            f"{names[of].removeprefix('the ')} "
            + " → ".join(printer(each.board.task, of)(row[of]) for row in each.rows)
            for of in others
        ]
        with grid.container(border=True, gap=None):
            badge = word and f":{_BADGES.get(word, 'gray')}-badge[{word}]"
            value = " → ".join(map(each.shown, each.gaps))
            st.metric(f"**{plain(each.name)}** {badge}", f"{name.removeprefix('the ')} {value}")
            layout.note("Set aside: " * bool(each.board.population) + " · ".join(figures))


def offer_target(study: Study, held: HeldRun, key: str = "next") -> None:
    """The way to a model that meets a target, in one click, or to another target."""
    run, busy = held.run, study.busy(tasks.SEARCHING)
    if run.graph.labels is None or run.graph.task != BINARY:
        return
    with layout.row():
        if run.search is None:
            policy = (run.checked and run.checked.policy) or study.policy
            limit = (
                f"{'a ratio of' if policy.is_ratio else 'a gap within'} {limit_in_words(policy)}"
            )
            about = f"Finds the most accurate model for {SERVINGS[policy.serve]}, and keeps it."
            if st.button(f"Search for {limit}", help=about, disabled=busy, key=f"search-{key}"):
                activity.follow(tasks.search(study, policy))
        if st.button("Set another target", key=f"target-{key}"):
            study.turn_to(TARGET)
            navigation.go_to("debias")


def show_groups(summary: Summary) -> None:
    for place, (title, table) in enumerate(model_tables.by_group_for(summary.effects), start=1):
        st.markdown(f"**{plain(title)}**")
        layout.table(table, download=f"groups-{place}")
    if summary.effects[0].board.is_binary:
        layout.note(model_tables.BY_GROUP_EXPLAINED)


def show_trials(found: Search) -> None:
    if len(found.table) > 1:
        with layout.fold("What else was tried"):
            layout.note("As measured before the check, so the figures differ from the verdict's.")
            layout.draw(charts.trials, found)
            layout.table(model_tables.alternatives(found), download="best-trials")
            layout.offer_table(found.table, "trials", "Download every trial")
            if found.options is not None:
                layout.offer_table(found.options, "options", "Download the options")


def _evidence(run: Run) -> tuple[object, ...]:
    return run.result, run.comparison, run.search, run.explanations, *run.second_columns
