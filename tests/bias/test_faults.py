"""Graphs on which an audit can give a false all-clear, a false alarm or an arbitrary verdict."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from benchmarks import alarms
from fairgraph_core.cli import main
from tests.graphs import block_edges, make_graph


def on_random_edges(columns, groups, seed=0):
    rng = np.random.default_rng(seed)
    noise = {f"noise {k}": rng.normal(size=len(groups)) for k in range(3)}
    return make_graph(columns | noise, groups, block_edges(groups, 0, rng))


def test_one_stray_cell_does_not_hide_a_column_that_equals_the_group(tmp_path):
    groups = (np.arange(5000) < 200).astype(int)
    column = groups.astype(float)
    column[-1] = 999999
    graph = on_random_edges({"flag": column}, groups)
    audit = fg.audit(graph)
    assert audit.verdict == "attributes" and audit.attributes.loc[0, "name"] == "flag"
    assert any(each.warning and "'flag'" in each.text for each in audit.findings)
    graph.attributes.assign(group=groups).to_csv(tmp_path / "nodes.csv", index=False)
    pd.DataFrame(graph.edges, columns=["source", "target"]).to_csv(
        tmp_path / "edges.csv", index=False
    )
    assert main(["audit", str(tmp_path), "--sensitive", "group", "--fail-above", "0"]) == 1


@pytest.mark.parametrize("kind", alarms.PROXIES)
def test_a_proxy_is_found_whatever_hides_it(kind):
    assert all(alarms.finds_planted(kind, seed) for seed in range(3))


def test_a_perfect_proxy_of_thousands_of_levels_can_be_guessed():
    levels = np.random.default_rng(0).integers(2000, size=6000)
    audit = fg.audit(on_random_edges({"street": levels.astype(str)}, levels % 2))
    assert audit.verdict == "attributes" and audit.attribute_auc > 0.95


def test_repaired_recidivism_is_not_said_to_be_hard_to_guess(dataset):
    after = fg.debias(dataset("recidivism"), "transport").after
    assert after.attribute_auc > 0.6 and "hardly" not in " ".join(map(str, after.findings))


def test_neighbours_that_make_the_group_easier_to_guess_are_blamed():
    rng = np.random.default_rng(0)
    groups = np.arange(3000) % 2
    values = {"a": rng.normal(0.9 * groups)}
    audit = fg.audit(make_graph(values, groups, block_edges(groups, 0.8, rng)))
    assert audit.structural_auc > audit.attribute_auc + 0.1
    assert audit.verdict == "both" and audit.evidence["lift"] == "yes"


@pytest.mark.parametrize("groups", [10, 30])
def test_many_fair_groups_are_not_guessed(groups):
    audits = [fg.audit(alarms.fair_graph(600, groups, 4, seed), seed=seed) for seed in range(12)]
    assert sum("can be guessed" in " ".join(map(str, each.findings)) for each in audits) <= 1


def test_blanks_in_one_group_blame_the_attributes_alone():
    rng = np.random.default_rng(0)
    groups = np.arange(2000) % 2
    column = np.where((groups == 1) & (rng.random(2000) < 0.6), np.nan, rng.normal(size=2000))
    graph = on_random_edges({"income": column}, groups)
    assert fg.audit(graph).verdict == "attributes"
    assert fg.debias(graph, "transport").edges_changed_share == 0


def test_one_edge_is_not_segregation():
    graph = make_graph({"a": np.arange(40) % 7}, np.arange(40) % 2, [(0, 1)])
    assert "segregation" not in [each.kind for each in fg.audit(graph).findings]


def test_row_order_changes_nothing_and_a_close_call_is_said_to_be_one(dataset):
    graph = dataset("nba")
    order = np.random.default_rng(0).permutation(graph.node_count)
    shuffled = replace(
        graph, ids=graph.ids[order], attributes=graph.attributes.iloc[order],
        groups=graph.groups[order], labels=graph.labels[order], targets=pd.DataFrame(),
        adjacency=graph.adjacency[order][:, order],
    )  # fmt: skip
    audits = [fg.audit(graph, seed=seed) for seed in range(6)]
    again = fg.audit(shuffled)
    assert (again.headline, again.evidence) == (audits[0].headline, audits[0].evidence)
    assert again.attribute_floor == pytest.approx(audits[0].attribute_floor, rel=1e-4)
    if len({each.verdict for each in audits}) > 1:
        assert all("close call" in each.headline for each in audits)
    assert "close call" in again.headline
