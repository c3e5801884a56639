"""Segregation by weight and through shops, and how the label differs by group."""

import tracemalloc
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from benchmarks import alarms
from fairgraph_core.bias import mixing
from fairgraph_core.bias.measure import Meter
from fairgraph_core.cli import main
from fairgraph_core.reporting.leads import audit_finding
from fairgraph_core.reporting.summary import summarise
from tests.graphs import block_edges, make_graph


def said(audit, kind):
    return " ".join(finding.text for finding in audit.findings if finding.kind == kind)


def weighted_graph(weigh, inside=0.0, directed=False, count=400):
    rng, groups = np.random.default_rng(0), np.arange(count) % 2
    ends = np.unique(np.sort(block_edges(groups, inside, rng)), axis=0)
    edges = pd.DataFrame(ends[ends[:, 0] != ends[:, 1]], columns=["source", "target"])
    edges["amount"] = weigh(*groups[edges.to_numpy().T], rng)
    nodes = pd.DataFrame({"id": range(count), "group": groups})
    options = {"sensitive": "group", "edge_weight": "amount", "directed": directed}
    return fg.from_pandas(nodes, edges, **options), edges


def shop_graph(own, count=400, everyones=False, directed=False, **columns):
    """Each customer uses three of 20 shops, which are their group's with the chance `own`."""
    rng, groups = np.random.default_rng(0), np.arange(count) % 2
    customers = np.repeat(np.arange(count), 3)
    side = np.where(rng.random(3 * count) < own, groups[customers], rng.integers(2, size=3 * count))
    ends = np.column_stack([customers, count + 2 * rng.integers(10, size=3 * count) + side])
    if everyones:
        ends = np.vstack([ends, np.column_stack([np.arange(count), np.full(count, count + 20)])])
    nodes = pd.DataFrame({"group": groups, "kind": "customer", **columns})
    nodes = nodes.reindex(range(count + 21)).fillna({"kind": "shop"}).reset_index(names="id")
    return fg.from_pandas(nodes, ends, sensitive="group", node_type="kind", directed=directed)


@pytest.mark.parametrize("directed", [False, True])
def test_heavy_links_inside_the_groups_are_segregation(directed):
    graph, edges = weighted_graph(lambda a, b, _: np.where(a == b, 1000, 1), directed=directed)
    audit = fg.audit(graph)
    network = nx.from_pandas_edgelist(edges, edge_attr="amount")
    halves = [set(range(0, 400, 2)), set(range(1, 400, 2))]
    modularity = nx.community.modularity(network, halves, weight="amount")
    by_chance = np.square(audit.groups["inside_share_by_chance"]).sum()
    assert audit.segregation == pytest.approx(modularity / (1 - by_chance))
    assert audit.verdict == "structure" and "by weight, is 1.00" in said(audit, "segregation")
    assert np.triu(audit.mixing).sum() == edges["amount"].sum()


def test_weights_that_make_up_for_few_links_across_are_no_segregation():
    def even(a, b, _):
        return np.where(a == b, 1, np.sum(a == b) / np.sum(a != b))

    assert fg.audit(weighted_graph(even, inside=0.6)[0]).verdict == "none"


def test_a_few_huge_weights_do_not_drown_segregated_links():
    graph, _ = weighted_graph(lambda a, _, rng: rng.lognormal(sigma=4, size=len(a)), inside=1.0)
    assert said(fg.audit(graph), "segregation")


def test_a_group_that_takes_in_more_is_named():
    graph, _ = weighted_graph(lambda _, target, rng: 1 + 4 * target, directed=True)
    assert "Nodes in '1' take in a weight of" in said(fg.audit(graph), "degree")


def test_direction_is_counted_as_the_graph_counts_it():
    rng = np.random.default_rng(0)
    nodes = pd.DataFrame({"id": range(40), "group": np.arange(40) % 2})
    graph = fg.from_pandas(nodes, rng.integers(40, size=(600, 2)), sensitive="group", directed=True)
    audit = fg.audit(graph)
    assert np.triu(audit.mixing).sum() == graph.link_count > graph.edge_count
    assert audit.groups["mean_degree"].mean() == pytest.approx(2 * graph.link_count / 40)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("everyones", [False, True])
def test_groups_with_shops_of_their_own_are_segregated(everyones, directed):
    audit = fg.audit(shop_graph(1.0, everyones=everyones, directed=directed))
    assert audit.verdict == "structure" and "such as shops" in said(audit, "segregation")
    assert fg.audit(shop_graph(0.0, everyones=everyones, directed=directed)).verdict == "none"


def test_segregation_through_shops_and_its_null_agree_with_the_dense_projection():
    graph = shop_graph(0.3, everyones=True)
    visits = graph.adjacency[:400, 400:].toarray().astype(float)
    shared = visits / visits.sum(axis=0) @ visits.T
    np.fill_diagonal(shared, 0)
    groups, rng = graph.group_codes[:400], np.random.default_rng(0)
    found, _ = mixing.measure_mixing(Meter(graph, fg.AuditSettings(), 0))
    sides = np.eye(2)[groups]
    np.testing.assert_allclose(found.ends, sides.T @ shared @ sides)

    def inside(codes):
        return shared[codes[:, None] == codes].sum() / 2

    null = [inside(rng.permutation(groups)) for _ in range(400)]
    expected = (inside(groups) - np.mean(null)) / max(np.std(null), shared.sum(axis=1).max() / 2)
    assert found.excess(np.array([200, 200])) == pytest.approx(expected, rel=0.15)


