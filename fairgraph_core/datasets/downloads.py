"""The files of the built-in datasets: found on disk, or downloaded once, checked and cached.

Pooch would lose guards: it bounds no size, checks no git blob id, and fails on a read-only cache.
"""

import hashlib
import io
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from fairgraph_core._utils.files import write_atomically
from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import limits
from fairgraph_core.io.raw import Upload
from fairgraph_core.io.readers.archives import read_path

HOST = "https://raw.githubusercontent.com"
_BLOB_ID_LENGTH = 40
_TIMEOUT_SECONDS = 20
_TRIES = 3
_CUT_OFF = f"the connection was cut off, in each of {_TRIES} tries"


@dataclass(frozen=True)
class RemoteFile:
    """A file of a dataset. `path` follows `HOST`; `digest` is a SHA-256 or a git blob id."""

    dataset: str
    path: str
    digest: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def url(self) -> str:
        return f"{HOST}/{self.path}"

    @property
    def place(self) -> Path:
        """Where it is kept: under FAIRGRAPH_DATA if that is set, and otherwise in the cache."""
        return (_own_folder() or cache_folder()) / self.dataset / self.name

    def matches(self, content: bytes) -> bool:
        if len(self.digest) == _BLOB_ID_LENGTH:
            return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == self.digest
        return hashlib.sha256(content).hexdigest() == self.digest


def cache_folder() -> Path:
    return platformdirs.user_cache_path("fairgraph")


def save_in_cache(path: Path, content: bytes) -> None:
    """A cache that cannot be written only costs time."""
    with suppress(FairGraphError), write_atomically(path) as stream:
        stream.write(content)


def fetch(file: RemoteFile, progress: Progress | None = None) -> Upload:
    """The file's content. One in the user's own folder is taken as it is; others are checked."""
    if os.path.isfile(file.place):  # noqa: PTH113 (Path's own raises for an unreadable folder)
        found = read_path(file.place)[0]
        if _own_folder() or file.matches(found.content):
            return found
    if _own_folder():
        raise FairGraphError(
            f"FAIRGRAPH_DATA is set, so nothing is downloaded, but it lacks '{file.name}'. "
            f"Save {file.url} as '{file.place}', or unset FAIRGRAPH_DATA."
        )
    content = _download(file, progress)
    if not file.matches(content):
        raise FairGraphError(
            f"The download of '{file.name}' is not the published file: its checksum differs. "
            f"Try again, or save {file.url} as '{file.place}' yourself."
        )
    save_in_cache(file.place, content)
    return Upload(file.name, content)


def _own_folder() -> Path | None:
    folder = os.environ.get("FAIRGRAPH_DATA")
    return Path(folder).expanduser() if folder else None


def _download(file: RemoteFile, progress: Progress | None) -> bytes:
    import requests  # It is slow to import, and nothing else needs it.

    session = requests.Session()
    when_busy = requests.adapters.Retry(
        _TRIES - 1, connect=0, read=0, status_forcelist=(429, 503), backoff_factor=0.5,
        raise_on_status=False, respect_retry_after_header=False,
    )  # fmt: skip
    session.mount(HOST, requests.adapters.HTTPAdapter(max_retries=when_busy))
    step = f"Downloading {file.name}"
    for _ in range(_TRIES):
        content, cause = io.BytesIO(), "this computer may be offline"
        report(progress, 0, step)
        try:
            with session.get(file.url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
                if not response.ok:
                    cause = f"the server answered {response.status_code}"
                    break
                cause = _CUT_OFF
                size = int(response.headers.get("content-length", 0))
                for chunk in response.iter_content(1 << 16):
                    content.write(chunk)
                    limits.check_bytes(content.tell(), file.name)
                    report(progress, min(response.raw.tell() / size, 1) if size else 0, step)
            return content.getvalue()
        except requests.RequestException:
            if cause != _CUT_OFF:
                break
    raise FairGraphError(
        f"Could not download '{file.name}': {cause}. Try again, or get {file.url} another way and "
        f"save it as '{file.place}'."
    )
