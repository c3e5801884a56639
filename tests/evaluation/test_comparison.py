from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse

from fairgraph_core.datasets.synthetic import social_graph
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.comparison import compare, extend
from fairgraph_core.model import folds as folding
from fairgraph_core.model.folds import make_folds
from fairgraph_core.model.protocol import BASELINES, PRESETS


def masked(graph, count=2):
    return replace(graph, attributes=graph.attributes.iloc[:, count:])


def relabelled(graph, codes):
    return replace(graph, labels=pd.Series(pd.Categorical.from_codes(codes, ["no", "yes"])))


def assert_same_scores(first, second):
    np.testing.assert_equal(dict(first.scores), dict(second.scores))


def trained_models(steps):
    return [step.message for step in steps if step.message.endswith("starting")]


def test_masking_the_biased_attributes_narrows_the_gap(biased):
    result = SimpleNamespace(graph=masked(biased), name="Masked")
    comparison = compare(biased, result, backbones=["GCN", "GraphSAGE", "gin", "mlp"])
    assert comparison.backbones == ["gcn", "sage", "gin", "mlp"]
    assert (comparison.table.query("variant == 'Original'")["auc"] > 0.75).all()
    assert set(comparison.changes.query("metric == 'delta_sp'")["outcome"]) == {"better"}


@pytest.mark.parametrize(
    ("name", "auc", "delta_sp", "tolerance"),
    [("german", 0.675, 0.200, 0.03), ("recidivism", 0.965, 0.076, 0.005)],
)
def test_the_reference_figures_for_gcn(name, auc, delta_sp, tolerance, dataset):
    row = compare(dataset(name), backbones="gcn").table.iloc[0]
    assert (row.auc, row.delta_sp) == pytest.approx((auc, delta_sp), abs=tolerance)


def test_a_nodes_label_never_reaches_its_own_score(biased, quick, monkeypatch):
    folds = make_folds(biased.label_codes, biased.group_codes, quick, 0)
    flipped = replace(folds, labels=np.where(folds.tested[0], 1 - folds.labels, folds.labels))
    options = {"backbones": ["sage", "gat"], "baselines": list(BASELINES), "protocol": quick}
    honest = compare(biased, **options)
    monkeypatch.setattr(folding, "make_folds", lambda *_: flipped)
    for key, scores in compare(biased, **options).scores.items():
        same = scores == honest.scores[key]
        assert same[folds.tested[0]].all()
        assert not same[folds.tested[1]].all()


def test_the_seed_alone_decides_the_scores_even_across_threads(biased, quick):
    def run(seed):
        return compare(
            biased, backbones=["gin", "gat"], baselines="nifty", protocol=quick, seed=seed
        )

    state, alone = torch.get_rng_state(), run(1)
    with ThreadPoolExecutor(2) as pool:
        same, other = pool.map(run, [1, 2])
    assert_same_scores(alone, same)
    assert not np.allclose(other.scores["Original", "gin"], alone.scores["Original", "gin"])
    assert torch.equal(torch.get_rng_state(), state)


def test_variants_come_in_many_shapes_and_repeated_names_are_told_apart(biased, quick):
    first, second = (SimpleNamespace(graph=masked(biased, n), name="EDITS") for n in (1, 2))
    steps = []
    results = [first, second], {"w/o-SD": first, "Original": second}, biased
    comparison = compare(biased, *results, backbones="gcn", protocol=quick, progress=steps.append)
    names = ["Original", "EDITS", "EDITS 2", "w/o-SD", "Original 2", "Variant"]
    assert comparison.variants == names
    assert len(trained_models(steps)) == 3
    fractions = [step.fraction for step in steps]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_extending_trains_only_what_is_new_and_matches_one_call(biased, quick):
    first, second, steps = {"A": masked(biased, 1)}, {"B": masked(biased, 2)}, []
    start = compare(biased, first, backbones="gcn", protocol=quick, seed=3)
    extended = extend(start, biased, first, second, baselines="means", progress=steps.append)
    assert len(trained_models(steps)) == 2
    options = {"backbones": "gcn", "baselines": "means", "protocol": quick, "seed": 3}
    assert_same_scores(extended, compare(biased, first, second, **options))
    assert extend(start, biased, {"A": masked(biased, 3)}).variants == ["Original", "A", "A 2"]
    with pytest.raises(FairGraphError, match="another graph"):
        extend(start, masked(biased))


