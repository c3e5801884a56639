from collections import Counter

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.mitigation.differences import as_edges
from fairgraph_core.reporting import change_tables, charts
from tests.graphs import block_edges


@pytest.fixture(scope="module")
def result():
    rng, groups = np.random.default_rng(0), np.arange(200) % 2
    nodes = pd.DataFrame({"team": np.array(["a", "b"])[groups], "x": rng.normal(groups)})
    nodes = nodes.assign(kind="person").reindex(range(205)).fillna({"kind": "shop"})
    ends = block_edges(groups, 0.9, rng)
    visits = np.column_stack([np.arange(200), 200 + np.arange(200) % 5])
    graph = fg.from_pandas(
        nodes.reset_index(names="id"), np.vstack([ends, ends[:300, ::-1], visits]),
        sensitive="team", node_type="kind", directed=True,
    )  # fmt: skip
    return fg.debias(
        graph, "transport", edge_budget=0.1, skip_unbiased=False, repair_rounds=0, keep=["x"]
    )


def rows(graph):
    return set(map(tuple, graph.edge_rows()[0].tolist()))


def test_changes_keep_their_direction_and_are_counted_as_the_rows_that_differ(result):
    graph, before, after = result.original, rows(result.original), rows(result.graph)
    expected = {"before": before, "added": after - before, "removed": before - after}
    assert len(expected["added"]) > len(result.added_pairs) > 0 < len(result.removed_pairs)
    for name, pairs in {"added": result.added_pairs, "removed": result.removed_pairs}.items():
        assert set(map(tuple, as_edges(graph, pairs).tolist())) == expected[name]
    names = graph.groups.astype(object).fillna("shop nodes")
    table = result.edge_changes_by_pair.set_index(["first", "second"])
    for column, edges in expected.items():
        counts = Counter((names[source], names[target]) for source, target in edges)
        assert Counter(table[column].to_dict()) == counts
    assert "from b to a" in set(change_tables.links_by_pair(table.reset_index())["Links"])
    assert "b → a" in charts.edge_changes(result).layout.yaxis.ticktext


def test_shops_are_no_group_and_degrees_count_both_directions(result):
    table = result.edge_changes_by_group
    ends = np.array(list(rows(result.graph))).ravel()
    assert table["group"].tolist() == ["a", "b"]
    assert table["degree_after"].tolist() == pytest.approx(np.bincount(ends[ends < 200] % 2) / 100)


def test_each_bar_of_the_chart_lies_on_its_own_graphs_noise_floor():
    result = fg.debias(fg.social_graph(300, attribute_bias=1.0), masked=2, epochs=2)
    bands = {
        (each.y0, each.y1 > each.y0): each.x1
        for each in charts.bias_before_after(result).layout.shapes
    }
    assert result.before.attribute_floor != result.after.attribute_floor
    assert bands == {
        (row, audit is result.after): getattr(audit, f"{kind}_floor")
        for row, kind in enumerate(["attribute", "structural"])
        for audit in (result.before, result.after)
    }
