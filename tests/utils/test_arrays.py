import numpy as np
import pytest

from fairgraph_core._utils.arrays import stable_order, turned


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
@pytest.mark.parametrize("unit", [1, 0.1, 1e300])
def test_the_order_is_numpys_stable_one(dtype, unit):
    values = np.random.default_rng(0).integers(-50, 50, 5000).astype(dtype)
    values[::7] *= -0.0 if dtype != np.int64 else 0
    values = values if dtype == np.float32 else values * unit
    given = values.copy()
    assert np.array_equal(stable_order(values), np.argsort(values, kind="stable"))
    assert np.array_equal(values, given)


@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (70_001, 17), (17, 70_001), (900, 900)])
def test_turning_gives_the_transpose_in_rows(shape):
    values = np.random.default_rng(0).random(shape, dtype=np.float32)
    assert np.array_equal(turned(values), values.T) and turned(values).flags.c_contiguous
