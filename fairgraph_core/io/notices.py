"""Making notices, and those about the graph as a whole: what is filled in, pooled or isolated."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.graph import AttributedGraph, Notice
from fairgraph_core.graph.encoding import has_indicators, is_category, rare_levels
from fairgraph_core.io import names

_EXAMPLES = 5
_LONGEST_EXAMPLE = 60
_KIND_NAMES = {"type", "kind", "node type", "label", "labels", "bipartite", "mode", "entity type"}
_NOTICEABLE = 0.05


def examples(values: Iterable[object]) -> tuple[str, ...]:
    """The first few values, each cut to a length that fits in a message."""
    texts = (str(value) for value in islice(values, _EXAMPLES))
    return tuple(
        text if len(text) <= _LONGEST_EXAMPLE else text[:_LONGEST_EXAMPLE] + "…" for text in texts
    )


def noted(
    kind: str, count: int, text: str, shown: Iterable[object] = (), *, warning: bool = False
) -> list[Notice]:
    """A notice about `count` things, or none if there are none."""
    return [Notice(kind, text, int(count), examples(shown), warning)] if count else []


def cautions(graph: AttributedGraph) -> list[Notice]:
    isolated = graph.ids[graph.degrees == 0]
    kept = f"Kept {counted(len(isolated), 'node')} without edges."
    none = "The graph has no edges, so only the attributes can be biased."
    return [
        *(_two_kinds(graph) if graph.kinds is None else []),
        *_unreached(graph),
        *noted("isolated", graph.edge_count and len(isolated), kept, isolated),
        *noted("no-edges", not graph.edge_count, none, warning=True),
        *filled_in(graph.attributes, graph.kinds),
        *_pooled(graph.attributes),
    ]


def unknown_targets(graph: AttributedGraph) -> list[Notice]:
    """Of people alone: a shop has no group and no label."""
    people = graph.is_person
    ungrouped = (people & (graph.group_codes < 0)).sum()
    unlabelled = 0 if graph.labels is None else (people & (graph.label_codes < 0)).sum()
    group = (
        f"'{graph.groups.name}' is missing for {counted(ungrouped, 'node')}. Such nodes stay in "
        "the graph but are left out of every comparison of groups."
    )
    label = (
        f"'{getattr(graph.labels, 'name', '')}' is not known for {counted(unlabelled, 'node')}. "
        "Such nodes stay in the graph but are never trained or scored on."
    )
    return noted("unknown-group", ungrouped, group) + noted("unlabelled", unlabelled, label)


def filled_in(attributes: pd.DataFrame, kinds: pd.Series | None) -> list[Notice]:
    """A kind of node that has no value at all in a column does not miss any."""
    blank = attributes.isna()
    missing = (blank if kinds is None else blank & ~blank.groupby(kinds).transform("all")).sum()
    by_level = np.array([has_indicators(column) for _, column in attributes.items()], dtype=bool)
    treatments = [
        (missing[~by_level], "the column's median stands in for them"),
        (missing[by_level], "they belong to no level"),
    ]
    notices = []
    for counts, treatment in treatments:
        text = (
            f"Found {counted(counts.sum(), 'missing value')} in "
            f"{quote_all(counts.index[counts > 0])}. They stay missing in the data; for measuring "
            f"and training, {treatment}."
        )
        notices += noted("filled", counts.sum(), text)
    return notices


def _unreached(graph: AttributedGraph) -> list[Notice]:
    """People who only send, as customers do to shops, take in nothing along directed edges."""
    people = (graph.group_codes >= 0) & (graph.degrees > 0)
    count = int((people & (np.diff(graph.weights.indptr) == 0)).sum())
    text = (
        f"No edge points to {count:,} of the {people.sum():,} linked people, so nothing spreads to "
        "them. If your model also passes messages against the edges, load without their direction."
    )
    return noted("unreached", count, text, warning=count > people.sum() / 2)


def _pooled(attributes: pd.DataFrame) -> list[Notice]:
    rare = {
        name: count
        for name, column in attributes.items()
        if has_indicators(column) and (count := int(rare_levels(column).sum()))
    }
    text = (
        f"For training, {counted(sum(rare.values()), 'rare level')} of {quote_all(rare)} are "
        "pooled. The audit and the export keep every level."
    )
    return noted("pooled", sum(rare.values()), text)


def _two_kinds(graph: AttributedGraph) -> list[Notice]:
    """Shops among customers: nodes that lack what people have, or that only link to the others."""
    ungrouped = graph.group_codes < 0
    bare = graph.attributes.isna().to_numpy().mean(axis=1) > 0.5
    suspects = [
        (ungrouped & bare, "have no group and few or no attributes", True),
        (ungrouped, "have no group", False),
        (bare, "have few or no attributes", False),
    ]
    for name, column in graph.attributes.items():
        if names.words(str(name)) in _KIND_NAMES and (is_category(column) or column.nunique() == 2):
            others = (column != column.mode().iloc[0]).to_numpy() if column.count() else bare
            suspects.append((others, f"differ from the rest in '{name}'", False))
    for members, trait, telling in suspects:
        count = int(members.sum())
        # Pupils who were named but gave no answers lack values too, but they are no hubs.
        are_hubs = count > 0 and graph.degrees[members].mean() >= graph.degrees.mean()
        many = are_hubs and count >= max(3, _NOTICEABLE * graph.node_count)
        if 0 < count < graph.node_count and ((telling and many) or _on_one_side(graph, members)):
            text = (
                f"The graph seems to have two kinds of node, such as customers and shops: "
                f"{count:,} of {graph.node_count:,} {trait}. Every node is treated as a person, "
                "with typical values where it has none, which can hide structural bias. Name the "
                "column of their kinds with node_type (--node-type)."
            )
            return noted("two-kinds", count, text, graph.ids[members], warning=True)
    return []


def _on_one_side(graph: AttributedGraph, members: np.ndarray) -> bool:
    """Whether the members link only to others, and hold far more edges than chance gives."""
    ends = int(graph.degrees[members].sum())
    crossing = (graph.adjacency @ (~members).astype(np.float32))[members].sum()
    return bool(ends >= 4 and crossing >= 0.99 * ends and crossing >= 0.75 * graph.edge_count)
