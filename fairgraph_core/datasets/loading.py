"""Loading a graph by name or from files: in one step, or in two with a look at the roles between.

The two steps are `read_source`, then `suggest_roles` and `build_graph`.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core.datasets.recipes import read_dataset
from fairgraph_core.datasets.registry import DATASETS
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.schema import Schema
from fairgraph_core.io.files_to_tables import File, read_files, read_schema, with_features
from fairgraph_core.io.memory import edge_table
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph, Upload
from fairgraph_core.io.tables_to_graph import build_graph


def load(
    source: File | Sequence[File],
    edges: Any = None,
    *,
    features: Any = None,
    schema: Schema | File | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> AttributedGraph:
    """Load a built-in graph by name, or your own from files.

    `print(graph.schema)` shows what was read. Whatever is merged, dropped, filled in or guessed is
    listed in the graph's `notices`.

    Args:
        source: A dataset's name, a graph file, a node table, or a workbook, archive, folder or
            list of files that holds both tables.
        edges: The edge list that goes with a node table: a file, a DataFrame or a list of pairs.
            An empty one gives a graph without edges.
        features: Further attributes: a JSON file or a dict that maps each id to its feature
            numbers, or a NumPy or SciPy array, or a file of one, with a row for each node.
        schema: Another graph's `schema`, or the file that it was saved to. The files are then read
            just as that graph's were, and nothing is guessed. `options` override it.
        progress: Called as the work goes on. It cancels the work by raising.
        **options: The fields of `LoadOptions`, which override a dataset's own. Above all:
            `id`; `sensitive` (a column, a cut such as "age<25", or a list to cross); `label` and
            `positive`; `ignore`; `missing`; `keep_sensitive`; and, for a table without edges,
            `neighbours` or `similarity`.

    Returns:
        The graph, with what was read in its `schema` and `notices`.

    Examples:
        >>> load("lending").group_sizes
        {'Coast': 529, 'Hill': 1102, 'River': 769}
        >>> load("lending", sensitive="age<30").group_names
        ['under 30', '30 or over']
    """
    given = LoadOptions().updated(**options)
    raw = read_source(
        source, edges, options=given, schema=schema, progress=portion(progress, 0, 0.6)
    )
    raw = with_features(raw, features)
    return build_graph(raw, LoadOptions.chosen(options, raw.defaults), portion(progress, 0.6, 1))


def read_source(
    source: File | Sequence[File],
    edges: Any = None,
    *,
    options: LoadOptions | None = None,
    schema: Schema | File | None = None,
    progress: Progress | None = None,
) -> RawGraph:
    """Read what `load` takes into a node table and an edge table, without giving roles.

    A file is a path or an `Upload`. Several files may come in any order. Of the `options`,
    those count that say what to read, such as `encoding` and `tables`.
    """
    if isinstance(source, str) and source.lower() in DATASETS:
        if edges is not None or schema is not None:
            name = "schema" if edges is None else "edges"
            raise FairGraphError(
                f"'{source}' comes with its own {name}. Leave out {name} (--{name})."
            )
        return read_dataset(DATASETS[source.lower()], progress)
    if isinstance(source, str) and not (set(source) & set("./\\") or os.path.lexists(source)):
        raise unknown_name("dataset or file", source, DATASETS)
    files = (
        [source] if isinstance(source, str) or not isinstance(source, Sequence) else list(source)
    )
    if not files:
        raise FairGraphError("There are no files. Give a node table or a graph file.")
    if not (edges is None or isinstance(edges, str | os.PathLike | Upload)):
        edges = edge_table(edges)
    raw = read_files(files, edges, options or LoadOptions(), progress, read_schema(schema))
    if isinstance(schema, str | os.PathLike) and raw.source:
        return replace(raw, source=(*raw.source, "--schema", Path(schema).name))
    return raw if schema is None else replace(raw, source=())
