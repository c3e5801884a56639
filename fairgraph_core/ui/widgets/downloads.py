"""Downloads of the debiased graph. Each file is built when it is asked for."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from fairgraph_core.io import export
from fairgraph_core.reporting.output.bundle import bundle_zip
from fairgraph_core.run import Run
from fairgraph_core.ui.widgets import layout
from fairgraph_core.wording.results import MADE_UP

CSV_GUARD = (
    "In CSV, text that starts with =, +, - or @ gets a ' in front, so that a spreadsheet does not "
    "run it. If your ids start that way, take Parquet, which keeps them exact."
)
_FORMATS: dict[str, tuple[str, str, Callable[[Run], bytes]]] = {
    "CSV tables": (
        "debiased-csv.zip",
        "Nodes, edges and targets in your own ids and names, with what changed and the run.",
        lambda run: bundle_zip(run, "csv"),
    ),
    "Parquet tables": (
        "debiased-parquet.zip",
        "The same tables, with every value and type exact.",
        lambda run: bundle_zip(run, "parquet"),
    ),
    "GraphML": (
        "debiased.graphml",
        "For Gephi and networkx. It includes the sensitive column and the label.",
        lambda run: export.graphml_bytes(run.debiased.graph, run.debiased.added_pairs),
    ),
    "PyTorch tensors": (
        "debiased.pt",
        "`x`, `edge_index`, `y` and `sens`, for `Data(**torch.load(path, weights_only=True))`.",
        lambda run: export.tensor_bytes(run.debiased.graph),
    ),
}


def offer_downloads(run: Run) -> None:
    layout.section("Take the debiased graph with you", f"These files hold people's data. {MADE_UP}")
    with layout.row():
        for label, (name, about, build) in _FORMATS.items():
            st.download_button(
                label, partial(build, run), name, help=about, icon=":material/download:",
                on_click="ignore",
            )  # fmt: skip
    layout.note(CSV_GUARD)
