"""Writing a file so that it is either whole or untouched."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fairgraph_core.errors import FairGraphError


@contextmanager
def write_atomically(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the place of `path` once the block ends without error."""
    target = Path(path)
    temporary = target.parent / f".fairgraph-{secrets.token_hex(6)}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    except OSError as error:
        raise cannot_write(target, error) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def cannot_write(path: Path, error: OSError) -> FairGraphError:
    return FairGraphError(
        f"Could not write '{path}': {error.strerror or error}. What was there is unchanged. "
        "Choose a place that you may write to and that has room."
    )
