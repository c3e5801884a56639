"""Weights, direction and kinds of node, from loading to the export."""

import io
import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from torch_geometric.data import HeteroData
from torch_geometric.nn import GCNConv

import fairgraph_core as fg
from fairgraph_core.datasets.payments import payment_tables
from fairgraph_core.graph.propagation import Operator, propagate
from fairgraph_core.io import Upload, export
from fairgraph_core.io.columns.guessing import likely_sensitive
from fairgraph_core.mitigation.candidates import Pairs
from fairgraph_core.mitigation.edits.soft_graph import SoftGraph
from fairgraph_core.mitigation.transport.gcn_view import GcnView
from fairgraph_core.model.baselines.backbone import Aggregate
from fairgraph_core.model.training.aggregation import Aggregation

ROLES = {"sensitive": "background", "label": "approved", "node_type": "kind"}
RICH = {"edge_weight": "amount", "directed": True}
METHODS = ["edits", "transport"]


def payments(bias=1.0, **options):
    return fg.from_pandas(*payment_tables(1, 500, 50, bias), **ROLES, **RICH | options)


def planted(where, bias, count=600):
    """Everyone has like traits and like ties, but for the one thing that `where` names."""
    rng = np.random.default_rng(3)
    group, trait = rng.integers(2, size=count), rng.normal(size=count)
    nodes = pd.DataFrame({"id": range(count), "group": group, "trait": trait})
    one, other = rng.integers(count, size=(2, 8 * count))
    suits = (trait[other] > 0) == (group[one] == 1) if bias else rng.random(len(one)) < 0.5
    if where == "weights":
        edges = pd.DataFrame({"source": other, "target": one, "w": np.where(suits, 9, 1)})
        return nodes, edges, {"edge_weight": "w"}
    if where == "direction":
        ends = np.where(suits, [other, one], [one, other])
        return nodes, pd.DataFrame({"source": ends[0], "target": ends[1]}), {"directed": True}
    shops = pd.DataFrame({"id": count + np.arange(60), "price": np.linspace(-2, 2, 60)})
    dear = rng.random(len(one)) < (0.5 + bias * (0.3 * group[one] - 0.15))
    edges = pd.DataFrame({"source": one, "target": count + 30 * dear + other % 30})
    return {"customer": nodes, "shop": shops}, edges, {}


@pytest.mark.parametrize("where", ["weights", "direction", "shops"])
def test_planted_bias_is_found_and_cut_and_its_absence_is_cleared(where):
    nodes, edges, options = planted(where, bias=1)
    graph = fg.from_pandas(nodes, edges, sensitive="group", **options)
    result = fg.debias(graph, "transport", edge_budget=0.3)
    assert result.before.verdict == "structure"
    assert result.after.structural_bias < 0.6 * result.before.structural_bias
    nodes, edges, options = planted(where, bias=0)
    assert fg.audit(fg.from_pandas(nodes, edges, sensitive="group", **options)).verdict == "none"


def test_the_demo_has_its_bias_in_the_amounts_and_says_when_it_did_not_look():
    assert fg.audit(fg.load("payments")).verdict == "structure"
    assert fg.audit(payments(bias=0)).verdict == "none"
    flat = payments(edge_weight=None, directed=False)
    assert "did not look at the edges' weights or direction" in fg.audit(flat).headline
    assert any("edge_weight='amount'" in notice.text for notice in flat.notices)


