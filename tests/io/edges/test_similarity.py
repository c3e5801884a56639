import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.edges import similarity
from fairgraph_core.io.memory import from_pandas
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph
from fairgraph_core.io.tables_to_graph import build_graph, preview_similarity


def table(seed, count=80):
    rng = np.random.default_rng(seed)
    points = pd.DataFrame(rng.normal(size=(count, 3)) * [1, 2, 5], columns=list("abc"))
    return points.assign(sex=rng.integers(2, size=count))


def distances(points):
    return cdist(points, points) + np.diag(np.full(len(points), np.inf))


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_rule_agrees_with_all_pairs(seed):
    nodes = table(seed)
    likeness = 1 / (1 + distances(nodes))
    chosen = likeness > 0.7 * likeness.max(axis=1, keepdims=True)
    graph = from_pandas(nodes, sensitive="sex", similarity=0.7, paper_distance=True)
    np.testing.assert_array_equal(graph.adjacency.toarray(), chosen | chosen.T)


@pytest.mark.parametrize("width", [1, 3, 20])
def test_neighbours_are_nearest_in_the_standardised_attributes(width):
    points = pd.DataFrame(np.random.default_rng(0).normal(size=(80, width)) * range(1, width + 1))
    nodes = points.assign(sex=list("fm") * 40)
    chosen = distances(points / points.std()).argsort(axis=1).argsort(axis=1) < 4
    graph = from_pandas(nodes, sensitive="sex", neighbours=4)
    np.testing.assert_array_equal(graph.adjacency.toarray(), chosen | chosen.T)


def test_identical_rows_get_their_neighbours_but_explode_the_rule():
    nodes = pd.DataFrame({"sex": list("fm") * 100, "owner": [0, 0, 1, 1] * 50})
    assert from_pandas(nodes, sensitive="sex", neighbours=3).degrees.min() >= 3
    with pytest.raises(FairGraphError, match=r"about 199 others.*--neighbours"):
        from_pandas(nodes, sensitive="sex", similarity=0.3)


def test_a_wide_table_with_gaps_is_linked_and_says_how(notice):
    nodes = pd.DataFrame(np.random.default_rng(0).random((60, 40))).mask(lambda x: x < 0.02)
    graph = from_pandas(nodes.assign(sex=list("fm") * 30), sensitive="sex", neighbours=2)
    assert "principal components" in notice(graph, "similarity").text


def test_the_preview_is_exact_when_small_and_brackets_the_truth_when_large(monkeypatch):
    raw, options = RawGraph(nodes=table(0, 400)), LoadOptions(sensitive="sex", similarity=0.8)
    graph = build_graph(raw, options)
    np.testing.assert_array_equal(preview_similarity(raw, options).degrees, graph.degrees)
    monkeypatch.setattr(similarity, "_EXACT_PREVIEW", 100)
    preview = preview_similarity(raw, options)
    assert not preview.exact
    assert preview.edges / 2 <= graph.edge_count <= preview.edges


def test_an_exploding_setting_is_refused_before_any_edge_is_built():
    steps = []
    with pytest.raises(FairGraphError, match="limit for 6,000 nodes is 1,000"):
        from_pandas(table(0, 6000), sensitive="sex", similarity=0.05, progress=steps.append)
    assert "Linking similar nodes" not in {step.message for step in steps}
