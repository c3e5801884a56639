import fairgraph_core as fg


def test_the_audit_follows_its_sliders(working, run):
    working.open("audit").set("AuditSettings-hops", 3)
    expected = fg.audit(run.graph, hops=3)
    assert working.study.audit.structural_bias == expected.structural_bias
    assert any("Hop 3" in figure for figure in working.figures)
    assert "Out of date" in working.open("debias").text