def test_backbones_that_train_side_by_side_score_as_they_do_alone(biased, quick):
    together = compare(biased, backbones=["gcn", "sage", "gin"], protocol=quick)
    for backbone in together.backbones:
        key, alone = ("Original", backbone), compare(biased, backbones=backbone, protocol=quick)
        np.testing.assert_equal(together.scores[key], alone.scores[key])


def test_progress_can_cancel(biased):
    def cancel(step):
        if step.fraction > 0:
            raise InterruptedError

    for backbone in ("gcn", "gat"):
        with pytest.raises(InterruptedError):
            compare(biased, backbones=backbone, progress=cancel)


def test_the_papers_protocol_gives_only_the_original_the_sensitive_column(biased):
    protocol = PRESETS["paper"].updated(epochs=5)
    comparison = compare(biased, biased, backbones="gcn", baselines="sensitive", protocol=protocol)
    original, variant, given = comparison.scores.values()
    np.testing.assert_array_equal(original, given)
    assert not np.allclose(original, variant)
    assert "gives the original the sensitive column" in comparison.notes[-1]


def test_no_edges_unlabelled_nodes_and_unknown_groups(biased, quick):
    nodes = np.arange(300)
    graph = replace(
        relabelled(biased, np.where(nodes % 3, biased.label_codes, -1)),
        adjacency=sparse.csr_array((300, 300)),
        groups=biased.groups.where(nodes % 5 > 0),
    )
    with torch.no_grad():
        comparison = compare(graph, baselines=list(BASELINES), protocol=quick)
    assert len(comparison.table) == 15
    assert comparison.table[["auc", "delta_sp", "delta_eo"]].notna().all(axis=None)
    assert len(comparison.labels) == 200
    assert comparison.rates["nodes"][:2].sum() == 160


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda graph: compare(replace(graph, labels=None)), "no label"),
        (lambda graph: compare(relabelled(graph, [1] * 300)), "'no' .* has 0 labelled"),
        (lambda graph: compare(relabelled(graph, [1] * 4 + [0] * 296)), "at least 5 of each"),
        (lambda graph: compare(graph, social_graph(nodes=200)), "same nodes"),
        (lambda graph: compare(graph, relabelled(graph, [0, 1] * 150)), "other labels"),
        (lambda graph: compare(graph, ["gcn"]), "by keyword"),
        (lambda graph: compare(SimpleNamespace(graph=graph)), "original graph"),
        (lambda graph: compare(graph, backbones="gcm"), "Did you mean 'gcn'"),
        (lambda graph: compare(graph, backbones=[]), "at least one backbone"),
        (lambda graph: compare(graph, backbones=[3]), "A backbone is a name"),
        (lambda graph: compare(graph, baselines="nifti"), "Did you mean 'nifty'"),
        (lambda graph: compare(graph, protocol="papers"), "Did you mean 'paper'"),
        (lambda graph: compare(graph, seed=-1), "'seed'"),
        (lambda graph: compare(graph, device="tpu"), "not available"),
    ],
)
def test_bad_input_gets_a_clear_error(call, message, biased):
    with pytest.raises(FairGraphError, match=message):
        call(biased)


def test_the_automatic_device_agrees_with_the_processor(biased, quick):
    options = {"backbones": ["gcn", "sage", "gin", "mlp", "gat"], "protocol": quick}
    cpu, automatic = (
        compare(biased, baselines=list(BASELINES), device=device, **options)
        for device in ("cpu", "auto")
    )
    for key, scores in cpu.scores.items():
        assert np.abs(automatic.scores[key] - scores).mean() < 0.01
