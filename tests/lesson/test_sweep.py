"""Every step's dials are swept, and each sentence is held against the figure drawn beside it."""

import re
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.stats import wasserstein_distance

from fairgraph_core.lesson import charts, steps, takeaways
from fairgraph_core.lesson.dials import Dials
from fairgraph_core.lesson.exercises import EXERCISES
from fairgraph_core.reporting.charts.style import BIASED


def stops(name, every=1):
    (dial,) = (each for each in Dials.describe() if each.name == name)
    step = dial.step or 1
    return [dial.kind(round(x, 2)) for x in np.arange(dial.low, dial.high + step / 2, step)][
        ::every
    ]


def swept(**every):
    """Each dial in turn, with the others at their defaults."""
    return [Dials(**{name: value}) for name, each in every.items() for value in stops(name, each)]


def numbers(text):
    return [float(each) for each in re.findall(r"(?<![\w₁])\d+(?:\.\d+)?", text)]


def bars(figure, column):
    axis = "x" if column == 1 else f"x{column}"
    return next(each for each in figure.data if each.type == "bar" and each.xaxis == axis)


def plotted_gap(figure, panel):
    def values(group, axis):
        dots = (each for each in figure.data if (each.xaxis, each.name) == (panel, group))
        return np.concatenate([each[axis] for each in dots])

    return np.mean([wasserstein_distance(values("women", at), values("men", at)) for at in "xy"])


def test_step_1():
    for dials in swept(hops=2, attribute_bias=10, structural_bias=5, women=8, seed=10):
        found = [steps.spreading(case, dials.hops) for case in dials.cases]
        takeaway = takeaways.of_spreading(*found)
        for step, sentence in zip(found, takeaway.evidence, strict=True):
            figure = charts.spreading(step, np.zeros((1000, 2)) + np.arange(1000)[:, None])
            own, spread = (plotted_gap(figure, panel) for panel in ("x", "x3"))
            said = numbers(sentence)
            assert [said[0], said[-1]] == pytest.approx([own, spread], abs=0.011)
        if "turns fair attributes" in takeaway.headline:
            assert re.search("within chance.*more than chance", takeaway.evidence[1])


def test_step_2():
    for shift in stops("shift"):
        said = [takeaways.of_bells(steps.bells(shift, spread)) for spread in stops("spread")]
        areas = [numbers(each.evidence[0])[0] for each in said]
        for each, area in zip(said, areas, strict=True):
            assert ("spreads differ" in each.evidence[1]) == (area > shift)
            if "Change the spread" in each.evidence[1]:
                assert max(areas) > shift
            if "no spread on the dial" in each.evidence[1]:
                assert max(areas) == shift
    assert "no spread on the dial" in said[0].evidence[1]


def test_step_3():
    for dials in swept(hops=4, attribute_bias=20, structural_bias=10, lean=20, women=8):
        found = [steps.deletion(case, dials.hops) for case in dials.cases]
        takeaway = takeaways.of_deletion(*found)
        for step, sentence in zip(found, takeaway.evidence, strict=True):
            guessed, gaps = (bars(charts.deletion(step), column) for column in (1, 2))
            assert numbers(sentence)[-2:] == pytest.approx(100 * gaps.x, abs=0.051)
            clear = gaps.x[1] > gaps.error_x.arrayminus[1]
            assert ("within chance." not in sentence) == clear
            is_fair = step.case.strength == 0 or (step.case.letter, dials.hops) == ("B", 0)
            assert ("more than chance explains." in sentence) == (clear and not is_fair)
            assert ("It rises" in sentence) == (clear and not is_fair and np.diff(gaps.x) >= 0.03)
            coin = guessed.x[1] - guessed.error_x.arrayminus[1] <= 0.5
            assert ("no better than a coin" in sentence) == coin
        if "does not delete the gap" in takeaway.headline:
            assert any("is right" in each and "more than" in each for each in takeaway.evidence)


cures = cache(steps.cures)


