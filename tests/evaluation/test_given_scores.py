from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from fairlearn import metrics
from sklearn.metrics import roc_auc_score

import fairgraph_core as fg

ORACLES = {
    "delta_sp": metrics.demographic_parity_difference,
    "delta_eo": metrics.equal_opportunity_difference,
    "delta_odds": metrics.equalized_odds_difference,
    "rate_ratio": metrics.demographic_parity_ratio,
}


@pytest.fixture(scope="module")
def graph():
    return fg.load("lending")


@pytest.fixture(scope="module")
def scores(graph):
    noise = np.random.default_rng(0).random(graph.node_count)
    return pd.Series(0.3 * graph.label_codes + 0.05 * graph.group_codes + 0.6 * noise, graph.ids)


def assert_fairlearns(row, graph, scores):
    nodes = graph.ids.get_indexer(scores.index)
    labels, groups = graph.label_codes[nodes], graph.group_codes[nodes]
    for column, oracle in ORACLES.items():
        assert row[column] == pytest.approx(
            oracle(labels, scores >= 0.5, sensitive_features=groups)
        )
    assert row["auc"] == pytest.approx(roc_auc_score(labels, scores))


@pytest.mark.parametrize("share", [1.0, 0.3])
def test_shuffled_or_partial_scores_give_fairlearns_figures(graph, scores, share):
    some = scores.sample(frac=share, random_state=0)
    forms = [
        fg.evaluate(graph, some),
        fg.evaluate(graph, some.reindex(graph.ids).to_numpy()),
        fg.evaluate(graph, scores.to_numpy(), nodes=graph.ids.isin(some.index)),
        fg.evaluate(graph, some.to_numpy(), nodes=some.index),
    ]
    for found in forms:
        assert_fairlearns(found.table.iloc[0], graph, some)


def test_each_model_is_measured_on_those_whom_it_scored(graph, scores):
    models = {"early": scores[:900], "late": 1 - scores[600:]}
    table = fg.evaluate(graph, models).table.set_index("backbone")
    for name, own in models.items():
        assert_fairlearns(table.loc[name], graph, own)


def test_it_gives_what_compare_gives(biased, quick):
    trained = fg.compare(biased, backbones="gcn", protocol=quick)
    given = fg.evaluate(biased, trained.scores["Original", "gcn"])
    pd.testing.assert_frame_equal(
        *(each.table.select_dtypes("number") for each in (trained, given))
    )


def test_without_labels_there_is_still_parity(graph, scores):
    found = fg.evaluate(replace(graph, labels=None), scores, policy=fg.Policy("ratio", 0.9))
    row, labelled = found.table.iloc[0], fg.evaluate(graph, scores).table.iloc[0]
    assert (row.delta_sp, row.rate_ratio) == (labelled.delta_sp, labelled.rate_ratio)
    assert np.isnan(row.auc) and "without labels" in row.why_undefined
    with pytest.raises(fg.FairGraphError, match="has no label"):
        fg.evaluate(replace(graph, labels=None), scores, policy=fg.Policy("eo"))


def test_where_a_yes_is_adverse_the_ratio_is_about_getting_a_no(graph, scores):
    found = fg.evaluate(graph, scores, policy=fg.Policy("ratio", favourable="no"))
    expected = metrics.demographic_parity_ratio(
        graph.label_codes, scores < 0.5, sensitive_features=graph.group_codes
    )
    assert found.table.loc[0, "rate_ratio"] == pytest.approx(expected)
    assert found.judgements.loc[0, "figure"] == pytest.approx(expected)


def test_the_headline_says_how_many_people_the_gap_covers(graph, scores):
    half = replace(graph, groups=graph.groups.where(np.arange(graph.node_count) % 2 == 0))
    (headline,) = fg.evaluate(half, scores).headlines.values()
    assert "cover only the 50%" in headline


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda s: s.to_numpy()[1:], "2,399 scores, but there are 2,400"),
        (lambda s: s.rename({"A0001": "nobody"}), "'nobody'"),
        (lambda s: pd.concat([s, s[:1]]), "several scores for 'A0001'"),
        (lambda s: 10 * s, "from 0 to 1"),
        (lambda s: s.astype(object).mask(s > 0.8, "high"), "must be numbers"),
        (lambda s: s * np.nan, "no score"),
    ],
)
def test_bad_scores_are_refused_with_their_cause(graph, scores, spoil, message):
    with pytest.raises(fg.FairGraphError, match=message):
        fg.evaluate(graph, spoil(scores))


COUNT = 200


@pytest.fixture(scope="module")
def table():
    """People whose ids are the row numbers in another order."""
    rng = np.random.default_rng(0)
    sex = np.arange(COUNT) % 2
    score = (0.1 + 0.25 * sex + 0.55 * rng.random(COUNT)).round(3)
    outcome = np.where(rng.random(COUNT) < score, "repaid", "defaulted")
    return pd.DataFrame(
        {"person": rng.permutation(COUNT), "sex": sex, "outcome": outcome, "score": score}
    )


@pytest.fixture(scope="module")
def people(table):
    known = table.drop(columns="score")
    return fg.from_pandas(
        known, [], sensitive="sex", label="outcome", positive="repaid", id="person"
    )


