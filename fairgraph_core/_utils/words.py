"""Lists and counts as they stand in a sentence."""

from collections.abc import Iterable


def quote_all(names: Iterable[object], limit: int = 8) -> str:
    """List names for a message, cut short after `limit`.

    >>> quote_all(["a", "b", "c"], limit=2)
    "'a', 'b' and 1 more"
    """
    quoted = [f"'{name}'" for name in names]
    if len(quoted) > limit:
        quoted[limit:] = [f"{len(quoted) - limit:,} more"]
    return join_words(quoted)


def join_words(words: list[str]) -> str:
    """Join as in a sentence: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, thing: str) -> str:
    """A count with its noun.

    >>> counted(1, "edge"), counted(1200, "edge")
    ('1 edge', '1,200 edges')
    """
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
