import shutil

import numpy as np
import pytest

from fairgraph_core.datasets import recipes
from fairgraph_core.datasets.loading import load
from fairgraph_core.datasets.registry import DATASETS


@pytest.mark.parametrize(
    ("name", "nodes", "edges", "attributes", "labelled"),
    [
        ("german", 1000, 21_742, 26, 1000),
        ("recidivism", 18_876, 311_870, 17, 18_876),
        ("credit", 30_000, pytest.approx(1_636_000, abs=500), 12, 30_000),
        ("nba", 403, 10_621, 95, 313),
        ("ucsd34", 4132, 60_213, 5, 4132),
    ],
)
def test_benchmarks_have_the_published_counts(dataset, name, nodes, edges, attributes, labelled):
    graph = dataset(name)
    assert (graph.attributes.shape, graph.edge_count) == ((nodes, attributes), edges)
    assert graph.labels.count() == labelled
    assert graph.source == (name,)
    assert DATASETS[name].credit in graph.description
    assert not [notice for notice in graph.notices if notice.warning]


@pytest.mark.parametrize(
    ("path", "options", "counts"),
    [
        ("quakers", {"sensitive": "gender"}, (96, 162)),
        ("lazega/LazegaLawyers-advice.gml", {"sensitive": "gender", "label": "status"}, (71, 717)),
        ("german", {"sensitive": "Gender"}, (1000, 21_742)),
        ("nba", {"sensitive": "country", "label": "SALARY"}, (403, 10_621)),
        ("ucsd34/UCSD34.mat", {"sensitive": "gender"}, (14_948, 443_221)),
    ],
)
def test_real_files_load_without_a_recipe(data_folder, path, options, counts):
    graph = load(data_folder / path, **options)
    assert (graph.node_count, graph.edge_count) == counts


def test_the_pokec_recipe_loads_the_sample_and_says_that_it_is_not_the_whole(
    data_folder, tmp_path, monkeypatch
):
    shutil.copytree(data_folder / "pokec_sample", tmp_path / "pokec-z")
    monkeypatch.setenv("FAIRGRAPH_DATA", str(tmp_path))
    graph = load("pokec-z")
    assert (graph.node_count, graph.edge_count, graph.labels.count()) == (3219, 4030, 502)
    assert [each.count for each in graph.notices if each.kind == "altered"] == [2]


def test_given_roles_override_the_recipe(dataset):
    young = dataset("german", sensitive="Age<25")
    assert young.group_sizes == {"under 25": 149, "25 or over": 851}
    assert "Gender" in young.attributes
    assert young.source == ("german", "--sensitive", "Age<25")
    assert dataset("german", keep_sensitive=True).attributes.shape[1] == 27
    assert "PurposeOfLoan" in dataset("german", category="PurposeOfLoan").attributes
    assert dataset("ucsd34", positive=111).labels.cat.categories[1] == "111"


def test_another_label_or_none_keeps_the_old_one_out_of_the_attributes():
    relabelled, unlabelled = load("lending", label="owns home"), load("lending", label="")
    assert relabelled.labels.name == "owns home"
    assert unlabelled.labels is None
    assert "approved" not in {*relabelled.attributes, *unlabelled.attributes}


@pytest.mark.parametrize("name", [name for name in DATASETS if DATASETS[name].is_demo])
def test_demos_need_no_download_and_say_that_they_are_synthetic(name):
    assert DATASETS[name].on_disk
    assert load(name).description.startswith("Synthetic")


def test_similarity_edges_are_cached_and_a_bad_cache_only_costs_time(tmp_path, monkeypatch):
    def edges_and_whether_built():
        steps = []
        points = np.random.default_rng(0).random((30, 2))
        return recipes._cached_edges(points, 0.9, steps.append).tolist(), bool(steps)

    monkeypatch.setattr(recipes, "cache_folder", lambda: tmp_path)
    edges, _ = edges_and_whether_built()
    assert edges_and_whether_built() == (edges, False)
    (cached,) = tmp_path.rglob("*.npy")
    cached.write_bytes(cached.read_bytes()[:-9])
    assert edges_and_whether_built() == (edges, True)
    monkeypatch.setattr(recipes, "cache_folder", lambda: cached / "not a folder")
    assert edges_and_whether_built() == (edges, True)