@pytest.fixture
def saved(tmp_path):
    def save(frame, **options):
        frame.to_csv(tmp_path / "scores.csv", **{"index": False} | options)
        return tmp_path / "scores.csv"

    return save


def models(found):
    return {name: values.tolist() for (_, name), values in found.scores.items()}


def only_scores(found):
    (values,) = models(found).values()
    return values


def ranked(table, ids):
    ordered = table.sort_values("score")[["person", "score"]].rename(columns={"person": ids})
    return ordered.reset_index(drop=True).reset_index(names="rank")


@pytest.mark.parametrize("ids", ["customer", "person", "applicant_id", "kunde"])
def test_a_rank_is_taken_neither_for_the_ids_nor_for_a_model(table, people, saved, ids):
    rows = ranked(table, ids)
    for source in (rows, saved(rows)):
        found = fg.evaluate(people, source)
        assert models(found) == {"score": table["score"].tolist()}
        assert f"200 rows of 'score' to the 200 nodes, by the column '{ids}'" in found.remarks[0]
    assert only_scores(fg.evaluate(people, saved(rows, index=True))) == table["score"].tolist()


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"rank": "id"}, "'id' and 'customer' each hold"),
        ({"rank": "platz", "customer": "kunde"}, "two ways|each hold"),
    ],
)
def test_two_columns_that_could_be_the_ids_are_refused(table, people, saved, header, message):
    with pytest.raises(fg.FairGraphError, match=f"({message}).*--score-id"):
        fg.evaluate(people, saved(ranked(table, "customer").rename(columns=header)))


def test_rows_in_another_order_with_no_ids_are_refused(table, people, saved):
    with pytest.raises(fg.FairGraphError, match="'rank' may put the rows in another order"):
        fg.evaluate(people, saved(ranked(table, "person").drop(columns="person")))


def test_an_index_that_could_be_rows_or_ids_is_refused_and_both_remedies_work(table, people, saved):
    for unsure in (table["score"], table[["score"]], saved(table[["score"]], index=True)):
        with pytest.raises(fg.FairGraphError, match=r"As an id.*As a row number"):
            fg.evaluate(people, unsure)
    by_id = table.set_index("person")["score"].sort_index()
    for sure in (by_id, by_id.to_frame(), table["score"].to_numpy(), saved(table[["score"]])):
        assert only_scores(fg.evaluate(people, sure)) == table["score"].tolist()


def test_a_series_for_only_the_chosen_nodes_is_not_joined_by_its_row_numbers():
    graph = fg.social_graph(100)
    with pytest.raises(fg.FairGraphError, match="two ways"):
        fg.evaluate(graph, pd.Series(np.linspace(0, 1, 50)), nodes=np.arange(100) % 2 == 0)


@pytest.mark.parametrize(
    "narrow",
    [
        np.float32,
        np.float16,
        lambda values: pd.DataFrame({"model": values}, dtype="float32").rename(str),
        lambda values: pd.Series(values, dtype="Float32").rename(str),
        lambda values: torch.tensor(values, requires_grad=True),
        lambda values: torch.tensor(values, dtype=torch.float16),
        lambda values: torch.tensor(values, dtype=torch.bfloat16),
    ],
)
def test_a_narrow_float_at_the_cut_off_is_a_yes(narrow):
    scores = np.tile([0.7, 0.7, 0.1, 0.69], 25).tolist()
    found = fg.evaluate(fg.social_graph(100), narrow(scores), policy=fg.Policy(threshold=0.7))
    assert only_scores(found) == scores and found.table.loc[0, "share_positive"] == 0.5


def test_a_parquet_file_of_float32_gives_its_decimals(table, people, tmp_path):
    table[["person", "score"]].astype({"score": "float32"}).to_parquet(tmp_path / "scores.parquet")
    assert only_scores(fg.evaluate(people, tmp_path / "scores.parquet")) == table["score"].tolist()


def test_a_mask_of_zeros_and_ones_chooses_nodes(table, people):
    mask, scores = (np.arange(COUNT) < 120).astype(int), table["score"].to_numpy()
    for given in (scores, scores[:120]):
        assert only_scores(fg.evaluate(people, given, torch.tensor(mask))) == scores[:120].tolist()


def test_the_truth_the_fold_and_the_other_class_are_no_models(table, people, saved):
    score = table["score"]
    rows = table[["person"]].assign(
        y_true=(table["outcome"] == "repaid") * 1, fold=np.arange(COUNT) % 2, prob_0=1 - score,
        prob_1=score, model_0=score / 2, model_1=score / 4, age=np.arange(COUNT) % 50 + 18,
    )  # fmt: skip
    for source in (rows, saved(rows)):
        found = fg.evaluate(people, source)
        assert list(found.backbones) == ["prob_1", "model_0", "model_1"]
        assert models(found)["prob_1"] == score.tolist()
        assert "scores: 'y_true', 'fold' and 'age'." in " ".join(found.remarks)


