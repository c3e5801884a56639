import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import wasserstein_distance

import fairgraph_core as fg
from fairgraph_core.graph.interop import node_table
from tests.graphs import awkward_graph


def parted(graph, old):
    """The first nodes as a graph, and the others as the tables that a user would give."""
    nodes = node_table(graph).set_index(graph.ids)[old:].reset_index()
    edges = graph.ids.to_numpy()[graph.edges[graph.edges[:, 1] >= old]]
    past = graph.subgraph(np.arange(graph.node_count) < old)
    return past, nodes, pd.DataFrame(edges, columns=["source", "target"])


@pytest.fixture(scope="module")
def lending():
    return parted(fg.load("lending"), 1800)


@pytest.fixture(scope="module")
def result(lending):
    return fg.debias(lending[0], "transport")


def notices(graph):
    return {notice.kind: notice for notice in graph.notices}


@pytest.mark.parametrize(
    "method",
    [fg.Transport(), fg.Transport(strength=0.5), fg.Transport(repair_rounds=0), fg.Edits(epochs=5)],
)
def test_a_person_gets_the_same_values_alone_in_a_batch_and_from_a_saved_run(method):
    past, nodes, edges = parted(awkward_graph(0, 500), 400)
    result = fg.debias(past, method)
    batch = result.apply(nodes, edges)
    saved = fg.Run.open(fg.Run(past, result).to_bytes()).result.apply(nodes, edges)
    assert saved.fingerprint == batch.fingerprint
    backwards = result.apply(nodes[::-1]).attributes[:399:-1].reset_index(drop=True)
    together = batch.attributes[400:].reset_index(drop=True)
    pd.testing.assert_frame_equal(backwards.astype(object), together.astype(object))
    for place in range(0, 100, 9):
        alone = result.apply(nodes[place : place + 1]).attributes.iloc[-1]
        pd.testing.assert_series_equal(alone, together.iloc[place], check_names=False)


def test_old_people_stay_as_debiased_and_new_ones_follow_in_order(lending, result):
    _, nodes, edges = lending
    grown = result.apply(nodes, edges)
    assert grown.ids[1800:].tolist() == nodes["applicant"].tolist()
    assert grown.subgraph(np.arange(2400) < 1800).fingerprint == result.graph.fingerprint
    found = notices(grown)
    assert "drift" not in found and found["edges added"].count == len(grown.made_up_edges)
    assert grown.edge_count - result.graph.edge_count == (
        len(edges) + found["edges added"].count - found["edges removed"].count
    )


def test_the_groups_come_together_also_in_a_column_of_ties():
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=4000)
    table = pd.DataFrame(
        {
            "group": group,
            "flag": rng.binomial(1, 0.2 + 0.5 * group),
            "count": rng.poisson(1 + group),
        }
    )
    table = table.rename_axis("id").reset_index()
    past = fg.from_pandas(table[:3000], [(0, 1)], sensitive="group")
    new = fg.debias(past, "transport").apply(table[3000:]).attributes[3000:]
    for name in ("flag", "count"):
        before, after = (
            wasserstein_distance(*(each[name][group[3000:] == code] for code in (0, 1)))
            for each in (table[3000:], new)
        )
        assert after < before / 5


def test_a_fresh_process_repairs_alike(lending, result, tmp_path):
    past, nodes, edges = lending
    fg.Run(past, result).save(tmp_path / "run.fairgraph")
    nodes.to_csv(tmp_path / "new.csv", index=False)
    edges.to_csv(tmp_path / "ties.csv", index=False)
    command = "-m fairgraph_core apply run.fairgraph new.csv --edges ties.csv --out repaired"
    subprocess.run([sys.executable, *command.split()], cwd=tmp_path, check=True)
    assert fg.load(tmp_path / "repaired").fingerprint == result.apply(nodes, edges).fingerprint
    assert pd.read_csv(tmp_path / "repaired/newcomers.csv")["applicant"].equals(nodes["applicant"])


def test_new_levels_blanks_and_unknown_groups_are_counted_and_left_as_they_are(lending, result):
    nodes = lending[1].dropna().head(10).astype({"district": "str", "community": "str"})
    nodes = nodes.reset_index(drop=True)
    nodes.loc[:1, "district"], nodes.loc[2, "income"] = "New Town", np.nan
    nodes.loc[3:5, "community"] = [None, None, "Elsewhere"]
    grown = result.apply(nodes)
    new, found = grown.attributes[1800:].reset_index(drop=True), notices(grown)
    assert [found[kind].count for kind in ("new-levels", "missing", "unknown group")] == [2, 3, 3]
    assert found["new-levels"].examples == ("New Town",)
    assert new["district"][:2].isna().all() and np.isnan(new["income"][2])
    assert new["years at bank"][3:6].equals(nodes["years at bank"][3:6])


def test_a_batch_that_has_drifted_is_warned_of(lending, result):
    drift = notices(result.apply(lending[1].assign(income=2 * lending[1]["income"])))["drift"]
    assert drift.warning and "'income'" in drift.text and "'age'" not in drift.text


def test_the_group_is_needed_only_where_values_or_edges_change(lending, result):
    past, nodes, _ = lending
    masking = fg.debias(past, fg.Weights(tilt=0, masked=1))
    assert result.needs_group and not masking.needs_group
    assert masking.apply(nodes.drop(columns=["community", *masking.masked])).node_count == 2400
    with pytest.raises(fg.FairGraphError, match="depends on each person's group"):
        result.apply(nodes.drop(columns="community"))


@pytest.mark.parametrize(
    ("spoil", "edges", "message"),
    [
        (lambda nodes: nodes.drop(columns="savings"), None, "lack the column 'savings'"),
        (lambda nodes: nodes.replace("A1801", "A0001"), None, "already has .* 'A0001'"),
        (lambda nodes: nodes.replace("A1801", "A1802"), None, "repeat an id"),
        (lambda nodes: nodes, [("A1801", "nobody")], "unknown id, such as 'nobody'"),
    ],
)
def test_bad_newcomers_are_refused_with_their_cause(lending, result, spoil, edges, message):
    with pytest.raises(fg.FairGraphError, match=message):
        result.apply(spoil(lending[1]), edges)


def test_the_grown_graph_is_encoded_as_the_model_was_trained(lending, result):
    grown = result.apply(*lending[1:])
    assert grown.to_pyg().x[:1800].equal(result.to_pyg().x)


def test_half_of_the_groups_blank_is_said_in_the_headline():
    nodes, edges = parted(fg.load("lending"), 10)[1:]
    nodes.loc[::2, "community"] = None
    graph = fg.from_pandas(
        nodes, edges, sensitive="community", label="approved", unknown_ids="drop"
    )
    assert (
        "1,195 people of unknown group were not repaired" in fg.debias(graph, "transport").headline
    )
