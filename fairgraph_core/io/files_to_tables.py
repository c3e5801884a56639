"""From files to a raw graph."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.io import limits
from fairgraph_core.io.manifest import ROLES_FILE, is_manifest, with_manifest
from fairgraph_core.io.raw import RawGraph, Table, Upload
from fairgraph_core.io.readers.archives import read_path, unpack
from fairgraph_core.io.readers.formats import read_file, reading
from fairgraph_core.io.tables import assemble

File = str | os.PathLike[str] | Upload
_DOCUMENTS = (".pdf", ".png", ".jpg", ".docx", ".html", ".md", ".pt", ".pkl")
_EXPORTED_TABLES = ("nodes", "edges", "targets")


def read_files(
    files: list[File], edges: File | None, encoding: str | None, progress: Progress | None
) -> RawGraph:
    """The graph in `files`, in any order, with the edges of `edges` if that is given."""
    members, edge_members = _unpacked(files), _unpacked([] if edges is None else [edges])
    parts, notices = _read_all(members, encoding, portion(progress, 0, 0.5))
    edge_parts, more = _read_all(edge_members, encoding, portion(progress, 0.5, 1))
    raw, used = assemble(list(parts), list(edge_parts))
    origins = parts | edge_parts
    origin, *other = dict.fromkeys(origins[part] for part in used)
    raw = replace(
        raw,
        name=raw.name if raw.name != RawGraph.name else origin.split(".")[0] or origin,
        source=(origin, "--edges", *other) if other else (origin,),
        notices=(*notices, *more, *raw.notices),
    )
    for _, member in members:
        if is_manifest(member.content):
            with reading(member.name):
                return with_manifest(raw, member.content, member.name)
    return raw


def read_table(file: File, encoding: str | None = None) -> Table:
    """The one table that a file holds."""
    members = _unpacked([file])
    parts, _ = _read_all(members, encoding, None)
    tables = [part for part in parts if isinstance(part, Table)]
    if len(tables) != 1 or len(parts) > 1:
        raise FairGraphError(f"'{members[0][0]}' must hold one table. Save that table on its own.")
    return tables[0]


def _unpacked(files: Iterable[File]) -> list[tuple[str, Upload]]:
    """Each file that is no archive, after the name that the user gave for it."""
    members, size = [], 0
    for origin, packed in map(_open, files):
        for each in packed:
            with reading(each.name):
                for member in unpack(each):
                    size += len(member.content)
                    limits.check_bytes(size, each.name)
                    members.append((origin, member))
    return members


def _read_all(
    members: list[tuple[str, Upload]], encoding: str | None, progress: Progress | None
) -> tuple[dict[Table | RawGraph, str], list[Notice]]:
    if any(is_manifest(member.content) for _, member in members):
        members = [pair for pair in members if Path(pair[1].name).stem in _EXPORTED_TABLES]
    origins: dict[Table | RawGraph, str] = {}
    notices = []
    for place, (origin, member) in enumerate(members):
        report(progress, place / len(members), f"Reading {member.name}")
        try:
            origins |= dict.fromkeys(read_file(member, encoding), origin)
        except FairGraphError as error:
            # Folders and archives hold other things too, but a table that fails must be told.
            if len(members) == 1 or not member.name.lower().endswith(_DOCUMENTS):
                raise
            notices.append(Notice("unused-table", f"Did not use this file: {error}", 1))
    return origins, notices


def _open(file: File) -> tuple[str, list[Upload]]:
    """A name without its folders, and the files that go by it."""
    if isinstance(file, Upload):
        name = file.name.replace("\\", "/").rpartition("/")[2]
        return name, [Upload(name, bytes(file.content))]
    if not isinstance(file, str | os.PathLike):
        raise FairGraphError(
            f"A source must be a dataset's name or a path, not a {type(file).__name__}. "
            "For a graph in memory use from_pandas, from_networkx or from_pyg."
        )
    path = Path(os.path.expanduser(file))  # noqa: PTH111 (Path's own raises for unknown users)
    uploads = read_path(path)
    if path.is_dir():
        return path.resolve().name, uploads
    return uploads[0].name, uploads + _exported_with(path)


def _exported_with(path: Path) -> list[Upload]:
    """An exported node table has no groups or label, so it brings the files that do."""
    roles, targets = path.with_name(ROLES_FILE), path.with_stem("targets")
    if path.stem != "nodes" or not (roles.is_file() and targets.is_file()):
        return []
    manifest = read_path(roles)
    return manifest + read_path(targets) if is_manifest(manifest[0].content) else []