def test_a_column_for_each_class_gives_the_positive_one(table, people, saved):
    score = table["score"].to_numpy()
    both = np.column_stack([1 - score, score])
    forms = [
        lambda: both,
        lambda: torch.tensor(both).log(),
        lambda: saved(pd.DataFrame(both)),
        lambda: saved(pd.DataFrame({"p(repaid)": score, "p(defaulted)": 1 - score})),
        lambda: saved(pd.DataFrame(np.log(both) + 5, columns=["logit0", "logit1"])),
        lambda: saved(pd.DataFrame({"logit": np.log(score / (1 - score))})),
    ]
    for form in forms:
        assert only_scores(fg.evaluate(people, form())) == pytest.approx(score)


@pytest.mark.parametrize(
    ("no", "yes"), [("no", "yes"), ("N", "Y"), (False, True), ("Defaulted", "REPAID"), (0, 1)]
)
@pytest.mark.parametrize("header", [True, False])
def test_decisions_may_be_words(table, people, saved, no, yes, header):
    decided = table["score"] >= 0.5
    rows = table[["person"]].assign(decision=decided.map({False: no, True: yes}))
    for source in (rows["decision"].to_numpy(), rows[::-1]):
        assert only_scores(fg.evaluate(people, source)) == decided.tolist()
    for frame in (rows[::-1], rows[["decision"]]):
        assert only_scores(fg.evaluate(people, saved(frame, header=header))) == decided.tolist()


@pytest.mark.parametrize(
    ("classes", "positive"), [([1, 2], 1), ([-1, 1], 1), (["no", "yes"], "no")]
)
def test_decisions_written_as_the_label_is_are_read_as_it_was(classes, positive):
    table = pd.DataFrame({"sex": np.arange(80) % 2, "y": np.repeat(classes, 40)})
    graph = fg.from_pandas(table, [], sensitive="sex", label="y", positive=positive)
    assert fg.evaluate(graph, table["y"].to_numpy()).table.loc[0, "auc"] == 1


def test_a_file_without_a_header_loses_no_row(graph, scores, table, people, saved):
    found = fg.evaluate(graph, saved(scores[::-1].round(4), index=True, header=False))
    assert only_scores(found) == scores.round(4).tolist()
    for frame in (table[["score"]], table[["person", "score"]][::-1]):
        assert only_scores(fg.evaluate(people, saved(frame, header=False))) == [*table["score"]]


def test_percentages_are_fractions(table, people, saved):
    rows = table[["person"]].assign(score=table["score"].map("{:.1%}".format))
    german = rows.assign(score=rows["score"].str.replace(".", ",").str.replace("%", " %"))
    for source in (rows["score"].tolist(), saved(german, sep=";")):
        assert only_scores(fg.evaluate(people, source)) == table["score"].tolist()
    rows.loc[3, "score"] = "0.4"
    with pytest.raises(fg.FairGraphError, match="Only some"):
        fg.evaluate(people, rows)


def test_several_classes_come_from_a_file_as_names_or_as_chances(saved):
    rng = np.random.default_rng(0)
    names, chances = np.array(["a", "b", "c"]), rng.dirichlet([1, 1, 1], 90)
    table = pd.DataFrame({"sex": np.arange(90) % 2, "tier": rng.choice(names, 90)})
    graph = fg.from_pandas(table, [], sensitive="sex", label="tier", task="classes")
    rows = pd.DataFrame({f"prob_{names[at]}": chances[:, at] for at in (2, 0, 1)})
    rows = rows.assign(id=graph.ids, y_true=table["tier"], tree=names[chances.argmax(axis=1)])
    found = fg.evaluate(graph, saved(rows[::-1])).table
    assert found["backbone"].tolist() == ["prob", "tree"]
    assert found["accuracy"].tolist() == pytest.approx(
        [(rows["tree"] == rows["y_true"]).mean()] * 2
    )


@pytest.mark.parametrize("name", ["platz", "No", "#"])
def test_a_count_of_sorted_rows_is_a_rank_whatever_it_is_called(saved, name):
    rows = pd.DataFrame({name: range(100), "score": np.linspace(1, 0, 100)})
    with pytest.raises(fg.FairGraphError, match="may be their rank"):
        fg.evaluate(fg.social_graph(100), saved(rows))


def test_the_keys_of_a_dict_are_ids(table, people):
    by_id = dict(zip(table["person"], table["score"], strict=True))
    assert only_scores(fg.evaluate(people, by_id)) == table["score"].tolist()


def test_a_blank_beside_only_yeses_is_not_guessed_at(table, people):
    rows = table[["person"]].assign(decision=np.where(table["score"] > 0.5, "yes", None))
    for source in (rows, rows.assign(model="v2", score=0.5)):
        with pytest.raises(fg.FairGraphError, match="only 'yes' and blanks"):
            fg.evaluate(people, source)


@pytest.mark.parametrize("second", [",probability", "customer id,probability"])
def test_a_second_header_is_named_as_the_cause(graph, scores, second, tmp_path):
    (path := tmp_path / "scores.csv").write_text(
        f"id,score\n{second}\n{scores.to_csv(header=False)}"
    )
    with pytest.raises(fg.FairGraphError, match="second header"):
        fg.evaluate(graph, path)
