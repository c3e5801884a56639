"""The wording that loading's notices share."""

from collections.abc import Iterable
from itertools import islice

from fairgraph_core.graph import Notice

_EXAMPLES = 5
_LONGEST_EXAMPLE = 60


def examples(values: Iterable[object]) -> tuple[str, ...]:
    """The first few values, each cut to a length that fits in a message."""
    texts = (str(value) for value in islice(values, _EXAMPLES))
    return tuple(
        text if len(text) <= _LONGEST_EXAMPLE else text[:_LONGEST_EXAMPLE] + "…" for text in texts
    )


def noted(
    kind: str, count: int, text: str, shown: Iterable[object] = (), *, warning: bool = False
) -> list[Notice]:
    """A notice about `count` things, or none if there are none."""
    return [Notice(kind, text, int(count), examples(shown), warning)] if count else []
