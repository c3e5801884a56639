"""Generated graphs of the sizes that the speed benchmark needs, with both kinds of bias."""

import numpy as np
import pandas as pd

import fairgraph_core as fg
from fairgraph_core.datasets.synthetic import named_codes, random_edges
from fairgraph_core.graph import adjacency_from_edges

_INSIDE_SHARE = 0.9


def wide_graph() -> fg.AttributedGraph:
    """Pokec-z's size: 67,796 nodes, 620,000 edges and 276 attributes, all but six binary."""
    return _planted(nodes=67_796, edges=620_000, numbers=6, flags=270)


def long_graph(nodes: int) -> fg.AttributedGraph:
    """Ten edges a node and 16 attributes. Edges ignore node order, as is worst for caches."""
    return _planted(nodes, edges=10 * nodes, numbers=12, flags=4)


def _planted(nodes: int, edges: int, numbers: int, flags: int) -> fg.AttributedGraph:
    rng = np.random.default_rng(0)
    shifts = rng.normal(scale=0.3, size=numbers + flags)
    cuts = rng.uniform(0.5, 2.0, size=flags)
    group = rng.random(nodes) < 0.35
    shared = rng.normal(size=nodes)
    columns = [0.5 * shared + rng.normal(size=nodes) + shift * group for shift in shifts]
    attributes = {f"number {k}": columns[k].round(3) for k in range(numbers)}
    attributes |= {f"flag {k}": (columns[numbers + k] > cuts[k]) * 1 for k in range(flags)}
    first, second = np.flatnonzero(group), np.flatnonzero(~group)
    pairs = [random_edges(first, second, (1 - _INSIDE_SHARE) * edges, rng)]
    pairs += [
        random_edges(members, members, _INSIDE_SHARE * edges * len(members) / nodes, rng)
        for members in (first, second)
    ]
    return fg.AttributedGraph(
        ids=pd.RangeIndex(nodes, name="id"),
        attributes=pd.DataFrame(attributes),
        adjacency=adjacency_from_edges(np.concatenate(pairs), nodes),
        groups=named_codes(group, ["north", "south"], "region"),
    )


def table_graph(nodes: int, columns: int, groups: int) -> fg.AttributedGraph:
    """Groups of one size, which differ in a tenth of the columns, on random edges."""
    rng, codes = np.random.default_rng(0), np.arange(nodes) % groups
    values = rng.normal(size=(nodes, columns))
    values[:, ::10] += (codes % 2)[:, None]
    return fg.AttributedGraph(
        ids=pd.RangeIndex(nodes),
        attributes=pd.DataFrame(values),
        adjacency=adjacency_from_edges(rng.integers(nodes, size=(5 * nodes, 2)), nodes),
        groups=pd.Series(codes),
    )
