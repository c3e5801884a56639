import numpy as np
import pytest
import torch
from scipy import sparse
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import from_scipy_sparse_matrix, to_dense_adj

from fairgraph_core.graph.propagation import Operator, propagate
from fairgraph_core.model.baselines.backbone import Aggregate
from fairgraph_core.model.training.aggregation import Aggregation
from tests.graphs import awkward_graph


def test_hops_match_dense_powers_and_isolated_nodes_keep_their_values():
    graph = awkward_graph(0)
    adjacency, isolated = graph.adjacency.toarray(), graph.degrees == 0
    scale = np.where(isolated, 1, graph.degrees) ** -0.5
    dense = 0.3 * scale[:, None] * adjacency * scale + np.diag(np.where(isolated, 1, 0.7))
    values = np.random.default_rng(0).normal(size=(graph.node_count, 3))
    hops = propagate(Operator.normalised(graph.adjacency, 0.3, self_loops=False), values, 3)
    np.testing.assert_allclose(hops[3], np.linalg.matrix_power(dense, 3) @ values, atol=1e-6)
    assert isolated.any()
    assert hops[3][isolated] == pytest.approx(values[isolated])


def test_self_loops_with_alpha_one_give_the_gcn_operator():
    graph = awkward_graph(1)
    index, weights = gcn_norm(graph.to_pyg().edge_index, num_nodes=graph.node_count)
    ours = Operator.normalised(graph.adjacency) @ np.eye(graph.node_count)
    torch.testing.assert_close(torch.tensor(ours), to_dense_adj(index, edge_attr=weights)[0])


def test_weighted_edges_and_their_gradient_match_stock_pyg():
    graph = awkward_graph(1)
    upper = sparse.triu(graph.adjacency, format="csr")
    upper.data = np.random.default_rng(0).uniform(0.1, 5, upper.nnz).astype(np.float32)
    weights = (upper + upper.T).tocsr()
    index, each = gcn_norm(*from_scipy_sparse_matrix(weights), num_nodes=graph.node_count)
    dense, operator = to_dense_adj(index, edge_attr=each)[0], Operator.normalised(weights)
    torch.testing.assert_close(torch.tensor(operator @ np.eye(graph.node_count)), dense)

    values = torch.rand(2, graph.node_count, requires_grad=True)
    ours, stock = Aggregate.apply(values, Aggregation(operator, "cpu")), values @ dense.T
    torch.testing.assert_close(ours, stock)
    gradients = [torch.autograd.grad(spread.square().sum(), values) for spread in (ours, stock)]
    torch.testing.assert_close(*gradients)
