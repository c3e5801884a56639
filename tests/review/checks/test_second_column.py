from dataclasses import replace

import numpy as np
import pytest
from fairlearn.metrics import demographic_parity_difference

from fairgraph_core.errors import FairGraphError
from fairgraph_core.reporting.checks import second_column_effect
from fairgraph_core.run import Run


def test_a_model_that_turns_on_the_second_groups_is_caught(run, graph, scored):
    age, truth = graph.attributes["age"].to_numpy(), graph.label_codes
    harsh = truth * (age >= 40)
    checked = scored(run, truth, harsh).check_second_column("age<40")
    effect = second_column_effect(checked, checked.second_columns[0])
    known = ~np.isnan(age)
    gap = demographic_parity_difference(
        truth[known], harsh[known], sensitive_features=age[known] < 40
    )
    assert effect.worse
    assert "the GCN model's gap rose" in effect.headline
    assert f"to {100 * gap:.1f} points, which is worse" in effect.details[-1]


def test_values_moved_along_the_second_column_are_caught(repaired_run, graph):
    moved = graph.attributes.assign(**{"=1+1": graph.attributes["age"]})
    result = replace(repaired_run.result, graph=replace(graph, attributes=moved))
    checked = Run(graph, result).check_second_column("age<40")
    assert (
        "bias in the attributes"
        in second_column_effect(checked, checked.second_columns[0]).headline
    )


def test_masking_alone_is_no_worsening(run, graph):
    masked_only = replace(run.result.graph, adjacency=graph.adjacency)
    checked = Run(graph, replace(run.result, graph=masked_only)).check_second_column("job")
    (second,) = checked.check_second_column("job").second_columns
    assert second.before.attribute_bias == second.after.attribute_bias
    assert not second_column_effect(checked, second).worse


def test_people_are_grouped_by_their_original_values(repaired_run, graph, proxy):
    (second,) = repaired_run.check_second_column(f"{proxy}<1").second_columns
    assert (second.groups == "under 1").equals(graph.attributes[proxy] < 1)


@pytest.mark.parametrize(("column", "message"), [("team", "another column"), ("agee", "'age'")])
def test_an_unusable_column_is_named(run, column, message):
    with pytest.raises(FairGraphError, match=message):
        run.check_second_column(column)
