"""The runs that are kept in the user's data folder. None is removed unless the user asks."""

import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import Any

import platformdirs

from fairgraph_core._utils.files import UNFINISHED, cannot_write, locked, write_atomically
from fairgraph_core.errors import FairGraphError
from fairgraph_core.metrics.policy import DEBIASED
from fairgraph_core.review.hashing import hash_json
from fairgraph_core.review.record import Record
from fairgraph_core.review.saving import container, packing
from fairgraph_core.review.saving.container import SUFFIX, read_manifest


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
        with self._locked():
            return self._write(run)

    def update(self, key: str, run: Record, *, revised: bool = False) -> str | None:
        """`keep` a later form of the run that has this key. If that was deleted, write nothing.

        With `revised`, an earlier form that was neither compared nor reviewed is removed.
        """
        with self._locked():
            if not self.path(key).exists():
                return None
            new_key, earlier = self._write(run), read_manifest(self.path(key))
            is_draft = earlier is not None and not (earlier["comparison"] or earlier["history"])
            if revised and is_draft and new_key != key:
                self.path(key).unlink()
            return new_key

    def list_runs(self) -> list[KeptRun]:
        """Every kept run, newest first. Only the manifests are read."""
        found = filter(None, map(self.describe, self._keys("*")))
        return sorted(found, key=lambda each: each.saved, reverse=True)

    def delete(self, key: str) -> None:
        path = self.path(key)
        with self._locked():
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise FairGraphError(
                    f"Could not delete '{path}': {error.strerror or error}."
                ) from error

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The folder, with no other writer in it and nothing that a killed one left."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with locked(self.folder / ".lock"):
                for leftover in self.folder.glob(UNFINISHED):
                    leftover.unlink()
                yield
        except OSError as error:
            raise cannot_write(self.folder, error) from error

    def _write(self, run: Record) -> str:
        stem = hash_json([run.graph.fingerprint, run.settings])[:16]
        manifest, tables = packing.pack(run)
        contents = _contents(manifest)
        kept = ((key, read_manifest(self.path(key))) for key in self._keys(f"{stem}-*"))
        earlier = (key for key, each in kept if each and _contents(each) <= contents)
        # A random key is never used again, so whoever holds a deleted one cannot bring it back.
        key = next(earlier, f"{stem}-{secrets.token_hex(4)}")
        with write_atomically(self.path(key)) as stream:
            container.write_container(stream, manifest, tables)
        return key

    def _keys(self, pattern: str) -> list[str]:
        return sorted(path.stem for path in self.folder.glob(pattern + SUFFIX))

    def path(self, key: str) -> Path:
        if re.search(r"[/\\:]", key):
            raise FairGraphError(f"There is no kept run '{key}'.")
        return self.folder / (key + SUFFIX)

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
    pieces: list[Any] = list(enumerate(manifest["history"]))
    if manifest["result"]:
        pieces.append(manifest["result"]["fingerprint"])
    else:  # Two models' scores on one graph differ in nothing else that the manifest holds.
        pieces.append(manifest["overview"]["scores"])
    if search := manifest.get("search"):
        pieces.append(search)
    pieces += [["second", each["column"]] for each in manifest["second_columns"]]
    for part in ("comparison", "restored"):
        if about := manifest[part]:
            trained = [part, *map(about.get, ("protocol", "seed", "split", "policy"))]
            served = product(about["models"], about.get("serves", [DEBIASED]))
            pieces += [[hash_json(trained), *each] for each in served]
    return {json.dumps(piece, sort_keys=True) for piece in pieces}
