import numpy as np
import ot
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import wasserstein_distance

from fairgraph_core.bias.distance import wasserstein

samples = st.lists(st.integers(-3, 3) | st.floats(-100, 100), min_size=1, max_size=40).map(
    lambda values: np.array(values, dtype=float)
)
seeded = settings(derandomize=True, deadline=None, database=None)


@seeded
@given(samples, samples)
def test_it_agrees_with_scipy(first, second):
    assert wasserstein(first, second) == pytest.approx(wasserstein_distance(first, second))


@seeded
@given(samples, st.floats(-10, 10))
def test_a_shift_gives_its_size(sample, shift):
    assert wasserstein(sample, np.tile(sample, 2) + shift) == pytest.approx(abs(shift), abs=1e-9)


def test_a_batch_agrees_with_pot():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(6, 301)), rng.exponential(size=(6, 77))
    np.testing.assert_allclose(wasserstein(first, second), ot.wasserstein_1d(first.T, second.T))
