from collections import Counter
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import wasserstein_distance

import fairgraph_core as fg
from tests.graphs import awkward_graph, make_graph, shifted_graph, with_columns


def findings(audit, kind):
    return " ".join(finding.text for finding in audit.findings if finding.kind == kind)


@pytest.mark.parametrize(
    ("name", "attribute", "spread", "tolerance", "worst", "its_bias"),
    [
        ("german", 0.219452, (0.186266, 0.196774, 0.174657), 1e-6, "Single", 1.5958),
        ("recidivism", 0.087211, (0.056800, 0.062577, 0.050549), 1e-6, "JUNKY", 0.1800),
        ("credit", 0.316053, (0.318, 0.319, 0.316), 5e-4, "Married", 0.7725),
    ],
)
def test_expected_values(dataset, name, attribute, spread, tolerance, worst, its_bias):
    audit = fg.audit(dataset(name))
    assert audit.attribute_bias == pytest.approx(attribute, abs=1e-6)
    assert (audit.structural_bias, *audit.by_hop[1:]) == pytest.approx(spread, abs=tolerance)
    assert audit.attributes["name"][0] == worst
    assert audit.attributes["attribute_bias"][0] == pytest.approx(its_bias, abs=5e-5)
    assert audit.verdict == "both"
    assert ("'TIME'" in findings(audit, "leak")) == (name == "recidivism")


@pytest.mark.parametrize(
    ("name", "attribute", "structural", "tolerance"),
    [
        ("german", 6.32822e-3, 1.039578e-2, 1e-8),
        ("recidivism", 9.5330e-4, 1.09807e-3, 1e-8),
        ("credit", 2.46333e-3, 4.57e-3, 5e-6),
    ],
)
def test_the_authors_figures(dataset, name, attribute, structural, tolerance):
    graph = dataset(name)
    table, sensitive = graph.attributes.astype(float), graph.targets.iloc[:, 0]
    if name == "german":
        sensitive = sensitive == "Female"
    else:
        table = 2 * (table - table.min()) / (table.max() - table.min()) - 1
    graph = replace(graph, attributes=table.assign(sensitive=sensitive.astype(float)))
    audit = fg.audit(graph, scaling="l2", self_loops=True, beta=(1.9,))
    assert audit.attribute_bias == pytest.approx(attribute, abs=1e-8)
    assert audit.structural_bias == pytest.approx(structural, abs=tolerance)


@pytest.mark.parametrize(
    ("attribute_bias", "structural_bias", "verdict"),
    [(0, 0, "none"), (1, 0, "attributes"), (0, 1, "structure"), (1, 1, "both")],
)
def test_the_synthetic_corners(attribute_bias, structural_bias, verdict):
    dials = {"attribute_bias": attribute_bias, "structural_bias": structural_bias}
    verdicts = Counter(fg.audit(fg.social_graph(seed=seed, **dials)).verdict for seed in range(20))
    assert verdicts[verdict] >= 18


@pytest.mark.parametrize(("inside", "verdict"), [(0.9, "both"), (0.0, "attributes")])
def test_edges_are_blamed_for_shifted_attributes_only_if_segregated(inside, verdict):
    assert {fg.audit(shifted_graph(seed, inside)).verdict for seed in range(5)} == {verdict}


@pytest.mark.parametrize("min_group_size", [10, 5])
def test_five_others_do_not_hide_germans_bias(dataset, min_group_size):
    german = dataset("german")
    groups = german.groups.astype("str").mask(german.groups.index % 200 == 7, "other")
    audit = fg.audit(replace(german, groups=groups), min_group_size=min_group_size)
    assert audit.verdict == "both"
    assert set(audit.attribute_pair) == {"Female", "Male"}
    assert audit.attribute_bias == pytest.approx(0.219, abs=0.005)
    assert ("'other'" in findings(audit, "small_group")) == (min_group_size == 10)


