"""The error that bad input raises, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class FairGraphError(ValueError):
    """Input or settings that cannot be used. The message names the cause and the remedy."""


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


def unknown_name(kind: str, name: object, known: Iterable[str]) -> FairGraphError:
    """The error for a name that is not among `known`, with the nearest one as a hint."""
    choices = list(known)
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1)
    hint = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    return FairGraphError(
        f"There is no {kind} '{name}'.{hint} Choose from {quote_all(choices, limit=20)}."
    )
