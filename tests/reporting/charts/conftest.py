import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.graph import adjacency_from_edges
from fairgraph_core.reporting import charts

MARKUP = "<a href='/x'>a</a></script>%{x}$1$"
LONG = "a name that goes on and on, far beyond what any axis could hold, and ends in "


def comparison_of(graph, variant="EDITS", backbones=("gcn", "sage")):
    """Made-up scores that lean on the label, and for the original on the first group too."""
    rng = np.random.default_rng(0)
    labels, groups = graph.label_codes, graph.group_codes
    scores = {
        (name, backbone): 0.25 * labels + lean * (groups == 0) + 0.6 * rng.random(len(labels))
        for name, lean in (("Original", 0.15), (variant, 0.0))
        for backbone in backbones
    }
    return Comparison(
        scores=scores, labels=labels, groups=groups, group_names=tuple(graph.group_names),
        label_name="label", class_names=("no", "yes"),
    )  # fmt: skip


@pytest.fixture(scope="session")
def repaired():
    return fg.debias(fg.load("lending"), "transport")


@pytest.fixture(scope="session")
def compared(repaired):
    return comparison_of(repaired.original)


@pytest.fixture(scope="session")
def awkward():
    """A result with fifteen groups, unknown ones, markup, long names, dates and flat columns."""
    rng, nodes = np.random.default_rng(0), 700
    names = [MARKUP, "1", "100", LONG + "1", LONG + "2", *(f"group {k}" for k in range(9)), "tiny"]
    codes = np.append(rng.integers(-1, 14, nodes - 2), [14, 14])
    attributes = {
        MARKUP: rng.normal(codes),
        "1": pd.Categorical.from_codes(codes % 3, [MARKUP, "2", LONG]),
        LONG + "1": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.poisson(codes + 30), "D"),
        LONG + "2": np.where(codes == 1, np.nan, rng.random(nodes)),
        "constant": 7,
        "empty": np.nan,
    }
    graph = fg.AttributedGraph(
        ids=pd.RangeIndex(nodes),
        attributes=pd.DataFrame(attributes),
        adjacency=adjacency_from_edges(rng.integers(nodes, size=(1500, 2)), nodes),
        groups=pd.Series(pd.Categorical.from_codes(codes, names), name=MARKUP),
        labels=pd.Series((rng.random(nodes) < 0.5) & (codes != 2)),
    )
    return fg.debias(graph, "transport", skip_unbiased=False, repair_rounds=0, edge_budget=0.02)


@pytest.fixture(scope="session")
def awkward_figures(awkward):
    graph, audit = awkward.original, awkward.before
    comparison = comparison_of(graph, MARKUP, ("gcn", MARKUP))
    figures = {
        build.__name__: build(*arguments)
        for arguments, builds in [
            ([graph], [charts.network, charts.degree_distribution]),
            ([audit], [charts.bias_against_floors, charts.attribute_ranking, charts.hop_heat_map]),
            ([graph, audit], [charts.group_mixing]),
            ([awkward], [charts.bias_before_after, charts.attribute_bias_before_after]),
            ([awkward], [charts.attribute_weights, charts.edge_changes, charts.value_changes]),
            ([comparison], [charts.metric_intervals, charts.utility_against_gap]),
            ([comparison, MARKUP], [charts.group_rates]),
        ]
        for build in builds
    }
    for place, name in enumerate(graph.attributes):
        figures[f"hops {place}"] = charts.hop_distributions(graph, audit, name)
        figures[f"curves {place}"] = charts.cumulative_curves(graph, audit, name, 1)
        figures[f"before and after {place}"] = charts.distributions_before_after(awkward, name)
    return figures
