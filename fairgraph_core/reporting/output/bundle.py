"""What debiasing hands over: the debiased graph, its changes and the saved run."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from fairgraph_core.io.export import zip_bytes
from fairgraph_core.reporting.output import folder
from fairgraph_core.reporting.output.formats import file_names
from fairgraph_core.reporting.output.outputs import output_files
from fairgraph_core.reporting.output.ownership import AnyPath, replaceable
from fairgraph_core.review.record import Record


def bundle_zip(run: Record, format: str = "csv") -> bytes:
    """The files that `fairgraph debias` writes, as one zip to download."""
    return zip_bytes(output_files(run, format))


def write_bundle(
    run: Record, path: AnyPath, format: str = "csv", inputs: Collection[AnyPath] = ()
) -> list[str]:
    """Write the files into a folder, all or nothing, and give their names."""
    files = output_files(run, format)
    folder.write_files(Path(path), files, partial(replaceable, Path(path), files, inputs))
    return list(files)


def check_destination(path: AnyPath, format: str, inputs: Collection[AnyPath] = ()) -> None:
    """Refuse, before the work, a folder in which writing would fail or lose something."""
    folder.check_writable(Path(path), partial(replaceable, Path(path), file_names(format), inputs))
