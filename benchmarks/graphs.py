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


def community_graph(nodes: int, communities: int, bias: float, seed: int) -> fg.AttributedGraph:
    """People in close communities, each with a level of wealth and a mix of groups of its own."""
    rng = np.random.default_rng(seed)
    home = np.sort(rng.integers(communities, size=nodes))
    group = rng.random(nodes) < rng.beta(3, 3, communities)[home]
    wealth = rng.normal(scale=0.6, size=communities)[home] + rng.normal(size=nodes) + bias * group
    skill, accent = rng.normal(size=nodes), rng.normal(size=nodes) + 1.5 * group
    merit = wealth + skill + rng.normal(scale=0.7, size=nodes)
    table = {"group": group, "wealth": wealth, "skill": skill, "accent": accent}
    sources, sizes = rng.integers(nodes, size=3 * nodes), np.bincount(home, minlength=communities)
    near = (sizes.cumsum() - sizes)[home[sources]] + rng.integers(sizes[home[sources]])
    targets = np.where(rng.random(len(near)) < 0.9, near, rng.integers(nodes, size=len(near)))
    people = pd.DataFrame(table | {"chosen": merit > bias / 2})
    edges = pd.DataFrame({"source": sources, "target": targets})
    return fg.from_pandas(people, edges, sensitive="group", label="chosen")