def test_a_shop_that_everyone_uses_needs_no_table_of_pairs():
    meter = Meter(shop_graph(1.0, count=20_000, everyones=True), fg.AuditSettings(), 0)
    mixing.measure_mixing(meter)
    tracemalloc.start()
    _, segregated = mixing.measure_mixing(meter)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert segregated and peak < 1000 * 20_000


@pytest.mark.parametrize("links", alarms.LINKS)
def test_links_that_ignore_the_groups_are_seldom_called_segregated(links):
    alarms_raised = 0
    for seed in range(30):
        graph = alarms.with_other_links(alarms.fair_graph(150, 2, 1, seed), links, seed)
        alarms_raised += mixing.measure_mixing(Meter(graph, fg.AuditSettings(), seed))[1]
    assert alarms_raised <= 1


@pytest.mark.parametrize(
    ("shift", "verdict", "opening"),
    [
        (0, "none", "The links are segregated by group"),
        (1, "attributes", "The attributes are biased, and the links are segregated by group."),
    ],
)
def test_the_headline_opens_with_segregated_links_that_spread_nothing(shift, verdict, opening):
    graph = shop_graph(
        1.0, directed=True, age=np.arange(400) // 2 % 7 + shift * (np.arange(400) % 2)
    )
    result = fg.debias(graph, "transport")
    assert result.before.verdict == verdict and result.before.headline.startswith(opening)
    assert "segregated" in " ".join(summarise(fg.Run(graph, result)).parts["What was found"])


def labelled(rates, count=200):
    groups = np.repeat(list(rates), count)
    labels = np.concatenate([np.arange(count) < rate * count for rate in rates.values()])
    return make_graph(
        {"x": np.arange(len(groups)) % 7}, groups, labels=np.where(labels, "yes", "no")
    )


def test_the_label_leads_the_findings_and_says_who_is_worse_off(tmp_path, capsys):
    graph = labelled({"men": 0.9, "women": 0.1})
    audit = fg.audit(graph)
    first = audit.findings[0].text
    assert first.startswith("'label' is 'yes' for 10% of 'women' and 90% of 'men'.")
    assert first.endswith(
        "'women' is worse off if that is a good outcome, and 'men' if it is a bad one."
    )
    assert first in audit_finding(audit)[1]
    assert audit.groups["label_rate"].tolist() == [0.9, 0.1] and audit.verdict == "none"
    assert "the label itself differs" in audit.headline
    fg.Run(graph, fg.debias(graph, "transport")).save(tmp_path / "run.fairgraph")
    assert main(["audit", str(tmp_path / "run.fairgraph")]) == 0
    assert first in " ".join(capsys.readouterr().out.split())


def test_a_gap_that_chance_explains_names_nobody_as_worse_off():
    finding = said(fg.audit(labelled({"a": 0.5, "b": 0.53})), "even_label")
    assert "50% of 'a' and 53% of 'b'. No group is worse off" in finding


def test_every_group_gets_its_rate_or_is_named_as_lacking_one():
    graph = labelled({"a": 0.5, "b": 0.2, "c": 0.8, "d": 0.0})
    audit = fg.audit(replace(graph, labels=graph.labels.mask(graph.labels.index > 602)))
    assert "20% of 'b', 50% of 'a' and 80% of 'c'" in said(audit, "label_rates")
    assert "Too few have a label to give a rate for 'd'" in said(audit, "label_rates")
    assert "'b' is worse off" in said(audit, "label")


def test_classes_and_scores_are_compared_too():
    graph, place = labelled({"a": 0.5, "b": 0.5}), np.arange(400)
    tiers = np.where((place < 200) & (place % 2 == 0), "top", np.where(place % 4 < 2, "low", "mid"))
    of_classes = fg.audit(replace(graph, labels=pd.Series(tiers, name="tier"), task="classes"))
    assert "'tier' is 'top' for 0% of 'b' and 50% of 'a'" in said(of_classes, "label")
    for pay, words in [
        (place % 10 + 5 * (place < 200), "averages 4.50 in 'b' and 9.50 in 'a'. So 'b' is worse"),
        ((place % 2 - 0.5) * (1 + 9 * (place < 200)), "No group is worse off"),
    ]:
        audit = fg.audit(replace(graph, labels=pd.Series(pay, name="pay"), task="score"))
        assert words in audit.findings[0].text


def test_the_finding_of_the_page_keeps_to_70_words_and_loses_nothing():
    wordy = labelled({"people of the " + "far " * 12: 0.2, "people of the " + "near " * 12: 0.6})
    audit = replace(fg.audit(wordy), overlooked=("weights", "direction"))
    title, detail, others = audit_finding(audit)
    assert "worse off" in " ".join([detail, *others]) and len(f"{title} {detail}".split()) <= 70
    assert audit.qualifications[-1] in others
