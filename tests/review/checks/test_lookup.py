import pytest

from fairgraph_core.errors import FairGraphError
from fairgraph_core.review.checks.lookup import look_up


def test_a_nodes_links_agree_with_networkx(run, proxy):
    result = run.result
    before, after = result.original.to_networkx(), result.graph.to_networkx()
    touched = [node for node in before if set(before[node]) != set(after[node])]
    assert touched
    for node in touched[:10]:
        changes = look_up(result, f" {node} ")
        expected = dict.fromkeys(set(after[node]) - set(before[node]), "added")
        expected |= dict.fromkeys(set(before[node]) - set(after[node]), "removed")
        assert dict(changes.links[["Link to", "Change"]].to_numpy()) == expected
        assert changes.values[["Attribute", "After"]].to_numpy().tolist() == [[proxy, "(masked)"]]


def test_only_altered_values_are_listed(repaired_run, proxy):
    result = repaired_run.result
    old, new = (graph.attributes.iloc[3].dropna() for graph in (result.original, result.graph))
    values = look_up(result, "=person-0003").values.set_index("Attribute")
    assert set(values.index) == set(old.index[old != new])
    assert list(map(float, values.loc[proxy])) == [old[proxy], new[proxy]]


def test_an_unknown_id_gets_an_example(run):
    with pytest.raises(FairGraphError, match="such as '=person-0000'"):
        look_up(run.result, "nobody")
