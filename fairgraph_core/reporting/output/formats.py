"""The formats in which debiasing hands its output over, and the files of each."""

from fairgraph_core.errors import unknown_name
from fairgraph_core.review.saving.container import RUN_FILE

FORMATS = {"csv": "CSV", "parquet": "Parquet", "graphml": "GraphML", "tensors": "PyTorch tensors"}
"""Each format of the debiased graph, with the name that readers see."""

WHOLE_GRAPH_FILES = {"graphml": "graph.graphml", "tensors": "graph.pt"}
README = "README.txt"
README_TITLE = "Debiased graph, written by FairGraph"


def table_format(format: str) -> str:
    return "csv" if format in WHOLE_GRAPH_FILES else format


def file_names(format: str) -> list[str]:
    from fairgraph_core.io import ROLES_FILE

    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    suffix = table_format(format)
    tables = [f"{name}.{suffix}" for name in ("nodes", "edges", "targets")]
    graph = [WHOLE_GRAPH_FILES[format]] if format in WHOLE_GRAPH_FILES else [*tables, ROLES_FILE]
    return [*graph, f"attributes.{suffix}", f"edge_changes.{suffix}", RUN_FILE, README]


def every_file_name() -> set[str]:
    return {name for format in FORMATS for name in file_names(format)}
