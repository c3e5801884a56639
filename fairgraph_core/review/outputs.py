"""The content of each file that debiasing hands over."""

from fairgraph_core.review.run import Run

FORMATS = ("csv", "parquet")
RUN_FILE = "run.fairgraph"
README = "README.txt"
README_TITLE = "Debiased graph, written by FairGraph"


def file_names(format: str | None) -> list[str]:
    return [RUN_FILE, README]


def output_files(run: Run, format: str) -> dict[str, bytes]:
    return {RUN_FILE: run.to_bytes(), README: README_TITLE.encode()}
