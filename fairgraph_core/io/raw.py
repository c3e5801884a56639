"""What a source holds before any column has a role, and the schema that comes with it."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.graph.schema import ROW_NUMBERS, TYPES, Schema
from fairgraph_core.io.names import renamed_like
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import LoadOptions

ROLES_FILE = "roles.json"
GRAPHML_KEY = "fairgraph"
"""Where an export keeps its schema, beside its tables and within its GraphML."""


@dataclass(frozen=True, eq=False)
class Upload:
    """A file that is held in memory."""

    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    """A file or sheet that is not yet known to hold nodes or edges.

    Attributes:
        name: The file or sheet.
        title: The names of its parts, if it was joined from several.
        frame: The rows, with the columns named after `first_row`.
        first_row: The cells taken as the header, where they might be data.
        commented_header: A comment above the first row that has one word for each column.
        decimal: The decimal mark that is usual in such a file.
        short_lines: The lines with fewer fields than the first row.
        long_lines: The lines with more. An edge list may have both; a node table may not.
        all_rows: For text whose lines differ in length, gives every line's cells.
        drawn: The columns that a drawing program added.
    """

    name: str
    frame: pd.DataFrame
    title: str = ""
    first_row: tuple[str, ...] = ()
    commented_header: tuple[str, ...] = ()
    decimal: str = "."
    short_lines: tuple[int, ...] = ()
    long_lines: tuple[int, ...] = ()
    all_rows: Callable[[], list[list[str]]] | None = None
    drawn: tuple[str, ...] = ()
    notices: Sequence[Notice] = ()

    @property
    def stem(self) -> str:
        """The name of the sheet, or of the file without its folders and extension."""
        _, is_sheet, sheet = self.name.rpartition(": ")
        return sheet if is_sheet else PurePath(self.name).stem

    @property
    def shown(self) -> str:
        return self.title or f"'{self.name}'" * bool(self.name)


@dataclass(frozen=True, eq=False)
class Features:
    """A dense or sparse array. Without `ids`, its rows are in the order of the nodes."""

    name: str
    values: Any
    columns: pd.Index
    ids: pd.Series | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RawGraph:
    """A node table and an edge table, as read. `build_graph` makes a graph of them.

    Attributes:
        nodes: One row for each node. Cells are text unless the format has types.
        edges: One row for each edge, or None if the source has only nodes.
        features: Further attributes, which came in a file or an array of their own.
        key: The column of `nodes` that the edges refer to, where the format says so.
        directed: Whether the source says that its edges have a direction.
        decimal: The decimal mark that is usual in such a file.
        defaults: The roles that come with a built-in dataset or an export.
        schema: The schema that was given or came with the source. Its options are `defaults`.
        nodes_from, edges_from: The names of the two tables, quoted.
        nominations: The columns of the nodes that the edges were taken from.
        weighs_one: Whether the format gives an edge without a "weight" the weight 1.
        drawn: The columns of `nodes` that the format says a drawing program added.
        parts: The names of all the sheets and files that there were to choose from.
        notices: What reading skipped or guessed.
        source: The command-line arguments that name the files.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame | None = None
    features: Features | None = None
    key: str | None = None
    directed: bool = False
    decimal: str = "."
    defaults: LoadOptions = field(default_factory=LoadOptions)
    schema: Schema = field(default_factory=Schema)
    nodes_from: str = ""
    edges_from: str = ""
    nominations: tuple[str, ...] = ()
    weighs_one: bool = False
    drawn: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    notices: Sequence[Notice] = ()
    name: str = "graph"
    description: str = ""
    source: tuple[str, ...] = ()

    def noting(
        self, kind: str, count: int, text: str, shown: Iterable[object] = (), warning: bool = False
    ) -> "RawGraph":
        notices = noted(kind, count, text, shown, warning=warning)
        return replace(self, notices=(*self.notices, *notices))

    def with_schema(self, schema: Schema) -> "RawGraph":
        """With the schema's options as its own, and its columns spelled as the schema's are."""
        options, edges, key = LoadOptions().updated(**schema.options), self.edges, self.key
        nodes, ids = renamed_like(self.nodes, schema.columns), options.id or schema.keys.id
        if key in nodes and ids and ids not in (*nodes, *ROW_NUMBERS):
            key, nodes = ids, nodes.rename(columns={key: ids})
        if edges is not None and list(edges)[:3] == ["source", "target", "added"]:
            edges = edges if "added" in schema.edge_columns else edges.drop(columns="added")
        # Someone may have deleted a column since.
        listed = {k: [n for n in getattr(options, k) if n in nodes] for k in (*TYPES, "ignore")}
        return replace(
            self,
            nodes=nodes,
            edges=edges,
            key=key,
            schema=schema,
            defaults=options.updated(**listed),
            name=str(schema.name or self.name),
            description=str(schema.description or self.description),
        )


Part = Table | RawGraph
"""What one file or sheet holds."""


def parse_schema(text: str | bytes, name: str) -> Schema:
    try:
        return Schema.from_dict(json.loads(text))
    except FairGraphError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise FairGraphError(
            f"'{name}' is not a schema, or is damaged ({error}). Save the graph's schema again."
        ) from None
