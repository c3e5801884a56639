from dataclasses import replace

import pytest

from fairgraph_core.datasets.loading import load
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.tables_to_graph import regroup


def test_spellings_of_a_group_are_merged_and_a_blank_is_unknown(with_column, notice):
    graph = with_column(["Male", "male ", "MALE", "Male", "Female", ""], sensitive="x")
    assert graph.group_sizes == {"Female": 1, "Male": 4}
    assert graph.node_count == 6
    assert (notice(graph, "spellings").count, notice(graph, "unknown-group").count) == (2, 1)


def test_na_is_a_group_until_it_is_declared_missing(with_column, notice):
    cells = ["EU", "NA", "AS", "NA"]
    graph = with_column(cells, sensitive="x")
    assert graph.group_names == ["AS", "EU", "NA"]
    assert notice(graph, "looks-missing").count == 2
    assert with_column(cells, sensitive="x", missing="NA").group_codes.tolist() == [1, -1, 0, -1]


@pytest.mark.parametrize(
    ("rule", "groups"),
    [
        ("x<25", ["under 25", "25 or over", "25 or over"]),
        ("x >= 25", ["under 25", "25 or over", "25 or over"]),
        ("X≤25", ["25 or under", "25 or under", "over 25"]),
        ("x>25", ["25 or under", "25 or under", "over 25"]),
    ],
)
def test_a_number_is_cut_at_a_threshold(with_column, rule, groups):
    graph = with_column(["24", "25", "26", ""], sensitive=rule)
    assert graph.groups[:3].tolist() == groups
    assert graph.group_codes[3] == -1
    assert "x" not in graph.attributes
    assert graph.targets["x"][:3].tolist() == [24, 25, 26]


def test_a_column_named_like_a_rule_is_that_column(with_column):
    assert with_column(["y", "n"], "age<25", sensitive="age<25").group_names == ["n", "y"]


def test_columns_are_crossed(with_column):
    graph = with_column(["2", "10", "10", ""], sensitive=["sex", "x"])
    assert graph.group_names == ["f × 2", "f × 10", "m × 10"]
    assert graph.group_codes.tolist() == [0, 2, 1, -1]
    assert list(graph.targets) == ["sex", "x"]


def test_kept_group_codes_are_a_category_and_a_kept_cut_is_a_number(with_column):
    for rule, values in {"x": ["1", "2", "3"], "x<2": [1, 2, 3]}.items():
        graph = with_column([1, 2, 3], sensitive=rule, keep_sensitive=True)
        assert graph.attributes["x"].tolist() == values


def test_the_sensitive_column_is_an_attribute_only_on_request(from_text):
    assert list(from_text().attributes) == ["age"]
    assert list(from_text(keep_sensitive=True).attributes) == ["sex", "age"]


@pytest.mark.parametrize(
    ("cells", "options", "classes", "codes"),
    [
        (["yes", "no", ""], {}, ["no", "yes"], [1, 0, -1]),
        (["denied", "granted", "granted"], {}, ["denied", "granted"], [0, 1, 1]),
        (["<=50K", ">50K", ">50K."], {"positive": ">50K"}, ["<=50K", ">50K"], [0, 1, 1]),
        (["yes", "no", "NA"], {"positive": "NO"}, ["yes", "no"], [0, 1, -1]),
        ([1, 0, -1], {}, ["0", "1"], [1, 0, -1]),
        ([1, 0, -1, "NA"], {}, ["0", "1"], [1, 0, -1, -1]),
        ([1, -1, 1], {}, ["-1", "1"], [1, 0, 1]),
        ([1, 0, -1], {"positive": 1, "unlabelled": ""}, ["not 1", "1"], [1, 0, 0]),
        ([1, 2, 9], {"unlabelled": 9}, ["1", "2"], [0, 1, -1]),
        (["1.0", "0.0"], {"positive": 1}, ["0", "1"], [1, 0]),
        (list("ABCD"), {"positive": ["a", "B"]}, ["not A or B", "A or B"], [1, 1, 0, 0]),
        ([3, 0, -1, 1], {"positive": ">=1"}, ["under 1", "1 or over"], [1, 0, -1, 1]),
        ([0.5, -1, 0, 1], {"positive": "<0.5"}, ["0.5 or over", "under 0.5"], [0, 1, 1, 0]),
    ],
)
def test_labels(with_column, cells, options, classes, codes):
    graph = with_column([str(cell) for cell in cells], label="x", **options)
    assert list(graph.labels.cat.categories) == classes
    assert graph.label_codes.tolist() == codes
    assert "x" not in graph.attributes


def test_either_reading_of_minus_one_is_stated(with_column, notice):
    assert "unlabelled" in notice(with_column([1, 0, -1], label="x"), "unlabelled-value").text
    assert "a class" in notice(with_column([1, -1], label="x"), "negative-class").text


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (list("abab"), {"sensitive": ()}, "Likely columns: 'sex'"),
        (list("aaaa"), {"sensitive": "x"}, "only the group 'a'"),
        (list("abab"), {"sensitive": "x<3"}, "cannot be read as numbers"),
        (list(range(300)), {"sensitive": "x"}, "limit is 250.*x<149.5"),
        (list("abca"), {"label": "x"}, "3 values.*--positive"),
        (list("aaaa"), {"label": "x"}, "nothing to predict"),
        ([1, 2], {"label": "x", "positive": ">5"}, "nothing to predict"),
        (["yes", "no"], {"label": "x", "positive": "yess"}, "Did you mean 'yes'"),
        (list("abab"), {"label": "sex"}, "both the sensitive column and the label"),
        (list("abab"), {"positive": "a"}, "--label"),
    ],
)
def test_roles_that_cannot_work_name_the_remedy(with_column, cells, options, message):
    with pytest.raises(FairGraphError, match=message):
        with_column(cells, **options)


def test_regrouping_is_loading_with_that_sensitive_column():
    graph = load("lending")
    rules = ["community", "age<30"]
    assert regroup(graph, rules).fingerprint == load("lending", sensitive=rules).fingerprint


def test_regrouping_can_read_a_masked_column_from_the_original():
    graph = load("lending")
    masked = replace(graph, attributes=graph.attributes.drop(columns="district"))
    regrouped = regroup(masked, "district", values_from=graph)
    assert regrouped.groups.equals(graph.attributes["district"])
    assert regrouped.attributes.equals(masked.attributes)
