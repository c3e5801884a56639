from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_difference

import fairgraph_core as fg
from benchmarks import verdicts
from fairgraph_core.selection.search.choosing import set_aside

BRIEF = fg.TrainingProtocol(epochs=30, learning_rate=0.05, folds=3)
POLICY = fg.Policy("sp", 0.1, "raw")


@pytest.fixture(scope="module")
def graph():
    return fg.social_graph(3000, attribute_bias=1.0)


@pytest.fixture(scope="module")
def found(graph):
    return fg.search(graph, POLICY, protocol=BRIEF)


def test_the_choice_meets_the_policy_on_the_nodes_set_aside(graph, found):
    test = set_aside(graph, 0).test
    np.testing.assert_array_equal(found.comparison.nodes, np.flatnonzero(test))
    before, after = (
        demographic_parity_difference(
            graph.label_codes[test], found.comparison.scores[name, "gcn"] >= 0.5,
            sensitive_features=graph.group_codes[test],
        )
        for name in ("Original", found.variant)
    )  # fmt: skip
    assert after < POLICY.limit < before
    assert f"ΔSP is {100 * after:.1f} points" in found.headline
    assert found.comparison.backbones == ["gcn", "sage", "gin"] and not found.best.needs_group


def test_the_choice_is_the_smallest_change_among_the_most_accurate(found):
    table = found.table
    (chosen,) = table[table["chosen"]].itertuples()
    safe = table[table["has_margin"]]
    assert chosen.has_margin and chosen.auc >= safe["auc"].max() - 0.25 / np.sqrt(450)
    assert not (safe["auc"].ge(chosen.auc) & safe["changed"].lt(chosen.changed)).any()
    assert {"No change", "Masking", "Sample weights"} <= set(table["name"])
    assert not table["name"].str.contains("EDITS|Transport").any()


@pytest.mark.parametrize(("nodes", "serve"), [(3000, "raw"), (300, "debiased"), (300, "applied")])
def test_the_test_nodes_labels_change_nothing_but_the_final_check(nodes, serve):
    graph = fg.social_graph(nodes, attribute_bias=1.0, structural_bias=0.5, label_lean=0.6)
    codes = np.where(set_aside(graph, 0).test, 1 - graph.label_codes, graph.label_codes)
    flipped = replace(graph, labels=pd.Series(pd.Categorical.from_codes(codes, ["no", "yes"])))
    protocol = BRIEF.updated(epochs=10)
    one, other = (
        fg.search(each, POLICY.updated(serve=serve), protocol=protocol) for each in (graph, flipped)
    )
    assert len(one.table) > 5
    pd.testing.assert_frame_equal(one.table, other.table)
    assert one.best.method == other.best.method
    np.testing.assert_array_equal(one.best.sample_weights, other.best.sample_weights)
    np.testing.assert_equal(dict(one.comparison.scores), dict(other.comparison.scores))
    np.testing.assert_allclose(one.comparison.table["auc"], 1 - other.comparison.table["auc"])


def test_a_graph_that_meets_its_policy_comes_back_unchanged():
    fair = fg.social_graph(3000)
    found = fg.search(fair, fg.Policy("sp", 0.12, "debiased"), protocol=BRIEF)
    assert (found.verdict, found.best.headline) == ("met", "Nothing was changed.")
    assert found.best.graph.fingerprint == fair.fingerprint and found.best.sample_weights is None


def test_what_is_out_of_reach_is_called_missed_with_the_nearest():
    """The label follows a column that hardly gives the group away, and that must be kept."""
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=12_000)
    merit = rng.normal(0.4 * group)
    nodes = pd.DataFrame(
        {"group": group, "merit": merit, "noise": rng.random(12_000), "y": merit > 0.2}
    )
    graph = fg.from_pandas(nodes, [(0, 1)], sensitive="group", label="y")
    found = fg.search(
        graph, fg.Policy("sp", 0.01, share=0.5), "mlp", keep=["merit"], protocol=BRIEF
    )
    assert found.verdict == "missed" and not found.table["meets"].any()
    assert "None of" in found.headline and not found.best.masked


def test_keeps_masks_three_groups_and_an_adverse_yes():
    graph, policy = fg.load("lending"), fg.Policy("ratio", 0.8, favourable="no")
    found = fg.search(graph, policy, keep=["district"], mask=["age"], protocol=BRIEF)
    assert "age" in found.best.masked and "district" not in found.best.masked
    ratios = found.comparison.judgements.query("backbone == 'gcn'")["figure"].tolist()
    assert ratios[0] < ratios[1] and len(found.best.method.tilt) == 2


def test_any_executor_gives_the_same_search(graph, found):
    with ThreadPoolExecutor(2) as executor:
        pd.testing.assert_frame_equal(
            fg.search(graph, POLICY, executor=executor, protocol=BRIEF).table, found.table
        )


@pytest.mark.slow
def test_so_does_dasks(graph, found):
    from distributed import Client

    with Client(n_workers=1, threads_per_worker=1, dashboard_address=None) as client:
        table = fg.search(graph, POLICY, executor=client.get_executor(), protocol=BRIEF).table
    pd.testing.assert_frame_equal(table, found.table)


def test_progress_rises_and_cancels_by_raising(graph):
    steps = []

    def until_half(step):
        steps.append(step.fraction)
        if step.fraction > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        fg.search(graph, POLICY, protocol=BRIEF, progress=until_half)
    assert len(steps) > 20 and np.diff(steps).min() > -1e-9


def test_a_run_of_a_search_is_saved_whole_and_searches_again_for_a_decision(found):
    run = fg.Run.of_search(found).sign("Kim")
    opened = fg.Run.open(run.to_bytes())
    assert (opened.status, opened.search.headline) == ("approved", found.headline)
    np.testing.assert_array_equal(opened.result.sample_weights, found.best.sample_weights)
    again = opened.decide("skill 8", "mask").rerun()
    assert "skill 8" in again.result.masked and not again.pending
    assert "used for 2 checks" in " ".join(again.search.notes)


@pytest.mark.slow
def test_met_is_seldom_wrong():
    table = verdicts.run(graphs=12, protocol=BRIEF)
    assert (table["verdict"] == "met").sum() >= 3
    assert table["wrong"].sum() <= 2  # At a rate of 5%, three or more happens one time in fifty.
