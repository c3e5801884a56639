from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_difference
from sklearn.linear_model import LogisticRegression

import fairgraph_core as fg
from benchmarks import forecasts
from fairgraph_core.model.folds import set_aside

BRIEF = fg.TrainingProtocol(epochs=30, learning_rate=0.05, folds=3)
POLICY = fg.Policy("sp", 0.1, "raw")


def gap(graph, yes, among=slice(None)):
    yes = np.asarray(yes)[among]
    return demographic_parity_difference(yes, yes, sensitive_features=graph.group_codes[among])


@pytest.fixture(scope="module")
def graph():
    return fg.social_graph(3000, attribute_bias=1.0)


@pytest.fixture(scope="module")
def found(graph):
    return fg.search(graph, POLICY, protocol=BRIEF)


def test_the_model_gives_the_checked_figures(graph, found):
    test, decided = set_aside(graph, 0).test, found.model.predict()
    np.testing.assert_array_equal(found.comparison.nodes, np.flatnonzero(test))
    np.testing.assert_array_equal(
        decided["score"][test], found.comparison.scores[found.variant, "gcn"]
    )
    judged = found.comparison.judgement(found.variant, "gcn")
    assert judged.figure == pytest.approx(gap(graph, decided["decision"]))
    assert judged.held_out == pytest.approx(gap(graph, decided["decision"], test))
    assert found.verdict == "met" and f"{100 * judged.figure:.1f}" in found.headline
    assert found.comparison.backbones == ["gcn", "sage", "gin"] and not found.model.needs_group
    assert found.model.columns == list(found.best.graph.attributes)
    data = found.best.to_pyg()
    stock = found.model.to_pyg()(data.x, data.edge_index)
    np.testing.assert_allclose(stock, decided["score"], atol=1e-5)


def test_the_choice_is_the_most_accurate_and_goes_no_further_than_it_must(found):
    table = found.table
    (chosen,) = table[table["chosen"]].itertuples()
    assert chosen.has_margin and chosen.auc >= table[table["has_margin"]]["auc"].max() - 0.002
    assert {"No change", "Masking", "Sample weights"} <= set(table["name"])
    assert not table["name"].str.contains("EDITS|Transport").any()
    assert chosen.figure > POLICY.limit / 4


@pytest.mark.parametrize(
    "policy",
    [
        fg.Policy("sp", 0.02, "debiased"),
        fg.Policy("ratio", 0.9, "debiased", share=0.3),
        fg.Policy("ratio", 0.95, "debiased", favourable="no"),
    ],
    ids=["parity", "share", "adverse"],
)
def test_the_people_in_the_graph_are_counted(policy):
    graph = fg.load("lending").subgraph(np.arange(2400) % 2 == 0)
    found = fg.search(graph, policy, protocol=BRIEF)
    yes = found.model.predict()["decision"].to_numpy()
    rates = pd.Series(yes != bool(policy.favourable)).groupby(graph.group_codes).mean()
    counted = rates.min() / rates.max() if policy.is_ratio else np.ptp(rates)
    judged, options = found.comparison.judgement(found.variant, "gcn"), found.options
    assert judged.figure == pytest.approx(counted) and policy.excess(counted) <= 0
    assert (found.verdict, fg.Run.of_search(found).recommendation) == ("met", "use")
    assert "only for the people on file" in found.headline and "set aside" in found.headline
    assert options.loc[1, "gained"] == options.loc[1, "lost"] > 0
    assert policy.share in (None, yes.mean())
    with pytest.raises(fg.FairGraphError, match="says nothing of new"):
        found.forecast()


