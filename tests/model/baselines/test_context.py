from dataclasses import replace

import numpy as np
from fairlearn.preprocessing import CorrelationRemover
from sklearn.preprocessing import scale

from fairgraph_core.graph.encoding import encode_for_training
from fairgraph_core.model.baselines.context import with_groups, without_group_means


def encoded(context, graph):
    return context(graph)(graph.attributes, graph.groups).values


def test_removing_group_means_is_fairlearns_correlation_remover(biased):
    values = np.column_stack([biased.group_codes, encode_for_training(biased.attributes).values])
    expected = CorrelationRemover(sensitive_feature_ids=[0]).fit_transform(values)
    np.testing.assert_allclose(encoded(without_group_means, biased), scale(expected), atol=1e-4)


def test_a_kept_sensitive_column_is_emptied_or_given_once(biased):
    kept = replace(
        biased, attributes=biased.attributes.assign(**{biased.groups.name: biased.groups})
    )
    assert not encoded(without_group_means, kept)[:, -1].any()
    np.testing.assert_array_equal(encoded(with_groups, kept), encoded(with_groups, biased))
    np.testing.assert_allclose(encoded(with_groups, kept)[:, -1], scale(biased.group_codes))
