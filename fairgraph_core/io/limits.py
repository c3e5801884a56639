"""The most that FairGraph loads. Past these it refuses at once, before memory runs out."""

from fairgraph_core.errors import FairGraphError

MOST_BYTES = 2_000_000_000
"""For all the files of a graph together, and again once they are unpacked."""
MOST_FILES = 200
MOST_NODES = 5_000_000
MOST_EDGES = 50_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 500_000_000
MOST_CHANNELS = 50_000
MOST_GROUPS = 250
MOST_SIMILARITY_NODES = 500_000


def check_limit(count: int, most: int, things: str, remedy: str) -> None:
    """Refuse `count` of `things` if that is more than `most`."""
    if count > most:
        raise FairGraphError(f"There are {count:,} {things}, and the limit is {most:,}. {remedy}")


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
