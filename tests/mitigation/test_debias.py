"""What holds for every method."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import fairgraph_core as fg
from fairgraph_core.mitigation.methods import GRAPH_METHODS
from tests.graphs import awkward_graph, block_edges, make_graph

pytestmark = pytest.mark.parametrize("method", GRAPH_METHODS)


def edge_set(edges):
    return set(map(tuple, edges.tolist()))


def test_labels_change_nothing_and_the_seed_does(method):
    graph = awkward_graph(0)
    expected = replace(fg.debias(graph, method).graph, labels=None).fingerprint
    for labels in (None, graph.labels.sample(frac=1, random_state=0)):
        result = fg.debias(replace(graph, labels=labels), method)
        assert replace(result.graph, labels=None).fingerprint == expected
    assert replace(fg.debias(graph, method, seed=1).graph, labels=None).fingerprint != expected


def test_the_input_and_global_random_state_are_untouched(method):
    def states():
        legacy = np.random.get_state()  # noqa: NPY002
        return random.getstate(), legacy[1].tolist(), legacy[2], torch.get_rng_state().tolist()

    graph, before = awkward_graph(0), states()
    fg.debias(graph, method)
    assert states() == before
    assert graph.fingerprint == awkward_graph(0).fingerprint


def test_a_fair_graph_is_left_alone(method):
    graph = fg.social_graph()
    result = fg.debias(graph, method)
    assert result.before.verdict == "none"
    assert result.graph.fingerprint == graph.fingerprint


def test_three_groups_improve_for_their_worst_pair(method):
    result = fg.debias(fg.load("lending"), method)
    for kind in ("attribute_bias", "structural_bias"):
        assert result.after.pairs[kind].max() < 0.4 * result.before.pairs[kind].max()


def test_the_listed_edges_are_the_difference_and_fit_the_budget(method):
    graph = awkward_graph(1)
    result = fg.debias(graph, method, edge_budget=0.08)
    before, after = edge_set(graph.edges), edge_set(result.graph.edges)
    assert edge_set(result.added_edges.astype(int).to_numpy()) == after - before
    assert edge_set(result.removed_edges.astype(int).to_numpy()) == before - after
    assert 0 < result.edges_changed_share <= 0.08
    totals = result.edge_changes_by_pair[["before", "added", "removed"]].sum()
    assert totals.tolist() == [len(before), len(after - before), len(before - after)]
    by_group = result.edge_changes_by_group
    assert by_group["degree_after"] @ by_group["nodes"] == pytest.approx(2 * len(after))


def test_each_module_can_be_switched_off(method):
    graph = fg.load("lending")
    edges_only = fg.debias(graph, method, attribute_module=False)
    assert edges_only.graph.attributes.equals(graph.attributes)
    assert edges_only.after.structural_bias < edges_only.before.structural_bias
    attributes_only = fg.debias(graph, method, structure_module=False)
    assert attributes_only.edges_changed_share == 0 < attributes_only.values_changed_share


def test_remove_only_adds_nothing(method):
    result = fg.debias(fg.load("lending"), method, remove_only=True)
    assert len(result.added_edges) == 0 < len(result.removed_edges)


def test_decisions_are_honoured(method):
    graph = awkward_graph(0)
    result = fg.debias(graph, method, keep=["real", "colour"], mask=["count"])
    kept = ["real", "colour"]
    pd.testing.assert_frame_equal(result.graph.attributes[kept], graph.attributes[kept])
    assert "count" in result.masked
    assert "count" not in result.graph.attributes
    assert result.attributes["reason"].str.len().min() > 0


def test_a_wide_table_is_narrowed_for_rewiring_and_says_so(method):
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=600)
    values = rng.random((600, 60)) < 0.3 + 0.2 * groups[:, None] * (np.arange(60) >= 45)
    result = fg.debias(make_graph(values * 1, groups, block_edges(groups, 0.9, rng)), method)
    assert any("32" in note for note in result.notes)
    assert result.after.structural_bias < 0.9 * result.before.structural_bias


@pytest.mark.parametrize("edges", [[], [(0, 1)], [(0, node) for node in range(1, 24)]])
@pytest.mark.parametrize("values", [np.arange(24), np.ones(24)])
def test_one_attribute_and_next_to_no_edges_still_work(method, edges, values):
    graph = make_graph({"x": values}, np.arange(24) < 12, edges)
    forced = {"edits": {"threshold": 0.1}, "transport": {"skip_unbiased": False}}[method]
    result = fg.debias(graph, method, edge_budget=1.0, **forced)
    assert result.masked == []
    assert np.isfinite(result.attributes.select_dtypes("number")).all(axis=None)
    assert np.isfinite(result.history).all(axis=None)


def test_progress_rises_to_one_and_cancels_by_raising(method):
    steps = []
    fg.debias(awkward_graph(0), method, progress=steps.append)
    fractions = [step.fraction for step in steps]
    assert (np.diff(fractions) > -1e-9).all()
    assert fractions[-1] == pytest.approx(1)

    def cancel_in_training(step):
        if step.figures:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        fg.debias(awkward_graph(0), method, progress=cancel_in_training)


@pytest.mark.parametrize(
    ("decisions", "message"),
    [
        ({"keep": ["Real"]}, "Did you mean 'real'"),
        ({"keep": ["real"], "mask": ["real"]}, "both kept and masked"),
        ({"mask": awkward_graph(0).attributes.columns}, "every attribute"),
    ],
)
def test_bad_decisions_are_explained(method, decisions, message):
    with pytest.raises(fg.FairGraphError, match=message):
        fg.debias(awkward_graph(0), method, **decisions)
