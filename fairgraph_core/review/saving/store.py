"""The runs that are kept in the user's data folder. None is removed unless the user asks."""

import json
import os
import re
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any

import platformdirs

from fairgraph_core._utils.files import cannot_write, write_atomically
from fairgraph_core.errors import FairGraphError
from fairgraph_core.review.hashing import hash_json
from fairgraph_core.review.record import Record
from fairgraph_core.review.saving import container, packing
from fairgraph_core.review.saving.container import SUFFIX

_KEEPING = Lock()


@dataclass(frozen=True)
class KeptRun:
    """What a list of runs shows. For a file that cannot be opened, `problem` says why."""

    key: str
    saved: datetime
    size: int
    graph: str = ""
    headline: str = ""
    status: str = ""
    compared: bool = False
    problem: str = ""


class RunStore:
    """A folder of saved runs: `runs` in FAIRGRAPH_HOME, or else in the user's data folder."""

    def __init__(self, folder: Path | None = None) -> None:
        home = os.environ.get("FAIRGRAPH_HOME") or platformdirs.user_data_path("fairgraph")
        self.folder = folder or Path(home).expanduser() / "runs"

    def keep(self, run: Record) -> str:
        """Save a run, and give its key.

        It takes the place of a kept run only if it holds all of that one's record and models,
        so running the same thing twice never overwrites a review.
        """
        stem = hash_json([run.graph.fingerprint, run.settings])[:16]
        contents = _contents(packing.pack(run)[0])
        with _KEEPING:
            try:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise cannot_write(self.folder, error) from error
            kept = {key: self._contents(key) for key in self._keys(f"{stem}-*")}
            readable = {key: each for key, each in kept.items() if each is not None}
            earlier = (key for key, each in readable.items() if each <= contents)
            free = (key for number in count(1) if (key := f"{stem}-{number}") not in kept)
            key = next(earlier, None) or next(free)
            with write_atomically(self.path(key)) as stream:
                stream.write(packing.to_bytes(run))
        return key

    def list_runs(self) -> list[KeptRun]:
        """Every kept run, newest first. Only the manifests are read."""
        found = filter(None, map(self.describe, self._keys("*")))
        return sorted(found, key=lambda each: each.saved, reverse=True)

    def delete(self, key: str) -> None:
        try:
            self.path(key).unlink(missing_ok=True)
        except OSError as error:
            raise FairGraphError(
                f"Could not delete '{self.path(key)}': {error.strerror or error}."
            ) from error

    def _keys(self, pattern: str) -> list[str]:
        return sorted(path.stem for path in self.folder.glob(pattern + SUFFIX))

    def path(self, key: str) -> Path:
        if re.search(r"[/\\:]", key):
            raise FairGraphError(f"There is no kept run '{key}'.")
        return self.folder / (key + SUFFIX)

    def _contents(self, key: str) -> set[str] | None:
        try:
            with container.open_container(self.path(key)) as saved:
                return _contents(saved.manifest)
        except FairGraphError:
            return None

    def describe(self, key: str) -> KeptRun | None:
        try:
            about = (self.folder / (key + SUFFIX)).stat()
        except OSError:  # It was deleted a moment ago.
            return None
        saved_at = datetime.fromtimestamp(about.st_mtime).astimezone()
        try:
            with container.open_container(self.path(key)) as saved:
                manifest, overview = saved.manifest, saved.manifest["overview"]
                return KeptRun(
                    key, saved_at, about.st_size, manifest["graph"]["name"], overview["headline"],
                    overview["status"], compared=manifest["comparison"] is not None,
                )  # fmt: skip
        except FairGraphError as error:
            return KeptRun(key, saved_at, about.st_size, problem=str(error))


def _contents(manifest: dict[str, Any]) -> set[str]:
    """Each piece of work in a run that overwriting it could lose."""
    pieces: list[Any] = [manifest["result"]["fingerprint"], *enumerate(manifest["history"])]
    pieces += [["second", each["column"]] for each in manifest["second_columns"]]
    for part in ("comparison", "restored"):
        if about := manifest[part]:
            pieces += [[part, about["protocol"], about["seed"], each] for each in about["models"]]
    return {json.dumps(piece, sort_keys=True) for piece in pieces}
