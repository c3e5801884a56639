"""Writing a file so that it is either whole or untouched, also when processes race."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from fairgraph_core.errors import FairGraphError

UNFINISHED = ".fairgraph-*.part"
"""The name of a file until it is whole."""


@contextmanager
def write_atomically(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the place of `path` once the block ends without error."""
    target = Path(path)
    temporary = target.parent / UNFINISHED.replace("*", secrets.token_hex(6))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with successor(temporary, of=target) as stream:
            yield stream
        temporary.replace(target)
    except OSError as error:
        raise cannot_write(target, error) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def successor(path: Path, of: Path) -> Iterator[BinaryIO]:
    """A new file, on disk once the block ends, with the permissions of the one it will replace."""
    mode = stat.S_IMODE(of.stat().st_mode) if of.is_file() else None
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode or 0o666)) as stream:
        if mode is not None:
            path.chmod(mode)
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other threads and processes out of the block. The lock's file goes again afterwards."""
    with FileLock(path):
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()


def cannot_write(path: Path, error: OSError) -> FairGraphError:
    return FairGraphError(
        f"Could not write '{path}': {error.strerror or error}. What was there is unchanged. "
        "Choose a place that you may write to and that has room."
    )
