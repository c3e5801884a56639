"""An analyst's ways through the app, with the figures on screen checked against the library."""

import numpy as np
import pandas as pd
import torch
from playwright.sync_api import expect
from torch_geometric.data import Data
from torch_geometric.nn import GCN

import fairgraph_core as fg
from fairgraph_core.datasets.payments import payment_tables
from fairgraph_core.wording.figures import points
from tests.browser.conftest import DEMO_MILLISECONDS, training_held

MARKUP = "![x](/pixel.png) <b>:smile:</b> $a$ www.example.test"


def chart(visitor, key):
    return visitor.main.locator(f".st-key-{key}")


def train_only_gcn(visitor):
    for other in ("GraphSAGE", "GIN"):
        visitor.main.get_by_text(other, exact=True).click()
        visitor.settle()
    visitor.click("Train and compare")
    expect(visitor.finding).to_contain_text("gap between groups")
    visitor.settle()


def test_german_is_audited_debiased_and_compared(visit, start_paced, dataset):
    graph = dataset("german")
    result = fg.debias(graph)
    before, after = fg.compare(graph, result, backbones="gcn").table.itertuples()

    visitor = visit(start_paced())
    visitor.open("data")
    visitor.main.get_by_role("tab", name="Benchmarks").click()
    visitor.main.locator(".st-key-german").get_by_role("button").click()
    expect(visitor.finding).to_contain_text("1,000 nodes in 2 groups, and 21,742 edges")

    visitor.go_to("Audit")
    expect(visitor.finding).to_have_text("Both the attributes and the network are biased.")
    expect(chart(visitor, "bias_against_floors").locator("text")).to_contain_text(["0.22", "0.19"])
    expect(visitor.main).to_contain_text("'Single' (1.60)")

    visitor.go_to("Debias")
    with training_held(visitor.server):
        visitor.click("Run EDITS")
        expect(visitor.main.get_by_role("button", name="Cancel")).to_be_visible()
        visitor.page.goto(f"{visitor.server.url}/audit")  # A refresh and a switch of page.
        expect(visitor.page.get_by_test_id("stSidebar")).to_contain_text("Debiasing")
    visitor.go_to("Debias")
    expect(visitor.finding).to_have_text(result.headline)
    expect(visitor.main).to_contain_text(f"from 0.219 to {result.after.attribute_bias:.3f}")
    expect(chart(visitor, "attribute_weights")).to_contain_text("masked")

    visitor.go_to("Compare")
    train_only_gcn(visitor)
    gap = f"ΔSP {points(before.delta_sp)} → {points(after.delta_sp)}"
    expect(visitor.main.get_by_test_id("stMetricValue")).to_have_text(gap)
    visitor.unfold("margin of error")
    expect(chart(visitor, "metric_intervals")).to_contain_text(points(after.delta_eo))
    expect(chart(visitor, "metric_intervals")).to_contain_text(points(after.auc))


def write_messy_files(folder, people=300):
    """Semicolons, decimal commas, Windows-1252, text ids, gaps, and an edge to nobody."""
    rng = np.random.default_rng(0)
    region, merit = rng.integers(3, size=people), rng.normal(size=people)
    nodes = pd.DataFrame(
        {
            "client": [f"É-{number:03d}" for number in range(people)],
            "Region": np.array(["Île", "Côte", "Forêt"])[region],
            "revenu €": (30 + 8 * merit + rng.normal(size=people)).round(2),
            MARKUP: (2 * region + rng.normal(size=people)).round(2),
            "épargne": rng.normal(size=people).round(2),
            "approved": np.where(merit + 0.4 * region > 0.4, "yes", "no"),
        }
    )
    nodes.loc[:4, "Region"], nodes.loc[5:9, "revenu €"] = None, np.nan
    in_line = nodes["client"].to_numpy()[np.lexsort([merit, region])]
    edges = pd.DataFrame({"de": in_line, "à": [*in_line[1:], "personne"]})
    for name, table in {"clients.csv": nodes, "liens.csv": edges}.items():
        table.to_csv(folder / name, sep=";", decimal=",", encoding="cp1252", index=False)
    return [folder / "clients.csv", folder / "liens.csv"]


def test_a_messy_upload_becomes_a_debiased_graph_that_trains_in_pyg(visitor, tmp_path):
    visitor.upload("data", write_messy_files(tmp_path))
    expect(visitor.main.get_by_text("liens.csv")).to_be_visible()
    visitor.settle()
    visitor.click("Read the files")
    visitor.click("Load the graph")
    expect(visitor.main).to_contain_text("'personne'")
    visitor.click("Drop those edges")
    expect(visitor.finding).to_contain_text("300 nodes in 3 groups, and 299 edges")
    expect(chart(visitor, "network")).to_contain_text("Forêt")

    visitor.go_to("Audit")
    shown = visitor.main.get_by_role("listitem").first
    expect(shown).to_contain_text("strongest prox")
    assert MARKUP in shown.inner_text().replace("\N{WORD JOINER}", "")
    expect(shown.locator("a, img, b, .katex")).to_have_count(0)

    visitor.go_to("Debias")
    visitor.click("Run EDITS")
    expect(visitor.finding).to_contain_text("EDITS masked 1 attribute")
    tensors = torch.load(visitor.download("PyTorch tensors"), weights_only=True)

    visitor.go_to("Compare")
    train_only_gcn(visitor)
    visitor.unfold("Who gets a yes")
    expect(chart(visitor, "group_rates")).to_contain_text("Côte")
    assert [address for address in visitor.requests if "pixel" in address] == []

    assert (tensors["ids"][0], tensors["channels"]) == ("É-000", ["revenu €", "épargne"])
    data = Data(**tensors)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = GCN(data.num_features, 8, num_layers=2, out_channels=2)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)
    for _ in range(40):
        optimiser.zero_grad()
        scores = model(data.x, data.edge_index)
        torch.nn.functional.cross_entropy(scores, data.y).backward()
        optimiser.step()
    assert (scores.argmax(dim=1) == data.y).float().mean() > 0.7


