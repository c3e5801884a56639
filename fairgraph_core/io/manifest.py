"""The roles and types that go with an export, so that it loads again just as it was."""

import json
from dataclasses import replace
from typing import Any

import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, AttributedGraph
from fairgraph_core.graph.interop import node_table
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.columns.kinds import ColumnReader, kind_of
from fairgraph_core.io.columns.targets import read_groups, sensitive_column, sensitive_rules
from fairgraph_core.io.options import KINDS, LoadOptions
from fairgraph_core.io.raw import RawGraph

ROLES_FILE = "roles.json"
GRAPHML_KEY = "fairgraph"
_VERSION_KEY, _VERSION = "fairgraph_roles", 1


def write_manifest(graph: AttributedGraph, id_name: str, **roles: Any) -> str:
    """As JSON, the options and names that make `graph` from its attributes and targets.

    `roles` are the options for any further columns that were written.
    """
    options = LoadOptions(id=id_name, decimal=".", sensitive=sensitive_rules(graph))
    reread = read_groups(ColumnReader(graph.targets, options), options.sensitive).values
    names = pd.DataFrame({"shown": graph.groups, "read": reread}).dropna().drop_duplicates()
    attributes = node_table(graph).iloc[:, : graph.attributes.shape[1]]
    kinds = {name: kind_of(column) for name, column in attributes.items()}
    options = options.updated(
        keep_sensitive=any(
            sensitive_column(rule, graph.targets) in kinds for rule in options.sensitive
        ),
        **{kind: [name for name in kinds if kinds[name] == kind] for kind in KINDS},
        **_label_options(graph),
        **roles,
    )
    manifest = {
        _VERSION_KEY: _VERSION,
        "name": graph.name,
        "description": graph.description,
        "options": options.changes(),
        "group_names": {read: shown for shown, read in names.sort_values("shown").to_numpy()},
        "class_names": graph.class_names,
    }
    return json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"


def is_manifest(content: bytes) -> bool:
    return content.startswith(b"{") and f'"{_VERSION_KEY}"'.encode() in content[:100]


def with_manifest(raw: RawGraph, text: str | bytes, name: str) -> RawGraph:
    """`raw` with the roles that `write_manifest` recorded."""
    manifest = json.loads(text)
    if manifest[_VERSION_KEY] > _VERSION:
        raise FairGraphError(f"'{name}' was written by a newer FairGraph. Upgrade to load it.")
    options = LoadOptions().updated(**manifest["options"])
    if raw.key in raw.nodes and options.id and options.id not in raw.nodes:
        raw = replace(raw, nodes=raw.nodes.rename(columns={raw.key: options.id}), key=options.id)
    # Someone may have deleted a column since.
    kinds = {
        kind: [name for name in getattr(options, kind) if name in raw.nodes]
        for kind in (*KINDS, "ignore")
    }
    return replace(
        raw,
        edges=None if raw.edges is None else raw.edges.drop(columns="added", errors="ignore"),
        defaults=options.updated(**kinds),
        group_names={str(read): str(shown) for read, shown in manifest["group_names"].items()},
        class_names=tuple(map(str, manifest["class_names"])),
        name=str(manifest["name"]),
        description=str(manifest["description"]),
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
