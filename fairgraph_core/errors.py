"""The error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class FairGraphError(ValueError):
    """Input or settings that cannot be used. The message names the cause and the remedy.

    Examples:
        >>> import fairgraph_core as fg
        >>> try:
        ...     fg.Policy(limit=3)
        ... except fg.FairGraphError as error:
        ...     print(error)
        'limit' is a fraction, so write 0.03 for 3%.
    """


def unknown_name(kind: str, name: object, known: Iterable[str]) -> FairGraphError:
    """The error for a name that is not among `known`, with the nearest one as a hint."""
    choices = list(known)
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1)
    hint = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    listed = ", ".join(f"'{choice}'" for choice in choices[:20])
    more = f" and {len(choices) - 20:,} more" if len(choices) > 20 else ""
    return FairGraphError(f"There is no {kind} '{name}'.{hint} Choose from {listed}{more}.")
