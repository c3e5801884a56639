"""Each takeaway, against figures worked out here with dense matrices, SciPy and Fairlearn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_difference, equal_opportunity_difference
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import foldnorm, wasserstein_distance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import scale

import fairgraph_core as fg
from fairgraph_core.lesson import steps as lesson
from fairgraph_core.lesson import takeaways
from fairgraph_core.lesson.dials import Dials

FAIR = {"attribute_bias": 0, "structural_bias": 0}


def spread(graph, hops):
    degrees, values = graph.degrees, scale(graph.attributes)
    operator = graph.adjacency.toarray() / np.sqrt(np.outer(degrees, degrees).clip(1)) / 2
    operator += np.diag(np.where(degrees, 0.5, 1))
    for _ in range(hops):
        values = operator @ values
    return values


def trait_gap(values, women):
    return np.mean([wasserstein_distance(each[women], each[~women]) for each in values.T[:2]])


def scores(inputs, target):
    model = LogisticRegression(class_weight="balanced", tol=1e-10, max_iter=1000)
    return cross_val_predict(model, scale(inputs), target, cv=KFold(5), method="predict_proba")[
        :, 1
    ]


def gaps(graph, said_yes):
    return [
        difference(graph.label_codes, said_yes, sensitive_features=graph.group_codes)
        for difference in (demographic_parity_difference, equal_opportunity_difference)
    ]


@pytest.mark.parametrize(
    ("dials", "headline", "standing_out"),
    [
        ({}, "A biased network turns fair attributes", [True, True, False, True]),
        ({"hops": 8, "women": 0.1}, "A biased network turns fair", [True, True, False, True]),
        ({"hops": 0}, "Before any hop", [True, True, False, False]),
        ({"structural_bias": 0}, "Biased attributes stay biased", [True, True, False, False]),
        (FAIR, "At this hop, neither", [False] * 4),
    ],
)
def test_step_1(dials, headline, standing_out):
    dials, rng, found = Dials(**dials), np.random.default_rng(1), []
    takeaway = takeaways.of_spreading(*(lesson.spreading(each, dials.hops) for each in dials.cases))
    for case, sentence in zip(dials.cases, takeaway.evidence, strict=True):
        graph = case.graph()
        women = graph.group_codes == 0
        for values in (spread(graph, 0), spread(graph, dials.hops)):
            by_chance = max(trait_gap(values, rng.permutation(women)) for _ in range(60))
            found.append(trait_gap(values, women) > by_chance)
            assert f"{trait_gap(values, women):.2f} apart" in sentence
        assert sentence.endswith("chance explains." if found[-1] else "within chance.")
    assert found == standing_out
    assert takeaway.headline.startswith(headline)


def test_step_1_never_blames_a_fair_network_for_luck():
    a, b = (lesson.spreading(case, 2) for case in Dials(**FAIR).cases)
    lucky = replace(b, spread=replace(b.spread, above_chance=True))
    assert "in this draw" in takeaways.of_spreading(a, lucky).headline


@pytest.mark.parametrize(
    ("shift", "width", "headline"),
    [
        (1, 1, "Bias is the area"),
        (3, 0.3, "Bias is the area"),
        (0, 1, "Equal groups leave no area"),
        (0, 2, "Equal averages can hide a gap"),
        (0.3, 2, "The area between the curves sees more"),
    ],
)
def test_step_2(shift, width, headline):
    # Between normals, W₁ is the mean of |shift + (width − 1) Z|.
    slope = abs(width - 1)
    area = foldnorm.mean(shift / slope, scale=slope) if slope else shift
    takeaway = takeaways.of_bells(lesson.bells(shift, width))
    assert takeaway.headline.startswith(headline)
    assert takeaway.evidence[0].startswith(f"W₁ is {area:.2f}:")
    assert (area > shift + 0.005) == ("spreads differ" in takeaway.evidence[1])


@pytest.mark.parametrize(
    ("dials", "headline", "gap_left", "guessed"),
    [
        ({}, "Deleting the gender column does not", [True, True], [True, True]),
        ({"hops": 0}, "Deleting the gender column does not", [True, False], [True, False]),
        ({"lean": 0}, "Gender can still be guessed", [False, False], [True, True]),
        (FAIR, "Even fair data can stand out by luck", [True, True], [False, False]),
        (FAIR | {"seed": 1}, "Here nothing gives gender away", [False, False], [False, False]),
    ],
)
def test_step_3(dials, headline, gap_left, guessed):
    dials, found = Dials(**dials), []
    takeaway = takeaways.of_deletion(*(lesson.deletion(each, dials.hops) for each in dials.cases))
    for case, sentence in zip(dials.cases, takeaway.evidence, strict=True):
        graph = case.graph()
        values, men = spread(graph, dials.hops), graph.group_codes
        given, deleted = (
            gaps(graph, scores(inputs, graph.label_codes) >= 0.5)[0]
            for inputs in (np.column_stack([values, men]), values)
        )
        right = balanced_accuracy_score(men, scores(values, men) >= 0.5)
        # 1.96 standard errors of a coin toss, for two groups of 500.
        found.append((deleted > 0.062, right > 0.531))
        assert (
            f"{100 * given:.1f} points with the column to {100 * deleted:.1f} without" in sentence
        )
        assert (f"right {right:.0%}" if found[-1][1] else "no better than a coin") in sentence
        standing_out = "more than chance explains." if case.strength else "these data are fair."
        assert (standing_out if found[-1][0] else "within chance.") in sentence
    assert found == list(zip(gap_left, guessed, strict=True))
    assert takeaway.headline.startswith(headline)


def test_step_3_says_why_deleting_the_column_widens_the_gap():
    a, b = (lesson.deletion(case, 2) for case in Dials().cases)
    in_a, in_b = takeaways.of_deletion(a, b).evidence
    assert "rises" not in in_a
    assert in_b.endswith("used the column to give men back some of what the network took.")
    graph = b.case.graph()
    values, men, labels = spread(graph, 2), graph.group_codes == 1, graph.label_codes
    given, deleted = (scores(each, labels) for each in (np.column_stack([values, men]), values))
    assert deleted[men].mean() < given[men].mean() < given[~men].mean() < deleted[~men].mean()


@pytest.mark.parametrize("dials", [FAIR, FAIR | {"women": 0.1}, {"attribute_bias": 0, "hops": 0}])
def test_no_step_blames_fair_data_whatever_stands_out(dials):
    dials = Dials(**dials)

    def alarmed(step, *parts):
        return replace(step, **{at: replace(getattr(step, at), above_chance=True) for at in parts})

    for takeaway in (
        takeaways.of_spreading(
            *(alarmed(lesson.spreading(case, dials.hops), "own", "spread") for case in dials.cases)
        ),
        takeaways.of_deletion(
            *(
                alarmed(lesson.deletion(case, dials.hops), "deleted", "guessed")
                for case in dials.cases
            )
        ),
    ):
        assert takeaway.headline.endswith("Try another draw.")
        assert all("fluke" in each and "more than chance" not in each for each in takeaway.evidence)


@pytest.fixture(scope="module")
def cures():
    dials = Dials()
    return [lesson.cures(case, dials.method, dials.budget) for case in dials.cases]


def test_step_4_against_runs_of_the_library(cures):
    takeaway, budget = takeaways.of_cures(*cures), Dials().budget
    assert takeaway.headline == (
        "Each module cures its own kind of bias, and not the other. In B, some gap is left."
    )
    modules = ["attribute_module", "structure_module"]
    for step, sentence, own, other in zip(
        cures, takeaway.evidence, modules, modules[::-1], strict=True
    ):
        graph = step.case.graph()
        right, wrong = (
            fg.debias(graph, edge_budget=budget, **{off: False}) for off in (other, own)
        )
        assert right.after.verdict == "none" != wrong.after.verdict
        assert wrong.graph.fingerprint == graph.fingerprint
        assert f"{other.replace('_', ' ')} changes nothing" in sentence
        models = fg.compare(graph, right, backbones="gcn").scores.values()
        before, after = (gaps(graph, each >= 0.5)[0] for each in models)
        assert after < before / 2
        assert (
            f"finds no bias, and ΔSP goes from {100 * before:.1f} to {100 * after:.1f}" in sentence
        )


def test_step_4_without_a_budget_claims_no_cure(cures):
    unchanged = lesson.cures(Dials().cases[1], "transport", budget=0.0)
    assert unchanged.table["delta_sp"].nunique() == 1
    takeaway = takeaways.of_cures(cures[0], unchanged)
    assert takeaway.headline == "At these settings, no module alone cures graph B."
    assert "structure module changes nothing" in takeaway.evidence[1]


@pytest.mark.parametrize(
    ("in_a", "in_b", "words"),
    [
        ("0000", "0000", "nothing to cure"),
        ("1010", "0000", "cured by the attribute module"),
        ("0000", "1100", "cured by the structure module"),
        ("1110", "1111", "no module alone cures either graph"),
        ("1010", "1101", "narrows the gap in graph B, but is no cure"),
        ("1010", "1110", "narrows the gap in graph B, but is no cure"),
    ],
)
def test_step_4_follows_the_audits(cures, in_a, in_b, words):
    """The digits say where bias is found: untreated, after each module alone, and after both."""
    steps = [
        replace(step, table=step.table.assign(biased=[digit == "1" for digit in found]))
        for step, found in zip(cures, (in_a, in_b), strict=True)
    ]
    assert words in takeaways.of_cures(*steps).headline


def test_step_4_calls_nothing_a_cure_that_leaves_most_of_the_gap(cures):
    a, b = cures
    kept = replace(b, table=b.table.assign(delta_sp=[0.396, 0.396, 0.234, 0.228]))
    assert "is no cure" in takeaways.of_cures(a, kept).headline
    blamed = replace(a, table=a.table.assign(network_bias_flagged=True))
    assert "do not keep to one kind" in takeaways.of_cures(blamed, b).headline
    fair = [replace(each, case=replace(each.case, strength=0)) for each in cures]
    assert "by luck" in takeaways.of_cures(*fair).headline


@pytest.mark.parametrize(
    ("dials", "headline"),
    [
        ({}, "A's gap comes mostly from people's own attributes, and B's from neighbours."),
        ({"hops": 0}, "A's gap comes mostly from people's own attributes. B has no clear gap."),
        (FAIR, "A's gap is luck. B's gap is luck."),
    ],
)
def test_step_7(dials, headline):
    dials = Dials(**dials)
    found = [lesson.reasons(case, dials.hops) for case in dials.cases]
    takeaway = takeaways.of_reasons(*found)
    assert takeaway.headline == headline
    for step, sentence in zip(found, takeaway.evidence, strict=True):
        graph = step.case.graph()
        values = scale(spread(graph, dials.hops))
        model = LogisticRegression(class_weight="balanced", tol=1e-10, max_iter=1000)
        expected = gaps(graph, model.fit(values, graph.label_codes).predict(values))[0]
        assert step.why.gap == pytest.approx(expected, abs=0.0021)
        assert f"ΔSP is {100 * step.why.gap:.1f}" in sentence


@pytest.mark.parametrize(
    ("dials", "headline", "moves"),
    [
        ({}, "Closing one gap opens the other", (-1, 1)),
        ({"push": 0.1}, "Here the push narrows both gaps", (-1, -1)),
        ({"push": 0.2}, "Here the push narrows ΔSP, and leaves", (-1, 0)),
        ({"push": 0}, "With one threshold for everyone", (0, 0)),
        ({"yes": 1}, "A model that says yes to everyone looks fair", (0, 0)),
        ({"yes": 0}, "A model that says no to everyone looks fair", (0, 0)),
        ({"yes": 0.95}, "One answer for nearly everyone", (-1, 0)),
        ({"attribute_bias": 0, "push": 0.5}, "Here the push hardly narrows", (0, 0)),
    ],
)
def test_step_5(dials, headline, moves):
    dials = Dials(**dials)
    graph = dials.cases[0].graph()
    takeaway = takeaways.of_thresholds(lesson.thresholds(dials.cases[0], dials.yes, dials.push))
    score = pd.Series(scores(graph.attributes, graph.label_codes))
    level = score.rank(ascending=False) <= 1000 * dials.yes
    rates = level.groupby(graph.group_codes).transform("mean")
    places = (500 * ((1 - dials.push) * rates + dials.push * dials.yes)).round()
    pushed = score.groupby(graph.group_codes).rank(ascending=False) <= places
    before, after = (np.array(gaps(graph, each)) for each in (level, pushed))

    assert takeaway.headline.startswith(headline)
    assert tuple(np.sign(after - before) * (np.abs(after - before) >= 0.03)) == moves
    assert f"right only {graph.label_codes.mean():.0%}" in takeaway.evidence[0]
    assert f"{(level == graph.label_codes).mean():.0%} of the time" in takeaway.evidence[0]
    assert f"differ by {100 * gaps(graph, graph.label_codes)[0]:.1f}" in takeaway.evidence[1]
    assert f"{100 * after[0]:.1f} and ΔEO" in takeaway.evidence[1]
    assert takeaway.evidence[1].endswith(f" {100 * after[1]:.1f}.")


def test_step_5_says_when_a_gap_is_not_defined():
    case = Dials(attribute_bias=2, lean=2, women=0.9).cases[0]
    graph = case.graph()
    assert not graph.label_codes[graph.groups == "men"].any()
    takeaway = takeaways.of_thresholds(lesson.thresholds(case, 0.5, 1.0))
    assert "ΔEO is not defined" in takeaway.headline
    assert takeaway.evidence[1].endswith("ΔEO is not defined.")


extremes = st.fixed_dictionaries(
    {dial.name: st.sampled_from(dial.choices or [dial.low, dial.high]) for dial in Dials.describe()}
)


@settings(derandomize=True, deadline=None, max_examples=4)
@given(extremes)
def test_the_ends_of_the_dials_give_whole_sentences(values):
    dials = Dials(**values)
    found = [
        takeaways.of_spreading(*(lesson.spreading(case, dials.hops) for case in dials.cases)),
        takeaways.of_bells(lesson.bells(dials.shift, dials.spread)),
        takeaways.of_deletion(*(lesson.deletion(case, dials.hops) for case in dials.cases)),
        takeaways.of_thresholds(lesson.thresholds(dials.cases[0], dials.yes, dials.push)),
    ]
    for sentence in (each for one in found for each in (one.headline, *one.evidence)):
        assert sentence.endswith(".")
        assert "nan" not in sentence


@settings(derandomize=True, deadline=None)
@given(extremes)
def test_dials_survive_the_address(values):
    assert Dials.from_query(Dials(**values).to_query()) == (Dials(**values), [])


@pytest.mark.parametrize("text", ["", "nan", "inf", "-1", "9", "2.5", "1e400", "<b>"])
def test_a_bad_dial_is_put_back_and_never_echoed(text):
    dials, problems = Dials.from_query({"hops": text, "method": text, "push": "0.5", "other": text})
    assert dials == Dials(push=0.5)
    assert problems == [
        "The link's 'hops' is not a whole number from 0 to 8, so it is back at 2.",
        "The link's 'method' is not one of 'edits' and 'transport', so it is back at edits.",
    ]
