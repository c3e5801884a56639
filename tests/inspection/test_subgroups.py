import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.graph import MIN_GROUP_SIZE, adjacency_from_edges
from fairgraph_core.inspection.gaps import widest_gap
from fairgraph_core.inspection.subgroups import FEWEST_OF_A_GROUP, find_subgroups
from fairgraph_core.reporting.report import privacy


def people(count, seed):
    rng = np.random.default_rng(seed)
    columns = {
        "age": np.where(rng.random(count) < 0.02, np.nan, rng.integers(18, 60, count)),
        "job": rng.choice(
            ["clerk", "nurse", "smith", "astronaut"], count, p=[0.5, 0.3, 0.199, 0.001]
        ),
        "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=count), "D"),
        "owns": rng.integers(2, size=count),
        "noise": rng.normal(size=count),
        "blank": np.nan,
    }
    graph = fg.AttributedGraph(
        ids=pd.RangeIndex(count), attributes=pd.DataFrame(columns),
        adjacency=adjacency_from_edges(rng.integers(count, size=(8 * count // 5, 2)), count),
        groups=pd.Series(rng.choice(["a", "b"], count)),
    )  # fmt: skip
    return graph, rng


def found(graph, chance, rng):
    yes = (rng.random(graph.node_count) < np.asarray(chance)).astype(float)
    gap = widest_gap(graph, yes, fg.Policy(), 0.5)
    return find_subgroups(graph, gap, yes, rng)


@pytest.mark.parametrize(
    ("planted", "rule"),
    [
        (
            lambda g: (g.attributes["age"] < 30) & (g.degrees < 3),
            "'age' under 30 and fewer than 3 links",
        ),
        (
            lambda g: g.attributes["job"].eq("smith") & g.attributes["owns"].eq(1),
            "'job' equal to 'smith' and 'owns' equal to 1",
        ),
    ],
)
def test_a_planted_subgroup_comes_first_in_plain_words(planted, rule):
    graph, rng = people(8000, 0)
    inside = planted(graph)
    first = found(graph, 0.8 - 0.6 * (inside & graph.groups.eq("a")), rng).iloc[0]
    assert (first["rule"], first["people"], first["lower_group"]) == (rule, inside.sum(), "a")
    assert first["low"] < 0.6 < first["high"]
    assert first["higher_rate"] - first["lower_rate"] == pytest.approx(first["gap"])


def test_a_gap_that_is_nowhere_or_everywhere_has_no_subgroup():
    reported = 0
    for seed in range(40):
        graph, rng = people(1500, seed)
        chance = 0.4 + 0.3 * graph.attributes["owns"] + 0.2 * (seed % 2) * graph.groups.eq("a")
        reported += len(found(graph, chance, rng)) > 0
    assert reported <= 2


def test_no_figure_is_about_a_few_people():
    assert min(FEWEST_OF_A_GROUP, MIN_GROUP_SIZE) >= privacy.FEWEST
    graph, rng = people(4000, 1)
    refused = graph.attributes["job"].eq("smith") & graph.groups.eq("a")
    first = found(graph, np.where(refused, 0.015, 0.7), rng).iloc[0]
    assert first["rule"] == "'job' equal to 'smith'"
    assert np.isnan([first["lower_rate"], first["higher_rate"]]).all()
    graph, rng = people(60, 0)
    assert found(graph, graph.groups.eq("a") & graph.attributes["owns"].eq(1), rng).empty
