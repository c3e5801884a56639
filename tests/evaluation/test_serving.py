import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.evaluation.comparison import serve_every_way
from fairgraph_core.graph import adjacency_from_edges

SERVES = ["debiased", "applied", "raw"]


def split_of(graph):
    part = np.arange(graph.node_count) % 4
    return fg.Split(part < 2, part == 2, part == 3)


class Recorder:
    """A `fit=` that notes what it is trained on, and scores by the first channel."""

    def __init__(self):
        self.lessons, self.exams = [], []

    def __call__(self, data):
        self.lessons.append(data)
        return lambda exam: self.exams.append(exam) or exam.x[:, 0].sigmoid()


def as_other_people(graph, who):
    """The graph with other values, groups, labels and edges for some of its nodes."""
    rng, edges = np.random.default_rng(1), graph.edges
    order = np.arange(graph.node_count)
    order[who] = rng.permutation(order[who])
    made_up = np.column_stack([np.flatnonzero(who), rng.integers(len(who), size=who.sum())])
    edges = np.vstack([edges[~who[edges].any(axis=1)], made_up])
    return replace(
        graph,
        attributes=graph.attributes.add(5.0 * who, axis=0),
        groups=graph.groups[order],
        labels=graph.labels[order],
        adjacency=adjacency_from_edges(edges, graph.node_count),
    )


@pytest.mark.parametrize("serve", ["applied", "raw"])
@pytest.mark.parametrize(
    "method", [fg.Edits(epochs=5), fg.Transport(guide="sp", tilt=0.5), fg.Weights()]
)
def test_the_held_back_people_change_neither_the_repair_nor_the_model(
    segregated, quick, method, serve
):
    split, seen, trained = split_of(segregated), [], []
    for graph in (segregated, as_other_people(segregated, split.test)):
        seen.append(Recorder())
        result = fg.debias(graph, method)
        fg.compare(graph, result, split=split, serve=serve, fit=seen[-1])
        trained.append(
            fg.compare(graph, result, split=split, serve=serve, backbones="mlp", protocol=quick)
        )
    for one, other in zip(seen[0].lessons, seen[1].lessons, strict=True):
        assert one.num_nodes == (~split.test).sum()
        assert all(one[key].equal(other[key]) for key in one.keys())  # noqa: SIM118
    assert not seen[0].exams[-1].x.equal(seen[1].exams[-1].x)
    # An MLP scores a validation node by its own values, so equal scores there mean an equal model.
    for key, scores in trained[0].validation_scores.items():
        np.testing.assert_allclose(scores, trained[1].validation_scores[key], rtol=1e-5)


def test_raw_people_come_as_they_are_less_the_masked_columns(segregated):
    recorder, result = Recorder(), fg.debias(segregated, masked=1, epochs=5)
    fg.compare(segregated, result, split=split_of(segregated), serve="raw", fit=recorder)
    exam = recorder.exams[-1]
    assert exam.edge_index.equal(segregated.to_pyg().edge_index)
    assert exam.num_features == 9 and (exam.sens == -1).all()


def test_your_own_training_gets_masks_and_weights_but_no_test_label(biased):
    split, recorder = split_of(biased), Recorder()
    result = fg.debias(biased, fg.Weights(tilt=1.0), split=split)
    found = fg.compare(biased, result, split=split, fit=recorder)
    plain, weighted = recorder.lessons
    assert (weighted.y[split.test] == -1).all() and (weighted.y[split.train] >= 0).all()
    np.testing.assert_array_equal(weighted.val_mask, split.validation)
    np.testing.assert_allclose(weighted.sample_weights, result.sample_weights, rtol=1e-6)
    assert (plain.sample_weights == 1).all()
    expected = weighted.x[split.test, 0].sigmoid()
    np.testing.assert_allclose(found.scores["Sample weights", "Your model"], expected, rtol=1e-6)


def test_a_split_column_is_used_and_only_its_test_part_is_scored(biased, quick):
    months = np.array(["train", "Training", "val", "TEST"])[np.arange(300) % 4]
    nodes = pd.concat([biased.attributes, biased.targets], axis=1).assign(part=months)
    graph = fg.from_pandas(nodes, biased.edges, sensitive="gender", label="selected", split="part")
    assert "part" not in graph.attributes
    own = fg.compare(graph, backbones="gcn", protocol=quick)
    np.testing.assert_array_equal(own.nodes, np.arange(3, 300, 4))
    assert len(fg.compare(graph, backbones="gcn", protocol=quick, split="folds").nodes) == 300


@pytest.mark.parametrize(
    ("split", "message"),
    [
        (fg.Split(["0", "1"], [], ["1"]), "more than one part"),
        (fg.Split(["nobody"], [], ["1"]), "'nobody'"),
        (fg.Split(np.arange(200), [], []), "no test nodes"),
        (fg.Split([True], [], []), "one true or false for each node"),
    ],
)
def test_a_bad_split_is_refused(biased, split, message):
    with pytest.raises(fg.FairGraphError, match=message):
        fg.compare(biased, split=split)


def test_ways_of_serving_can_be_added_later(biased, quick):
    result, options = fg.debias(biased, "transport"), {"backbones": "gcn", "protocol": quick}
    at_once = fg.compare(biased, result, serve=SERVES, baselines="means", **options)
    first = fg.compare(biased, result, serve="raw", baselines="means", **options)
    later = serve_every_way(first, biased, {result.name: result})
    pd.testing.assert_frame_equal(later.table, at_once.table)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "seeds"), [("lending", 2), ("german", 2), ("credit", 1)])
def test_repaired_newcomers_keep_most_of_the_gain(name, seeds, dataset):
    graph, tables = dataset(name), []
    for seed in range(seeds):
        found = fg.compare(
            graph, fg.debias(graph, "transport", seed=seed), backbones="gcn", serve=SERVES,
            protocol=fg.TrainingProtocol(folds=4), seed=seed,
        )  # fmt: skip
        tables.append(found.changes)
    change = pd.concat(tables).groupby(["metric", "serve"])["change"].mean()
    assert change["delta_sp", "applied"] <= 0.7 * change["delta_sp", "debiased"] < 0
    assert change["auc", "applied"] >= change["auc", "debiased"] - 0.01
    if name != "german":
        headline = found.headlines["Transport repair", "gcn"]
        assert re.search(
            r"(does not carry|half of the gain carries) over to new people, without", headline
        )
