from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_difference
from scipy.stats import wasserstein_distance

import fairgraph_core as fg
from fairgraph_core.graph import adjacency_from_edges
from fairgraph_core.reporting import charts
from fairgraph_core.reporting.charts import style


def named(figure, name):
    return [trace for trace in figure.data if trace.name == name]


def rows(figure):
    return list(figure.layout.yaxis.ticktext)


def note(figure):
    return figure.layout.title.text.replace("<br>", " ")


def test_users_text_is_escaped_everywhere(awkward_figures):
    for name, figure in awkward_figures.items():
        text = str(figure.to_dict())
        assert not any(raw in text for raw in ("<a ", "</script", "%{x}$", "$1$")), name
    assert "&lt;a href" in str(awkward_figures["network"].to_dict())


def test_long_names_that_differ_at_the_end_stay_apart(awkward_figures):
    labels = rows(awkward_figures["attribute_ranking"])
    assert len(set(labels)) == 6
    assert {label[-4:] for label in labels if "…" in label} >= {"in 1", "nks)"}
    assert any(label.endswith("2 (blanks)") for label in labels)


def test_what_is_left_out_is_stated(awkward_figures, repaired):
    assert "6 of 15 groups" in note(awkward_figures["degree_distribution"])
    assert "12 largest groups of 14" in note(awkward_figures["group_mixing"])
    assert "3 most biased attributes of 9" in note(charts.attribute_ranking(repaired.before, top=3))
    assert "1,000 of 2,400 nodes" in note(charts.network(repaired.original))


def test_a_group_keeps_its_colour_in_every_figure(awkward, awkward_figures):
    colours, groups = {}, [style.short(name) for name in awkward.original.group_names]
    for figure in awkward_figures.values():
        for trace in figure.data:
            if figure.layout.legend.title.text and trace.name in groups:
                colours.setdefault(trace.name, set()).add(trace.marker.color or trace.line.color)
    assert len(colours) == 15
    assert all(len(used) == 1 for used in colours.values())


def test_the_network_tells_every_group_apart(awkward_figures):
    dots = [trace for trace in awkward_figures["network"].data if trace.showlegend]
    assert dots[-1].name == "(unknown)"
    assert len({(trace.marker.color, trace.marker.symbol) for trace in dots}) == 16
    assert sum(len(trace.x) for trace in dots) == 700


def test_bars_are_marked_as_the_audit_flags_them(repaired):
    figure, table = charts.attribute_ranking(repaired.before), repaired.before.attributes
    flagged = table[table["attribute_flagged"]].set_index("name")["attribute_bias"]
    drawn = pd.Series(named(figure, "Above noise")[0].x, rows(figure)).dropna()
    assert drawn.to_dict() == flagged.to_dict()


def test_the_shaded_area_is_the_distance_that_the_audit_gives(repaired):
    graph, audit, name = repaired.original, repaired.before, "years at bank"
    for hop in range(3):
        first, second = charts.cumulative_curves(graph, audit, name, hop).data[-2:]
        area = np.abs(first.y - second.y)[:-1] @ np.diff(first.x)
        assert area == pytest.approx(
            audit.attributes.set_index("name")[f"hop_{hop}"][name], rel=0.01
        )
    years = graph.attributes[name] / graph.attributes[name].std(ddof=0)
    expected = wasserstein_distance(years[graph.groups == "Hill"], years[graph.groups == "Coast"])
    assert named(
        charts.cumulative_curves(graph, audit, name), f"Area between = W₁ = {expected:.2f}"
    )


def test_levels_are_shown_as_each_group_s_shares_before_and_after(repaired):
    figure = charts.distributions_before_after(repaired, "district")
    levels = list(figure.layout.xaxis.ticktext)
    for bars, graph in zip(named(figure, "Hill"), (repaired.original, repaired.graph), strict=True):
        shares = pd.crosstab(graph.attributes["district"], graph.groups, normalize="columns")
        np.testing.assert_allclose(bars.y, shares["Hill"][levels])


def test_mixing_counts_links_from_both_ends(repaired):
    graph = repaired.original
    source, target = (graph.groups.to_numpy()[ends] for ends in graph.adjacency.nonzero())
    shares = pd.crosstab(source, target, normalize="index", margins=True)
    (bars,) = named(charts.group_mixing(graph, repaired.before), "River")
    np.testing.assert_allclose(bars.x, shares["River"])


