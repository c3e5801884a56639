import numpy as np
import pandas as pd
import pytest
from sklearn import preprocessing

from fairgraph_core.graph import encoding
from tests.graphs import awkward_graph


@pytest.mark.parametrize(
    ("scaling", "oracle"),
    [
        ("standard", preprocessing.scale),
        ("minmax", preprocessing.minmax_scale),
        ("l2", lambda values: preprocessing.normalize(values, axis=0)),
    ],
)
def test_scaling_agrees_with_scikit_learn(scaling, oracle):
    values = np.random.default_rng(0).normal(3, 2, size=(50, 3))
    encoded = encoding.encode(pd.DataFrame(values), scaling).values
    np.testing.assert_allclose(encoded, oracle(values), atol=1e-6)


def test_a_gap_becomes_the_median_and_extremes_stay_finite():
    table = pd.DataFrame({"gap": [1, 2, 9, np.nan], "huge": [1e300, -1e300, 0, 0], "flat": 0.1})
    values = encoding.encode(table).values
    assert values[3, 0] == values[1, 0]
    np.testing.assert_allclose(values[:, 1], [2**0.5, -(2**0.5), 0, 0], rtol=1e-6)
    assert not values[:, 2].any()


def test_blocks_add_up_to_the_whole():
    attributes = awkward_graph(0).attributes
    whole = encoding.encode(attributes)
    blocks = list(encoding.encode_in_blocks(attributes, "standard", 7))
    np.testing.assert_array_equal(np.hstack([block.values for block in blocks]), whole.values)
    np.testing.assert_array_equal(np.concatenate([block.owners for block in blocks]), whole.owners)
    assert encoding.count_channels(attributes) == len(whole.names)


def test_pooling_by_group_keeps_a_proxy_that_plain_pooling_hides():
    groups = np.repeat([0, 1], 100)
    table = pd.DataFrame({"street": pd.Categorical(np.arange(200) // 2).map(str)})
    assert encoding.pool_rare_levels(table)["street"].nunique() == 1
    leaning = encoding.pool_rare_levels(table, groups)["street"]
    assert pd.crosstab(leaning, groups).max(axis=1).tolist() == [100, 100]


def test_a_lone_row_is_encoded_as_it_was_among_the_others():
    attributes = awkward_graph(0).attributes
    encoder = encoding.Encoder.fit(attributes)
    whole = encoder.encode(attributes).values
    np.testing.assert_allclose(whole.mean(axis=0), 0, atol=1e-5)
    for row in (0, 7, 31):
        alone = attributes.iloc[[row], ::-1]
        for name, column in alone.select_dtypes("category").items():
            alone[name] = column.cat.remove_unused_categories()
        np.testing.assert_array_equal(encoder.encode(alone).values[0], whole[row])


def test_a_level_that_was_never_seen_counts_as_missing():
    old = pd.DataFrame({"two": list("aab") * 5, "three": list("xyz") * 5}, dtype="category")
    new = pd.DataFrame({"two": ["q", None, "a"], "three": ["q", None, "x"]}, dtype="category")
    unseen, missing, seen = encoding.Encoder.fit(old).encode(new).values
    np.testing.assert_array_equal(unseen, missing)
    assert unseen[0] == seen[0]
    assert (unseen[1:] < 0).all()
