"""The fairness results on the real graphs, with default settings, averaged over three seeds."""

import pandas as pd
import pytest

import fairgraph_core as fg
from benchmarks.results import FILES, load


@pytest.mark.parametrize(
    ("name", "edits_gap", "transport_gap"),
    [("german", 0.07, 0.04), ("recidivism", 0.07, 0.055), ("credit", 0.091, 0.03)],
)
def test_both_methods_reach_their_targets(dataset, name, edits_gap, transport_gap):
    graph, tables = dataset(name), []
    for seed in range(3):
        edits, transport = (fg.debias(graph, key, seed=seed) for key in ("edits", "transport"))
        assert edits.after.attribute_bias < edits.before.attribute_bias
        assert edits.after.structural_bias < edits.before.structural_bias
        assert edits.edges_changed_share <= 0.2
        assert transport.edges_changed_share <= 0.1
        tables.append(fg.compare(graph, edits, transport, backbones="gcn", seed=seed).table)
    table = pd.concat(tables)
    mean = table.groupby("variant")[["auc", "delta_sp"]].mean()
    cost = mean["auc"]["Original"] - mean["auc"]
    assert not table["collapsed"].any()
    assert mean["delta_sp"]["EDITS"] <= edits_gap
    assert mean["delta_sp"]["Transport repair"] <= transport_gap
    assert cost["EDITS"] <= 0.015
    assert cost["Transport repair"] <= 0.01

    others = fg.compare(graph, transport, backbones=["sage", "gin"], seed=2).table
    gaps = others.pivot(index="backbone", columns="variant", values="delta_sp")
    assert (gaps["Transport repair"] < gaps["Original"]).all()


@pytest.mark.parametrize("name", ["nba", "ucsd34", *FILES, "quakers"])
def test_the_graphs_that_were_not_tuned_on_go_all_the_way(data_folder, name):
    graph = fg.load(data_folder / name, sensitive="gender") if name == "quakers" else load(name)
    results = [fg.debias(graph, key) for key in ("edits", "transport")]
    for result in results:
        assert result.after.attribute_bias <= result.before.attribute_bias
        assert result.edges_changed_share <= result.method.edge_budget
    if graph.labels is not None:
        table = fg.compare(graph, *results, backbones="gcn").table
        assert table[["auc", "delta_sp", "delta_eo"]].notna().all(axis=None)
