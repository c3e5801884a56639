"""Text in any encoding as UTF-8."""

import codecs
import re

import charset_normalizer

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.io.options import how_to_set

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!(?i:utf))([\w-]+)""")
_SAMPLE = 200_000


def to_utf8(name: str, content: bytes, encoding: str | None) -> tuple[bytes, list[Notice]]:
    """The text without a byte-order mark, and a notice if its encoding had to be guessed."""
    stated = _marked_encoding(content) or encoding
    if stated is None and (declared := _XML_ENCODING.match(content)):
        stated = declared[1].decode()
    if stated is not None:
        return _recoded(name, content, stated), []
    if content.isascii():
        return content, []
    text = content.decode(errors="replace")
    damaged = text.count("\ufffd") - content.count("\ufffd".encode())
    if not damaged:
        return content, []
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    guess = "utf-8" if beyond_ascii > 3 * damaged else _legacy_encoding(content)
    notice = Notice(
        "encoding",
        f"'{name}' is not valid UTF-8, and was read as {guess}. If letters look wrong, name its "
        f"encoding, as in {how_to_set('encoding', 'cp1250')}.",
        count=1,
        warning=guess != "windows-1252",
    )
    return content.decode(guess, errors="replace").encode(), [notice]


def _marked_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    start = content[:200]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 > 10 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _recoded(name: str, content: bytes, encoding: str) -> bytes:
    try:
        return content.decode(encoding).encode()
    except LookupError:
        raise FairGraphError(
            f"There is no encoding '{encoding}'. Use a name such as 'utf-8' or 'cp1252'."
        ) from None
    except UnicodeError:
        raise FairGraphError(
            f"'{name}' is not valid {encoding} text, or is cut short. Save it again as UTF-8."
        ) from None


def _legacy_encoding(content: bytes) -> str:
    """Windows-1252 unless whole words are beyond ASCII, as detectors confuse Latin encodings."""
    start = re.search(rb"[\x80-\xff]", content)
    line = content.rfind(b"\n", 0, start.start() if start else 0) + 1
    sample = content[line : line + _SAMPLE]
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    if sum(length for length in runs if length > 2) < sum(runs) / 3:
        return "windows-1252"
    best = charset_normalizer.from_bytes(sample.rpartition(b"\n")[0] or sample).best()
    return best.encoding if best else "windows-1252"
