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
from fairgraph_core.ui.widgets import activity, layout
from fairgraph_core.ui.widgets.text import plain
from fairgraph_core.wording import monitoring as words

REPAIRING, SCORING = "Repairing the new people", "Deciding for the new people"
_SLOT = "new people"
_PREVIEW_ROWS = 6


def offer_for_new_people(held: HeldRun) -> None:
    run, key = held.run, f"newcomers-{held.number}"
    if (model := run.model) is None:
        layout.section("Repair new people", f"{run.debiased.group_need} {scoring.NO_MODEL}")
    else:
        layout.section(
            "Score new people", words.group_need(model.needs_group, run.graph.groups.name)
        )
    people, links = st.columns(2)
    nodes = people.file_uploader("The new people, with the original columns", key=f"{key}-nodes")
    edges = links.file_uploader("Their edges, if they have any", key=f"{key}-edges")
    new, theirs = (Upload(of.name, of.getvalue()) if of else None for of in (nodes, edges))
    busy = nodes is None or held.busy(_SLOT)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if model is not None:
            by = ""
            if run.graph.task == BINARY:
                by = st.text_input(
                    "Column of batches (optional)", placeholder="month", key=f"{key}-by", width=240,
                    help="Each batch is held against the limit, and checked for drift.",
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
        _show_decisions(made)
    else:
        _show_repaired(held, made)


def _is_stale(made: AttributedGraph | scoring.Scoring, model: Model | None) -> bool:
    if not isinstance(made, scoring.Scoring):
        return False
    return model is None or (made.model.network, made.model.cutoff) != (model.network, model.cutoff)


def _show_decisions(scored: scoring.Scoring) -> None:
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
    st.download_button(
        "Download the decisions", partial(decisions_csv, scored), "decisions.csv", "text/csv",
        icon=":material/download:", on_click="ignore",
    )  # fmt: skip


def _show_repaired(held: HeldRun, grown: AttributedGraph) -> None:
    layout.warn_of(notice for notice in grown.notices if notice.warning)
    layout.bullets(each for each in grown.notices if not each.warning)
    first = slice(held.run.graph.node_count, held.run.graph.node_count + _PREVIEW_ROWS)
    st.dataframe(grown.attributes[first].set_index(grown.ids[first]), placeholder="–")
    with layout.row():
        for format, name in {"csv": "CSV", "parquet": "Parquet"}.items():
            st.download_button(
                f"The repaired people, as {name}", partial(_zipped, held, grown, format),
                f"newcomers-{format}.zip", icon=":material/download:", on_click="ignore",
            )  # fmt: skip


def _zipped(held: HeldRun, grown: AttributedGraph, format: str) -> bytes:
    return export.zip_bytes(newcomer_files(held.run.debiased, grown, format, with_old=False))


def _start(held: HeldRun, title: str, work: Callable[[], Any]) -> None:
    result, held.newcomers = held.run.debiased, None

    def done(made: AttributedGraph | scoring.Scoring) -> None:
        held.newcomers = result, made

    activity.follow(held.start(_SLOT, title, lambda _: work(), done, trains=False))
