"""From files to a raw graph."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.io import limits
from fairgraph_core.io.manifest import ROLES_FILE, is_manifest, with_manifest
from fairgraph_core.io.raw import RawGraph, Table, Upload
from fairgraph_core.io.readers.archives import read_path, unpack
from fairgraph_core.io.readers.formats import read_file, reading
from fairgraph_core.io.tables import assemble, choose_tables, edge_frame

File = str | os.PathLike[str] | Upload
_EXPORTED_TABLES = ("nodes", "edges", "targets")


@dataclass
class _Found:
    """What some files hold. `origins` names the file, as the user gave it, of each part."""

    origins: dict[Table | RawGraph, str] = field(default_factory=dict)
    manifest: Upload | None = None
    notices: list[Notice] = field(default_factory=list)

    @property
    def tables(self) -> list[Table]:
        return [part for part in self.origins if isinstance(part, Table)]

    @property
    def graphs(self) -> list[RawGraph]:
        return [part for part in self.origins if isinstance(part, RawGraph)]


def read_files(
    files: list[File], edges: File | None, encoding: str | None, progress: Progress | None
) -> RawGraph:
    """The graph in `files`, in any order, with the edges of `edges` if that is given."""
    found = _read_all(files, encoding, portion(progress, 0, 0.5))
    edge_files = _read_all([] if edges is None else [edges], encoding, portion(progress, 0.5, 1))
    if len(found.graphs) > 1:
        raise FairGraphError(
            f"There are several graphs in {quote_all(dict.fromkeys(found.origins.values()))}. "
            "Give one at a time."
        )
    if found.graphs:
        raw, origin = found.graphs[0], found.origins[found.graphs[0]]
        unused = [table.name for table in found.tables]
        if unused:
            text = f"Did not use {quote_all(unused)}: '{origin}' holds the whole graph."
            found.notices.append(Notice("unused-table", text, len(unused), warning=True))
        edge_origin = None
        if edge_files.tables:
            table = edge_files.tables[0]
            raw = replace(raw, edges=edge_frame(table, raw.nodes), directed=False)
            edge_origin = edge_files.origins[table]
    else:
        chosen = choose_tables(found.tables, edge_files.tables)
        raw, origin = assemble(chosen), found.origins[chosen.nodes]
        edge_origin = (found.origins | edge_files.origins).get(chosen.edges or chosen.nodes)
    for graph in edge_files.graphs[:1]:
        raw = replace(raw, edges=graph.edges, directed=graph.directed)
        edge_origin = edge_files.origins[graph]

    raw = replace(
        raw,
        name=raw.name if raw.name != RawGraph.name else origin.split(".")[0] or origin,
        source=(origin,)
        if edge_origin in (None, origin)
        else (origin, "--edges", str(edge_origin)),
        notices=(*found.notices, *edge_files.notices, *raw.notices),
    )
    if found.manifest is None:
        return raw
    with reading(found.manifest.name):
        return with_manifest(raw, found.manifest.content, found.manifest.name)


def _read_all(files: Iterable[File], encoding: str | None, progress: Progress | None) -> _Found:
    found, members, size = _Found(), [], 0
    for file in files:
        origin, packed = _open(file)
        for each in packed:
            limits.check_bytes(len(each.content), each.name)
            with reading(each.name):
                for member in unpack(each):
                    size += len(member.content)
                    limits.check_bytes(size, each.name)
                    members.append((origin, member))
    found.manifest = next((each for _, each in members if is_manifest(each.content)), None)
    if found.manifest is not None:
        members = [pair for pair in members if Path(pair[1].name).stem in _EXPORTED_TABLES]

    for place, (origin, member) in enumerate(members):
        report(progress, place / len(members), f"Reading {member.name}")
        try:
            found.origins |= dict.fromkeys(read_file(member, encoding), origin)
        except FairGraphError as error:
            # Folders and archives hold other things too, but a table that fails must be told.
            if len(members) == 1 or not _is_document(member.name):
                raise
            found.notices.append(Notice("unused-table", f"Did not use this file: {error}", 1))
    return found


def _is_document(name: str) -> bool:
    return name.lower().endswith((".pdf", ".png", ".jpg", ".docx", ".html", ".md", ".pt", ".pkl"))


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