def test_the_options_are_priced_in_people(graph, found):
    options, test = found.options.set_index("option"), found.model.split.test
    assert options.index.tolist() == [
        *("Do nothing", "The chosen model", "A tighter limit", "A looser limit"),
        "Cut-offs by group",
    ]
    before, after = (
        found.comparison.model(each).predict()["decision"].to_numpy()
        for each in ("Original", found.variant)
    )
    chosen = options.loc["The chosen model"]
    assert (chosen.gained, chosen.lost) == ((after & ~before).sum(), (before & ~after).sum())
    assert (chosen.gainers, chosen.losers) == ("men", "women")
    assert chosen.wrong_per_1000 == pytest.approx(1000 * (after != graph.label_codes)[test].mean())
    assert options["gap"].iloc[[2, 1, 3, 0]].is_monotonic_increasing
    assert options["needs_group"].tolist() == [False] * 4 + [True]


def test_a_forecast_narrows_with_the_batch(found):
    (low, high), (_, smaller) = found.forecast(30_000), found.forecast(people=300)
    assert low < found.comparison.judgement(found.variant, "gcn").figure < high < smaller


@pytest.mark.parametrize(("nodes", "serve"), [(3000, "raw"), (300, "debiased"), (300, "applied")])
def test_the_test_nodes_labels_change_nothing_but_the_final_check(nodes, serve):
    graph = fg.social_graph(nodes, attribute_bias=1.0, structural_bias=0.5, label_lean=0.6)
    codes = np.where(set_aside(graph, 0).test, 1 - graph.label_codes, graph.label_codes)
    flipped = replace(graph, labels=pd.Series(pd.Categorical.from_codes(codes, ["no", "yes"])))
    protocol = BRIEF.updated(epochs=10)
    one, other = (
        fg.search(each, POLICY.updated(serve=serve), protocol=protocol) for each in (graph, flipped)
    )
    assert len(one.table) > 5
    pd.testing.assert_frame_equal(one.table, other.table)
    assert one.best.method == other.best.method
    np.testing.assert_array_equal(one.best.sample_weights, other.best.sample_weights)
    np.testing.assert_equal(dict(one.comparison.scores), dict(other.comparison.scores))
    np.testing.assert_allclose(one.comparison.table["auc"], 1 - other.comparison.table["auc"])


def test_a_graph_that_meets_its_policy_comes_back_unchanged():
    fair = fg.social_graph(3000)
    found = fg.search(fair, fg.Policy("sp", 0.12, "debiased"), protocol=BRIEF)
    assert (found.verdict, found.best.headline) == ("met", "Nothing was changed.")
    assert found.best.graph.fingerprint == fair.fingerprint and found.best.sample_weights is None


def test_what_is_out_of_reach_is_called_missed_with_the_nearest():
    """The label follows a column that hardly gives the group away, and that must be kept."""
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=12_000)
    merit = rng.normal(0.4 * group)
    nodes = pd.DataFrame(
        {"group": group, "merit": merit, "noise": rng.random(12_000), "y": merit > 0.2}
    )
    graph = fg.from_pandas(nodes, [(0, 1)], sensitive="group", label="y")
    found = fg.search(
        graph, fg.Policy("sp", 0.01, share=0.5), "mlp", keep=["merit"], protocol=BRIEF
    )
    assert found.verdict == "missed" and not found.table["meets"].any()
    assert "None of" in found.headline and not found.best.masked


def test_keeps_masks_three_groups_and_an_adverse_yes():
    graph, policy = fg.load("lending"), fg.Policy("ratio", 0.8, favourable="no")
    found = fg.search(graph, policy, keep=["district"], mask=["age"], protocol=BRIEF)
    assert "age" in found.best.masked and "district" not in found.best.masked
    ratios = found.comparison.judgements.query("backbone == 'gcn'")["figure"].tolist()
    assert ratios[0] < ratios[1] and len(found.best.method.tilt) == 2


def test_any_executor_gives_the_same_search(graph, found):
    with ThreadPoolExecutor(2) as executor:
        pd.testing.assert_frame_equal(
            fg.search(graph, POLICY, executor=executor, protocol=BRIEF).table, found.table
        )


