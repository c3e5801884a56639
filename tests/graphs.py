"""Small graphs that several tests build on."""

from dataclasses import replace

import numpy as np
import pandas as pd

import fairgraph_core as fg
from fairgraph_core.graph import adjacency_from_edges

TORCH = "cpu:0"
"""A device on which the code for CUDA runs, with torch's tensors, without a GPU."""


def make_graph(attributes, groups, edges=(), labels=None):
    attributes = pd.DataFrame(attributes)
    return fg.AttributedGraph(
        ids=pd.RangeIndex(len(attributes)),
        attributes=attributes,
        adjacency=adjacency_from_edges(np.array(edges), len(attributes)),
        groups=pd.Series(groups, name="group"),
        labels=None if labels is None else pd.Series(labels, name="label"),
    )


def block_edges(groups, inside, rng, per_node=5):
    """Random edges, of which about the share `inside` stays within a group."""
    groups = np.asarray(groups)
    first = rng.integers(len(groups), size=per_node * len(groups))
    second = rng.integers(len(groups), size=len(first))
    stays = rng.random(len(first)) < inside
    for group in np.unique(groups):
        own = stays & (groups[first] == group)
        second[own] = rng.choice(np.flatnonzero(groups == group), own.sum())
    return np.column_stack([first, second])


def shifted_graph(seed, inside, shift=0.3, nodes=1000):
    rng = np.random.default_rng(seed)
    groups = rng.integers(2, size=nodes)
    values = rng.normal(size=(nodes, 4)) + shift * groups[:, None]
    return make_graph(values, groups, block_edges(groups, inside, rng))


def awkward_graph(seed, nodes=240):
    """Every kind of column, with gaps, three groups, a tiny one, unknowns and isolated nodes."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(3, size=nodes)
    groups = np.array(["a", "b", "c"], dtype=object)[codes]
    groups[:3], groups[3:9] = "tiny", None
    attributes = pd.DataFrame(
        {
            "real": rng.normal(codes, 1),
            "count": rng.poisson(1 + codes),
            "flag": (rng.random(nodes) < 0.2 + 0.3 * codes).astype(int),
            "answer": np.where(rng.random(nodes) < 0.2 + 0.3 * codes, "yes", "no"),
            "colour": np.array(["red", "green", "blue", "grey"])[
                codes + rng.integers(2, size=nodes)
            ],
            "street": [f"s{code * 20 + rng.integers(25)}" for code in codes],
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.poisson(50 + 9 * codes), "D"),
            "constant": 7.0,
            "empty": np.nan,
        }
    )
    for name in ("real", "answer", "colour", "joined"):
        attributes[name] = attributes[name].mask(rng.random(nodes) < 0.08)
    edges = block_edges(codes, 0.8, rng)
    labels = rng.random(nodes) < 0.3 + 0.2 * codes
    return make_graph(attributes, groups, edges[(edges < nodes - 5).all(axis=1)], labels)


def with_columns(graph, **columns):
    return replace(graph, attributes=graph.attributes.assign(**columns))