def test_edge_bars_add_up_to_the_edges_changed(repaired):
    before, after = ({*map(tuple, each.edges)} for each in (repaired.original, repaired.graph))
    removed, added = charts.edge_changes(repaired).data
    assert (-sum(removed.x), sum(added.x)) == (len(before - after), len(after - before))


def test_value_bars_are_the_shares_changed(repaired):
    figure, hill = charts.value_changes(repaired), repaired.original.groups == "Hill"
    changed = repaired.original.attributes["district"] != repaired.graph.attributes["district"]
    share = named(figure, "Hill")[0].x[rows(figure).index("district")]
    assert share == pytest.approx(changed[hill].mean())


def test_masked_attributes_are_marked(repaired):
    result = fg.debias(repaired.original, "transport", mask=["age"], structure_module=False)
    weights = charts.attribute_weights(result)
    assert (rows(weights)[0], named(weights, "Masked")[0].text[0]) == ("age", "0.00 · masked")
    bias = charts.attribute_bias_before_after(result)
    assert named(bias, "After")[0].text[rows(bias).index("age")] == "masked"
    assert charts.edge_changes(result).layout.annotations[0].text == "No edge was added or removed."


def test_dots_are_fairlearn_s_gaps_in_points(compared):
    figure = charts.metric_intervals(compared)
    said_yes = compared.scores["EDITS", "sage"] >= 0.5
    gap = demographic_parity_difference(
        compared.labels, said_yes, sensitive_features=compared.groups
    )
    assert named(figure, "EDITS")[0].x[rows(figure).index("GraphSAGE")] == pytest.approx(100 * gap)
    truth = pd.Series(compared.labels).groupby(compared.groups).mean()
    assert named(figure, "ΔSP of a perfect model")[0].x[0] == pytest.approx(100 * np.ptp(truth))


def test_a_collapsed_model_is_hollow_and_explained(compared):
    figure = charts.metric_intervals(compared.at(0.0))
    assert named(figure, "Original")[0].marker.symbol == ("circle-open",) * 2
    assert "collapsed" in note(figure)


def test_gaps_that_are_not_defined_are_said_so(compared):
    alone = replace(compared, groups=np.zeros_like(compared.groups))
    assert "not defined" in note(charts.metric_intervals(alone))
    assert "No gap" in charts.utility_against_gap(alone).layout.annotations[0].text


def test_a_graph_without_edges_is_drawn():
    graph = replace(fg.social_graph(60), adjacency=adjacency_from_edges([], 60))
    dots = np.concatenate([trace.x for trace in charts.network(graph).data])
    assert len(dots) == len(set(dots)) == 60
    assert "No edges" in charts.group_mixing(graph, fg.audit(graph)).layout.annotations[0].text
    assert charts.degree_preview(graph.degrees).data[0].y.tolist() == [1.0]


def test_long_training_is_thinned_and_keeps_its_last_step():
    live = pd.DataFrame({"distance": np.arange(2000.0), "noise floor": 3.0})
    curve, floor = charts.training_curves(live).data
    assert len(curve.x) <= 400
    assert (curve.x[-1], curve.y[-1], floor.name) == (2000, 1999, style.CHANCE)
    assert not charts.training_curves(pd.DataFrame()).data


def test_a_clicked_trial_gives_its_row():
    table = pd.DataFrame(
        {"bias": [0.3, 0.4, 0.1], "changed": [0, 0.1, 0.2], "on_frontier": [True, False, True]},
    ).assign(recommended=[False, False, True], edges_changed=0.1, values_changed=0.0)
    (star,) = named(charts.frontier(table), "Recommended")
    assert (star.customdata[0][0], star.y[0]) == (2, 0.1)
    scored = table[table["on_frontier"]].assign(auc=[0.8, 0.7], delta_sp=[0.2, 0.05])
    (star,) = named(charts.frontier_scores(scored), "Recommended")
    assert (star.customdata[0][0], star.x[0], star.y[0]) == (2, 5, 70)


def test_the_ablation_names_modules_in_plain_words():
    table = pd.DataFrame({"variant": ["Original", "w/o-SD"] * 2, "backbone": [*"aabb"]}).assign(
        attribute_bias=0.2, structural_bias=0.1, auc=0.7, delta_sp=[0.1, 0.2, 0.3, 0.4]
    )
    figure = charts.ablation(table, "b")
    assert rows(figure) == ["Original", "Attribute module"]
    assert figure.data[2].text == ("30.0", "40.0")