def test_the_operator_and_its_gradient_are_stock_gcns():
    data, graph = payments().to_pyg(), payments()
    stock = GCNConv(3, 3, bias=False)
    stock.lin.weight.data = torch.eye(3)
    ours = Aggregation(Operator.normalised(graph.weights), "cpu")
    x, aim = data.x[:, :3].requires_grad_(), torch.linspace(-1, 1, len(data.x))[:, None]
    outputs = stock(x, data.edge_index, data.edge_weight), Aggregate.apply(x.T, ours).T
    torch.testing.assert_close(*outputs, atol=1e-5, rtol=1e-4)
    gradients = (torch.autograd.grad((each * aim).sum(), x)[0] for each in outputs)
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("directed", [False, True])
def test_both_methods_gradients_are_those_of_dense_autograd(directed):
    nodes, edges, options = planted("weights", 1, count=40)
    graph = fg.from_pandas(nodes, edges[:90], sensitive="group", directed=directed, **options)
    pairs = Pairs.of(graph, np.array([[0, 7], [3, 30], [5, 9]]))
    x, aim = torch.randn(2, 40, 2, generator=torch.Generator().manual_seed(0))
    on = torch.tensor(pairs.linked, dtype=torch.float32, requires_grad=True)
    first, second = torch.tensor(np.array([pairs.first, pairs.second])).long()
    sizes = torch.tensor(pairs.weights)
    dense = torch.zeros(40, 40).index_put((first, second), on * sizes[:, 0])
    dense = dense.index_put((second, first), on * sizes[:, 1])
    np.testing.assert_allclose(dense.detach(), graph.weights.toarray())

    scale = (dense.sum(1, keepdim=True) + 1) ** -0.5
    gcn = scale * (dense + torch.eye(40)) * scale.T
    wanted = torch.autograd.grad((gcn @ gcn @ x * aim).sum(), on, retain_graph=True)[0]
    by_feature = np.hstack([np.zeros((40, 4)), aim, np.zeros((40, 1))]).astype(np.float32)
    weights, *flipped = pairs.graphs(pairs.linked)
    found = GcnView(weights, x.numpy(), *flipped).pair_gradient(pairs, by_feature)
    np.testing.assert_allclose(found, wanted, atol=1e-4)

    soft = SoftGraph(pairs, 0.5, 2, "cpu")
    on, x, aim = (each.detach().numpy() for each in (on, x, aim))
    plain = propagate(Operator.normalised(graph.weights, 0.5, self_loops=False), x, 2)[2]
    np.testing.assert_allclose(soft.propagate(on, x).hops[2], plain, atol=1e-5)
    on = 0.1 + 0.8 * on
    found = soft.propagate(on, x).by_pair([0 * aim, aim])
    step = 1e-3 * np.sign(found)
    ends = [(soft.propagate(on + way * step, x).hops[2] * aim).sum() for way in (1, -1)]
    assert (ends[0] - ends[1]) / 2 == pytest.approx(found @ step, rel=0.01)


@pytest.mark.parametrize("backbone", ["gcn", "sage", "gin", "gat"])
def test_a_backbone_learns_what_only_the_weights_tell(backbone):
    nodes, edges, options = planted("weights", 1, count=300)
    nodes["y"] = nodes["group"]
    protocol = fg.TrainingProtocol(folds=3, epochs=60)
    graph = fg.from_pandas(nodes, edges, sensitive="group", label="y", directed=True, **options)
    assert fg.compare(graph, backbones=backbone, protocol=protocol).table.loc[0, "auc"] > 0.65


@pytest.mark.parametrize("method", METHODS)
def test_weights_of_one_both_ways_give_the_plain_figures(method):
    plain = fg.social_graph(nodes=300, structural_bias=1.0)
    nodes = pd.concat([plain.targets, plain.attributes], axis=1)
    edges = pd.DataFrame(
        np.vstack([plain.edges, plain.edges[:, ::-1]]), columns=["source", "target"]
    )
    graphs = [
        fg.from_pandas(nodes, edges.assign(amount=1), sensitive="gender", label="selected", **more)
        for more in ({}, RICH)
    ]
    one, other = (fg.debias(graph, method) for graph in graphs)
    assert one.before.structural_bias == other.before.structural_bias
    assert one.after.structural_bias == pytest.approx(other.after.structural_bias, rel=0.05)


def rows(table):
    return sorted(map(tuple, table.astype({"amount": float}).to_numpy().tolist()))


