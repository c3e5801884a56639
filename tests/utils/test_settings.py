import numpy as np
import pytest

import fairgraph_core as fg


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"masked": -1}, r"'masked' \(z\) must be a whole number from 0 to 10,000, or 'auto'"),
        ({"masked": 1.5}, "whole number"),
        ({"masked": True}, "whole number"),
        ({"threshold": float("nan")}, "from 0 to 1"),
        ({"epochs": "auto"}, "not 'auto'"),
        ({"remove_only": 1}, "true or false"),
        ({"epoch": 3}, "Did you mean 'epochs'"),
    ],
)
def test_a_bad_setting_is_named_with_its_range(changes, message):
    with pytest.raises(fg.FairGraphError, match=message):
        fg.Edits().updated(**changes)


def test_numpy_values_become_plain_ones():
    changes = fg.Edits(masked=np.int64(2), alpha=np.float32(1), remove_only=np.True_).changes()
    assert {name: type(value) for name, value in changes.items()} == {
        "masked": int,
        "alpha": float,
        "remove_only": bool,
    }


@pytest.mark.parametrize("seed", [-1, 2**32, 0.5, None])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(fg.FairGraphError, match="'seed' must be"):
        fg.social_graph(seed=seed)