def test_a_many_level_proxy_ranks_first_and_a_random_one_is_not_flagged():
    graph = fg.social_graph(attribute_bias=1.0)
    draws = np.random.default_rng(0).integers(100, size=(2, 1000))
    graph = with_columns(
        graph, postcode=(draws[0] + 100 * graph.group_codes).astype(str), bus=draws[1].astype(str)
    )
    attributes = fg.audit(graph).attributes.set_index("name")
    assert attributes.index[0] == "postcode"
    assert attributes["attribute_bias"]["postcode"] == pytest.approx(2)
    assert not attributes["attribute_flagged"]["bus"]


def test_every_pair_of_groups_agrees_with_scipy():
    graph = awkward_graph(0)
    graph = replace(graph, attributes=graph.attributes[["count", "colour"]])
    count = graph.attributes["count"]
    channels = pd.get_dummies(graph.attributes["colour"], dtype=float)
    channels["count"] = (count - count.mean()) / count.std(ddof=0)
    expected = [
        sum(
            wasserstein_distance(channel[graph.groups == a], channel[graph.groups == b])
            for _, channel in channels.items()
        )
        / 2
        for a, b in combinations("abc", 2)
    ]
    audit = fg.audit(graph)
    assert audit.pairs["attribute_bias"].tolist() == pytest.approx(expected)
    assert audit.attribute_pair == ("a", "c")


def test_one_proxy_among_many_fair_attributes_is_enough():
    rng = np.random.default_rng(0)
    groups = np.arange(400) % 2
    values = rng.normal(size=(400, 150))
    values[:, 0] += 0.6 * groups
    audit = fg.audit(make_graph(values, groups))
    assert audit.attribute_bias < audit.attribute_floor
    assert audit.verdict == "attributes"


def test_predictability_sees_what_single_columns_miss():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 2000))
    audit = fg.audit(make_graph({"a": first, "b": second}, first * second > 0))
    assert not audit.attributes["attribute_flagged"].any()
    assert audit.attribute_auc > 0.9
    assert fg.audit(fg.social_graph()).attribute_auc < 0.56


def test_segregation_agrees_with_networkx():
    graph = shifted_graph(0, inside=0.6, nodes=300)
    expected = nx.attribute_assortativity_coefficient(graph.to_networkx(), "group")
    assert fg.audit(graph).segregation == pytest.approx(expected)


def test_traps_in_columns_are_reported_only_where_they_are():
    graph = shifted_graph(0, inside=0.0, shift=0.5)
    assert not any(finding.warning for finding in fg.audit(graph).findings)
    column, rows = graph.attributes["0"], graph.attributes.index
    labels = pd.Series(rows % 3 == 0)
    graph = with_columns(
        replace(graph, labels=labels),
        income=column.mask(rows == 5, 999_999_999),
        phone=column.mask((graph.group_codes == 1) & (rows % 4 == 0)),
        outcome=np.where(labels, "paid", np.where(rows % 2, "late", "unpaid")),
        ticket=(rows // 2).astype(str),
    )
    audit = fg.audit(graph)
    assert "'income'" in findings(audit, "extreme")
    assert "'phone' is missing more often in '1'" in findings(audit, "missing")
    assert "'outcome'" in findings(audit, "leak")
    assert sum(finding.warning for finding in audit.findings) == 3


def test_no_edges_and_constant_columns_give_plain_figures():
    audit = fg.audit(make_graph({"x": np.arange(40), "flat": 1}, np.arange(40) < 20))
    assert audit.structural_bias == pytest.approx(audit.attribute_bias)
    assert (audit.verdict, audit.segregation) == ("attributes", None)
    assert findings(audit, "no_edges")
    assert not audit.attributes.isna().any(axis=None)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"min_group_size": 600}, "two groups of at least 600"),
        ({"beta": (0.2, 0.8)}, "none larger than the one before"),
        ({"beta": 0.5}, "'beta' must be"),
        ({"hops": 0}, "from 1 to 8"),
    ],
)
def test_bad_input_is_explained(settings, message):
    with pytest.raises(fg.FairGraphError, match=message):
        fg.audit(fg.social_graph(), **settings)