@pytest.mark.parametrize("method", METHODS)
def test_untouched_edges_survive_whole_and_no_kinds_are_newly_joined(method, tmp_path):
    graph, written = payments(), payment_tables(1, 500, 50)[1]
    result = fg.debias(graph, method)
    assert result.after.structural_bias < result.before.structural_bias
    assert len(result.added_pairs) and (np.diff(graph.kind_codes[result.added_pairs]) != 0).all()
    edges = export.graph_tables(result.graph, result.added_pairs)["edges"]
    gone = {frozenset(pair) for pair in graph.ids.to_numpy()[result.removed_pairs]}
    left = [frozenset(pair) not in gone for pair in written[["payer", "payee"]].to_numpy()]
    assert rows(edges[edges["added"] == 0].drop(columns="added")) == rows(written[left])
    assert edges.loc[edges["added"] == 1, "amount"].between(1, 10).all()
    for name, content in {
        "graph.zip": export.zip_bytes(export.table_files(result.graph, result.added_pairs)),
        "graph.graphml": export.graphml_bytes(result.graph, result.added_pairs),
    }.items():
        again = fg.load(Upload(name, content))
        assert again.fingerprint == result.graph.fingerprint
        assert again.edge_rows()[1]["purpose"].count() == sum(left)
    fg.Run(graph, result).save(tmp_path / "run.fairgraph")
    opened = fg.Run.open(tmp_path / "run.fairgraph").result
    assert export.table_files(opened.graph) == export.table_files(result.graph)


def test_newcomers_bring_their_weights_and_kinds():
    nodes, edges = payment_tables(1, 560, 50)
    new = nodes["id"].between("C0501", "C9999")
    brought = edges[["payer", "payee"]].isin(nodes["id"][new].tolist()).any(axis=1)
    graph = fg.from_pandas(nodes[~new].reset_index(drop=True), edges[~brought], **ROLES, **RICH)
    result = fg.debias(graph, "transport")
    grown = result.apply(nodes[new].drop(columns="price level"), edges[brought])
    assert (grown.weights[:550, :550] != result.graph.weights).nnz == 0
    assert len(grown.made_up_edges) and (np.diff(grown.kind_codes[grown.edges]) != 0).all()
    assert grown.edge_rows()[1]["amount"].notna().all()
    with pytest.raises(fg.FairGraphError, match="amount"):
        result.apply(nodes[new], edges[brought].drop(columns="amount"))
    with pytest.raises(fg.FairGraphError, match="needs its kind"):
        result.apply(nodes[new].drop(columns="kind"), edges[brought])


def test_a_search_serves_new_people_on_such_a_graph():
    found = fg.search(payments(), fg.Policy("sp", 0.1, serve="applied"))
    gaps = found.comparison.leading.table["delta_sp"]
    assert gaps.iloc[-1] < gaps.iloc[0]


@pytest.mark.parametrize(
    ("cell", "said"), [("-2", "negative"), ("lots", "not a number"), ("", "blank")]
)
def test_a_bad_weight_is_refused(cell, said):
    nodes, edges = payment_tables(1, 40, 5)
    edges = edges.astype({"amount": "str"})
    edges.loc[3, "amount"] = cell
    with pytest.raises(fg.FairGraphError, match=said):
        fg.from_pandas(nodes, edges, **ROLES, **RICH)


PEOPLE = Upload("customers.csv", b"id,sex,age\n1,f,30\n2,m,41\n3,f,25\n")
SHOPS = Upload("shops.csv", b"id,price\n1,2.5\n2,9\n")


def test_a_table_for_each_kind_may_share_ids():
    paid = Upload("paid.csv", b"customer_id,shop_id,amount\n1,1,5\n3,2,7\n3,1,2\n")
    graph = fg.load([PEOPLE, SHOPS, paid], sensitive="sex", node_type="kind", edge_weight="amount")
    assert graph.kinds.tolist() == ["customers"] * 3 + ["shops"] * 2
    assert graph.weights.toarray()[2].tolist() == [0, 0, 0, 2, 7]
    with pytest.raises(fg.FairGraphError, match="use the same ids"):
        fg.load([PEOPLE, SHOPS], Upload("e.csv", b"from,to\n1,2\n"), sensitive="sex", node_type="k")


