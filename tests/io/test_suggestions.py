from statistics import median_low

import pytest

from fairgraph_core._utils.resources import DEMO_FOLDER
from fairgraph_core.datasets.loading import load, read_source
from fairgraph_core.graph.schema import Keys
from fairgraph_core.io.proposal import suggest_roles
from fairgraph_core.io.raw import Upload
from fairgraph_core.io.tables_to_graph import build_graph


@pytest.fixture(scope="module")
def lending():
    return read_source([DEMO_FOLDER / f"lending-{part}.csv" for part in ("edges", "nodes")])


def test_the_suggested_roles_build_the_graph(lending):
    suggestion = suggest_roles(lending)
    assert suggestion.schema.keys == Keys("applicant", "applicant", ("source", "target"))
    assert build_graph(lending, suggestion.options).fingerprint == load("lending").fingerprint


def test_columns_are_summarised_for_pickers(lending):
    columns = suggest_roles(lending).columns
    assert columns["community"].values == ("Coast", "Hill", "River")
    schema = suggest_roles(lending).schema
    assert schema.columns["applicant"].role == "id"
    income = load("lending").attributes["income"]
    assert (schema.columns["income"].type, columns["income"].values) == ("number", ())
    assert columns["income"].missing == income.isna().sum()
    assert columns["income"].spread == (income.min(), median_low(income.dropna()), income.max())


def test_choices_are_kept_and_only_the_rest_is_guessed(lending):
    chosen = lending.defaults.updated(sensitive="district", label="missed payments")
    options = suggest_roles(lending, chosen).options
    assert options == chosen.updated(positive=">=1")
    assert suggest_roles(lending, chosen.updated(label="")).options.positive == ()


def test_groups_are_recognised_by_their_values_and_a_lone_table_gets_neighbours():
    content = b"colour;q7;n\nred;M;1\nblue;F;2\nred;F;3\nblue;M;5\n"
    options = suggest_roles(read_source(Upload("t", content))).options
    assert options.changes() == {"sensitive": ("q7",), "neighbours": 10}


def test_edges_that_match_nothing_do_not_stop_the_suggestion():
    raw = read_source(Upload("n", b"id,sex,n\na,f,1\nb,m,2\nc,m,3"), Upload("e", b"from,to\nx,y"))
    suggestion = suggest_roles(raw)
    assert (suggestion.schema.keys.id, suggestion.options.sensitive) == ("", ("sex",))
