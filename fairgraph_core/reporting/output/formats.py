"""The folders that FairGraph writes, the formats of a graph in them, and the files of each."""

from fairgraph_core.errors import unknown_name
from fairgraph_core.review.saving.container import RUN_FILE

FORMATS = {"csv": "CSV", "parquet": "Parquet", "graphml": "GraphML", "tensors": "PyTorch tensors"}
"""Each format of the debiased graph, with the name that readers see."""

WHOLE_GRAPH_FILES = {"graphml": "graph.graphml", "tensors": "graph.pt"}
DECISIONS_FILE, BATCHES_FILE = "decisions.csv", "batches.csv"
README, REPORT = "README.txt", "report.html"
DEBIASED_GRAPH = "Debiased graph, written by FairGraph"
NEW_PEOPLE = "New people, repaired by FairGraph"
DECISIONS = "Decisions for new people, made by FairGraph"
SCORES = "A model's scores, measured by FairGraph"
"""Each kind of folder, by the title of its README."""


def table_format(format: str) -> str:
    return "csv" if format in WHOLE_GRAPH_FILES else format


def file_names(kind: str, format: str = "csv") -> list[str]:
    from fairgraph_core.io import ROLES_FILE

    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    suffix = table_format(format)
    tables = [f"{name}.{suffix}" for name in ("nodes", "edges", "targets")]
    graph = [WHOLE_GRAPH_FILES[format]] if format in WHOLE_GRAPH_FILES else [*tables, ROLES_FILE]
    return {
        DEBIASED_GRAPH: [
            *graph,
            f"attributes.{suffix}",
            f"edge_changes.{suffix}",
            RUN_FILE,
            README,
        ],
        NEW_PEOPLE: [f"newcomers.{suffix}", *graph, README],
        DECISIONS: [DECISIONS_FILE, README],
        SCORES: [REPORT, RUN_FILE, README],
    }[kind]


def every_file_name(kind: str) -> set[str]:
    """With those that only some runs have."""
    from fairgraph_core.model.export import CODE_FILE, WEIGHTS_FILE

    optional = {DEBIASED_GRAPH: [CODE_FILE, WEIGHTS_FILE], DECISIONS: [BATCHES_FILE]}
    return set(optional.get(kind, ())).union(*(file_names(kind, each) for each in FORMATS))
