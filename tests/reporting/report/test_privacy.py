import pytest

from fairgraph_core.reporting.report.privacy import screened


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kept 1 node without edges.", "Kept fewer than 5 nodes without edges."),
        ("Found 4 missing values in 'x'.", "Found fewer than 5 missing values in 'x'."),
        ("It left 1 person alone.", "It left fewer than 5 people alone."),
        ("9 edges and 2 listed one way", "9 edges and fewer than 5 listed one way"),
        ("shops: 3 of 1,000 have no group", "shops: fewer than 5 of 1,000 have no group"),
        ("Degrees run from 1 to 88, with a median of 9.", "The median degree is 9."),
        ("Too small: 'Al', 'Bo' and 'Cy'.", "Too small: very small groups."),
    ],
)
def test_small_counts_and_small_groups_are_screened(text, expected):
    assert screened(text, ["Al", "Bo", "Cy"]) == expected


def test_other_numbers_are_left_alone():
    text = "In '2 rows', 3 of 9 attributes, 14 edges, 1,002 nodes, 0.3 links and 1 of the 2 models."
    assert screened(text) == text
