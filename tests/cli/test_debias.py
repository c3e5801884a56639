import shlex
from pathlib import Path

import pytest

import fairgraph_core as fg
from fairgraph_core.reporting.command import reproducing_command
from fairgraph_core.run import Run

EDITS = [
    *("--masked", 2, "--epochs", 5, "--hops", 1, "--audit-beta", "0.7,0.3", "--seed", 3),
    *("--keep", "it's income", "--mask", "noise", "--label", "hired", "--positive", "in"),
    *("--compare", "gcn,mlp", "--baselines", "means", "--train-epochs", 10),
    "--no-train-balance-classes",
]
TRANSPORT = ["--method", "transport", "--strength", 0.5, "--remove-only", "--ignore", "noise"]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_flags_reach_the_run_and_json_describes_it(fairgraph, people):
    printed = fairgraph("debias", *people, *EDITS, "--out", "out", "--json").json
    run = Run.open("out/run.fairgraph")
    result = run.result
    assert result.method == fg.Edits(masked=2, epochs=5, hops=1)
    assert (result.seed, result.before.settings.beta) == (3, (0.7, 0.3))
    assert (run.keep, run.mask) == (("it's income",), ("noise",))
    assert run.comparison.protocol.changes() == {"epochs": 10, "balance_classes": False}
    assert run.comparison.variants == ["Original", "EDITS", "Group means removed"]
    assert set(printed["masked"]) == {"[/proxy]", "noise"}
    assert printed["attributes"][0]["attribute_bias_after"] is None
    assert [row["auc"] for row in printed["comparison"]] == pytest.approx(
        list(run.comparison.table["auc"])
    )
    assert set(map(Path, printed["files"])) == set(Path("out").iterdir())


@pytest.mark.parametrize("settings", [EDITS, TRANSPORT], ids=["edits", "transport"])
def test_the_reproducing_command_gives_the_same_bytes(fairgraph, people, settings):
    Path("data").mkdir()
    people[2] = Path("edges.csv").rename("data/edges.csv")
    assert fairgraph("debias", *people, *settings, "--out", "out").status == 0
    _, *arguments = shlex.split(reproducing_command(Run.open("out/run.fairgraph")))
    assert fairgraph(*arguments).status == 0
    assert contents("debiased") == contents("out")


def test_another_process_gives_the_same_bytes(fairgraph, spawn, people):
    process = spawn("debias", *people, *EDITS, "--out", "there", PYTHONHASHSEED="7")
    assert "What was changed" in fairgraph("debias", *people, *EDITS, "--out", "here").out
    assert process.communicate()[1] == b""
    assert contents("there") == contents("here")


def test_a_graph_from_memory_is_reproduced_from_its_run(fairgraph, people):
    loaded = fg.load("nodes.csv", "edges.csv", sensitive="sexe é")
    graph = fg.from_networkx(loaded.to_networkx(), sensitive="sexe é")
    run = Run(graph, fg.debias(graph, "transport", seed=2))
    run.save("run.fairgraph")
    assert fairgraph(*shlex.split(reproducing_command(run))[1:]).status == 0
    assert Run.open("debiased/run.fairgraph").fingerprint == run.fingerprint


def test_a_missing_label_is_found_before_the_work(fairgraph, people, monkeypatch):
    monkeypatch.setattr("fairgraph_core.mitigation.debias.solve", pytest.fail)
    outcome = fairgraph("debias", *people, "--compare", "gcn", "--out", "out")
    assert outcome.status == 2
    assert "no label" in outcome.err
