"""Passing a file of new people through a run's repair."""

from functools import partial

import streamlit as st

from fairgraph_core.graph import AttributedGraph
from fairgraph_core.io import Upload, export
from fairgraph_core.reporting.output.outputs import newcomer_files
from fairgraph_core.ui.state.held import HeldRun
from fairgraph_core.ui.state.jobs import Job
from fairgraph_core.ui.widgets import activity, layout

REPAIRING = "Repairing the new people"
_PREVIEW_ROWS = 6


def offer_to_repair(held: HeldRun) -> None:
    result = held.run.debiased
    layout.section("Repair new people", result.group_need)
    people, links = st.columns(2)
    key = f"newcomers-{held.number}"
    nodes = people.file_uploader("The new people, with the original columns", key=f"{key}-nodes")
    edges = links.file_uploader("Their edges, if they have any", key=f"{key}-edges")
    if st.button("Repair them", disabled=nodes is None or held.busy(REPAIRING)) and nodes:
        files = [Upload(file.name, file.getvalue()) if file else None for file in (nodes, edges)]
        activity.follow(_repair(held, *files))
    if activity.show_job(REPAIRING, of=held) or held.newcomers is None:
        return
    made_by, grown = held.newcomers
    if made_by is not result:
        layout.note("The result has changed since the last batch, so upload it again.")
        return
    layout.warn_of(notice for notice in grown.notices if notice.warning)
    layout.bullets(each for each in grown.notices if not each.warning)
    first = slice(result.graph.node_count, result.graph.node_count + _PREVIEW_ROWS)
    st.dataframe(grown.attributes[first].set_index(grown.ids[first]), placeholder="–")
    with layout.row():
        for format, name in {"csv": "CSV", "parquet": "Parquet"}.items():
            st.download_button(
                f"The repaired people, as {name}", partial(_zipped, held, grown, format),
                f"newcomers-{format}.zip", icon=":material/download:", on_click="ignore",
            )  # fmt: skip


def _zipped(held: HeldRun, grown: AttributedGraph, format: str) -> bytes:
    return export.zip_bytes(newcomer_files(held.run.debiased, grown, format))


def _repair(held: HeldRun, *files: Upload | None) -> Job:
    run, held.newcomers = held.run, None

    def done(grown: AttributedGraph) -> None:
        held.newcomers = run.debiased, grown

    return held.start(REPAIRING, REPAIRING, lambda _: run.apply(*files), done, trains=False)
