import numpy as np
import pytest
from scipy.stats import wasserstein_distance

from fairgraph_core.bias import noise


def splits_of(shuffles):
    bits = np.unpackbits(shuffles.bits.view(np.uint8), axis=1, bitorder="little")
    return bits.T[: shuffles.count].astype(bool)


@pytest.mark.parametrize("decimals", [0, 3])
def test_each_shuffle_is_a_true_split_with_scipys_distance(decimals):
    rng = np.random.default_rng(0)
    nodes = rng.permutation(3000)
    channel = rng.normal(size=3000).round(decimals).astype(np.float32)
    shuffles = noise.Shuffles.draw(nodes[:700], nodes[700:2900], 40, rng)
    values, splits = channel[shuffles.nodes], splits_of(shuffles)
    assert splits.sum(axis=1).tolist() == [700] * 40
    expected = [wasserstein_distance(values[split], values[~split]) for split in splits]
    np.testing.assert_allclose(shuffles.distances(channel), expected, rtol=1e-4)


def test_every_node_is_as_likely_to_be_drawn():
    shuffles = noise.Shuffles.draw(np.arange(3), np.arange(3, 10), 8000, np.random.default_rng(0))
    np.testing.assert_allclose(splits_of(shuffles).mean(axis=0), 0.3, atol=0.02)


def test_chance_rarely_tops_any_floor_however_many_figures_there_are():
    draws = np.random.default_rng(0).gamma(4, size=(500, 6, 20, 129)) * np.arange(1, 21)[:, None]
    alarms = [noise.Readings.against(each[..., 0], each[..., 1:]).above.any() for each in draws]
    assert np.mean(alarms) < 0.05


def test_the_worst_pair_is_taken_from_those_above_their_floor():
    assert noise.Readings(np.array([0.9, 0.3, 0.2]), np.array([1.0, 0.1, 0.1])).worst_pair == 1
    assert noise.Readings(np.array([0.2, 0.9]), np.array([1.0, 1.0])).worst_pair == 1
