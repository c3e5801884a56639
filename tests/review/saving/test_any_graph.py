"""Every graph that loads can be debiased, saved and opened as the same run."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg

TASKS = (None, "binary", "classes", "score")
SHAPES = ("random", "chain", "tree", "through shops", "no edges")
CASES = list(product([False, True], [False, True], [False, True], TASKS))


def random_tables(rng, shape, has_kinds, task):
    people, shops = int(rng.integers(50, 90)), 8 * has_kinds
    count, group = people + shops, np.arange(people) % rng.integers(2, 4)
    income = rng.normal(1.5 * group)
    outcomes = {
        "binary": np.where(income + rng.normal(size=people) > 1, "yes", "no"),
        "classes": rng.choice(["low", "mid", "top"], people),
        "score": (income + rng.normal(size=people)).round(2),
    }
    nodes = pd.DataFrame(
        {
            "team": np.array(["a", "b", "c"])[group],
            "income": np.where(rng.random(people) < 0.1, np.nan, income.round(2)),
            "job": rng.choice(["clerk", "nurse", "smith"], people),
            "joined": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=people), "D"),
            **({"outcome": outcomes[task]} if task else {}),
        }
    ).reindex(range(count))
    nodes["id"] = rng.permutation(count) if rng.random() < 0.5 else [f"n{k}" for k in range(count)]
    if has_kinds:
        nodes["kind"] = np.repeat(["person", "shop"], [people, shops])
    later = np.arange(1, count)
    ends = {
        "random": rng.integers(count, size=(2, 4 * count)),
        "chain": [later - 1, later],
        "tree": [later, later // 4],
        "through shops": [rng.integers(people, size=150), rng.integers(count - 8, count, 150)],
        "no edges": np.empty((2, 0), dtype=int),
    }[shape]
    source, target = nodes["id"].to_numpy()[np.array(ends)]
    amounts = rng.lognormal(sigma=2, size=len(source)).round(2)
    return nodes, pd.DataFrame({"source": source, "target": target, "amount": amounts})


def assert_same_graph(first, second):
    assert (first.fingerprint, first.notices) == (second.fingerprint, second.notices)
    assert (first.task, first.link_count) == (second.task, second.link_count)
    assert (first.weights != second.weights).nnz == 0
    pd.testing.assert_frame_equal(first.attributes, second.attributes, check_column_type=False)
    (ends, cells), (other_ends, other_cells) = first.edge_rows(), second.edge_rows()
    np.testing.assert_array_equal(ends, other_ends)
    pd.testing.assert_frame_equal(cells, other_cells, check_column_type=False)


@pytest.mark.parametrize("seed", range(len(CASES)))
def test_a_random_graph_is_saved_and_opened_as_the_same_run(seed, tmp_path):
    rng = np.random.default_rng(seed)
    directed, weighted, has_kinds, task = CASES[seed % len(CASES)]
    nodes, edges = random_tables(rng, SHAPES[seed % len(SHAPES)], has_kinds, task)
    options = {"id": "id", "sensitive": "team", "directed": directed}
    options |= {"edge_weight": "amount"} if weighted and len(edges) else {}
    options |= {"node_type": "kind"} if has_kinds else {}
    options |= {"label": "outcome", "task": task} if task else {}
    nodes.to_csv(tmp_path / "nodes.csv", index=False)
    edges.to_csv(tmp_path / "edges.csv", index=False)
    graph = fg.load(tmp_path / "nodes.csv", tmp_path / "edges.csv" if len(edges) else [], **options)
    methods = [fg.Edits(epochs=3), fg.Transport(edge_budget=0.2), fg.Weights()]
    run = fg.Run(graph, fg.debias(graph, methods[seed % (3 if task == "binary" else 2)], seed=seed))

    opened = fg.Run.open(run.save(tmp_path / "run.fairgraph"))

    assert (opened.fingerprint, opened.to_bytes()) == (run.fingerprint, run.to_bytes())
    assert_same_graph(opened.graph, graph)
    assert_same_graph(opened.result.graph, run.result.graph)
    assert opened.result.headline == run.result.headline
    for when in ("before", "after"):
        audit, original = getattr(opened.result, when), getattr(run.result, when)
        assert (audit.headline, audit.findings) == (original.headline, original.findings)
        pd.testing.assert_frame_equal(audit.groups, original.groups)
    pd.testing.assert_frame_equal(opened.result.added_edges, run.result.added_edges)
