from dataclasses import replace

import numpy as np
import pytest

import fairgraph_core as fg
from fairgraph_core.errors import FairGraphError
from fairgraph_core.reporting.checks import restoring_effects
from fairgraph_core.review.checks.retraining import restored_name


def test_restoring_starts_from_the_debiased_model_and_changes_one_column(reviewed_run, proxy):
    run, restored = reviewed_run, reviewed_run.restored
    by_hand = replace(run.result.graph, attributes=run.graph.attributes)
    expected = fg.compare(by_hand, backbones="gcn", protocol=run.comparison.protocol)
    scores = restored.scores
    np.testing.assert_array_equal(scores["Original", "gcn"], run.comparison.scores["EDITS", "gcn"])
    np.testing.assert_array_equal(
        scores[restored_name(proxy), "gcn"], expected.scores["Original", "gcn"]
    )
    sentence = restoring_effects(run)[proxy]
    assert f"to {100 * expected.table['delta_sp'][0]:.1f} points" in sentence


def test_with_nothing_masked_there_is_nothing_to_restore(repaired_run):
    with pytest.raises(FairGraphError, match="No attribute was masked"):
        repaired_run.check_restoring()


def test_putting_back_follows_the_cut_off(reviewed_run, proxy):
    moved = reviewed_run.with_comparison(reviewed_run.comparison.at(share=0.2))
    gap = moved.comparison.table["delta_sp"].iloc[-1]
    assert moved.restored.share == 0.2
    assert restoring_effects(moved) != restoring_effects(reviewed_run)
    assert f"{100 * gap:.1f}" in restoring_effects(moved)[proxy]


def test_putting_back_is_not_shown_beside_models_trained_another_way(reviewed_run):
    other = reviewed_run.with_comparison(replace(reviewed_run.comparison, seed=1))
    assert reviewed_run.restoring_is_current and not other.restoring_is_current
    heading = "If a masked attribute were put back"
    assert heading in reviewed_run.report() and heading not in other.report()
