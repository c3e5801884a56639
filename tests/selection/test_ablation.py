import pytest

import fairgraph_core as fg
from fairgraph_core.mitigation.methods import GRAPH_METHODS


@pytest.mark.parametrize("method", GRAPH_METHODS)
@pytest.mark.parametrize(
    ("dial", "cure", "no_cure"),
    [("attribute_bias", "w/o-SD", "w/o-AD"), ("structural_bias", "w/o-AD", "w/o-SD")],
)
def test_each_module_at_least_halves_the_gap_from_its_own_bias(method, dial, cure, no_cure):
    result = fg.debias(fg.social_graph(**{dial: 1.0}), method, edge_budget=0.6)
    table = fg.ablate(result).table.set_index("variant")
    gaps = table["delta_sp"]
    assert gaps[cure] <= gaps["Original"] / 2 < gaps[no_cure]
    assert table["structural_bias"]["full"] == result.after.structural_bias


def test_an_earlier_comparison_lends_its_folds():
    graph = fg.social_graph(300, attribute_bias=1.0)
    result = fg.debias(graph)
    comparison = fg.compare(graph, result, backbones=["gcn", "mlp"], seed=5)
    table = fg.ablate(result, comparison=comparison).table.set_index("variant")
    expected = comparison.table.query("backbone == 'gcn'")["auc"].tolist()
    assert table["auc"][["Original", "full"]].tolist() == expected