@pytest.mark.slow
def test_so_does_dasks(graph, found):
    from distributed import Client

    with Client(n_workers=1, threads_per_worker=1, dashboard_address=None) as client:
        table = fg.search(graph, POLICY, executor=client.get_executor(), protocol=BRIEF).table
    pd.testing.assert_frame_equal(table, found.table)


def test_progress_rises_and_cancels_by_raising(graph):
    steps = []

    def until_half(step):
        steps.append(step.fraction)
        if step.fraction > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        fg.search(graph, POLICY, protocol=BRIEF, progress=until_half)
    assert len(steps) > 20 and np.diff(steps).min() > -1e-9


def test_a_run_of_a_search_is_saved_whole_and_searches_again_for_a_decision(found):
    run = fg.Run.of_search(found).sign("Kim")
    opened = fg.Run.open(run.to_bytes())
    assert (opened.status, opened.search.headline) == ("approved", found.headline)
    np.testing.assert_array_equal(opened.result.sample_weights, found.best.sample_weights)
    pd.testing.assert_frame_equal(opened.model.predict(), found.model.predict(), check_exact=True)
    pd.testing.assert_frame_equal(opened.search.options, found.options)
    assert opened.search.forecast() == found.forecast()
    again = opened.decide("skill 8", "mask").rerun()
    assert "skill 8" in again.result.masked and not again.pending
    assert "used for 2 checks" in " ".join(again.search.notes)


@pytest.mark.slow
def test_new_networks_fall_inside_the_forecast():
    table = forecasts.run(10, BRIEF)
    assert table["inside"].mean() >= 0.8 and forecasts.excess_width(table) < 1.5
    assert table["beyond_bound"].sum() <= 2  # At a rate of 5%, three happen one time in a hundred.


def five_groups():
    graph = fg.social_graph(1500, attribute_bias=0.5, label_lean=0.6)
    by_trait = graph.attributes["trait 1"].rename("band") + np.random.default_rng(0).normal(
        size=1500
    )
    return replace(graph, groups=pd.qcut(by_trait, 5, labels=list("abcde")), targets=pd.DataFrame())


def logistic(data):
    train = data.train_mask
    fitted = LogisticRegression().fit(data.x[train], data.y[train], data.sample_weights[train])
    return lambda people: fitted.predict_proba(people.x)


@pytest.mark.parametrize(
    ("make", "policy", "options"),
    [
        (five_groups, fg.Policy("sp", 0.05, "debiased"), {"fit": logistic}),
        (
            lambda: fg.social_graph(2000, attribute_bias=1.0, label_lean=0.6),
            fg.Policy("odds", 0.1, "raw"),
            {"backbone": "gat"},
        ),
        (lambda: fg.load("payments"), fg.Policy("ratio", 0.95, "applied", share=0.3), {}),
        (lambda: fg.load("payments"), fg.Policy("sp", 0.02, "debiased"), {"backbone": "sage"}),
    ],
    ids=["own training", "odds", "kinds for new people", "kinds"],
)
def test_any_model_on_any_graph_gives_its_checked_decisions(make, policy, options):
    graph = make()
    found = fg.search(graph, policy, protocol=BRIEF, **options)
    before, after = (
        found.comparison.judgement(of, found.backbone) for of in ("Original", found.variant)
    )
    assert policy.excess(after.figure) < policy.excess(before.figure)
    assert found.verdict == "met" or not after.counted
    run = fg.Run.open(fg.Run.of_search(found).sign("Kim").to_bytes())
    assert (run.status, run.verdict, run.model is None) == (
        "approved",
        found.verdict,
        "fit" in options,
    )

    tested = graph.ids[found.comparison.nodes]
    decided = (run.model or found.model).predict().reindex(tested).dropna()
    checked = pd.Series(found.comparison.scores[found.variant, found.backbone], tested)
    np.testing.assert_array_equal(decided["score"], checked[decided.index])
    again = fg.evaluate(graph, decided["decision"].astype(bool), policy=policy.updated(share=None))
    assert again.judgements["figure"].item() == pytest.approx(after.held_out)
