"""Which files in a folder FairGraph wrote, and may replace: those that are still as it left them.

The folder's README ends with a checksum of each file, and one of its own text.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.reporting.output.formats import README, every_file_name
from fairgraph_core.review.hashing import sha256
from fairgraph_core.review.history import Decision
from fairgraph_core.review.saving.container import RUN_FILE, read_manifest

AnyPath = str | os.PathLike[str]

_CHECKSUMS = "\nSHA-256 checksums, by which FairGraph knows what it may replace:\n"


def with_checksums(text: str, files: Mapping[str, bytes]) -> bytes:
    """The README's content."""
    lines = "".join(f"{sha256(content)}  {name}\n" for name, content in files.items())
    return _sealed((text + _CHECKSUMS + lines).encode(errors="replace"))


def replaceable(
    target: Path, kind: str, names: Iterable[str], inputs: Iterable[AnyPath]
) -> list[str]:
    """The files of an earlier output. Refuses a folder in which `names` would lose something."""
    earlier = _earlier_output(target, kind)
    taken = [name for name in {*earlier, *names} if os.path.lexists(target / name)]
    touched = {target.resolve(), *((target / name).resolve() for name in taken)}
    if read := [each for each in inputs if Path(each).resolve() in touched]:
        raise FairGraphError(
            f"Writing to '{target}' would change the input {quote_all(read)}. "
            "Choose another output folder."
        )
    if foreign := sorted(set(taken) - set(earlier)):
        problem = f"already holds {quote_all(foreign)}, which this command did not write there"
    elif RUN_FILE in earlier and _was_reviewed(target / RUN_FILE):
        problem = f"holds a reviewer's decisions or sign-off in '{RUN_FILE}'"
    elif changed := [name for name, untouched in earlier.items() if not untouched]:
        problem = f"holds {quote_all(changed)}, changed since FairGraph wrote there"
    else:
        return list(earlier)
    raise FairGraphError(f"'{target}' {problem}. Choose another output folder, or move that away.")


def _sealed(content: bytes) -> bytes:
    return content + f"{sha256(content)}  (the lines above)\n".encode()


def _earlier_output(target: Path, kind: str) -> dict[str, bool]:
    """The files that the folder's README names, each with whether it is as it was written."""
    try:
        content = (target / README).read_bytes()
    except OSError:
        return {}
    text = content.decode(errors="replace")
    lines = text.splitlines()
    if lines[:1] != [kind]:
        return {}
    names = sorted(name for name in every_file_name(kind) & set(lines) if (target / name).is_file())
    if _CHECKSUMS not in text:  # The first release gave none, but it wrote the README last.
        written = (target / README).stat().st_mtime_ns
        return {name: (target / name).stat().st_mtime_ns <= written for name in names}
    untouched = {name: f"{_checksum(target / name)}  {name}" in lines for name in names}
    above = b"".join(content.splitlines(keepends=True)[:-1])
    return untouched | {README: _sealed(above) == content}


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _was_reviewed(path: Path) -> bool:
    """Whether a run's history holds more than the --keep and --mask that it was made with."""
    if (manifest := read_manifest(path)) is None:
        return False
    return any(
        entry["kind"] != Decision.kind
        or entry["note"]
        or entry["attribute"] not in manifest["settings"].get(entry["choice"], ())
        for entry in manifest["history"]
    )
