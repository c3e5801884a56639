from dataclasses import replace

import pytest
from distributed import Client

import fairgraph_core as fg
from fairgraph_core.mitigation.edits import training
from fairgraph_core.mitigation.methods import GRAPH_METHODS
from fairgraph_core.selection.tuning import score_frontier


@pytest.fixture(scope="module")
def graph():
    return fg.social_graph(300, attribute_bias=0.5, structural_bias=1.0)


@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_the_frontier_is_undominated_and_its_best_point_reproduces(graph, method):
    frontier = fg.tune(graph, method)
    table = frontier.table
    for row in table[table["on_frontier"]].itertuples():
        assert not ((table["bias"] < row.bias) & (table["changed"] <= row.changed)).any()
    (best,) = table[table["recommended"] & table["on_frontier"]].itertuples()
    result = fg.debias(graph, frontier.best)
    assert result.after.attribute_bias == pytest.approx(best.attribute_bias)
    assert result.after.structural_bias == pytest.approx(best.structural_bias)
    assert result.edges_changed_share == best.edges_changed
    assert best.bias < 0.5 * table["bias"][0]


@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_nothing_is_recommended_for_a_fair_graph(method):
    graph = fg.social_graph(300)
    assert fg.debias(graph, fg.tune(graph, method).best).graph.fingerprint == graph.fingerprint


def test_one_optimisation_serves_every_z_and_budget(graph, monkeypatch):
    trained, train = [], training.train
    monkeypatch.setattr(training, "train", lambda *given: trained.append(1) or train(*given))
    assert len(fg.tune(graph, "edits").table) > 20
    assert len(trained) == 2


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_frontier_without_the_labels(graph):
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}
    with Client(**options) as client:
        remote = fg.tune(replace(graph, labels=None), "transport", executor=client.get_executor())
    assert remote.table.round(5).equals(fg.tune(graph, "transport").table.round(5))


def test_scores_along_the_frontier_are_those_of_compare(graph):
    frontier = fg.tune(graph, "transport")
    scored = score_frontier(graph, frontier)
    expected = fg.compare(graph, fg.debias(graph, frontier.best), backbones="gcn").table["auc"]
    assert [scored["auc"][0], scored["auc"][scored["recommended"]].item()] == expected.tolist()
    with pytest.raises(fg.FairGraphError, match="another graph"):
        score_frontier(fg.social_graph(300), frontier)
