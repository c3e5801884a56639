"""Handing files over, as a zip or as a folder."""

from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

from fairgraph_core.io.export import zip_bytes
from fairgraph_core.reporting.output import folder
from fairgraph_core.reporting.output.formats import DEBIASED_GRAPH, SCORES, file_names
from fairgraph_core.reporting.output.outputs import model_files, output_files
from fairgraph_core.reporting.output.ownership import AnyPath, replaceable
from fairgraph_core.reporting.report import explained
from fairgraph_core.review.record import Record


def bundle_zip(run: Record, format: str = "csv") -> bytes:
    """The files that `fairgraph debias` writes, as one zip to download."""
    return zip_bytes(output_files(run, format))


def model_zip(run: Record) -> bytes:
    return zip_bytes(model_files(run))


def write_bundle(
    run: Record, path: AnyPath, format: str = "csv", inputs: Collection[AnyPath] = ()
) -> list[str]:
    kind = SCORES if run.result is None else DEBIASED_GRAPH
    return write_folder(output_files(explained(run), format), kind, path, inputs)


def write_folder(
    files: Mapping[str, bytes], kind: str, path: AnyPath, inputs: Collection[AnyPath]
) -> list[str]:
    """Write the files into a folder, all or nothing, and give their names."""
    folder.write_files(Path(path), files, partial(replaceable, Path(path), kind, files, inputs))
    return list(files)


def check_destination(
    path: AnyPath, format: str, inputs: Collection[AnyPath] = (), kind: str = DEBIASED_GRAPH
) -> None:
    """Refuse, before the work, a folder in which writing would fail or lose something."""
    names = file_names(kind, format)
    folder.check_writable(Path(path), partial(replaceable, Path(path), kind, names, inputs))
