import numpy as np
import pandas as pd
import pytest

PEOPLE = ["people.csv", "--sensitive", "sex"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"id": np.arange(300), "sex": rng.choice(["f", "m"], 300)})
    monkeypatch.chdir(tmp_path)
    rows.to_csv("people.csv", index=False)
    return rows.assign(score=(0.2 * (rows["sex"] == "m") + 0.8 * rng.random(300)).round(3))


def gap(table):
    return np.ptp(table["score"].ge(0.5).groupby(table["sex"]).mean())


def gaps(outcome):
    return {row["backbone"]: row["delta_sp"] for row in outcome.json["comparison"]}


@pytest.mark.parametrize("flags", [[], ["--score-column", "score"]])
def test_a_ranked_file_is_joined_by_its_customers(fairgraph, table, flags):
    ranked = table.sort_values("score").rename(columns={"id": "customer"})
    ranked.assign(rank=range(300))[["rank", "customer", "score"]].to_csv("s.csv", index=False)
    command = ["evaluate", *PEOPLE, "--scores", "s.csv", *flags]
    assert gaps(fairgraph(*command, "--json")) == {"score": pytest.approx(gap(table))}
    assert "by the column 'customer'" in " ".join(fairgraph(*command).out.split())


def test_the_flag_settles_which_column_holds_the_ids(fairgraph, table):
    ranked = table.sort_values("score").assign(customer=lambda rows: rows["id"], id=range(300))
    ranked.to_csv("s.csv", index=False)
    command = ["evaluate", *PEOPLE, "--scores", "s.csv", "--json"]
    assert "--score-id" in fairgraph(*command).err
    assert gaps(fairgraph(*command, "--score-id", "customer")) == {
        "score": pytest.approx(gap(table))
    }


def test_one_table_of_groups_and_scores_is_enough(fairgraph, table):
    table.assign(
        percent=table["score"].map("{:.1%}".format),
        decision=np.where(table["score"] >= 0.5, "approved", "denied"),
    ).drop(columns="id").to_csv("people.csv", index=False)
    names = ["score", "percent", "decision"]
    flags = [f"--score-column={name}" for name in names]
    found = fairgraph("evaluate", *PEOPLE, *flags, "--out", "out", "--json")
    assert gaps(found) == dict.fromkeys(names, pytest.approx(gap(table)))
    assert fairgraph("report", "out/run.fairgraph").status == 0
    assert "no column 'age'" in fairgraph("evaluate", *PEOPLE, *flags, "--label", "age").err
