"""Writing several files into a folder, all or nothing, also under kills and races.

A new folder is filled under another name and appears in one rename. In one that exists, the moves
are noted down first, so that the next writer can undo those of one that was killed half-way.
One rename cannot do that: it does not replace a folder with files in it, and some are the user's.
"""

import json
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fairgraph_core._utils.files import cannot_write, locked, successor, write_atomically

Check = Callable[[], Collection[str]]
"""Refuses the folder, or names the files in it that are to go. No other writer runs meanwhile."""

_STAGING = ".fairgraph-staging"
_MOVES = "moves.json"


def check_writable(folder: Path, check: Check) -> None:
    """Refuse now a folder that could not be written to later. Nothing is left behind."""
    with _staging(folder) as staging:
        (staging / "probe").write_bytes(b"\0")
        check()


def write_files(folder: Path, files: Mapping[str, bytes], check: Check) -> None:
    """Put `files` in the folder and take out what `check` names, or leave it as it was.

    The last of the files leaves first and arrives last, so the folder is whole while it is there.
    """
    with _staging(folder) as staging:
        leaving = sorted(check(), key=lambda name: name != list(files)[-1])
        new = staging / "new"
        new.mkdir()
        for name, content in files.items():
            with successor(new / name, of=folder / name) as stream:
                stream.write(content)
        if not folder.exists():
            new.replace(folder)
            return
        (staging / "old").mkdir()
        with write_atomically(staging / _MOVES) as stream:
            stream.write(json.dumps([leaving, list(files)]).encode())
        for source, target in _moves(staging, folder):
            source.replace(target)
        (staging / _MOVES).unlink()


def _moves(staging: Path, folder: Path) -> list[tuple[Path, Path]]:
    if not (staging / _MOVES).exists():
        return []
    leaving, arriving = (
        [Path(name).name for name in names] for names in json.loads((staging / _MOVES).read_bytes())
    )
    moves = [(folder / name, staging / "old" / name) for name in leaving]
    return moves + [(staging / "new" / name, folder / name) for name in arriving]


def _clear(staging: Path, folder: Path) -> None:
    """Undo the moves of a writer that did not finish, and remove what it had staged."""
    for source, target in reversed(_moves(staging, folder)):
        if target.exists() and not source.exists():
            target.replace(source)
    (staging / _MOVES).unlink(missing_ok=True)
    shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """A hidden folder, in `folder` or else beside it. Parents made for it go if they stay empty."""
    made: list[Path] = []
    try:
        if not folder.exists():
            made += [each for each in folder.parents if not each.exists()]
            folder.parent.mkdir(parents=True, exist_ok=True)
            with _claimed(folder.with_name(f".{folder.name}{_STAGING}"), folder) as staging:
                if not folder.exists():  # Else another writer made it while this one waited.
                    yield staging
                    return
        with _claimed(folder / _STAGING, folder) as staging:
            yield staging
    except OSError as error:
        raise cannot_write(folder, error) from error
    finally:
        for each in made:
            with suppress(OSError):
                each.rmdir()


@contextmanager
def _claimed(staging: Path, folder: Path) -> Iterator[Path]:
    with locked(staging.with_name(f"{staging.name}.lock")):
        _clear(staging, folder)
        try:
            staging.mkdir()  # Not mkdtemp, whose owner-only rights the files would carry out.
            yield staging
        finally:
            _clear(staging, folder)
