"""Downloads of the debiased graph. Each file is built when it is asked for."""

from functools import partial

import streamlit as st

from fairgraph_core.io.export import csv_caution
from fairgraph_core.reporting.output.bundle import bundle_zip
from fairgraph_core.reporting.output.formats import FORMATS, WHOLE_GRAPH_FILES
from fairgraph_core.reporting.output.outputs import debiased_files
from fairgraph_core.run import Run
from fairgraph_core.ui.widgets import layout

_ABOUT = {
    "csv": "Nodes, edges and targets in your own ids and names, with what changed and the run.",
    "parquet": "The same tables, with every value and type exact.",
    "graphml": "For Gephi and networkx. It includes the sensitive column and the label.",
    "tensors": "`x`, `edge_index`, `y` and `sens`, for `torch.load(path, weights_only=True)`.",
}


def offer_downloads(run: Run) -> None:
    about = f"These files hold people's data. {run.debiased.caution}"
    layout.section("Take the debiased graph with you", about)
    with layout.row():
        for format, name in FORMATS.items():
            whole = WHOLE_GRAPH_FILES.get(format)
            st.download_button(
                name if whole else f"{name} tables", partial(_content, run, format),
                whole.replace("graph.", "debiased.") if whole else f"debiased-{format}.zip",
                help=_ABOUT[format], icon=":material/download:", on_click="ignore",
            )  # fmt: skip
    if caution := csv_caution(run.graph):
        layout.note(caution)


def _content(run: Run, format: str) -> bytes:
    if format in WHOLE_GRAPH_FILES:
        return debiased_files(run.debiased, format)[WHOLE_GRAPH_FILES[format]]
    return bundle_zip(run, format)
