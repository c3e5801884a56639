"""What FairGraph refuses to load: too much, before memory runs out, and files that are damaged."""

from collections.abc import Iterator
from contextlib import contextmanager

from fairgraph_core.errors import FairGraphError

MOST_BYTES = 2_000_000_000
"""For all the files of a graph together, and again once they are unpacked."""
MOST_FILES = 1000
MOST_NODES = 5_000_000
MOST_EDGES = 50_000_000
MOST_COLUMNS = 20_000
MOST_FEATURES = 50_000_000
MOST_CELLS = 500_000_000
MOST_CHANNELS = 50_000
MOST_GROUPS = 250
MOST_CLASSES = 50
MOST_SIMILARITY_NODES = 500_000
_MOST_REPEATED_BYTES = 200_000_000
FORMATS = "CSV, xlsx, Parquet, GraphML, GEXF, GML, Pajek or node-link JSON"


def check_limit(count: int, most: int, things: str, remedy: str) -> None:
    """Refuse `count` of `things` if that is more than `most`."""
    if count > most:
        raise FairGraphError(f"There are {count:,} {things}, and the limit is {most:,}. {remedy}")


def check_nodes(count: int) -> None:
    check_limit(count, MOST_NODES, "nodes", "Use a sample of the graph.")


def check_files(count: int, name: str) -> None:
    check_limit(
        count, MOST_FILES, f"files in '{name}'", "Give only the node table and the edge table."
    )


def check_text(size: int, stored: int, name: str) -> None:
    """Refuse text that is stored once and would be repeated until it fills the memory."""
    check_bytes(size, name)
    if size > max(_MOST_REPEATED_BYTES, 1000 * stored):
        raise FairGraphError(
            f"'{name}' repeats long texts that come to {size / 1e6:,.0f} MB, and the limit for a "
            f"file of its size is {_MOST_REPEATED_BYTES / 1e6:,.0f} MB. Leave out that column."
        )


def check_bytes(size: int, name: str) -> None:
    if size > MOST_BYTES:
        raise FairGraphError(
            f"'{name}' takes the data past the limit of {MOST_BYTES / 1e6:,.0f} MB, which holds "
            "for unpacked files too. Use a sample of the graph, or fewer columns."
        )


def check_table(rows: int, columns: int, name: str) -> None:
    check_limit(columns, MOST_COLUMNS, f"columns in '{name}'", "Keep only those that you need.")
    check_limit(rows, MOST_EDGES, f"rows in '{name}'", "Use a sample of the graph.")
    check_limit(rows * columns, MOST_CELLS, f"cells in '{name}'", "Use fewer rows or columns.")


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