def test_hetero_data_gives_kinds():
    data = HeteroData()
    data["user"].x, data["user"].sens = torch.tensor([[1.0], [2], [4]]), torch.tensor([0, 1, 1])
    data["shop"].x = torch.tensor([[1.0, 5], [3, 2]])
    data["shop", "pays", "user"].edge_index = torch.tensor([[0, 1], [2, 0]])
    data["shop", "pays", "user"].edge_weight = torch.tensor([2.0, 3])
    graph = fg.from_pyg(data, edge_weight="edge_weight", directed=True)
    assert list(graph.attributes) == ["user x0", "shop x0", "shop x1"]
    assert np.array(sparse.find(graph.weights)).T.tolist() == [[0, 4, 3], [2, 3, 2]]


def saved(save, *arrays):
    stream = io.BytesIO()
    save(stream, *arrays)
    return stream.getvalue()


def test_features_come_as_lists_or_arrays_and_never_as_pickles():
    edges, has = Upload("edges.csv", b"from,to\n1,2\n"), np.array([[1, 0], [1, 1], [0, 0]])
    lists = Upload("features.json", json.dumps({"2": [1, 0, 1.0], "1": [0], "3": []}).encode())
    files = (
        lists,
        Upload("x.npy", saved(np.save, has)),
        Upload("x.npz", saved(sparse.save_npz, sparse.csr_array(has))),
    )
    graphs = [fg.load(PEOPLE, edges, features=each, sensitive="sex") for each in (has, *files)]
    graphs += [fg.load([PEOPLE, edges, each], sensitive="sex") for each in files]
    for graph in graphs:
        assert graph.attributes[["feature 0", "feature 1"]].to_numpy().tolist() == has.tolist()
    refused = {
        "match no node's": {"x": [1]},
        "has 2 rows": has[:2],
        "Pickles are never": Upload("x.npy", saved(np.save, np.array([{}, {}, {}]))),
        "Pickles are never opened": Upload("x.pkl", pickle.dumps(has)),
    }
    for said, features in refused.items():
        with pytest.raises(fg.FairGraphError, match=said):
            fg.load(PEOPLE, edges, features=features, sensitive="sex")


@pytest.mark.parametrize(("inside", "verdict"), [(0.9, "structure"), (0.5, "none")])
def test_a_graph_without_attributes_is_audited_on_its_links(inside, verdict):
    rng = np.random.default_rng(0)
    one, other = rng.integers(300, size=(2, 1500))
    other = other // 2 * 2 + (one + (rng.random(1500) > inside)) % 2
    nodes = pd.DataFrame({"id": range(300), "group": np.arange(300) % 2})
    graph = fg.from_pandas(nodes, np.column_stack([one, other]), sensitive="group")
    audit = fg.audit(graph)
    assert audit.verdict == verdict and "no attributes" in audit.headline
    for method in METHODS:
        assert fg.Run(graph, fg.debias(graph, method)).report()


def test_the_kind_is_neither_suggested_nor_taken_as_the_sensitive_column():
    nodes, edges = payment_tables(1, 60, 10)
    assert likely_sensitive(nodes.rename(columns={"background": "born"}))[0] == "born"
    with pytest.raises(fg.FairGraphError, match="both the sensitive column and the kind"):
        fg.from_pandas(nodes, edges, sensitive="kind", node_type="kind")


def test_the_edges_take_their_kinds_from_the_graph():
    graph = payments()
    blank = replace(graph.ties, kinds=np.zeros(graph.node_count, dtype=np.int32))
    assert np.array_equal(replace(graph, ties=blank).ties.kinds, graph.kind_codes)
    assert not replace(graph, kinds=None).ties.kinds.any()
    assert replace(graph, name="other").ties is graph.ties
