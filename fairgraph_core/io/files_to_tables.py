"""From files to a raw graph."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import Notice
from fairgraph_core.io import limits
from fairgraph_core.io.manifest import ROLES_FILE, is_manifest, with_manifest
from fairgraph_core.io.names import match_column
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph, Table, Upload
from fairgraph_core.io.readers.archives import read_path, unpack
from fairgraph_core.io.readers.damage import reading
from fairgraph_core.io.readers.features import features_from, holds_features, read_features
from fairgraph_core.io.readers.formats import read_file
from fairgraph_core.io.shaping.assembling import Part, assemble, assemble_kinds
from fairgraph_core.io.shaping.stacking import stacked

File = str | os.PathLike[str] | Upload
_DOCUMENTS = (".pdf", ".png", ".jpg", ".docx", ".html", ".md", ".pt", ".pkl")
_EXPORTED_TABLES = ("nodes", "edges", "targets")


def read_files(
    files: list[File],
    edges: File | pd.DataFrame | None,
    options: LoadOptions,
    progress: Progress | None,
) -> RawGraph:
    """The graph in `files`, in any order, with the edges of `edges` if that is given."""
    members = _unpacked(files)
    edge_members = _unpacked([] if edges is None or isinstance(edges, pd.DataFrame) else [edges])
    features = [each for _, each in members if len(members) > 1 and holds_features(each)][:1]
    members = [pair for pair in members if not any(pair[1] is each for each in features)]
    parts, notices = _read_all(members, options.encoding, portion(progress, 0, 0.5))
    edge_parts, more = _read_all(edge_members, options.encoding, portion(progress, 0.5, 1))
    if isinstance(edges, pd.DataFrame):
        edge_parts = {Table(name="edges", frame=edges): ""}
    offered = [part.name for part in parts if isinstance(part, Table)]
    if options.tables:
        parts, left = _chosen(parts, options.tables)
        more += noted("unused-table", len(left), f"Left out {quote_all(left)}, as asked.")
    edge_parts, tables = _stacked(edge_parts), [part for part in parts if isinstance(part, Table)]
    if _holds_kinds(tables, bool(edge_parts), options.node_type):
        raw, used = assemble_kinds(tables, list(edge_parts), str(options.node_type))
    else:
        parts = _stacked(parts)
        raw, used = assemble(list(parts), list(edge_parts))
    origins = parts | edge_parts
    origin, *other = dict.fromkeys(origins[part] for part in used)
    raw = replace(
        raw,
        name=raw.name if raw.name != RawGraph.name else origin.split(".")[0] or origin,
        source=() if "" in other else (origin, "--edges", *other) if other else (origin,),
        parts=tuple(offered),
        features=read_features(features[0]) if features else None,
        notices=tuple(dict.fromkeys([*notices, *more, *raw.notices])),
    )
    for _, member in members:
        if is_manifest(member.content):
            with reading(member.name):
                return with_manifest(raw, member.content, member.name)
    return raw


def read_table(file: File, encoding: str | None = None) -> Table:
    """The one table that a file holds."""
    members = _unpacked([file])
    parts = _stacked(_read_all(members, encoding, None)[0])
    tables = [part for part in parts if isinstance(part, Table)]
    if len(tables) != 1 or len(parts) > 1:
        raise FairGraphError(f"'{members[0][0]}' must hold one table. Save that table on its own.")
    return tables[0]


def with_features(raw: RawGraph, features: Any) -> RawGraph:
    """`raw` with features from a file, a mapping of ids to lists, or an array."""
    if features is None:
        return raw
    if not isinstance(features, str | os.PathLike | Upload):
        return replace(raw, features=features_from(features), source=())
    name, uploads = _open(features)
    source = raw.source and (*raw.source, "--features", name)
    return replace(raw, features=read_features(uploads[0]), source=source)


def _holds_kinds(tables: list[Table], has_edges: bool, column: str | None) -> bool:
    """Several tables of nodes are kinds, unless one alone has the column that tells kinds apart."""
    if column is None or len(tables) + has_edges < 3:
        return False
    return sum(bool(match_column(column, table.frame)) for table in tables) != 1


def _chosen(parts: dict[Part, str], wanted: tuple[str, ...]) -> tuple[dict[Part, str], list[str]]:
    """The parts that are named, as a file, as a sheet or in full, and the names of the others."""

    def spellings(name: str) -> set[str]:
        file, _, sheet = name.casefold().partition(": ")
        return {name.casefold(), file, Path(file).stem, sheet}

    tables = [part for part in parts if isinstance(part, Table)]
    for name in wanted:
        if not any(name.casefold() in spellings(table.name) for table in tables):
            raise unknown_name("sheet or file", name, (t.name.rpartition(": ")[2] for t in tables))
    left = [t for t in tables if not spellings(t.name) & set(map(str.casefold, wanted))]
    return {part: each for part, each in parts.items() if part not in left}, [t.name for t in left]


def _stacked(parts: dict[Part, str]) -> dict[Part, str]:
    wholes = stacked([part for part in parts if isinstance(part, Table)])
    kept = {part: origin for part, origin in parts.items() if not isinstance(part, Table)}
    return dict([*kept.items(), *((whole, parts[first]) for whole, first in wholes.items())])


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
                    limits.check_files(len(members), origin)
    return members


def _read_all(
    members: list[tuple[str, Upload]], encoding: str | None, progress: Progress | None
) -> tuple[dict[Part, str], list[Notice]]:
    if any(is_manifest(member.content) for _, member in members):
        members = [pair for pair in members if Path(pair[1].name).stem in _EXPORTED_TABLES]
    origins: dict[Part, str] = {}
    notices = []
    for place, (origin, member) in enumerate(members):
        report(progress, place / len(members), f"Reading {member.name}")
        try:
            if len(members) > 1 and not member.content.strip():
                what = "a folder within the folder" if member.name.endswith("/") else "empty"
                text = f"Did not use '{member.name}': it is {what}."
                notices += noted("unused-table", 1, text, warning="part-" not in member.name)
                continue
            origins |= dict.fromkeys(read_file(member, encoding), origin)
        except FairGraphError as error:
            # Folders and archives hold other things too, but a table that fails must be told.
            if len(members) == 1 or not member.name.lower().endswith(_DOCUMENTS):
                raise
            notices.append(Notice("unused-table", f"Did not use this file: {error}", 1, (), True))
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
