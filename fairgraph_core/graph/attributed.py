"""The graph that every part of FairGraph takes and returns."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from fairgraph_core.graph import interop
from fairgraph_core.graph.data import CROSS, GraphData
from fairgraph_core.graph.schema import (
    ROW_NUMBERS,
    SCHEMA_MARK,
    ColumnSchema,
    Keys,
    Schema,
    links_in_words,
)

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data

_LEFT_OUT = {
    "unused-table", "unused-fields", "unused-edges", "title", "not-data", "comments", "long-rows",
    "no-id", "duplicate-ids", "blank-ends", "unknown-ids", "self-loops", "zero-weights", "filtered",
    "rare-features", "spare-features", "recipe",
}  # fmt: skip
"""The kinds of notice that tell of rows, tables or fields that were not used."""


class AttributedGraph(GraphData):
    """People, their attributes, groups and labels, and the edges between them.

    It is checked once, when it is made, and never changed. Row i of every table is node i.

    Attributes:
        ids: Node ids as the user wrote them. The index carries the id column's name.
        attributes: One column per attribute: numbers, dates, or categories of text.
        adjacency: Which pairs are linked, as a symmetric 0/1 CSR matrix without self-loops.
            `weights` is what spreads along them.
        ties: The edges as the user wrote them, with their direction and other columns.
        kinds: Categorical, with each node's kind, if there are several.
        task: What the label is: "binary", "classes" or "score".
        groups: Categorical, named after the sensitive column; missing where unknown.
        labels: Categorical, for a binary task as (negative, positive), or numbers for a score;
            missing where unlabelled.
        targets: The sensitive and label columns as the user wrote them.
        split: The user's own training, validation and test nodes, as masks.
        notices: What loading merged, dropped, filled in or guessed.
        name: A short name to show.
        description: Where the graph comes from, with its credit and caveats.
        source: Command-line arguments that load it again; empty if it came from memory.
        conventions: `schema` as plain values, which is how a saved run holds it.
        x_columns: The names of the columns of `x`, if it came from torch-geometric.
        encoder: On a graph that has grown, the channels and scales of the graph it grew from.
        made_up_edges: On such a graph, the edges that repair gave the new people, as node pairs.

    Examples:
        >>> import fairgraph_core as fg
        >>> graph = fg.social_graph(nodes=200, attribute_bias=1.0)
        >>> graph.node_count, graph.group_names
        (200, ['women', 'men'])
    """

    @cached_property
    def schema(self) -> Schema:
        """What was read: print it to check it, or save it to read other files just so.

        >>> import fairgraph_core as fg
        >>> fg.load("payments").schema.examples[0]
        'S040 → C0001, weight 2.8'
        """
        stored = SCHEMA_MARK in self.conventions
        return replace(
            Schema.from_dict(self.conventions) if stored else self._implied_schema(),
            examples=links_in_words(self.ids, self.ties) if self.ties else (),
            left_out=tuple(each.text for each in self.notices if each.kind in _LEFT_OUT),
        )

    def _implied_schema(self) -> Schema:
        """For a graph that was generated, or saved when only a few `conventions` were kept."""
        said, label = self.conventions, None if self.labels is None else self.labels.name
        roles = dict.fromkeys(self.targets, "sensitive") | ({label: "label"} if label else {})
        columns = {
            name: ColumnSchema.of(values, role=roles.get(name, "attribute"))
            for name, values in (dict(self.attributes.items()) | dict(self.targets.items())).items()
        }
        for name in columns.keys() & said.get("notations", {}):
            columns[name] = replace(columns[name], notation=said["notations"][name])
        options = {name: said.get(name) for name in ("missing", "positive", "unlabelled")}
        options |= {"sensitive": self.sensitive_rules, "label": label, "task": self.task}
        options |= {"node_type": None if self.kinds is None else self.kinds.name}
        if self.ties:
            options |= {"directed": self.ties.directed, "edge_weight": self.ties.weight}
        name = ROW_NUMBERS[0] if said.get("numbered") else str(self.ids.name)
        return Schema(
            keys=Keys(name, name, tuple(said.get("ends", ()))),
            options={name: value for name, value in options.items() if value},
            columns=columns,
        )

    @property
    def sensitive_rules(self) -> tuple[str, ...]:
        """The rules, such as 'gender' or 'age<25', that made the groups from `targets`."""
        name = str(self.groups.name)
        return (name,) if name in self.targets else tuple(name.split(CROSS))

    def to_pyg(self, *, like: Data | AttributedGraph | None = None) -> Data:
        """A torch-geometric `Data` with `x`, `edge_index`, `y` and `sens` (−1 where unknown).

        A weighted graph has `edge_weight` too.

        Args:
            like: The `Data` that was given to `from_pyg`, to get its columns, units and masks.
                Or the graph that a model was trained on, to get its channels and scales.
        """
        return interop.to_pyg(self, like=like)

    def to_networkx(self) -> nx.Graph:
        """A networkx graph with the user's ids, and their columns as node attributes."""
        return interop.to_networkx(self)
