"""What debiasing hands over: the debiased graph, its changes and the saved run."""

import os
from collections.abc import Iterable
from pathlib import Path

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.export import zip_bytes
from fairgraph_core.reporting.output import folder
from fairgraph_core.reporting.output.formats import FORMATS, README, README_TITLE, file_names
from fairgraph_core.reporting.output.outputs import output_files
from fairgraph_core.review.history import SignOff
from fairgraph_core.review.record import Record
from fairgraph_core.review.saving import container
from fairgraph_core.review.saving.container import RUN_FILE

AnyPath = str | os.PathLike[str]


def bundle_zip(run: Record, format: str = "csv") -> bytes:
    """The files that `fairgraph debias` writes, as one zip to download."""
    return zip_bytes(output_files(run, format))


def write_bundle(
    run: Record, path: AnyPath, format: str = "csv", inputs: Iterable[AnyPath] = ()
) -> list[str]:
    """Write the files into a folder, all or nothing, and give their names."""
    files = output_files(run, format)
    folder.write_files(Path(path), files, replacing=check_destination(path, format, inputs))
    return list(files)


def check_destination(path: AnyPath, format: str, inputs: Iterable[AnyPath] = ()) -> list[str]:
    """Refuse a folder in which writing would fail or lose something.

    Returns the files of an earlier output, which the new one replaces. Other files stay.
    """
    target, names = Path(path), file_names(format)
    folder.check_writable(target)
    earlier = _earlier_output(target)
    taken = [name for name in {*earlier, *names} if os.path.lexists(target / name)]
    touched = {target.resolve(), *((target / name).resolve() for name in taken)}
    if read := [each for each in inputs if Path(each).resolve() in touched]:
        raise FairGraphError(
            f"Writing to '{target}' would change the input {quote_all(read)}. "
            "Choose another output folder."
        )
    if foreign := sorted(set(taken) - set(earlier)):
        raise FairGraphError(
            f"'{target}' already holds {quote_all(foreign)}, which FairGraph did not write there. "
            "Choose another output folder, or move that away."
        )
    if RUN_FILE in earlier and _was_reviewed(target / RUN_FILE):
        raise FairGraphError(
            f"'{target / RUN_FILE}' holds a reviewer's notes or sign-off. "
            "Choose another output folder, or move that file away."
        )
    return earlier


def _earlier_output(target: Path) -> list[str]:
    """The files that the folder's own README says FairGraph wrote."""
    try:
        lines = (target / README).read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return []
    if lines[:1] != [README_TITLE]:
        return []
    possible = {name for format in FORMATS for name in file_names(format)}
    return sorted(name for name in possible.intersection(lines) if (target / name).is_file())


def _was_reviewed(path: Path) -> bool:
    try:
        with container.open_container(path) as saved:
            history = saved.manifest["history"]
            return any(entry["kind"] == SignOff.kind or entry["note"] for entry in history)
    except FairGraphError:
        return False
