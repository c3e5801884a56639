"""The network itself, coloured by group."""

import numpy as np
import plotly.graph_objects as go
from scipy import sparse

from fairgraph_core.graph import UNKNOWN, AttributedGraph
from fairgraph_core.reporting.charts import style
from fairgraph_core.reporting.charts.placement import force_layout, sample_nodes

MOST_NODES = 1000
MOST_EDGES = 4000
_MOST_TRACES = 8
_SAFE_COLOURS = 8
_OTHER_KINDS = ("square", "diamond", "triangle-up")
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x", "star")


def network(graph: AttributedGraph, *, seed: int = 0) -> go.Figure:
    """The network, or a stated sample of a large one. It shows single people, without their ids."""
    rng = np.random.default_rng(seed)
    nodes = sample_nodes(graph.adjacency, MOST_NODES, rng)
    adjacency = graph.adjacency[nodes][:, nodes]
    places = force_layout(adjacency, rng)
    edges = np.column_stack(sparse.triu(adjacency, format="coo").coords)
    drawn = rng.permutation(edges)[:MOST_EDGES]

    figure = go.Figure([edge_lines(places, drawn), *group_dots(graph, nodes, places)])
    figure.update_xaxes(visible=False).update_yaxes(visible=False)
    figure.update_layout(legend_itemsizing="constant")
    style.name_groups(figure, graph.groups.name)
    notes = []
    if len(nodes) < graph.node_count:
        notes.append(
            f"A sample: {len(nodes):,} of {graph.node_count:,} nodes, met on random walks."
        )
    if len(drawn) < len(edges):
        notes.append(f"Only {len(drawn):,} edges are drawn, chosen at random.")
    return style.finish(figure, 460, *notes)


def edge_lines(places: np.ndarray, edges: np.ndarray) -> go.Scatter:
    """All edges as one line with gaps, fainter the more there are."""
    ends = np.full((len(edges), 3, 2), np.nan, dtype=np.float32)
    ends[:, :2] = places[edges]
    x, y = ends.reshape(-1, 2).T
    opacity = float(np.clip(17 / np.sqrt(len(edges) + 1), 0.2, 0.6))
    line = {"width": 0.6, "color": style.faded(style.NEUTRAL, round(opacity, 2))}
    return go.Scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)


def group_dots(graph: AttributedGraph, nodes: np.ndarray, places: np.ndarray) -> list[go.Scatter]:
    """A dot for each of `nodes`. Groups take turns to be drawn, so that none hides another."""
    codes = graph.group_codes[nodes]
    colours = style.group_colours(graph.group_names)
    looks = {
        code: (name, colour, _SYMBOLS[code // _SAFE_COLOURS % len(_SYMBOLS)])
        for code, (name, colour) in enumerate(colours.items())
    }
    looks[UNKNOWN] = "(unknown)", style.NEUTRAL, "circle-open"
    # A shop is of another kind than people are, and not a person whose group is unknown.
    for place, kind in enumerate([] if graph.kinds is None else graph.kinds.cat.categories):
        code, members = UNKNOWN - 1 - place, graph.kind_codes[nodes] == place
        codes = np.where(members & ~graph.is_person[nodes], code, codes)
        looks[code] = kind, style.NEUTRAL, _OTHER_KINDS[place % len(_OTHER_KINDS)]
    size = float(np.clip(190 / np.sqrt(len(nodes)), 6, 13))
    turns = max(_MOST_TRACES // len(colours), 1)
    return [
        go.Scatter(
            x=chosen[:, 0],
            y=chosen[:, 1],
            mode="markers",
            name=style.short(name),
            legendgroup=str(code),
            showlegend=turn == 0,
            marker={"color": colour, "symbol": symbol, "size": size, "opacity": 0.85},
            hovertext=style.plain(name),
            hoverinfo="text",
        )
        for turn in range(turns)
        for code, (name, colour, symbol) in looks.items()
        if len(chosen := places[codes == code][turn::turns].astype(np.float32))
    ]
