"""Telling a file's format by its content, since extensions lie."""

import re
from dataclasses import replace

import chardet
from pyarrow import ArrowInvalid

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.io.limits import FORMATS
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import how_to_set
from fairgraph_core.io.raw import RawGraph, Table, Upload
from fairgraph_core.io.readers.delimited import read_delimited
from fairgraph_core.io.readers.gml import read_gml
from fairgraph_core.io.readers.markup import read_markup
from fairgraph_core.io.readers.matlab import read_matlab
from fairgraph_core.io.readers.node_link import read_json
from fairgraph_core.io.readers.pajek import read_pajek
from fairgraph_core.io.readers.parquet import read_parquet
from fairgraph_core.io.readers.workbook import read_workbook

_NOT_READ = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    **{bytes([0x80, protocol]): "a pickle, which can run code" for protocol in range(2, 6)},
    b"\x93NUMPY": "a NumPy array",
    b"%PDF": "a PDF",
    b"SQLite format": "a database",
    b"version https://git-lfs": "a Git LFS pointer, not the data itself",
}
_PREAMBLE = re.compile(rb"(?:\s*(?:```|//)[^\r\n]*)*\s*")
_MARKUP = re.compile(
    rb"\s*<(?:[?!]|(?:\w+:)?(?:graphml|gexf|html)\b|\w+[^<>]*>\s*<)", re.IGNORECASE
)
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!(?i:utf))([\w-]+)""")
_JSON = re.compile(rb'\{\s*["}]|\[\s*[\[{\]]')
_GML = re.compile(rb"(?:\A|[\r\n])\s*graph\s*\[")
_PAJEK = re.compile(
    rb"(?:\s*%[^\r\n]*)*\s*\*(?:network|vertices|partition|vector)\b", re.IGNORECASE
)
# A table has too few words to tell code pages apart: given more, 'José' comes out as 'Josй'.
_GUESSED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_CONTROLS = re.compile(rb"[\x01-\x08\x0e-\x1a]")


def read_file(file: Upload, encoding: str | None, usual: str | None) -> list[Table | RawGraph]:
    """The tables or graph in a file. The `usual` encoding holds for text that is not Unicode."""
    name, content = file.name, file.content
    for magic, kind in _NOT_READ.items():
        if content.startswith(magic):
            raise FairGraphError(f"'{name}' is {kind}. Save the data as {FORMATS}.")
    if content.startswith(b"PAR1") and b"\0" in content:
        return [read_parquet(name, content)]
    if content.startswith(b"MATLAB ") and b"MAT-file" in content[:30]:
        return [read_matlab(name, content)]
    if content.startswith(b"PK\x03\x04"):  # Every other zip has been unpacked.
        return list(read_workbook(name, content))
    declared = _XML_ENCODING.match(content)
    text, notices = _to_utf8(name, content, declared[1].decode() if declared else encoding, usual)
    found = _read_text(name, text)
    return [replace(found, notices=(*notices, *found.notices))]


def _read_text(name: str, text: bytes) -> Table | RawGraph:
    start = text[:4096]
    if len(_CONTROLS.findall(start)) > 1 + len(start) / 50:
        raise FairGraphError(f"'{name}' is in a format that is not read. Save it as {FORMATS}.")
    preamble = _PREAMBLE.match(start)
    if preamble and _JSON.match(start, preamble.end()):
        return read_json(name, text[preamble.end() :].rstrip(b"`\r\n "))
    if _MARKUP.match(start):
        return read_markup(name, text)
    if _PAJEK.match(start):
        return read_pajek(name, text)
    if _GML.search(start):
        return read_gml(name, text)
    try:
        return read_delimited(name, text)
    except ArrowInvalid as error:
        raise FairGraphError(
            f"'{name}' cannot be split into rows: a line or a quoted value runs on for many "
            "megabytes. Close the quotation mark, or export it again."
        ) from error


def _to_utf8(
    name: str, content: bytes, encoding: str | None, usual: str | None
) -> tuple[bytes, list[Notice]]:
    """The text without a byte-order mark, and a notice if it is not Unicode and was guessed."""
    guess = chardet.detect(content, include_encodings=_GUESSED, max_bytes=len(content) + 1)
    if usual and guess["encoding"] not in ("utf-8", "utf-8-sig", "utf-16"):
        encoding = encoding or usual
    chosen = encoding or guess["encoding"] or "utf-8"
    remedy = f"name its encoding, as in {how_to_set('encoding', 'cp1250')}"
    try:
        text = content.decode(chosen).removeprefix("\ufeff")
    except LookupError:
        raise FairGraphError(
            f"There is no encoding '{chosen}'. Use a name such as 'utf-8' or 'cp1252'."
        ) from None
    except UnicodeError:
        raise FairGraphError(
            f"'{name}' is in a format that is not read, or is not valid {chosen} text. "
            f"Save it as CSV in UTF-8. Or {remedy}."
        ) from None
    unsure = not encoding and chosen.endswith("1252") and not content.isascii()
    message = f"'{name}' is not Unicode, and was read as {chosen}. If letters look wrong, {remedy}."
    return text.encode(), noted("encoding", unsure, message, warning=True)
