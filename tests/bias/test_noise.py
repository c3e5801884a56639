import numpy as np
import pytest
from scipy.stats import wasserstein_distance

from fairgraph_core.bias.noise import Readings
from fairgraph_core.bias.permutation_null import Distances, PermutationNull


def splits_of(null):
    bits = np.unpackbits(null.bits.view(np.uint8), axis=1, bitorder="little")
    return bits.T[: null.count].astype(bool)


@pytest.mark.parametrize("decimals", [0, 3])
def test_each_shuffle_is_a_true_split_with_scipys_distance(decimals):
    rng = np.random.default_rng(0)
    nodes = rng.permutation(3000)
    channel = rng.normal(size=3000).round(decimals).astype(np.float32)
    null = PermutationNull([nodes[:700], nodes[700:2900]], 3000, 40, rng)
    values, splits = channel[nodes[:2900]], splits_of(null)
    assert splits.sum(axis=1).tolist() == [700] * 40
    observed = np.arange(2900) < 700
    expected = [wasserstein_distance(values[each], values[~each]) for each in (observed, *splits)]
    np.testing.assert_allclose(null.distances(channel).figures[0], expected, rtol=1e-4)


@pytest.mark.parametrize("kind", ["bell", "heavy tail", "outlier", "mostly 0", "counts"])
def test_large_groups_have_the_exact_distance_and_nearly_scipys_for_each_shuffle(kind):
    rng, count = np.random.default_rng(0), 40_000
    bell = rng.normal(size=count)
    channel = {
        "bell": bell, "heavy tail": rng.standard_cauchy(count), "counts": bell.round(),
        "outlier": np.append(bell[1:], 1e6), "mostly 0": bell * (rng.random(count) < 0.2),
    }[kind]  # fmt: skip
    null = PermutationNull(np.split(np.arange(count), [9000]), count, 32, rng)
    sides = np.arange(count) < 9000, *splits_of(null)
    expected = [wasserstein_distance(channel[each], channel[~each]) for each in sides]
    found = null.distances(channel).figures[0]
    assert found[0] == pytest.approx(expected[0], rel=1e-9)
    np.testing.assert_allclose(found, expected, rtol=0.005)


def test_every_node_is_as_likely_to_be_drawn():
    null = PermutationNull([np.arange(3), np.arange(3, 10)], 10, 8000, np.random.default_rng(0))
    np.testing.assert_allclose(splits_of(null).mean(axis=0), 0.3, atol=0.02)


@pytest.mark.parametrize(("shuffles", "figures"), [(128, 270), (32, 270), (32, 2)])
def test_chance_tops_some_floor_no_more_often_than_promised(shuffles, figures):
    rng, audits = np.random.default_rng(0), 2000
    alarms = sum(
        Readings.of(Distances(draws, np.zeros(figures))).above.any()
        for draws in (np.abs(rng.normal(size=(figures, shuffles + 1))) for _ in range(audits))
    )
    promised = audits / (shuffles + 1)
    assert 0 < alarms <= promised + 2.5 * np.sqrt(promised)


def test_the_worst_pair_is_taken_from_those_above_their_floor():
    def worst_pair(values, floors):
        return Readings(
            np.array(values), np.array(floors), np.zeros(len(values)), np.zeros(1)
        ).worst_pair

    assert worst_pair([0.9, 0.3, 0.2], [1.0, 0.1, 0.1]) == 1
    assert worst_pair([0.2, 0.9], [1.0, 1.0]) == 1
