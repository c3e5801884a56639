"""The file around a saved run: a zip of a JSON manifest and Parquet tables, all under hashes."""

import io
import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.encoding import is_category
from fairgraph_core.io import limits
from fairgraph_core.review.hashing import hash_json, sha256

FORMAT_VERSION = 3
SUFFIX = ".fairgraph"
RUN_FILE = "run" + SUFFIX
MANIFEST = "manifest.json"
MOST_MANIFEST_BYTES = 64_000_000

Source = str | os.PathLike[str] | bytes
_LEVELS = b"fairgraph.levels"


class Damaged(Exception):
    """What is wrong with a saved run, in a few words."""


@dataclass(frozen=True)
class Container:
    """An open saved run, whose manifest has been checked."""

    manifest: dict[str, Any]
    archive: zipfile.ZipFile
    name: str

    def table(self, name: str) -> pd.DataFrame:
        member = f"{name}.parquet"
        with _parsing(self.name):
            content = _read_member(self.archive, member, limits.MOST_BYTES)
            if sha256(content) != self.manifest["files"][member]:
                raise Damaged(f"'{member}' is not as it was saved")
            return _from_parquet(member, content)


def write_container(
    stream: BinaryIO, manifest: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]
) -> None:
    members = {f"{name}.parquet": _to_parquet(table) for name, table in tables.items()}
    hashes = {name: sha256(content) for name, content in members.items()}
    described = {"format_version": FORMAT_VERSION, **manifest, "files": hashes}
    described["checksum"] = hash_json(described)
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(_undated(MANIFEST), json.dumps(described, indent=1))
        for name, content in members.items():
            archive.writestr(_undated(name), content)


@contextmanager
def open_container(source: Source) -> Iterator[Container]:
    """Open a saved run. What the block reads of it has passed its checksum."""
    name = "This file" if isinstance(source, bytes) else f"'{Path(source)}'"
    try:
        stream = io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")  # noqa: SIM115
    except OSError as error:
        raise FairGraphError(
            f"Could not read {name}: {error.strerror or error}. Check the path."
        ) from error
    with stream:
        if stream.read(2) != b"PK":
            raise _not_a_run(name)
        with _parsing(name):
            archive = zipfile.ZipFile(stream)
            manifest = _checked_manifest(archive, name)
        with archive:
            yield Container(manifest, archive, name)


def read_manifest(source: Source) -> dict[str, Any] | None:
    """The manifest alone, or None for a file that cannot be opened."""
    try:
        with open_container(source) as saved:
            return saved.manifest
    except FairGraphError:
        return None


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        yield
    except (FairGraphError, MemoryError):
        raise
    except Exception as error:  # zipfile, json and pyarrow each fail in many ways of their own.
        fault = error if isinstance(error, Damaged) else "it is cut short or malformed"
        raise FairGraphError(
            f"{name} is damaged or has been altered: {fault}. Ask for a fresh copy, or save the "
            "run again."
        ) from error


def _undated(name: str) -> zipfile.ZipInfo:
    """A zip member with a fixed date and system, so that the same content gives the same bytes."""
    member = zipfile.ZipInfo(name)
    member.create_system, member.external_attr = 3, 0o644 << 16
    return member


def _not_a_run(name: str) -> FairGraphError:
    return FairGraphError(
        f"{name} is not a saved run. Choose a file such as run.fairgraph, which `fairgraph debias` "
        "writes and the Review page downloads."
    )


def _checked_manifest(archive: zipfile.ZipFile, name: str) -> dict[str, Any]:
    if MANIFEST not in archive.namelist():
        raise _not_a_run(name)
    limits.check_bytes(sum(each.file_size for each in archive.infolist()), "the saved run")
    manifest = json.loads(_read_member(archive, MANIFEST, MOST_MANIFEST_BYTES))
    version = manifest.get("format_version")
    if not isinstance(version, int):
        raise _not_a_run(name)
    if version > FORMAT_VERSION:
        raise FairGraphError(
            f"{name} was saved in format version {version} by a newer FairGraph, and this one "
            f"reads up to version {FORMAT_VERSION}. Upgrade FairGraph to open it."
        )
    if manifest.pop("checksum", None) != hash_json(manifest):
        raise Damaged("its manifest is not as it was saved")
    if sorted(archive.namelist()) != sorted([MANIFEST, *manifest["files"]]):
        raise Damaged("tables have been added or taken out")
    return manifest


def _read_member(archive: zipfile.ZipFile, member: str, most: int) -> bytes:
    size = archive.getinfo(member).file_size
    if size > most:
        raise Damaged(f"'{member}' is larger than the limit of {most / 1e6:,.0f} MB")
    with archive.open(member) as stream:
        return stream.read(size + 1)  # Given a size, zipfile unpacks no more than that.


def _to_parquet(frame: pd.DataFrame) -> bytes:
    """Categories go in as codes, because Parquet promises neither their order nor unused ones."""
    plain, levels = frame.copy(deep=False), {}
    for name, column in frame.items():
        if is_category(column):
            plain[name], levels[name] = column.cat.codes, column.cat.categories.astype("str")
        elif column.dtype == object:
            plain[name] = column.astype("str")
    table = pa.Table.from_pandas(plain, nthreads=1)
    listed = json.dumps({name: each.tolist() for name, each in levels.items()})
    table = table.replace_schema_metadata({**table.schema.metadata, _LEVELS: listed})
    content = io.BytesIO()
    parquet.write_table(table, content, compression="zstd")
    return content.getvalue()


def _from_parquet(member: str, content: bytes) -> pd.DataFrame:
    file = parquet.ParquetFile(pa.BufferReader(content))
    about = file.metadata
    limits.check_table(about.num_rows, about.num_columns, member)
    groups = (about.row_group(index) for index in range(about.num_row_groups))
    limits.check_bytes(sum(group.total_byte_size for group in groups), member)
    table = file.read(use_threads=False)
    frame = table.to_pandas(use_threads=False)
    for name, levels in json.loads(table.schema.metadata[_LEVELS]).items():
        frame[name] = pd.Categorical.from_codes(frame[name], pd.Index(levels, dtype="str"))
    return frame
