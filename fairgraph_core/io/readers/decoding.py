"""Text as UTF-8."""

import chardet

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import how_to_set

# A table has too few words to tell code pages apart: given more, 'José' comes out as 'Josй'.
_GUESSED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def to_utf8(name: str, content: bytes, encoding: str | None) -> tuple[bytes, list[Notice]]:
    """The text without a byte-order mark, and a notice if it is not Unicode and was guessed."""
    guess = chardet.detect(content, include_encodings=_GUESSED, max_bytes=len(content) + 1)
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
            f"Save it as CSV in UTF-8, or {remedy}."
        ) from None
    unsure = not encoding and chosen.endswith("1252")
    message = f"'{name}' is not Unicode, and was read as {chosen}. If letters look wrong, {remedy}."
    return text.encode(), noted("encoding", unsure, message, warning=True)
