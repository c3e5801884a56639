import networkx as nx
import numpy as np
from sklearn.metrics import silhouette_score

from fairgraph_core.graph import adjacency_from_edges
from fairgraph_core.reporting.charts.placement import force_layout, sample_nodes


def test_planted_communities_are_laid_out_apart():
    planted = nx.planted_partition_graph(3, 100, 0.1, 0.004, seed=0)
    adjacency = adjacency_from_edges(np.array(planted.edges), 300)
    places = force_layout(adjacency, np.random.default_rng(0))
    assert silhouette_score(places, np.arange(300) // 100) > 0.5


def test_a_sample_keeps_far_more_edges_than_random_nodes_do():
    rng = np.random.default_rng(0)
    adjacency = adjacency_from_edges(rng.integers(50_000, size=(150_000, 2)), 50_000)
    walked, random = sample_nodes(adjacency, 500, rng), rng.choice(50_000, 500, replace=False)
    assert len(set(walked)) == 500
    assert adjacency[walked][:, walked].nnz > 10 * adjacency[random][:, random].nnz


def test_sampling_ends_without_any_edges():
    assert len(sample_nodes(adjacency_from_edges([], 101), 100, np.random.default_rng(0))) == 100
