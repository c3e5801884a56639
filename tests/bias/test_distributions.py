import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ecdf, wasserstein_distance

import fairgraph_core as fg
from fairgraph_core.bias import distributions
from fairgraph_core.bias.settings import AuditSettings

numbers = st.lists(st.floats(-1e12, 1e12, width=64) | st.integers(-5, 40), min_size=1, max_size=60)


@pytest.fixture(scope="module")
def lending():
    return fg.load("lending")


def pair(graph):
    return [np.flatnonzero(graph.groups == name) for name in ("Hill", "Coast")]


def test_spreading_matches_dense_powers_in_own_units():
    graph = fg.social_graph(120, structural_bias=1.0)
    column, dense = graph.attributes["trait 1"], graph.adjacency.toarray()
    assert graph.degrees.all()
    operator = 0.3 * dense / np.sqrt(np.outer(graph.degrees, graph.degrees)) + 0.7 * np.eye(120)
    hops, level = distributions.spread(graph, "trait 1", AuditSettings(alpha=0.3, hops=3), [])
    assert level is None
    for hop, values in enumerate(distributions.in_own_units(hops, column)):
        expected = np.linalg.matrix_power(operator, hop) @ (column - column.mean()) + column.mean()
        np.testing.assert_allclose(values, expected, atol=1e-5)


def test_a_category_is_followed_by_its_most_telling_level(lending):
    shares = pd.crosstab(lending.attributes["district"], lending.groups, normalize="columns")
    hops, level = distributions.spread(lending, "district", AuditSettings(), pair(lending))
    assert level == (shares["Hill"] - shares["Coast"]).abs().idxmax()
    assert hops[0].sum() == (lending.attributes["district"] == level).sum()


def test_long_curves_are_thinned_but_keep_their_area():
    rng = np.random.default_rng(0)
    first, second = rng.lognormal(size=50_000), rng.normal(1, 2, size=20_000)
    curves = distributions.cumulative(first, second)
    assert len(curves.values) <= 360
    assert curves.area == pytest.approx(wasserstein_distance(first, second))
    np.testing.assert_allclose(curves.first, ecdf(first).cdf.evaluate(curves.values))
    drawn = np.abs(curves.first - curves.second)[:-1] @ np.diff(curves.values)
    assert drawn == pytest.approx(curves.area, rel=0.02)


@settings(derandomize=True, deadline=None)
@given(numbers)
def test_every_value_is_counted_in_the_bin_that_holds_it(values):
    values = np.array([*values, np.nan], dtype=float)
    bins = distributions.bin_numbers([values])
    assert len(bins.labels) == len(set(bins.labels)) <= 60
    expected = np.histogram(values[:-1], bins.edges)[0]
    assert bins.counts(0, [np.arange(len(values))])[0].tolist() == expected.tolist()


def test_one_extreme_value_does_not_stretch_the_range():
    bins = distributions.bin_numbers([np.append(np.linspace(0, 10, 999), 999_999_999)])
    assert bins.edges[-1] < 12
    assert bins.open_ended
    assert bins.places[0][-1] == len(bins.labels) - 1


def test_no_end_and_no_level_rests_on_too_few():
    values = np.append(np.linspace(0, 10, 50), [400, 500, 600, 700])
    assert distributions.bin_numbers([values], fewest=5).edges[-1] < 12
    levels = pd.Series(["common"] * 5 + ["rare"] * 4, dtype="category")
    assert distributions.bin_columns([levels], fewest=5).labels == ["common", "(other)"]


def test_many_levels_are_pooled_and_gaps_are_not_counted():
    column = pd.Series(
        [f"L{k}" for k in range(30) for _ in range(k + 1)] + [None], dtype="category"
    )
    bins = distributions.bin_columns([column])
    assert bins.labels == [*(f"L{k}" for k in range(29, 18, -1)), "(other)"]
    assert bins.counts(0, [np.arange(len(column))]).sum() == len(column) - 1


def test_dates_are_binned_as_dates():
    bins = distributions.bin_columns([pd.Series(pd.date_range("2020-01-01", periods=200))])
    assert bins.edges[0] <= np.datetime64("2020-01-02") < bins.edges[1]
    assert bins.labels[1].startswith("2020-01")
