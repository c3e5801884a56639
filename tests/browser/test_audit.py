"""The Audit page's first screen, and what it keeps over a visit to another page."""

from playwright.sync_api import expect

import fairgraph_core as fg


def test_the_answer_fits_one_screen_and_the_choices_are_kept(visit, server, tmp_path):
    visitor = visit(server, viewport={"width": 1440, "height": 900})
    main = visitor.main
    visitor.open("audit")
    visitor.click("Use the lending demo")
    expect(main).to_contain_text("is worse off if")
    visitor.settle()
    assert len(main.locator(".st-key-page-header").inner_text().split()) <= 1 + 70
    for name in ("label_rates", "bias_against_floors"):
        expect(main.locator(f".st-key-{name}")).to_be_in_viewport(ratio=1, timeout=5000)

    graph, path = fg.load("lending"), tmp_path / "decisions.csv"
    graph.labels.set_axis(graph.ids).rename("decision").to_csv(path)
    main.get_by_role("tab", name="Hop by hop").click()
    visitor.settle()
    main.locator("input[type=file]").set_input_files(path)
    visitor.choose("Column of ids", graph.ids.name)
    visitor.choose("Attribute", "age")
    visitor.go_to("Data")
    visitor.go_to("Audit")
    expect(main.get_by_role("tab", selected=True)).to_have_text("Hop by hop", timeout=5000)
    expect(main.get_by_role("combobox", name="Attribute")).to_have_value("age", timeout=5000)
    visitor.click("Measure the scores")
    expect(main).to_contain_text("Matched 2,400 rows of 'decision'")
