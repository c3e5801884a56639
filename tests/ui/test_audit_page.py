import fairgraph_core as fg


def test_the_audit_follows_its_sliders(working, run):
    working.open("audit").set("AuditSettings-hops", 3)
    expected = fg.audit(run.graph, hops=3)
    assert working.study.audit.structural_bias == expected.structural_bias
    assert any("Hop 3" in figure for figure in working.figures)
    assert "Out of date" in working.open("debias").text


def test_with_three_groups_it_says_which_pair_it_shows(app):
    app.workspace.add_graph(fg.load("lending"))
    first, second = app.open("audit").study.audit.attribute_pair
    assert f"between {first} and {second}" in app.figures[0].replace("\\u003cbr\\u003e", " ")


def test_the_attribute_up_close_is_one_that_the_structure_biases(app):
    app.workspace.add_graph(fg.load("biased-structure"))
    assert app.open("audit").get_by_key("audited-attribute").value.startswith("trait")
