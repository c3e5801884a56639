"""Fixtures of runs on an awkward graph, which the tests of reviews and of reports share."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.model.protocol import ORIGINAL, TrainingProtocol
from fairgraph_core.run import Run

PROXY = "![x](http://127.0.0.1:9/pixel.png)"


def make_awkward_graph():
    """Made-up people with markup for names, a group of three, rare levels and one outlier."""
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1, 2], [152, 145, 3])
    count = len(group)
    debt = rng.normal(0, 1, count).round(2)
    debt[7] = 987654.0
    job = rng.choice(["=1+1", "@clerk", "-nurse"], count).astype(object)
    job[:2] = "astronaut"
    nodes = pd.DataFrame(
        {
            "id": [f"=person-{number:04}" for number in range(count)],
            "team": np.array(["<b>red</b>", "</script>", "Tiny Three"])[group],
            PROXY: (3.0 * (group == 1) + rng.normal(0, 1, count)).round(2),
            "=1+1": rng.normal(-5, 1, count).round(2),
            "age": rng.integers(18, 70, count),
            "debt": debt,
            "job": job,
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(0, 900, count), "D"),
        }
    )
    nodes["hired"] = np.where(nodes[PROXY] + 2 * nodes["=1+1"] > -8.5, "yes", "no")
    nodes.loc[[3, 200], "age"] = np.nan
    ends = rng.integers(0, count, (3000, 2))
    ends = ends[
        (ends[:, 0] != ends[:, 1]) & ((np.diff(group[ends])[:, 0] == 0) | (ends[:, 0] % 8 == 0))
    ]
    edges = nodes["id"].to_numpy()[np.vstack([ends, [[5, 5]]])]
    return fg.from_pandas(nodes, pd.DataFrame(edges), sensitive="team", label="hired")


@pytest.fixture(scope="session")
def proxy():
    """The name of the attribute that gives the group away."""
    return PROXY


@pytest.fixture(scope="session")
def graph():
    return make_awkward_graph()


@pytest.fixture(scope="session")
def run(graph):
    """EDITS on the awkward graph, compared on a GCN."""
    result = fg.debias(graph, masked=1, epochs=10)
    protocol = TrainingProtocol(epochs=40)
    return Run(graph, result, fg.compare(graph, result, backbones="gcn", protocol=protocol))


@pytest.fixture(scope="session")
def repaired_run(graph):
    return Run(graph, fg.debias(graph, "transport", skip_unbiased=False))


@pytest.fixture(scope="session")
def reviewed_run(run):
    checked = run.check_restoring().check_second_column("age<40")
    rejected = checked.sign("<i>Kim</i>", approve=False, note="</script><script>alert(1)</script>")
    return rejected.decide("age", "keep", "=1+1").sign("<i>Kim</i>")


@pytest.fixture(scope="session")
def scored():
    """Gives a run whose models' scores are set by hand, so that the outcome is known."""

    def make(run, before, after):
        graph = run.graph
        comparison = Comparison(
            scores={
                (ORIGINAL, "gcn"): np.asarray(before, dtype=float),
                ("EDITS", "gcn"): np.asarray(after, dtype=float),
            },
            labels=graph.label_codes,
            groups=graph.group_codes,
            group_names=tuple(graph.group_names),
            label_name="hired",
            class_names=("no", "yes"),
            fingerprints={ORIGINAL: graph.fingerprint, "EDITS": run.result.graph.fingerprint},
        )
        return replace(run, comparison=comparison)

    return make


@pytest.fixture(scope="session")
def version_1_file():
    """`reviewed_run` as the first release saved it. It must never be written again."""
    return Path(__file__).parent / "review" / "version-1.fairgraph"
