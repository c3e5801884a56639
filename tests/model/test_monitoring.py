import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_difference

import fairgraph_core as fg
from benchmarks import drift

MONTHS = ["November", "December", "January"]


@pytest.fixture(scope="module")
def made():
    return drift.old_and_new(0, MONTHS, fg.Policy("sp", 0.05))


def test_each_batch_is_counted_with_the_people_and_links_up_to_then(made):
    model, nodes, edges = made
    watch = model.monitor(nodes.sample(frac=1, random_state=0), edges, by="month")
    assert watch.table["batch"].tolist() == [*MONTHS, "all"]
    for turn, month in enumerate(MONTHS):
        later = nodes["id"][nodes["month"].isin(MONTHS[turn + 1 :])]
        so_far = model.predict(
            nodes[~nodes["id"].isin(later)], edges[~edges.isin([*later]).any(axis=1)]
        )
        own = nodes[nodes["month"] == month]
        yes, row = so_far.loc[own["id"], "decision"], watch.table.iloc[turn]
        gap = demographic_parity_difference(yes, yes, sensitive_features=own["gender"].to_numpy())
        assert (row.people, row.figure) == (len(own), pytest.approx(gap))
        assert row.low < gap < row.high and row.verdict == ("met" if gap <= 0.05 else "missed")
    assert watch.table["people"].iloc[-1] == len(nodes) == len(watch.decisions)
    assert (
        not any(watch.table["drifted"])
        and f"{100 * watch.table['figure'].iloc[-1]:.1f}" in watch.headline
    )


@pytest.mark.parametrize("shift", drift.SHIFTS)
def test_a_planted_shift_is_named_in_its_batch(made, shift):
    model, nodes, edges = made
    watch = model.monitor(*drift.SHIFTS[shift](model, nodes, edges, MONTHS[-1]), by="month")
    name = "skill 3" if shift == "column" else "links"
    assert watch.table["drifted"].tolist() == ["", "", name, name] and name in watch.headline


def test_labels_are_used_when_they_come(made):
    model, nodes, edges = made
    policy = fg.Policy("eo", 0.3)
    early = model.monitor(nodes.drop(columns="selected"), edges, by="month", policy=policy)
    assert (
        set(early.table["verdict"]) == {"unclear"} and "until the true outcomes" in early.headline
    )
    late = model.monitor(nodes, edges, by="month", policy=policy)
    assert late.verdict == "met" and (late.table["auc"] > 0.6).all()


def test_a_batch_without_one_of_the_groups_is_not_met(made):
    model, nodes, _ = made
    assert model.monitor(nodes[nodes["gender"] == "men"]).verdict != "met"
    with pytest.raises(fg.FairGraphError, match="'gender'"):
        model.monitor(nodes.drop(columns="gender"))
    with pytest.raises(fg.FairGraphError, match="Did you mean 'month'"):
        model.monitor(nodes, by="mnth")


@pytest.mark.parametrize(
    "order",
    [[9, 10, 11], ["week 9", "week 10", "week 11"], ["12/2023", "1/2024", "2/2024"],
     ["2023-12-31", "2024-01-02", "2024-02-01"], ["20/12/2023", "01/02/2024", "02/02/2024"]],
)  # fmt: skip
def test_batches_come_in_their_natural_order(made, order):
    model, nodes, _ = made
    batches = pd.Series(np.array(order[::-1])[np.arange(90) % 3])
    watch = model.monitor(nodes.head(90).assign(month=batches), by="month")
    assert watch.table["batch"].tolist() == [*map(str, order), "all"]