@pytest.mark.slow
@pytest.mark.parametrize(
    "moved",
    [{}, {"method": "transport"}, {"budget": 0.1}, {"budget": 0.2}, {"women": 0.9},
     {"attribute_bias": 0.1, "structural_bias": 0.3},
     {"women": 0.1, "lean": 2, "seed": 3}, {"attribute_bias": 0, "structural_bias": 0}],
)  # fmt: skip
def test_step_4(moved):
    dials = Dials(**moved)
    found = [cures(case, dials.method, dials.budget) for case in dials.cases]
    takeaway, red = takeaways.of_cures(*found), []
    for step, sentence in zip(found, takeaway.evidence, strict=True):
        own, edges, gaps = (bars(charts.cures(step), column) for column in (1, 2, 3))
        red.append(np.array([own.marker.color, edges.marker.color]) == BIASED)
        assert ("no bias to cure" in sentence) == (not red[-1][:, 0].any())
        for row, part in enumerate(sentence.split("The structure module"), start=1):
            if "ΔSP" in part:
                assert ("still finds" in part) == red[-1][:, row].any()
                assert f"from {gaps.text[0]} to {gaps.text[row]}" in part
        if "Each module cures" in takeaway.headline:
            assert not red[-1][:, 3].any()
            assert min(gaps.x[1:3]) <= gaps.x[0] / 2
            is_left = gaps.marker.color[3] == BIASED and not step.table["fair"].iloc[3]
            assert f"{step.case.letter}, some gap is left" in takeaway.headline or not is_left
        if f"narrows the gap in graph {step.case.letter}" in takeaway.headline:
            assert min(gaps.x[1:3]) < gaps.x[0]
        if f"no module alone cures graph {step.case.letter}" in takeaway.headline:
            assert min(gaps.x[1:3]) > gaps.x[0] - 0.03 or gaps.marker.color[0] != BIASED
    if "Each module cures its own kind" in takeaway.headline:
        # Untreated, then the attribute module, then the structure module.
        assert red[0][:, :3].tolist() == [[True, False, True], [False] * 3]
        assert red[1][:, :3].tolist() == [[False] * 3, [True, True, False]]
    assert moved or "Each module cures its own kind" in takeaway.headline


@pytest.mark.slow
def test_the_answer_to_exercise_4():
    dials = Dials(**EXERCISES[4].dials)
    table = cures(dials.cases[1], dials.method, dials.budget).table
    assert table["biased"].all()
    assert not table["masked"].any()


def test_step_5():
    for dials in swept(yes=2, push=2, attribute_bias=10, lean=10):
        step = steps.thresholds(dials.cases[0], dials.yes, dials.push)
        takeaway, curves = takeaways.of_thresholds(step), charts.thresholds(step).data
        pushed = {
            each.name[:3]: dict(zip(each.x, each.y, strict=True))
            for each in curves
            if each.xaxis == "x2"
        }
        moves = {name: curve[dials.push] - curve[0] for name, curve in pushed.items()}
        assert f"{pushed['ΔSP'][dials.push]:.1f} and ΔEO" in takeaway.evidence[1]
        if "opens the other" in takeaway.headline:
            assert moves["ΔSP"] < 0 < moves["ΔEO"]
        if "narrows both" in takeaway.headline:
            assert max(moves["ΔSP"], moves["ΔEO"]) < 0


def test_step_6():
    for rates, skill in product(stops("rates", 2), stops("skill", 7)):
        step = steps.tension(rates, skill)
        takeaway = takeaways.of_tension(step)
        women, men, level_women, level_men = (
            np.array(each.y) for each in charts.tension(step).data
        )
        assert (
            (women - men)[1]
            == pytest.approx(0)
            == pytest.approx((level_women - level_men)[0], abs=1e-6)
        )
        parity, opportunity = (numbers(each)[-1] for each in takeaway.evidence)
        assert parity == pytest.approx((women - men)[0], abs=0.051)
        assert opportunity == pytest.approx((level_men - level_women)[1], abs=0.051)
        assert ("cannot have both" in takeaway.headline) == (rates > 0 and skill > 0.5)


def test_step_7():
    for dials in [Dials(), Dials(hops=0), Dials(lean=0, women=0.9)]:
        found = [steps.reasons(case, dials.hops) for case in dials.cases]
        said = takeaways.of_reasons(*found).evidence
        for sentence, figure in zip(said, charts.reasons(found), strict=True):
            drawn = [each for each in figure.data if each.type == "bar"]
            lengths = {
                hover: x for each in drawn for hover, x in zip(each.hovertext, each.x, strict=True)
            }
            sums = [
                abs(sum(x for hover, x in lengths.items() if hover.startswith(kind)))
                for kind in ("Whole", "Own", "Neighbours", "Links")
            ]
            assert numbers(sentence) == pytest.approx(sums, abs=0.051)


def test_step_6_against_simulated_people():
    rng = np.random.default_rng(0)
    qualified = rng.random((2, 400_000)) < [[0.65], [0.35]]
    scores = rng.normal(1.8124 * qualified)  # An AUC of 0.9.
    found = [np.mean(s[q] > np.median(s)) for s, q in zip(scores, qualified, strict=True)]
    assert steps.tension(0.3, 0.9).gap("Parity", "found") == pytest.approx(np.ptp(found), abs=0.004)
