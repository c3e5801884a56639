"""The graph that every part of FairGraph takes and returns."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairgraph_core.graph import interop
from fairgraph_core.graph.data import GraphData

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data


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
        conventions: How the input was written, so that new people are read alike.
        x_columns: The names of the columns of `x`, if it came from torch-geometric.
        encoder: On a graph that has grown, the channels and scales of the graph it grew from.
        made_up_edges: On such a graph, the edges that repair gave the new people, as node pairs.
    """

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
