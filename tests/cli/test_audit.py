import pytest

import fairgraph_core as fg


def test_json_agrees_with_the_library(fairgraph, people):
    printed = fairgraph(
        "audit", *people, "--hops", 3, "--alpha", 0.8, "--self-loops", "--json"
    ).json
    graph = fg.load("nodes.csv", "edges.csv", sensitive="sexe é", missing="-999")
    audit = fg.audit(graph, hops=3, alpha=0.8, self_loops=True)
    assert (printed["nodes"], printed["edges"]) == (200, graph.edge_count)
    assert printed["groups"] == graph.group_sizes
    assert printed["notices"] == list(map(str, graph.notices))
    assert printed["verdict"] == audit.verdict
    for figure in ("attribute_bias", "structural_bias"):
        assert printed[figure] == getattr(audit, figure)
        by_name = {row["name"]: row[figure] for row in printed["attributes"]}
        assert by_name == pytest.approx(dict(audit.attributes.set_index("name")[figure]))


def test_german_has_its_known_bias(fairgraph, data_folder):
    out = fairgraph("audit", "german").out
    assert "Attribute bias is 0.219" in out
    assert "Verdict: both" in out


def test_fail_above_needs_both_the_size_and_the_floor(fairgraph, people):
    bias = fairgraph("audit", *people, "--json").json
    largest = max(bias["attribute_bias"], bias["structural_bias"])
    assert fairgraph("audit", *people, "--fail-above", largest * 1.01).status == 0
    failed = fairgraph("audit", *people, "--fail-above", largest * 0.99)
    assert failed.status == 1
    assert "above both" in failed.err
    unbiased = ["--ignore", "[/proxy]", "--ignore", "hired", "--alpha", 0]
    assert fairgraph("audit", *people, *unbiased, "--fail-above", 0).status == 0
