"""The fairness targets on the real graphs, with default settings.

German is small and noisy, so it is averaged over three seeds. `make results` does that for all.
"""

import pandas as pd
import pytest

import fairgraph_core as fg
from benchmarks.results import FILES, load


@pytest.mark.parametrize(
    ("name", "seeds", "edits_gap", "transport_gap"),
    [("german", 24, 0.07, 0.04), ("recidivism", 1, 0.07, 0.055), ("credit", 1, 0.091, 0.03)],
)
def test_both_methods_reach_their_targets(dataset, name, seeds, edits_gap, transport_gap):
    """On German one seed's gap varies by two points, so it takes many to hold the mean."""
    graph, tables = dataset(name), []
    for seed in range(seeds):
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


def test_transport_repair_helps_the_other_backbones_too(dataset):
    graph = dataset("german")
    others = fg.compare(graph, fg.debias(graph, "transport"), backbones=["sage", "gin"]).table
    gaps = others.pivot(index="backbone", columns="variant", values="delta_sp")
    assert (gaps["Transport repair"] < gaps["Original"]).all()


@pytest.mark.parametrize("name", ["nba", "ucsd34", *FILES, "quakers"])
def test_the_graphs_that_were_not_tuned_on_go_all_the_way(data_folder, name):
    graph = fg.load(data_folder / name, sensitive="gender") if name == "quakers" else load(name)
    results = [fg.debias(graph, method) for method in (fg.Edits(epochs=10), fg.Transport())]
    for result in results:
        assert result.after.attribute_bias <= result.before.attribute_bias
        assert result.edges_changed_share <= result.method.edge_budget
    if graph.labels is not None:
        brief = fg.TrainingProtocol(epochs=10)
        table = fg.compare(graph, *results, backbones="gcn", protocol=brief).table
        assert table[["auc", "delta_sp", "delta_eo"]].notna().all(axis=None)
