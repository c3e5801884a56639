"""The Data page's choice of graph: a demo, a benchmark, the generator or an upload."""

from collections.abc import Callable, Iterable
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from fairgraph_core.datasets.registry import DATASETS, Dataset
from fairgraph_core.io import Upload
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.ui.data import tasks as data_tasks
from fairgraph_core.ui.state.workspace import Workspace
from fairgraph_core.ui.widgets import activity, controls, layout
from fairgraph_core.ui.widgets.names import LABELS
from fairgraph_core.ui.widgets.text import plain

_ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "shift_jis", "gb18030"]


def choose_source(workspace: Workspace) -> None:
    if (draft := workspace.set_aside) and st.button("Go on with the files that you uploaded"):
        workspace.draft, workspace.set_aside = draft, None
        st.rerun()
    demos, upload, benchmarks, generator = st.tabs(
        ["Demo graphs", "Your own files", "Benchmarks", "Generator"]
    )
    with demos:
        _dataset_cards(workspace, (each for each in DATASETS.values() if each.is_demo))
    with upload:
        _upload(workspace)
    with benchmarks:
        _dataset_cards(workspace, (each for each in DATASETS.values() if not each.is_demo))
    with generator:
        _generator(workspace)


def as_uploads(files: Iterable[UploadedFile]) -> list[Upload]:
    return [Upload(file.name, file.getvalue()) for file in files]


def encoding_control(key: str, value: str | None, assign: Callable[[str | None], object]) -> None:
    controls.optional_choice(
        LABELS["encoding"], list(dict.fromkeys([*_ENCODINGS, value or "utf-8"])),
        "Found automatically", key=key, value=value, assign=assign, accept_new_options=True,
        help="Set it if accents come out wrong. Any name that Python knows will do.",
    )  # fmt: skip


def _dataset_cards(workspace: Workspace, datasets: Iterable[Dataset]) -> None:
    grid = st.grid(3, min_column_width=250)
    for dataset in datasets:
        with grid.container(border=True, height="stretch", key=f"dataset-{dataset.name}"):
            with st.container(height="stretch", gap="xsmall"):
                st.markdown(f"**{plain(dataset.title)}**")
                st.markdown(plain(dataset.description))
                if not dataset.is_demo:
                    layout.note(f"{dataset.caveats} {dataset.credit}")
            if st.button("Load" if dataset.on_disk else "Download and load", key=dataset.name):
                activity.follow(data_tasks.load_named(workspace, dataset.name))


def _upload(workspace: Workspace) -> None:
    files = st.file_uploader(
        "A table of nodes with its edge list, a table alone, or one graph file",
        accept_multiple_files=True, key="graph-files",
    )  # fmt: skip
    where = "this server's memory" if workspace.shared else "this machine"
    st.caption(
        "CSV, TSV, xlsx, Parquet, GraphML, GEXF, GML, Pajek, JSON or Facebook100 .mat, also "
        f"zipped. Add a saved schema to read them as before. Your data stays in {where}."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        encoding = st.session_state.get("encoding")
        with st.container(width=220):
            encoding_control(
                "encoding", encoding, partial(st.session_state.__setitem__, "encoding")
            )
        if st.button("Read the files", type="primary", disabled=not files):
            activity.follow(
                data_tasks.read(workspace, as_uploads(files), LoadOptions(encoding=encoding))
            )


def _generator(workspace: Workspace) -> None:
    st.caption("The made-up social network of the EDITS paper, with a dial for each kind of bias.")
    controls.setting_controls(workspace, "dials")
    with layout.row():
        if st.button("Generate", type="primary"):
            activity.follow(data_tasks.generate(workspace))
        with st.popover("Advanced", type="tertiary"):
            controls.seed_control(workspace, "generator_seed")
            controls.advanced_controls(workspace, "dials")
