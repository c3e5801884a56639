"""What can be taken away from a run. A rejected run's files say so in their names."""

from functools import partial

import streamlit as st

from fairgraph_core.io.export import csv_caution
from fairgraph_core.reporting.output.bundle import bundle_zip, model_zip
from fairgraph_core.reporting.output.formats import FORMATS, WHOLE_GRAPH_FILES
from fairgraph_core.reporting.output.outputs import debiased_files
from fairgraph_core.reporting.report import check_reportable, render_report
from fairgraph_core.review.saving.container import RUN_FILE
from fairgraph_core.run import Run
from fairgraph_core.ui.widgets import layout

_ABOUT = {
    "csv": "Nodes, edges and targets in your own ids and names, with what changed and the run.",
    "parquet": "The same tables, with every value and type exact.",
    "graphml": "For Gephi and networkx. It includes the sensitive column and the label.",
    "tensors": "`x`, `edge_index`, `y` and `sens`, for `torch.load(path, weights_only=True)`.",
}


def file_name(run: Run, name: str) -> str:
    return "rejected-" * (run.status == "rejected") + name


def offer_run(run: Run) -> None:
    """The report, the saved run, and any model and debiased graph."""
    model = run.model if run.model and run.model.network.layers else None
    grid = st.grid(3, min_column_width=230)
    with grid.container(border=True, height="stretch"), layout.errors_shown():
        check_reportable(run)
        report = partial(render_report, run, explain=False)
        layout.download("Download the report", report, "report.html", type="primary")
        st.caption("This page, to print, and an appendix. It holds totals only.")
    with grid.container(border=True, height="stretch"):
        layout.download("Download the run", run.to_bytes, RUN_FILE)
        st.caption("Opens here again with its decisions. It holds the people's data.")
    if model is not None:
        with grid.container(border=True, height="stretch"):
            name = file_name(run, "model.zip")
            layout.download("Download the model", partial(model_zip, run), name)
            st.caption("The very model that was checked, for torch-geometric.")
    if run.result is not None:
        offer_graph(run)


def offer_graph(run: Run) -> None:
    layout.note(f"The debiased graph's files hold people's data. {run.debiased.caution}")
    with layout.row():
        for format, label in FORMATS.items():
            whole = WHOLE_GRAPH_FILES.get(format)
            name = whole.replace("graph.", "debiased.") if whole else f"debiased-{format}.zip"
            layout.download(
                label if whole else f"{label} tables", partial(_content, run, format),
                file_name(run, name), help=_ABOUT[format],
            )  # fmt: skip
    if caution := csv_caution(run.graph):
        layout.note(caution)


def _content(run: Run, format: str) -> bytes:
    if format in WHOLE_GRAPH_FILES:
        return debiased_files(run.debiased, format)[WHOLE_GRAPH_FILES[format]]
    return bundle_zip(run, format)
