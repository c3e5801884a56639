"""From files to a raw graph."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import Notice
from fairgraph_core.graph.schema import ROLES_MARK, SCHEMA_MARK, Schema
from fairgraph_core.io import limits
from fairgraph_core.io.features import features_from, holds_features, read_features
from fairgraph_core.io.limits import reading
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import ROLES_FILE, Part, RawGraph, Table, Upload, parse_schema
from fairgraph_core.io.readers.archives import DOCUMENTS, read_path, unpack
from fairgraph_core.io.readers.formats import read_file
from fairgraph_core.io.shaping.assembling import assemble
from fairgraph_core.io.shaping.rows import with_nominations
from fairgraph_core.io.shaping.stacking import stacked

File = str | os.PathLike | Upload
_EXPORTED_TABLES = ("nodes", "edges", "targets")


def read_files(
    files: Sequence[File],
    edges: File | pd.DataFrame | None,
    options: LoadOptions,
    progress: Progress | None,
    schema: Schema | None = None,
) -> RawGraph:
    """The graph in `files`, in any order, with the edges of `edges` if that is given.

    A folder whose own files make no graph is read with the folders in it, as its zip would be.
    """

    def read(deep: bool) -> RawGraph:
        raw = read_tables(files, edges, options, schema, progress, deep)
        raw = raw if raw.edges is not None else with_nominations(raw)
        return raw.with_schema(raw.schema) if raw.schema != Schema() else raw

    paths = [each for each in (*files, edges) if isinstance(each, str | os.PathLike)]
    if not any(os.path.isdir(os.path.expanduser(each)) for each in paths):  # noqa: PTH111, PTH112
        return read(deep=False)
    with suppress(FairGraphError):
        raw = read(deep=False)
        if raw.edges is not None or options.over(raw.defaults).links_by_similarity:
            return raw
    return read(deep=True)


def read_tables(
    files: Sequence[File],
    edges: File | pd.DataFrame | None,
    options: LoadOptions,
    schema: Schema | None = None,
    progress: Progress | None = None,
    deep: bool = False,
) -> RawGraph:
    """The table of nodes and any of edges, with the schema that is given or among the files.

    An export is always read by its own, since its columns are no longer written as the source's.
    """
    edge_files = [] if edges is None or isinstance(edges, pd.DataFrame) else [edges]
    members, edge_members = _unpacked(files, deep), _unpacked(edge_files, deep)
    if marked := [each for each in members if _has_mark(each, SCHEMA_MARK, ROLES_MARK)]:
        marked.sort(key=lambda each: _has_mark(each, SCHEMA_MARK))
        if (is_export := _has_mark(marked[0], ROLES_MARK)) or not schema:
            schema = parse_schema(marked[0].content, marked[0].name)
        members = {
            each: origin
            for each, origin in members.items()
            if each not in marked and (Path(each.name).stem in _EXPORTED_TABLES or not is_export)
        }
    usual = schema.options.get("encoding") if schema else None
    if schema:
        options = options.over(LoadOptions().updated(**{**schema.options, "encoding": None}))
    features = [each for each in members if len(members) > 1 and holds_features(each)][:1]
    members = {each: origin for each, origin in members.items() if each not in features}
    parts, notices = _read_all(members, options.encoding, usual, portion(progress, 0, 0.5))
    edge_parts, more = _read_all(edge_members, options.encoding, usual, portion(progress, 0.5, 1))
    if isinstance(edges, pd.DataFrame):
        edge_parts = {Table(name="", frame=edges): ""}
    offered = [part.name for part in parts if isinstance(part, Table)]
    if options.tables:
        parts, left = _chosen(parts, options.tables)
        more += noted("unused-table", len(left), f"Left out {quote_all(left)}, as asked.")
    raw, used = assemble(parts, edge_parts, options, schema or Schema())
    origin, *other = dict.fromkeys(used)
    return replace(
        raw,
        name=raw.name if raw.name != RawGraph.name else origin.split(".")[0] or origin,
        source=() if "" in other else (origin, "--edges", *other) if other else (origin,),
        parts=tuple(offered),
        features=read_features(features[0]) if features else None,
        notices=tuple(dict.fromkeys([*notices, *more, *raw.notices])),
        schema=raw.schema if raw.schema.options or not schema else schema,
    )


def read_table(file: File, encoding: str | None = None, usual: str | None = None) -> Table:
    """The one table that a file holds. The `usual` encoding holds for text that is not Unicode."""
    parts = stacked(_read_all(_unpacked([file], deep=True), encoding, usual, None)[0])
    table, origin = next(iter(parts.items()), (None, _open(file, True)[0]))
    if not isinstance(table, Table) or len(parts) > 1:
        raise FairGraphError(f"'{origin}' must hold one table. Save that table on its own.")
    return table


def read_schema(given: Schema | File | None) -> Schema | None:
    if given is None or isinstance(given, Schema):
        return given
    if not isinstance(given, File):
        raise FairGraphError("'schema' must be a graph's schema, or the file that it was saved to.")
    name, uploads = _open(given, deep=False)
    return parse_schema(uploads[0].content, name)


def with_features(raw: RawGraph, features: Any) -> RawGraph:
    """`raw` with features from a file, a mapping of ids to lists, or an array."""
    if features is None:
        return raw
    if not isinstance(features, File):
        return replace(raw, features=features_from(features), source=())
    name, uploads = _open(features, deep=False)
    source = raw.source and (*raw.source, "--features", name)
    return replace(raw, features=read_features(uploads[0]), source=source)


def _has_mark(file: Upload, *marks: str) -> bool:
    start = file.content[:100].removeprefix(b"\xef\xbb\xbf")
    return start.startswith(b"{") and any(f'"{mark}"'.encode() in start for mark in marks)


def _chosen(parts: dict[Part, str], wanted: tuple[str, ...]) -> tuple[dict[Part, str], list[str]]:
    """The parts that are named, as a file, as a sheet or in full, and the names of the others."""

    def spellings(name: str) -> set[str]:
        file, _, sheet = name.casefold().partition(": ")
        return {name.casefold(), file, Path(file).name, Path(file).stem, sheet}

    tables = [part for part in parts if isinstance(part, Table)]
    for name in wanted:
        if not any(name.casefold() in spellings(table.name) for table in tables):
            raise unknown_name("sheet or file", name, (t.name.rpartition(": ")[2] for t in tables))
    left = [t for t in tables if not spellings(t.name) & set(map(str.casefold, wanted))]
    return {part: each for part, each in parts.items() if part not in left}, [t.name for t in left]


def _unpacked(files: Sequence[File], deep: bool) -> dict[Upload, str]:
    """Each file that is no archive, with the name that the user gave for it."""
    members, size = {}, 0
    for origin, packed in (_open(file, deep) for file in files):
        for each in packed:
            with reading(each.name):
                for member in unpack(each, among=len(packed) > 1):
                    size += len(member.content)
                    limits.check_bytes(size, each.name)
                    members[member] = origin
                    limits.check_files(len(members), origin)
    return members


def _read_all(
    members: dict[Upload, str], encoding: str | None, usual: str | None, progress: Progress | None
) -> tuple[dict[Part, str], list[Notice]]:
    origins: dict[Part, str] = {}
    notices = []
    for place, (member, origin) in enumerate(members.items()):
        report(progress, place / len(members), f"Reading {member.name}")
        try:
            if len(members) > 1 and not member.content.strip():
                what = "a folder within the folder" if member.name.endswith("/") else "empty"
                text = f"Did not use '{member.name}': it is {what}."
                notices += noted("unused-table", 1, text, warning="part-" not in member.name)
                continue
            origins |= dict.fromkeys(read_file(member, encoding, usual), origin)
        except FairGraphError as error:
            # Folders and archives hold other things too, but a table that fails must be told.
            if len(members) == 1 or not member.name.lower().endswith(DOCUMENTS):
                raise
            notices.append(Notice("unused-table", f"Did not use this file: {error}", 1, (), True))
    return origins, notices


def _open(file: File, deep: bool) -> tuple[str, list[Upload]]:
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
    uploads = read_path(path, deep)
    if path.is_dir():
        return path.resolve().name, uploads
    # An exported node table has no groups or label, so it brings the files that do.
    roles, targets = path.with_name(ROLES_FILE), path.with_stem("targets")
    if path.stem == "nodes" and roles.is_file() and targets.is_file():
        manifest = read_path(roles)
        uploads += manifest + read_path(targets) if _has_mark(manifest[0], ROLES_MARK) else []
    return uploads[0].name, uploads
