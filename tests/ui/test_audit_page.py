import pandas as pd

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
    assert f"between {first} and {second}" in app.figures[1].replace("\\u003cbr\\u003e", " ")


def test_the_attribute_up_close_is_one_that_the_structure_biases(app):
    app.workspace.add_graph(fg.load("biased-structure"))
    assert app.open("audit").get_by_key("audited-attribute").value.startswith("trait")


def test_the_scores_panel_asks_for_the_ids_and_then_shows_every_model(app):
    graph = fg.social_graph(200)
    app.workspace.add_graph(graph)
    table = pd.DataFrame({"customer": graph.ids, "old": graph.group_codes, "new": 0.7})[::-1]
    table = table.assign(id=range(200), fold=1).to_csv(index=False).encode()
    app.open("audit").get_by_key("scores").set_value(("scores.csv", table, "text/csv"))
    app.run().click("Measure the scores")
    assert "Choose the column of ids." in app.text and not app.study.runs
    next(box for box in app.selectbox if box.label == "Column of ids").set_value("customer")
    assert "Choose the column" not in app.run().text
    app.click("Measure the scores")
    headlines = app.held.run.comparison.headlines.values()
    assert len(headlines) == 2 and all(each in app.text for each in headlines)
    assert "200 rows of 'old' and 'new' to the 200 nodes, by the column 'customer'" in app.text


def test_it_leads_with_who_is_worse_off(app):
    graph = fg.load("lending")
    app.workspace.add_graph(graph)
    rates = pd.Series(graph.label_codes).groupby(graph.groups).mean()
    assert f"'{rates.idxmin()}' is worse off" in app.open("audit").text
    assert all(f"{rate:.0%}" in app.figures[0] for rate in rates)


def test_its_choices_outlast_a_visit_to_another_page(app):
    app.workspace.add_graph(fg.load("lending"))
    choices = {"audited-attribute": "age", "audited-hop": 2, "scores-targeted": True}
    app.open("audit")
    for key, value in choices.items():
        app.set(key, value)
    app.open("data").open("audit")
    assert {key: app.get_by_key(key).value for key in choices} == choices
    assert app.set("AuditSettings-hops", 1).get_by_key("audited-hop").value in (0, 1)
    app.workspace.add_graph(fg.social_graph(100))
    assert app.open("audit").get_by_key("audited-attribute").value != "age"
