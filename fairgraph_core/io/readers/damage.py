"""Calling a file damaged, where a parser has failed on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from fairgraph_core.errors import FairGraphError

FORMATS = "CSV, xlsx, Parquet, GraphML, GEXF, GML, Pajek or node-link JSON"


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Put this around a parser's calls alone, lest a fault of ours be blamed on the file."""
    try:
        yield
    except (FairGraphError, MemoryError):
        raise
    except Exception as error:  # Parsers of zip, XML and Parquet raise dozens of kinds.
        cause = " ".join(str(error).split())[:120] or type(error).__name__
        raise FairGraphError(
            f"'{name}' is damaged or cut short ({cause}). Export it again, as {FORMATS}."
        ) from error
