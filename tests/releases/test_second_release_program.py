"""A program written against commit b5c15c5, on which it passes too. Never edit it to pass."""

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg

BRIEF = fg.TrainingProtocol(epochs=20, learning_rate=0.05, folds=3)


@pytest.fixture(scope="module")
def graph():
    return fg.social_graph(1200, attribute_bias=1.0)


def test_searching_signing_and_applying(graph, tmp_path):
    found = fg.search(graph, fg.Policy("sp", 0.15, serve="raw"), "gcn", protocol=BRIEF)
    assert found.verdict in ("met", "unclear") and found.headline.startswith(found.findings[0])
    assert (found.backbone, found.test_share, found.checks) == ("gcn", 0.25, 1)
    assert found.grounds == "meets" and found.gist and found.notes
    columns = "name settings figure auc changed collapsed meets has_margin chosen"
    assert list(found.table) == columns.split() and found.table["chosen"].sum() == 1
    check = found.comparison
    assert check.backbones == ["gcn", "sage", "gin"] and len(check.nodes) == 300
    columns = (
        "variant backbone figure low high verdict nodes nodes_needed collapsed inflation serve"
    )
    assert set(columns.split()) <= set(check.judgements)
    assert (
        check.judgement(found.variant, "sage").figure < check.judgement("Original", "sage").figure
    )
    assert found.best.to_pyg().test_mask.sum() == 300 and not found.best.needs_group

    path = fg.Run.of_search(found).sign("Kim").save(tmp_path / "run.fairgraph")
    grown = fg.Run.open(path).apply(graph.attributes.head(2).assign(id=["a", "b"]), [("a", "0")])
    assert grown.node_count == 1202 and grown.to_pyg(like=found.best.graph).num_nodes == 1202


def test_comparing_under_a_policy_with_your_own_training(graph):
    def fit(data):
        assert data.sample_weights.shape == data.y.shape and (data.y[data.test_mask] == -1).all()
        return lambda people: people.x[:, 2].sigmoid()

    split = fg.Split.from_column(np.array(["train", "validation", "test"])[np.arange(1200) % 3])
    result = fg.debias(graph, fg.Weights(tilt=0.5, masked=1), split=split)
    found = fg.compare(graph, result, split=split, fit=fit, serve=["debiased", "applied"])
    judged = found.under(fg.Policy("eo", 0.5, "applied")).at(share=0.4)
    assert (
        np.allclose(judged.table["share_positive"], 0.4, atol=0.01)
        and judged.judgements["verdict"].eq("met").all()
    )
    assert {"gained", "lost"} <= set(judged.flips) and judged.serves == ("debiased", "applied")


def test_evaluating(graph):
    scores = pd.Series(graph.attributes["trait 1"].rank(pct=True).to_numpy(), graph.ids)
    found = fg.evaluate(graph, {"mine": scores}, graph.ids[:600], fg.Policy("ratio", share=0.3))
    assert found.judgements["verdict"].tolist() == ["missed"] and found.backbones == ["mine"]
    assert "</html>" in fg.Run(graph, None, found).report()
