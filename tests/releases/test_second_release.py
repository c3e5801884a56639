"""What 1.1.0 added, and runs that it saved in format 2. Never make those files again."""

import inspect
from pathlib import Path

import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.io.options import LoadOptions

RUNS = Path(__file__).parent / "runs"
ARGUMENTS = {
    fg.evaluate: "graph scores nodes policy",
    fg.search: "graph policy backbone split keep mask executor seed test_share fit",
    fg.compare: "split serve fit policy",
    fg.debias: "split",
    fg.load: "features",
    fg.Policy: "measure limit serve share favourable threshold",
    fg.Split: "train validation test",
    fg.Weights: "tilt masked",
    fg.Transport: "tilt guide",
    fg.Result.apply: "nodes edges",
    fg.Result.to_pyg: "like",
    LoadOptions: "task split edge_weight directed node_type tables",
}


@pytest.mark.parametrize("call", ARGUMENTS, ids=lambda call: call.__name__)
def test_an_argument_is_still_taken(call):
    assert set(ARGUMENTS[call].split()) <= set(inspect.signature(call).parameters)


def test_a_run_on_a_weighted_graph_opens_whole_and_repairs_alike():
    run = fg.Run.open(RUNS / "1.1.0-payments.fairgraph")
    assert run.status == "approved"
    assert run.fingerprint == "4fe5acdc5157a81f373164148b5329e76c1b8f7b4b1c5a7ee49b2ce9e81b6100"
    assert run.comparison.serves == ("debiased", "applied")
    assert run.comparison.policy == fg.Policy("sp", 0.2, "applied")
    assert run.graph.edge_rows()[1].shape == (1800, 2)
    assert run.result.sample_weights.std() == pytest.approx(0.208867, abs=1e-5)
    person = {"id": "N1", "kind": "customer", "background": "migrant", "savings": 6000}
    grown = run.apply(pd.DataFrame([person | {"debt ratio": 0.3, "price level": None}]))
    assert grown.attributes["savings"].iloc[-1] == 7730.0


def test_a_search_opens_whole():
    run = fg.Run.open(RUNS / "1.1.0-search.fairgraph")
    assert run.status == "approved"
    assert run.fingerprint == "c6d89c9e1f9e9c524921c886bb604f58aa0cc8574231dffae6d67afbf479855b"
    assert (run.search.verdict, len(run.search.table)) == ("unclear", 18)


@pytest.mark.parametrize(
    ("name", "status", "verdict", "figure", "fingerprint"),
    [
        ("met", "approved", "met", 0.1066667, "ef1d7a568b2a67a450503d5a347a2ca6a6713948"),
        ("scores", "rejected", "missed", 0.0, "c285bb8b98a5607ae77df40918869294615f5afd"),
    ],
)
def test_a_verdict_is_as_it_was_signed_also_once_saved_again(
    name, status, verdict, figure, fingerprint
):
    released = fg.Run.open(RUNS / f"b5c15c5-{name}.fairgraph")
    for run in (released, fg.Run.open(released.to_bytes())):
        assert (run.status, run.verdict, run.model) == (status, verdict, None)
        assert run.fingerprint.startswith(fingerprint) and "Credit committee" in run.report()
        assert [each.figure for each in run.judgements.values()] == pytest.approx([figure])
