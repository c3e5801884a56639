import shlex

import pytest


def test_the_recommended_command_gives_the_recommended_figures(fairgraph, people):
    settings = ["--epochs", 3, "--keep", "age", "--audit-hops", 1, "--seed", 1]
    tuned = fairgraph("tune", *people, *settings, "--json").json
    (best,) = (trial for trial in tuned["trials"] if trial["recommended"])
    after = fairgraph(*shlex.split(tuned["command"])[1:], "--json").json
    assert after["settings"] == tuned["best"]
    for figure in ("attribute_bias", "structural_bias"):
        assert after["after"][figure] == pytest.approx(best[figure], rel=1e-4)


def test_it_prints_the_frontier_and_owns_up_to_a_flag_that_it_searches(fairgraph, people):
    out = fairgraph("tune", *people, "--method", "transport", "--edge-budget", 0.01).out
    assert "--edge-budget was not held fixed" in out
    assert "\nrecommended" in out
    assert out.splitlines()[-1].startswith("fairgraph debias nodes.csv --edges edges.csv")
