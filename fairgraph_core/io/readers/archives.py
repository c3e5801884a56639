"""Files from disk, folders and archives, as bytes in memory. Nothing is extracted to disk."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import limits
from fairgraph_core.io.raw import Upload

_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_DEEPEST = 3
_CHUNK = 1 << 24


def read_path(path: Path) -> list[Upload]:
    """A file, or the files of a folder."""
    try:
        paths = [path]
        if path.is_dir():
            paths = sorted(each for each in path.iterdir() if each.is_file())
            paths = [each for each in paths if not _is_clutter(each.name)]
        _check_members(path.name, [each.stat().st_size for each in paths])
        return [Upload(printable(each.name), _read_file(each)) for each in paths]
    except OSError as error:
        raise FairGraphError(
            f"Could not read '{printable(str(path))}': {error.strerror or error}. "
            "Check the path, and that you may read the file."
        ) from error


def printable(name: str) -> str:
    """A file's name without the bytes that are not text."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def unpack(file: Upload, depth: int = 0) -> Iterator[Upload]:
    """The files inside an archive, or the file itself if it is none."""
    members = _members(file)
    if members is None:
        yield file
        return
    if depth == _DEEPEST:
        raise FairGraphError(f"'{file.name}' is an archive within archives. Unpack it first.")
    for member in members:
        yield from unpack(member, depth + 1)


def _members(file: Upload) -> list[Upload] | None:
    stream = io.BytesIO(file.content)
    for magic, opener in _COMPRESSIONS.items():
        if file.content.startswith(magic):
            stem, _, suffix = file.name.rpartition(".")
            name = stem if suffix.lower() in ("gz", "bz2", "xz") else file.name
            return [Upload(name, _read_bounded(opener(stream), file.name))]
    if file.content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_members(file.name, zipfile.ZipFile(stream))
    if file.content[257:263] in (b"ustar\0", b"ustar "):
        with tarfile.open(fileobj=stream, mode="r:") as archive:
            listed = [each for each in archive if each.isfile() and not _is_clutter(each.name)]
            _check_members(file.name, [each.size for each in listed])
            return [
                Upload(_base_name(each.name), _read_bounded(archive.extractfile(each), file.name))
                for each in listed
            ]
    return None


def _zip_members(name: str, archive: zipfile.ZipFile) -> list[Upload] | None:
    listed = [each for each in archive.infolist() if not each.is_dir()]
    limits.check_bytes(sum(each.file_size for each in listed), name)
    inside = set(archive.namelist())
    if "xl/workbook.xml" in inside:
        return None
    if inside & {"[Content_Types].xml", "mimetype"}:
        raise FairGraphError(
            f"'{name}' is an office file that is not read. Save it as xlsx or CSV."
        )
    if any(each.endswith("/data.pkl") for each in inside):
        raise FairGraphError(
            f"'{name}' is a PyTorch file, which is not read because it can run code. "
            "If you trust it, open it yourself and pass the graph to from_pyg."
        )
    if any(each.flag_bits & 1 for each in listed):
        raise FairGraphError(f"'{name}' is protected by a password. Unpack it first.")
    listed = [each for each in listed if not _is_clutter(each.filename)]
    _check_members(name, [each.file_size for each in listed])
    return [
        Upload(_base_name(each.filename), _read_bounded(archive.open(each), name))
        for each in listed
    ]


def _check_members(name: str, sizes: list[int]) -> None:
    if not sizes:
        raise FairGraphError(f"'{name}' holds no files. Give a node table or a graph file.")
    remedy = "Give only the node table and the edge table."
    limits.check_limit(len(sizes), limits.MOST_FILES, f"files in '{name}'", remedy)
    limits.check_bytes(sum(sizes), name)


def _read_file(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read() if path.is_file() else _read_bounded(stream, path.name)


def _read_bounded(stream: Any, name: str) -> bytes:
    """All of a stream, whose stated size cannot be trusted."""
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        content.write(chunk)
        limits.check_bytes(content.tell(), name)
    return content.getvalue()


def _base_name(member: str) -> str:
    return printable(PurePosixPath(member.replace("\\", "/")).name)


def _is_clutter(member: str) -> bool:
    name = _base_name(member).lower()
    return name.startswith((".", "~$", "readme", "license", "licence")) or name.endswith(
        (".fairgraph", "thumbs.db", "desktop.ini")
    )
