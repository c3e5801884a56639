from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.comparison import compare
from fairgraph_core.model.baselines.fairgnn import estimated_groups
from fairgraph_core.model.protocol import TrainingProtocol


def fairgnn(graph, covariance, adversary):
    protocol = TrainingProtocol(fairgnn_covariance=covariance, fairgnn_adversary=adversary, folds=3)
    return compare(graph, backbones="gcn", baselines="fairgnn", protocol=protocol)


def test_without_its_two_terms_it_is_the_backbone(biased):
    np.testing.assert_allclose(*fairgnn(biased, 0, 0).scores.values(), atol=1e-5)


@pytest.mark.parametrize(("covariance", "adversary"), [(10, 0), (0, 10)])
def test_each_term_alone_brings_the_groups_scores_closer(covariance, adversary, biased):
    changes = fairgnn(biased, covariance, adversary).changes.set_index("metric")
    assert changes.loc["score_distance", "outcome"] == "better"


def test_unknown_groups_are_estimated(segregated, make_task):
    hidden = np.arange(300) % 3 == 0
    graph = replace(segregated, groups=segregated.groups.mask(hidden))
    estimates = estimated_groups(make_task(graph))
    np.testing.assert_array_equal(estimates[~hidden], segregated.group_codes[~hidden])
    assert (estimates.round() == segregated.group_codes)[hidden].mean() > 0.85


@pytest.mark.parametrize("baseline", ["fairgnn", "nifty"])
def test_the_in_training_baselines_need_two_groups_and_a_fused_backbone(baseline, biased, quick):
    def run(others, backbones):
        groups = pd.Series(np.where(np.arange(300) < others, "other", biased.groups))
        graph = replace(biased, groups=groups)
        return compare(graph, backbones=backbones, baselines=baseline, protocol=quick)

    comparison = run(5, ["gcn", "gat"])
    assert comparison.table["backbone"].tolist() == ["gcn", "gat", "gcn"]
    assert "was left out" in comparison.notes[-1]
    with pytest.raises(FairGraphError, match="for two groups, and this graph has 3"):
        run(50, "gcn")
    with pytest.raises(FairGraphError, match="needs one of the backbones"):
        run(0, "gat")
