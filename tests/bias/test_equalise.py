import numpy as np
import pandas as pd
import pytest
from scipy.stats import wasserstein_distance

from fairgraph_core.bias.equalise import equalise

MEMBERS = [np.arange(3000), np.arange(3000, 4000)]


@pytest.mark.parametrize("strength", [0.0, 0.25, 0.5, 1.0])
@pytest.mark.parametrize("kind", ["real", "binary"])
def test_strength_closes_its_share_of_the_gap_with_real_values(kind, strength):
    rng = np.random.default_rng(0)
    values = rng.normal(size=4000) + (np.arange(4000) >= 3000)
    column = pd.Series(values if kind == "real" else (values > 0.5).astype(int))
    repaired = equalise(column, MEMBERS, rng, strength=strength)
    before, after = (wasserstein_distance(each[:3000], each[3000:]) for each in (column, repaired))
    assert after / before == pytest.approx(1 - strength, abs=0.06)
    assert repaired.isin(column).all()
    assert repaired.dtype == column.dtype


def test_a_category_moves_the_fewest_nodes_and_those_that_the_guide_pulls():
    column = pd.Series(list("aaaaaabbcc" + "aabbbbcccc"), dtype="category")
    guide = np.eye(3)[column.cat.codes]
    guide[0], guide[4] = (0.2, 0.1, 0.7), (0.3, 0.6, 0.1)
    members = [np.arange(10), np.arange(10, 20)]
    repaired = equalise(column, members, np.random.default_rng(0), guide)
    assert "".join(repaired[:10]) == "caaababbcc"
    assert sorted(repaired[10:]) == sorted(repaired[:10])
    assert (repaired != column).sum() == 4
