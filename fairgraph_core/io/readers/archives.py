"""Files from disk, folders and archives, as bytes in memory. Nothing is extracted to disk."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from itertools import chain, islice
from os.path import commonprefix
from pathlib import Path
from typing import IO, Any, cast

from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import limits
from fairgraph_core.io.raw import Upload

DOCUMENTS = (".pdf", ".png", ".jpg", ".docx", ".html", ".md", ".pt", ".pkl")
_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\0": lzma.open,
}
_SPARK_MARKS = ("_success", "_started", "_committed", "_metadata", "_common_metadata")
_SPARK_PARTS = ("part-*", "*=*/part-*", "*=*/*=*/part-*")
_DEEPEST = 3
_READ_AT_ONCE = 1 << 28
_CHUNK = 1 << 24


def read_path(path: Path, deep: bool = False) -> list[Upload]:
    """A file, or the files of a folder, with all that its own folders hold if `deep`."""
    try:
        paths, folders = _files_in(path, deep) if path.is_dir() else ([path], [])
        _check_members(path.name, [each.stat().st_size for each in paths])
        names = (each.relative_to(path).as_posix() if each != path else each.name for each in paths)
        files = [
            Upload(printable(name), _read_file(at)) for name, at in zip(names, paths, strict=True)
        ]
        return files + [Upload(printable(f"{each.name}/"), b"") for each in folders]
    except OSError as error:
        raise FairGraphError(
            f"Could not read '{printable(str(path))}': {error.strerror or error}. "
            "Check the path, and that you may read the file."
        ) from error


def _files_in(folder: Path, deep: bool) -> tuple[list[Path], list[Path]]:
    """A folder's own files with the parts that Spark writes below it, and its other folders."""
    entries = sorted(each for each in folder.iterdir() if not _is_clutter(each.name))
    files = [each for each in entries if each.is_file()]
    others: list[Path] = []
    for inner in (each for each in entries if each.is_dir()):
        found = inner.rglob("*") if deep else chain(*map(inner.glob, _SPARK_PARTS))
        named = (each for each in found if not _is_clutter(each.relative_to(folder).as_posix()))
        parts = sorted(islice(filter(Path.is_file, named), limits.MOST_FILES + 1))
        files, others = files + parts, others + [inner] * (not parts and not deep)
    return files, others


def printable(name: str) -> str:
    """A file's name without the bytes that are not text."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def unpack(file: Upload, among: bool, depth: int = 0) -> Iterator[Upload]:
    """The files in an archive, or the file if it is none, or is a document `among` others."""
    members = None if among and file.name.lower().endswith(DOCUMENTS) else _members(file)
    if members is None:
        yield file
        return
    if depth == _DEEPEST:
        raise FairGraphError(f"'{file.name}' is an archive within archives. Unpack it first.")
    for member in members:
        yield from unpack(member, len(members) > 1, depth + 1)


def _members(file: Upload) -> list[Upload] | None:
    stream = io.BytesIO(file.content)
    for magic, opener in _COMPRESSIONS.items():
        if file.content.startswith(magic):
            stem, _, suffix = file.name.rpartition(".")
            name = stem if suffix.lower() in ("gz", "bz2", "xz") else file.name
            return [Upload(name, _decompressed(opener(stream), file))]
    if file.content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_members(file.name, zipfile.ZipFile(stream))
    if file.content[257:263] in (b"ustar\0", b"ustar "):
        with tarfile.open(fileobj=stream, mode="r:") as archive:
            listed = [each for each in archive if each.isfile() and not _is_clutter(each.name)]
            _check_members(file.name, [each.size for each in listed])
            contents = (cast(IO[bytes], archive.extractfile(each)).read() for each in listed)
            return list(map(Upload, _short_names([each.name for each in listed]), contents))
    return None


def _zip_members(name: str, archive: zipfile.ZipFile) -> list[Upload] | None:
    listed = [each for each in archive.infolist() if not each.is_dir()]
    limits.check_bytes(sum(each.file_size for each in listed), name)
    inside = set(archive.namelist())
    if "xl/workbook.xml" in inside or name.lower().endswith(".npz"):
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
    # Unless it is told a size, zipfile unpacks a gigabyte before it looks at the stated one.
    contents = (archive.open(each).read(each.file_size) for each in listed)
    return list(map(Upload, _short_names([each.filename for each in listed]), contents))


def _decompressed(stream: Any, file: Upload) -> bytes:
    """What is large is measured before it is kept. A gzip's end states its size, up to 4 GB."""
    content = stream.read(_READ_AT_ONCE)
    if len(content) < _READ_AT_ONCE:
        return content
    if isinstance(stream, gzip.GzipFile):
        limits.check_bytes(int.from_bytes(file.content[-4:], "little"), file.name)
    limits.check_bytes(stream.seek(limits.MOST_BYTES + 1), file.name)
    stream.seek(0)
    return stream.read()


def _check_members(name: str, sizes: list[int]) -> None:
    if not sizes:
        raise FairGraphError(f"'{name}' holds no files. Give a node table or a graph file.")
    limits.check_files(len(sizes), name)
    limits.check_bytes(sum(sizes), name)


def _read_file(path: Path) -> bytes:
    """A pipe states no size, so it is measured as it comes."""
    content = io.BytesIO()
    with path.open("rb") as stream:
        while chunk := stream.read(_CHUNK):
            content.write(chunk)
            limits.check_bytes(content.tell(), path.name)
    return content.getvalue()


def _short_names(members: list[str]) -> list[str]:
    """The paths without the folders that they all share."""
    paths = [each.replace("\\", "/") for each in members]
    shared = commonprefix(paths).rfind("/") + 1  # noqa: RUF071 (cut at a folder's end)
    return [printable(each[shared:]) for each in paths]


def _is_clutter(member: str) -> bool:
    *folders, name = member.replace("\\", "/").lower().split("/")
    return (
        name.startswith((".", "~$", "readme", "license", "licence", *_SPARK_MARKS))
        or name.endswith((".fairgraph", "thumbs.db", "desktop.ini"))
        or any(each.startswith((".git", ".ipynb", "_temporary", "_delta_log")) for each in folders)
    )
