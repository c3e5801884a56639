"""A file of new people: scored by a run's model, or passed through its repair."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from fairgraph_core.graph import BINARY, AttributedGraph
from fairgraph_core.io import Upload, export
from fairgraph_core.model.fitted import Model
from fairgraph_core.reporting import charts, model_tables
from fairgraph_core.reporting.output.outputs import decisions_csv, newcomer_files
from fairgraph_core.review import scoring
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.widgets import activity, layout, verdict
from fairgraph_core.ui.widgets.downloads import file_name
from fairgraph_core.ui.widgets.text import plain
from fairgraph_core.wording import monitoring as words

REPAIRING, SCORING = "Repairing the new people", "Deciding for the new people"
_SLOT = "new people"
_PREVIEW_ROWS = 6


def offer_for_new_people(study: Study, held: HeldRun) -> None:
    run, key = held.run, f"newcomers-{study.number}-{held.number}"
    model, forget = run.model, partial(held.dismiss, _SLOT)
    if model is not None:
        need = words.group_need(model.needs_group, run.graph.groups.name)
        layout.section("Score new people", need)
    elif run.graph.labels is not None and run.graph.task == BINARY:
        layout.section(
            "Score new people",
            "This run holds no model to score them with. A search for a target keeps its model.",
        )
        verdict.offer_target(study, held, "for-new-people")
        layout.note(f"Or repair their data, for a model of your own. {run.debiased.group_need}")
    else:
        layout.section("Repair new people", run.debiased.group_need)
    grid = st.grid(2, min_column_width=300)
    with grid:
        label = "The new people, with the original columns"
        nodes = st.file_uploader(label, key=f"{key}-nodes", on_change=forget)
        label = "Their edges, if they have any"
        edges = st.file_uploader(label, key=f"{key}-edges", on_change=forget)
    new, theirs = (Upload(of.name, of.getvalue()) if of else None for of in (nodes, edges))
    busy = nodes is None or held.busy(_SLOT)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if model is not None:
            by = ""
            if run.graph.task == BINARY:
                by = st.text_input(
                    "Column of batches (optional)", placeholder="month", key=f"{key}-by", width=240,
                    help="Each batch is held against the limit, and checked for drift.",
                    on_change=forget,
                )  # fmt: skip
            if st.button("Score them", type="primary", disabled=busy):
                _start(held, SCORING, partial(scoring.score, run, new, theirs, by.strip() or None))
        if (model is None or model.needs_group) and st.button("Repair them", disabled=busy):
            _start(held, REPAIRING, partial(run.apply, new, theirs))
    if activity.show_job(_SLOT, of=held) or held.newcomers is None:
        return
    made_by, made = held.newcomers
    if made_by is not run.result or _is_stale(made, model):
        layout.note("The result has changed since the last batch, so upload it again.")
    elif isinstance(made, scoring.Scoring):
        _show_decisions(held, made)
    else:
        _show_repaired(held, made)


def _is_stale(made: AttributedGraph | scoring.Scoring, model: Model | None) -> bool:
    if not isinstance(made, scoring.Scoring):
        return False
    return model is None or (made.model.network, made.model.cutoff) != (model.network, model.cutoff)


def _show_decisions(held: HeldRun, scored: scoring.Scoring) -> None:
    watch = scored.watch
    st.markdown(
        f"**{plain(words.decided(scored.decisions))}** {plain(watch.headline if watch else '')}"
    )
    layout.warn_of(notice for notice in scored.notices if notice.warning)
    if watch is not None and len(watch.table) > 1:
        layout.draw(charts.batches, watch)
        layout.table(model_tables.batches(watch), download="batches")
    with st.expander("The first decisions, and how the file was read"):
        st.dataframe(scored.decisions.head(_PREVIEW_ROWS))
        layout.bullets(each for each in scored.notices if not each.warning)
    name = file_name(held.run, "decisions.csv")
    layout.download("Download the decisions", partial(decisions_csv, scored), name)


def _show_repaired(held: HeldRun, grown: AttributedGraph) -> None:
    layout.warn_of(notice for notice in grown.notices if notice.warning)
    layout.bullets(each for each in grown.notices if not each.warning)
    first = slice(held.run.graph.node_count, held.run.graph.node_count + _PREVIEW_ROWS)
    st.dataframe(grown.attributes[first].set_index(grown.ids[first]), placeholder="–")
    with layout.row():
        for format, name in {"csv": "CSV", "parquet": "Parquet"}.items():
            layout.download(
                f"The repaired people, as {name}", partial(_zipped, held, grown, format),
                file_name(held.run, f"newcomers-{format}.zip"),
            )  # fmt: skip


def _zipped(held: HeldRun, grown: AttributedGraph, format: str) -> bytes:
    return export.zip_bytes(newcomer_files(held.run.debiased, grown, format, with_old=False))


def _start(held: HeldRun, title: str, work: Callable[[], Any]) -> None:
    result, held.newcomers = held.run.debiased, None

    def done(made: AttributedGraph | scoring.Scoring) -> None:
        held.newcomers = result, made

    activity.follow(held.start(_SLOT, title, lambda _: work(), done, trains=False))
