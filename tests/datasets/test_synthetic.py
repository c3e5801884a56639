import numpy as np
import pytest

import fairgraph_core as fg
from fairgraph_core._utils.resources import DEMO_FOLDER
from fairgraph_core.datasets.demos import write_demos


def test_the_demo_files_are_what_the_generator_writes(tmp_path):
    write_demos(tmp_path)
    written = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert written == {path.name: path.read_bytes() for path in DEMO_FOLDER.iterdir()}


def test_biased_attributes_are_the_papers():
    graph = fg.social_graph(20_000, attribute_bias=1.0, group_share=0.25)
    means = graph.attributes.groupby(graph.groups)["trait 1"].mean()
    assert means.to_dict() == pytest.approx({"women": 1.5, "men": -1.5}, abs=0.05)
    assert graph.group_sizes == {"women": 5000, "men": 15_000}
    assert graph.degrees.mean() == pytest.approx(2, abs=0.05)


def test_biased_structure_links_the_top_women_closely():
    graph = fg.social_graph(20_000, structural_bias=1.0)
    high = graph.attributes[["trait 1", "trait 2"]].sum(axis=1) > 0
    degrees = {
        name: graph.degrees[high & (graph.groups == name)].mean() for name in ("women", "men")
    }
    assert degrees == pytest.approx({"women": 12.5, "men": 5}, abs=0.4)


@pytest.mark.parametrize(("lean", "low", "high"), [(0.0, 0.0, 0.03), (0.3, 0.35, 0.6)])
def test_the_label_follows_gender_only_if_it_leans_on_the_traits(lean, low, high):
    graph = fg.social_graph(20_000, attribute_bias=1.0, label_lean=lean)
    rates = [graph.label_codes[graph.group_codes == code].mean() for code in (0, 1)]
    assert low <= np.ptp(rates) <= high


def test_moving_the_network_dial_keeps_the_people():
    fair, biased = (fg.social_graph(structural_bias=bias, seed=3) for bias in (0, 1))
    assert fair.attributes.equals(biased.attributes)
    assert fair.edge_count < biased.edge_count