def test_the_demo_lands_on_its_result_even_after_a_double_click(visit, start_paced):
    visitor = visit(start_paced(), color_scheme="dark")
    visitor.open()
    with training_held(visitor.server):
        visitor.main.get_by_role("button", name="Run the demo").dblclick()
        expect(visitor.page).to_have_title("Compare · FairGraph")
        expect(visitor.main).to_contain_text("The audit: Both the attributes")
    expect(visitor.finding).to_contain_text("The target is met", timeout=DEMO_MILLISECONDS)
    expect(visitor.main).to_contain_text("within the limit of 5 points")
    text_colour = visitor.finding.evaluate("heading => getComputedStyle(heading).color")
    expect(chart(visitor, "waterfall").locator(".legendtext").first).to_have_css(
        "fill", text_colour
    )
    assert visitor.page.evaluate("document.cookie").count("fairgraph") == 0
    visitor.settle()
    expect(visitor.finding).to_contain_text("The target is met")
    visitor.page.get_by_test_id("stSidebar").get_by_role("combobox", name="Run").click()
    visitor.page.get_by_role("option", name="2. EDITS").click()
    expect(visitor.finding).to_contain_text("narrowed")


def test_a_directed_weighted_graph_is_audited_debiased_compared_signed_saved_and_opened(
    visit, server, tmp_path
):
    nodes, edges = payment_tables(1, 300, 30)
    files = {tmp_path / "people.csv": nodes, tmp_path / "paid.csv": edges}
    for path, table in files.items():
        table.to_csv(path, index=False)
    visitor = visit(server, viewport={"width": 1440, "height": 900})
    main = visitor.main

    def on_the_first_screen(picture):
        visitor.settle()
        for each in (visitor.finding, picture.first):
            expect(each).to_be_in_viewport(ratio=1, timeout=5000)

    visitor.upload("data", list(files))
    expect(main.get_by_text("paid.csv")).to_be_visible()
    visitor.settle()
    visitor.click("Read the files")
    visitor.choose("Kind of node", "kind")
    visitor.choose("Edge weight", "amount")
    main.get_by_text("Edges have a direction", exact=True).click()
    visitor.settle()
    visitor.click("Load the graph")
    expect(visitor.finding).to_contain_text("a direction and the weight 'amount'")
    visitor.go_to("Audit")
    on_the_first_screen(chart(visitor, "bias_against_floors"))
    visitor.go_to("Debias")
    visitor.click("Run EDITS")
    expect(visitor.finding).to_contain_text("EDITS")
    on_the_first_screen(chart(visitor, "bias_before_after"))
    visitor.go_to("Compare")
    train_only_gcn(visitor)
    on_the_first_screen(chart(visitor, "waterfall"))
    visitor.go_to("Review")
    on_the_first_screen(main.locator(".decision .pictures"))
    finding = visitor.finding.inner_text()
    main.get_by_role("textbox", name="Your name").fill("Robin")
    main.get_by_role("button", name="Approve").dblclick()
    expect(main).to_contain_text("Approved by Robin")
    visitor.settle()
    path = visitor.download("Download the run")
    saved = fg.Run.open(path)
    assert (saved.status, len(saved.history), saved.graph.ties.directed) == ("approved", 1, True)

    reviewer = visit(server, viewport={"width": 390, "height": 844})
    reviewer.upload("review", path)
    expect(reviewer.finding).to_have_text(finding)
    expect(reviewer.main).to_contain_text("Approved by Robin")
    for page in ("review", "compare"):
        reviewer.open(page)
        assert reviewer.main.evaluate("main => main.scrollWidth <= main.clientWidth")


def test_payments_are_loaded_as_they_are_and_models_predict_several_classes(visitor, tmp_path):
    nodes, edges = payment_tables(1, 300, 30)
    nodes["tier"] = pd.qcut(nodes["debt ratio"], 3, labels=["gold", "silver", "bronze"])
    files = {tmp_path / "people.csv": nodes, tmp_path / "paid.csv": edges}
    for path, table in files.items():
        table.to_csv(path, index=False)
    graph = fg.load(
        *files, sensitive="background", label="tier", task="classes", node_type="kind",
        edge_weight="amount", directed=True,
    )  # fmt: skip

    visitor.upload("data", list(files))
    expect(visitor.main.get_by_text("paid.csv")).to_be_visible()
    visitor.settle()
    visitor.click("Read the files")
    visitor.choose("Kind of node", "kind")
    visitor.choose("Edge weight", "amount")
    visitor.main.get_by_text("Edges have a direction", exact=True).click()
    visitor.choose("Label column", "tier")
    visitor.choose("The label is", "One of several classes")
    visitor.settle()
    visitor.click("Load the graph")
    expect(visitor.finding).to_contain_text("330 nodes of 2 kinds")
    visitor.go_to("Debias")
    visitor.click("Run EDITS")
    expect(visitor.finding).to_have_text(fg.debias(graph).headline)
    visitor.go_to("Compare")
    visitor.click("Train and compare")
    for backbone in ("GCN", "GraphSAGE", "GIN"):
        expect(
            visitor.main.get_by_test_id("stMetricLabel").filter(has_text=backbone)
        ).to_be_visible()
