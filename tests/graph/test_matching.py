import numpy as np
import pandas as pd
import pytest
import torch

import fairgraph_core as fg

COUNT = 40
SHUFFLED = np.random.default_rng(0).permutation(COUNT)
IDS = {
    "rows": np.arange(COUNT),
    "shuffled": SHUFFLED,
    "from one": np.arange(1, COUNT + 1),
    "far": SHUFFLED + 1000,
    "text": np.array([f"p{each}" for each in SHUFFLED]),
}
CHOSEN = np.arange(COUNT) % 3 == 0


def people(kind):
    table = pd.DataFrame({"who": IDS[kind], "sex": np.arange(COUNT) % 2})
    return fg.from_pandas(table, [], id="who", sensitive="sex")


def by_split(graph, nodes):
    return fg.Split(train=nodes).on(graph.ids).train


def by_evaluate(graph, nodes):
    return np.isin(np.arange(COUNT), fg.evaluate(graph, np.linspace(0, 1, COUNT), nodes).nodes)


@pytest.mark.parametrize("chosen_by", [by_split, by_evaluate])
@pytest.mark.parametrize("kind", IDS)
def test_every_sure_way_of_choosing_people_gives_the_same_people(kind, chosen_by):
    graph = people(kind)
    by_id = pd.Series(CHOSEN, pd.Index(IDS[kind], name="who")).sample(frac=1, random_state=1)
    forms = [
        CHOSEN, CHOSEN.astype(int), CHOSEN.tolist(), torch.tensor(CHOSEN).float(),
        by_id, by_id.astype(int), by_id.astype("boolean").where(by_id), by_id[by_id],
        by_id.rename(str).rename_axis(None), by_id.index[by_id], set(graph.ids[CHOSEN]),
        pd.Series(IDS[kind], name="who")[CHOSEN],
    ]  # fmt: skip
    for form in forms:
        np.testing.assert_array_equal(chosen_by(graph, form), CHOSEN)


@pytest.mark.parametrize("chosen_by", [by_split, by_evaluate])
@pytest.mark.parametrize(
    "nodes", [pd.Series(CHOSEN), pd.Series(CHOSEN, SHUFFLED), [3, 5], torch.tensor([3, 5])]
)
def test_numbers_that_may_be_ids_or_rows_are_refused_with_both_readings(nodes, chosen_by):
    with pytest.raises(fg.FairGraphError, match=r"As an id.*As a row number.*For ids"):
        chosen_by(people("shuffled"), nodes)


@pytest.mark.parametrize("kind", ["rows", "from one", "far", "text"])
def test_a_column_of_the_table_of_people_is_read_by_row_where_no_id_fits(kind):
    np.testing.assert_array_equal(by_split(people(kind), pd.Series(CHOSEN)), CHOSEN)


def test_rows_that_were_filtered_keep_their_order_and_those_that_were_sorted_are_refused():
    graph = people("text")
    np.testing.assert_array_equal(by_split(graph, pd.Series(CHOSEN, 2 * np.arange(COUNT))), CHOSEN)
    with pytest.raises(fg.FairGraphError, match="to_numpy"):
        by_split(graph, pd.Series(CHOSEN, SHUFFLED))


def test_one_part_that_is_surely_ids_settles_the_others():
    split = fg.Split([1, 2], [3], [COUNT]).on(people("from one").ids)
    assert np.flatnonzero(split.train).tolist() == [0, 1] and split.test[-1]


@pytest.mark.parametrize("kind", IDS)
def test_a_column_of_parts_follows_its_index(kind):
    parts = pd.Series(np.where(CHOSEN, "train", "test"), pd.Index(IDS[kind], name="who"))
    for column in (parts.sort_index(ascending=False), parts.to_numpy()):
        split = fg.Split.from_column(column).on(people(kind).ids)
        np.testing.assert_array_equal([split.train, split.test], [CHOSEN, ~CHOSEN])


def test_a_split_in_the_table_of_people_stays_with_its_rows():
    table = pd.DataFrame(
        {"who": SHUFFLED, "sex": np.arange(COUNT) % 2, "part": np.where(CHOSEN, "train", "test")}
    )
    table = pd.concat([table[:3], table])
    graph = fg.from_pandas(
        table, [], id="who", sensitive="sex", split="part", duplicate_ids="first"
    )
    np.testing.assert_array_equal(graph.split.train, CHOSEN)
