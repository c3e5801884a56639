"""Schemas in files: the one that goes with an export, and taking one up for a source."""

import json
from dataclasses import replace
from typing import Any

import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, AttributedGraph
from fairgraph_core.graph.interop import node_table
from fairgraph_core.graph.schema import (
    ROLES_MARK,
    ROW_NUMBERS,
    TYPES,
    VERSION,
    ColumnSchema,
    Schema,
)
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.columns.targets import group_columns, read_groups, sensitive_column
from fairgraph_core.io.names import renamed_like
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph

ROLES_FILE = "roles.json"
GRAPHML_KEY = "fairgraph"


def write_manifest(graph: AttributedGraph, id_name: str, **roles: Any) -> str:
    """As JSON, the options and names that make `graph` from its attributes and targets.

    `roles` are the options for any further columns that were written.
    """
    options = LoadOptions(id=id_name, decimal=".", sensitive=graph.sensitive_rules)
    reread = read_groups(group_columns(ColumnReader(graph.targets, options)), options.sensitive)[0]
    names = pd.DataFrame({"shown": graph.groups, "read": reread}).dropna().drop_duplicates()
    attributes = node_table(graph).iloc[:, : graph.attributes.shape[1]]
    kinds = {name: ColumnSchema.of(column).type for name, column in attributes.items()}
    options = options.updated(
        keep_sensitive=any(
            sensitive_column(rule, graph.targets) in kinds for rule in options.sensitive
        ),
        **{kind: [name for name in kinds if kinds[name] == kind] for kind in TYPES},
        **_label_options(graph),
        **roles,
    )
    manifest = {
        ROLES_MARK: VERSION,
        "name": graph.name,
        "description": graph.description,
        "options": options.changes(),
        "group_names": {read: shown for shown, read in names.sort_values("shown").to_numpy()},
        "class_names": graph.class_names,
    }
    if graph.encoder is not None:
        manifest["scales"] = graph.encoder.to_json()
    return json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"


def parse_schema(text: str | bytes, name: str) -> Schema:
    try:
        return Schema.from_dict(json.loads(text))
    except FairGraphError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise FairGraphError(
            f"'{name}' is not a schema, or is damaged ({error}). Save the graph's schema again."
        ) from None


def with_schema(raw: RawGraph, schema: Schema) -> RawGraph:
    """`raw` with the schema's options as its own, and its columns spelled as the schema's are."""
    options, edges = LoadOptions().updated(**schema.options), raw.edges
    nodes, ids = renamed_like(raw.nodes, schema.columns), options.id or schema.keys.id
    if raw.key in nodes and ids and ids not in (*nodes, *ROW_NUMBERS):
        raw, nodes = replace(raw, key=ids), nodes.rename(columns={raw.key: ids})
    if edges is not None and list(edges)[:3] == ["source", "target", "added"]:
        edges = edges if "added" in schema.edge_columns else edges.drop(columns="added")
    # Someone may have deleted a column since.
    listed = {k: [n for n in getattr(options, k) if n in nodes] for k in (*TYPES, "ignore")}
    return replace(
        raw,
        nodes=nodes,
        edges=edges,
        schema=schema,
        defaults=options.updated(**listed),
        name=str(schema.name or raw.name),
        description=str(schema.description or raw.description),
    )


def _label_options(graph: AttributedGraph) -> dict[str, Any]:
    if graph.labels is None:
        return {}
    written, codes = graph.targets[graph.labels.name], graph.label_codes
    positive = sorted(as_text(written[codes == 1]).unique()) if graph.task == BINARY else []
    if is_number(written) and written.nunique() > 2 and positive:
        yes, no = written[codes == 1], written[codes == 0]
        if yes.min() > no.max():
            positive = [f">={yes.min()}"]
        elif yes.max() < no.min():
            positive = [f"<={yes.max()}"]
    unlabelled = sorted(as_text(written[codes < 0]).dropna().unique())
    roles = {"label": graph.labels.name, "task": graph.task}
    return roles | {"positive": positive, "unlabelled": unlabelled or [""]}
