"""Users' text with nothing in it that could steer a terminal or reorder what a reader sees."""

import shlex
import unicodedata

_UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def visible(text: str, spared: str = "") -> str:
    r"""The text with control characters, other than those `spared`, as escapes.

    >>> print(visible("a\x1b[2J\u202e"))
    a\x1b[2J\u202e
    """
    if text.isprintable():
        return text
    return "".join(escaped(c) if _steers(c) and c not in spared else c for c in text)


def escaped(character: str) -> str:
    return character.encode("unicode_escape").decode()


def shell_word(text: str) -> str:
    r"""One argument for a POSIX shell, in printable characters.

    >>> print(shell_word("a b"), shell_word("it's\x1b"))
    'a b' $'it\047s\033'
    """
    if visible(text) == text:
        return shlex.quote(text)

    def octal(character: str) -> str:
        return "".join(f"\\{byte:03o}" for byte in character.encode(errors="replace"))

    return "$'" + "".join(octal(c) if _steers(c) or c in "'\\" else c for c in text) + "'"


def _steers(character: str) -> bool:
    return (
        unicodedata.category(character) in _UNPRINTABLE
        or unicodedata.bidirectional(character) in _REORDERING
    )
