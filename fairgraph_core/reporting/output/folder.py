"""Writing several files into a folder, all or nothing, and never over anyone else's."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fairgraph_core._utils.files import cannot_write


def check_writable(folder: Path) -> None:
    """Refuse now a folder that could not be written to later. Nothing is left behind."""
    with _staging(folder) as staging:
        (staging / "probe").write_bytes(b"\0")


def write_files(folder: Path, files: Mapping[str, bytes], replacing: Collection[str] = ()) -> None:
    """Put `files` in the folder and take `replacing` out of it, or leave it as it was."""
    with _staging(folder) as staging:
        new, old = staging / "new", staging / "old"
        new.mkdir()
        old.mkdir()
        for name, content in files.items():
            with (new / name).open("xb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
        moves = [(folder / name, old / name) for name in replacing]
        _move_all([*moves, *((new / name, folder / name) for name in files)])


def _move_all(moves: Iterable[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.replace(target)
    except BaseException:  # Ctrl-C too must put the earlier files back.
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """A hidden folder inside `folder`. Folders made for it go again if they end up empty."""
    made: list[Path] = []
    try:
        made += [each for each in (folder, *folder.parents) if not each.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=".fairgraph-", dir=folder))
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise cannot_write(folder, error) from error
    finally:
        for each in made:
            with suppress(OSError):
                each.rmdir()
