import numpy as np
import pandas as pd
import pytest

from fairgraph_core.errors import FairGraphError


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,5", "2", "1.234,5"], ";", [1.5, 2, 1234.5]),
        (["1.5", "2", "1.234"], ";", [1.5, 2, 1.234]),
        (["1.234.567", "1.234", "5"], ",", [1234567, 1234, 5]),
        (["1,234.5", "1,234", "1,23,456"], ",", [1234.5, 1234, 123456]),
        (["1\u00a0234,5", "1'234", "−3"], "\t", [1234.5, 1234, -3]),
        (["12%", "7.5 %", "0%"], ",", [12, 7.5, 0]),
        (["70 kg", "82.5 kg", "64 kg"], ",", [70, 82.5, 64]),
        (["£5", "(£7)", "8-"], ",", [5, -7, -8]),
        (["1e3", "+2", "３"], ",", [1000, 2, 3]),
        (["1", "NA", "?", "#DIV/0!", "inf", "2"], ",", [1, *[np.nan] * 4, 2]),
    ],
)
def test_numbers_as_people_write_them(with_column, cells, separator, expected):
    np.testing.assert_array_equal(with_column(cells, separator=separator).attributes["x"], expected)


def test_an_ambiguous_number_is_named_and_can_be_settled(with_column, notice):
    cells = ["1.250", "950", "2.500"]
    guessed = with_column(cells, separator=";")
    assert guessed.attributes["x"].tolist() == [1250, 950, 2500]
    assert "decimal='.'" in notice(guessed, "ambiguous").text
    assert with_column(cells, separator=";", decimal=".").attributes["x"].tolist() == [
        1.25,
        950,
        2.5,
    ]


def test_another_column_settles_the_decimal_mark(from_text):
    graph = from_text("id\tsex\tpay\trate\na\tf\t1.250\t0,5\nb\tm\t950\t1,25\nc\tf\t2.500\t1\n")
    assert graph.attributes["pay"].tolist() == [1250, 950, 2500]
    assert "ambiguous" not in {notice.kind for notice in graph.notices}


def test_whole_numbers_are_integers_unless_some_are_missing(with_column):
    assert with_column(["1.0", "2", "3"]).attributes["x"].dtype == np.int64
    assert with_column(["1", "", "3"]).attributes["x"].dtype == np.float64


def test_a_slip_among_numbers_is_missing_with_a_warning(with_column, notice):
    graph = with_column([*map(str, range(30)), "about 5"])
    assert graph.attributes["x"].isna().tolist() == [False] * 30 + [True]
    assert notice(graph, "missing").warning
    assert notice(graph, "missing").examples == ("about 5",)
    assert notice(graph, "filled").count == 1


@pytest.mark.parametrize(
    ("name", "cells", "levels"),
    [
        ("children", ["1", "2", "10", "3+"], ["1", "2", "10", "3+"]),
        ("branch", ["01", "02", "10"], ["01", "02", "10"]),
        ("Postal Code", ["10115", "80331", "20095"], ["10115", "20095", "80331"]),
        ("branch_id", ["7", "12", "3"], ["3", "7", "12"]),
        ("price", ["$5", "€5", "£5"], ["$5", "£5", "€5"]),
        ("owner", ["Yes", "Yes", "yes ", "Y", "No", "No", "NO", "n/a"], ["No", "Yes"]),
        ("cover", ["None", "Basic", "NA"], ["Basic", "None"]),
        ("region", ["NA", "EU", "APAC"], ["APAC", "EU", "NA"]),
        ("town", ["Ko\u0308ln", "Köln", "Bonn"], ["Bonn", "Köln"]),
        ("grade", ["A+", "A", "A-"], ["A", "A+", "A-"]),
    ],
)
def test_categories_keep_the_users_values(with_column, name, cells, levels):
    assert list(with_column(cells * 4, name).attributes[name].cat.categories) == levels


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("reference", [f"R{n}" for n in range(30)], "ids or names"),
        ("customerID", list(range(500, 530)), "ids"),
        ("Unnamed: 0", list(range(30)), "a data frame's index"),
        ("copy", [f"n{n}" for n in range(30)], "ids"),
        ("First name", ["Ann", "Bob", "Cy"] * 10, "names"),
        ("remark", [f"called about case {n % 20}" for n in range(30)], "free text"),
        ("country", ["UK", "uk", ""] * 10, "constant"),
        ("spare", [""] * 30, "empty"),
    ],
)
def test_what_is_no_attribute_is_left_out_with_a_notice(with_column, notice, name, cells, reason):
    graph = with_column(cells, name)
    assert list(graph.attributes) == ["age"]
    assert f"'{name}': {reason}" in notice(graph, "left-out").text
    assert name in with_column(cells, name, category=name).attributes


def test_a_category_of_many_levels_stays_whole(with_column, notice):
    graph = with_column([f"AB{n % 200} {n % 200 % 9}XY" for n in range(300)], "area")
    assert len(graph.attributes["area"].cat.categories) == 200
    assert notice(graph, "pooled").count == 200


def test_given_types_win(with_column):
    assert with_column([3, 1, 2], category="x").attributes["x"].tolist() == ["3", "1", "2"]
    assert with_column(["03", "01", "02"], number="x").attributes["x"].tolist() == [3, 1, 2]
    with pytest.raises(FairGraphError, match="cannot be read as numbers: it holds 'a'"):
        with_column(["a", "b", "c"], number="x")
    with pytest.raises(FairGraphError, match="two types"):
        with_column([3, 1, 2], number="x", category="x")


def test_declared_values_are_missing(with_column):
    graph = with_column(["5", "-999", "-999.0", "refused", "6"], missing=[-999, "Refused"])
    np.testing.assert_array_equal(graph.attributes["x"], [5, np.nan, np.nan, np.nan, 6])


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2024-03-31"],
        ["2024/2/1", "2024/3/31"],
        ["01.02.2024", "31.03.2024"],
        ["2/1/24", "3/31/24"],
        ["1 Feb 2024", "March 31, 2024"],
        ["2/1/2024 12:00 AM", "3/31/2024 12:00 AM"],
    ],
)
def test_dates_as_people_write_them(with_column, cells):
    assert with_column(cells).attributes["x"].tolist() == [
        pd.Timestamp(2024, 2, 1),
        pd.Timestamp(2024, 3, 31),
    ]


def test_times_in_several_zones_are_the_same_instants(with_column):
    times = with_column(["2024-02-01T05:30+05:30", "2024-02-01T01:00Z"]).attributes["x"]
    assert times.tolist() == [pd.Timestamp(2024, 2, 1, hour, tz="UTC") for hour in (0, 1)]


def test_an_ambiguous_date_is_named_and_can_be_settled(with_column, notice):
    cells = ["01/02/2024", "03/04/2024"]
    assert "--date-order month-first" in notice(with_column(cells), "ambiguous").text
    assert with_column(cells).attributes["x"].dt.month.tolist() == [2, 4]
    assert with_column(cells, date_order="month-first").attributes["x"].dt.month.tolist() == [1, 3]


def test_no_attributes_is_a_warning_beside_what_was_left_out(from_text, notice):
    graph = from_text(ignore="AGE")
    assert notice(graph, "no-attributes").warning
    assert "'age': ignored" in notice(graph, "left-out").text
