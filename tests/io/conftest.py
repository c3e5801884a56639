from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from fairgraph_core.datasets.loading import load
from fairgraph_core.io.raw import Upload

PEOPLE = "id,sex,age\na,f,31\nb,m,45\nc,f,27\nd,m,60\n"
TIES = "source,target\na,b\nb,c\n"


@pytest.fixture
def from_text():
    """Loads a graph from the text of its two files, by default four people and two ties."""

    def loaded(nodes=PEOPLE, edges=TIES, sensitive="sex", **options):
        nodes, edges = (each.encode() if isinstance(each, str) else each for each in (nodes, edges))
        ties = None if edges is None else Upload("ties.txt", edges)
        return load(Upload("people.csv", nodes), ties, sensitive=sensitive, **options)

    return loaded


@pytest.fixture
def with_column(from_text):
    """Loads a graph whose nodes have these cells in the column `name`."""

    def loaded(cells, name="x", separator=",", **options):
        count = len(cells)
        table = pd.DataFrame(
            {
                "id": [f"n{place}" for place in range(count)],
                "sex": ["f", "m"] * (count // 2) + ["f"] * (count % 2),
                "age": np.arange(count) % 7 + 20,
                name: cells,
            }
        )
        return from_text(table.to_csv(index=False, sep=separator), "n0 n1\n", **options)

    return loaded


@pytest.fixture
def notice():
    """The only notice of a kind."""

    def found(graph, kind):
        (only,) = [each for each in graph.notices if each.kind == kind]
        return only

    return found


@pytest.fixture
def ties():
    """A graph's edges as a set of sorted pairs of ids."""
    return lambda graph: {tuple(sorted(pair)) for pair in graph.ids.to_numpy()[graph.edges]}


@pytest.fixture
def random_tables():
    """Seeded tables with every kind of column, and with one of four kinds of id."""

    def tables(seed, count=40):
        rng = np.random.default_rng(seed)
        numbers = rng.permutation(count * 3)[:count]
        ids = [
            [f"Zoë #{number}" for number in numbers],
            [str(number) for number in numbers],
            [str(10**17 + number) for number in numbers],
            [f"{number // 2:0{3 + number % 2}}" for number in numbers],
        ][seed % 4]
        nodes = pd.DataFrame(
            {
                "id": ids,
                "gender": rng.choice(["female", "male", "divers"], count),
                "approved": rng.choice(["yes", "no"], count),
                "income": rng.normal(9000, 20000, count).round(2),
                "age": rng.integers(18, 80, count),
                "town": rng.choice(["Köln", "New York", "St. Ives, Cornwall"], count),
                "owner": rng.choice(["yes", "no"], count),
                "joined": np.datetime_as_string(
                    np.datetime64("2020") + rng.integers(0, 900, count) * np.timedelta64(1, "D")
                ),
            }
        )
        for column in ("gender", "approved", "income", "town"):
            nodes.loc[rng.integers(count), column] = np.nan
        edges = pd.DataFrame(rng.choice(ids[:-1], (2 * count, 2)), columns=["source", "target"])
        roles = {"sensitive": "gender", "label": "approved"}
        return SimpleNamespace(nodes=nodes, edges=edges, roles=roles)

    return tables
