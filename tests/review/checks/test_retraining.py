from dataclasses import replace

import numpy as np
import pytest

import fairgraph_core as fg
from fairgraph_core.errors import FairGraphError
from fairgraph_core.review.checks.retraining import restored_name, restoring_effects


def test_restoring_starts_from_the_debiased_model_and_changes_one_column(reviewed_run, proxy):
    run, restored = reviewed_run, reviewed_run.restored
    by_hand = replace(run.result.graph, attributes=run.graph.attributes)
    expected = fg.compare(by_hand, backbones="gcn", protocol=run.comparison.protocol)
    scores = restored.scores
    np.testing.assert_array_equal(scores["Original", "gcn"], run.comparison.scores["EDITS", "gcn"])
    np.testing.assert_array_equal(
        scores[restored_name(proxy), "gcn"], expected.scores["Original", "gcn"]
    )
    sentence = restoring_effects(run.result, restored)[proxy]
    assert f"to {100 * expected.table['delta_sp'][0]:.1f} points" in sentence


def test_with_nothing_masked_there_is_nothing_to_restore(repaired_run):
    with pytest.raises(FairGraphError, match="No attribute was masked"):
        repaired_run.check_restoring()
