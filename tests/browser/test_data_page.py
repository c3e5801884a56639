"""The Data page in a real browser: what was read is shown, corrected and saved."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import fairgraph_core as fg
from fairgraph_core.datasets.payments import payment_tables


def test_accounts_and_payments_are_shown_and_corrected(visitor, tmp_path):
    nodes, edges = payment_tables(1, 300, 30)
    nodes["tier"] = pd.qcut(nodes["debt ratio"], 3, labels=["gold", "silver", "bronze"])
    edges = edges[["payee", "payer", "amount"]].assign(settled=edges.index % 10 > 0)
    files = {tmp_path / "accounts.csv": nodes, tmp_path / "payments.csv": edges}
    for path, table in files.items():
        table.to_csv(path, index=False)
    settled = edges[edges["settled"]]
    payee, payer, amount, _ = settled.iloc[0]

    visitor.upload("data", list(files)[::-1])
    expect(visitor.main.get_by_text("payments.csv")).to_be_visible()
    visitor.settle()
    visitor.click("Read the files")
    expect(visitor.main).to_contain_text("People: 'accounts.csv', named by 'id'")
    expect(visitor.main).to_contain_text("In 'settled', some rows")
    visitor.choose("Only edges that say yes in", "settled")
    visitor.choose("Kind of node", "kind")
    visitor.choose("Edge weight", "amount")
    visitor.choose("Label column", "tier")
    visitor.choose("The label is", "One of several classes")
    for box in ("Edges have a direction", "Turn the edges"):
        visitor.settle()
        visitor.main.get_by_text(box, exact=True).click()
    expect(visitor.main).to_contain_text(f"{payer} → {payee}, weight {amount:g}")
    visitor.settle()
    visitor.click("Load the graph")
    count = f"{len(settled.drop_duplicates(['payer', 'payee'])):,}"
    expect(visitor.finding).to_contain_text(count)
    expect(visitor.page.get_by_test_id("stSidebar")).to_contain_text(count)
    again = fg.load(list(files), schema=visitor.download("Save how it was read"))
    assert again.schema.examples[0] == f"{payer} → {payee}, weight {amount:g}"
    assert again.weights.sum() == pytest.approx(settled["amount"].sum(), rel=1e-5)
