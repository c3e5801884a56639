import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import fairgraph_core as fg
from fairgraph_core.run import Run

# A signed run whose column names, group names and notes are HTML, Markdown and formulas.
SAVED_RUN = Path(__file__).parents[1] / "review" / "version-1.fairgraph"
PROXY = "![x](http://127.0.0.1:9/pixel.png)"


def attribute_row(visitor, name):
    rows = visitor.main.locator("[class*=st-key-attribute-]")
    return rows.filter(has=visitor.page.locator("strong", has_text=re.compile(name)))


def overrule_and_sign(visitor, row, note):
    """Mark the open attribute "must keep", re-run, and approve."""
    expect(row).to_contain_text("Masked")
    row.get_by_text("Must keep", exact=True).click()
    row.get_by_role("textbox", name="Why").fill(note)
    visitor.click("Record decision")
    expect(row).to_contain_text("not applied")
    expect(visitor.main.get_by_role("button", name="Approve")).to_be_disabled()
    visitor.click("Re-run with my decisions")
    expect(row).to_contain_text("Kept")
    visitor.settle()
    visitor.main.get_by_role("textbox", name="Your name").fill("Robin")
    visitor.click("Approve")
    expect(visitor.main).to_contain_text("Approved by Robin")
    visitor.settle()


def test_a_signed_run_survives_a_killed_server(start_server, visit):
    server = start_server()
    visitor = visit(server)
    visitor.open("debias")
    visitor.click("Use the lending demo")
    visitor.click("Run EDITS")
    expect(visitor.finding).to_contain_text("EDITS masked")
    visitor.go_to("Review")
    overrule_and_sign(visitor, attribute_row(visitor, "district"), "Branches need it")
    finding = visitor.finding.inner_text()

    saved = Run.open(visitor.download("Download the run"))
    assert (saved.status, saved.result.keep) == ("approved", ("district",))
    assert visitor.download("Download the report").read_text("utf-8") == saved.report()

    server.restart()
    visitor = visit(server)
    visitor.open()
    expect(visitor.main).to_contain_text("Approved")
    visitor.main.get_by_role("button", name="Open", exact=True).first.click()
    expect(visitor.finding).to_have_text(finding)
    for text in ("Approved by Robin", "Branches need it", saved.fingerprint[:16]):
        expect(visitor.main).to_contain_text(text)
    assert visitor.download("Download the run").read_bytes() == saved.to_bytes()


def test_a_reviewer_opens_a_run_overrules_a_mask_and_signs(visitor):
    def shown():
        return visitor.main.inner_text().replace("\N{WORD JOINER}", "")

    visitor.upload("review", SAVED_RUN)
    row = attribute_row(visitor, "pixel")
    expect(row).to_contain_text("reveal the group most")
    expect(row.locator(".legend")).to_contain_text("<b>red</b>")
    visitor.unfold("one person's changes")
    visitor.main.get_by_role("textbox", name="Look up").fill("=person-0001")
    visitor.page.keyboard.press("Enter")
    expect(visitor.main).to_contain_text("Values masked")
    visitor.settle()
    visitor.unfold("Is anyone else worse off?")
    visitor.choose("Second sensitive column", "job")
    visitor.settle()
    visitor.click("Check this column")
    expect(visitor.main).to_contain_text("For the groups of 'job'")
    visitor.settle()
    for text in (PROXY, "Approved by <i>Kim</i>", "</script><script>alert(1)</script>", "=1+1"):
        assert text in shown()
    assert visitor.main.locator("img, script").count() == 0

    overrule_and_sign(visitor, row, "**Needed** ![y](http://127.0.0.1:9/y.png)")
    assert "**Needed** ![y](http://127.0.0.1:9/y.png)" in shown()
    assert len(re.findall(r"by <i>Kim</i> on .* Void", shown())) == 2

    with zipfile.ZipFile(visitor.download("CSV tables")) as archive:
        assert PROXY in archive.read("nodes.csv").decode().splitlines()[0]


def test_a_truncated_file_gets_a_message(visitor):
    cut = SAVED_RUN.read_bytes()[:5000]
    visitor.upload(
        "review", {"name": "run.fairgraph", "mimeType": "application/zip", "buffer": cut}
    )
    expect(visitor.main).to_contain_text("damaged or has been altered")


def test_the_report_renders_offline_and_fits_the_paper(browser, tmp_path):
    report = tmp_path / "report.html"
    Run.open(SAVED_RUN).report(report)
    with browser.new_context(offline=True, viewport={"width": 670, "height": 900}) as context:
        requests = []
        context.on("request", lambda request: requests.append(request.url))
        page = context.new_page()
        page.emulate_media(media="print")
        page.goto(report.as_uri())
        expect(page.locator("h4").first).to_contain_text(PROXY)
        assert page.locator(".bar.before").first.bounding_box()["width"] > 50
        assert page.evaluate("document.documentElement.scrollWidth") == 670
        assert requests == [report.as_uri()]


@pytest.mark.parametrize("groups", [2, 5])
def test_the_decision_prints_on_one_a4_page(browser, groups):
    graph = fg.social_graph(1500, attribute_bias=1.0)
    names = np.array([f"people of a long-named region {place}" for place in range(groups)])
    codes = graph.group_codes + 2 * (np.arange(1500) % 3) * (groups > 2)
    graph = replace(graph, groups=pd.Series(names[codes % groups], dtype="category", name="region"))
    protocol = fg.TrainingProtocol(epochs=10, learning_rate=0.1, folds=3)
    found = fg.search(graph, fg.Policy("sp", 0.05), "mlp", protocol=protocol)
    searched = Run.of_search(found).explained().sign("Kim", note="A long reason. " * 100)
    plain = replace(searched, search=None, comparison=found.comparison.under(None))
    with browser.new_page() as page:
        for run in (searched, plain):
            page.set_content(run.report())
            assert page.locator("#decision figure").count() == 2
            page.add_style_tag(content="main { display: none } #decision { break-after: auto }")
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1


def test_a_download_outlasts_the_polls_of_other_jobs(visitor, visit):
    visitor.upload("review", SAVED_RUN)
    expect(visitor.main).to_contain_text("Approved by")
    visitor.settle()
    other = visit(visitor.server)
    held = []
    visitor.page.route("**/media/*", lambda route: held.append(route.request.url) or route.abort())
    visitor.click("Download the run")
    while not held:
        visitor.page.wait_for_timeout(100)
    for _ in range(3):  # The end of any script sweeps away the files that no page holds.
        other.open("review")
    answer = visitor.context.request.get(held[0])
    assert answer.status == 200 and Run.open(answer.body()).status == "approved"
