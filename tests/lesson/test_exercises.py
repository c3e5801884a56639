"""Each answer, against the product's own figures or an oracle's."""

import numpy as np
from fairlearn.metrics import demographic_parity_difference, equal_opportunity_difference
from markupsafe import escape
from scipy.stats import wasserstein_distance

from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.graph import adjacency_from_edges
from fairgraph_core.graph.propagation import Operator
from fairgraph_core.lesson import steps
from fairgraph_core.lesson.dials import STEPS, Dials
from fairgraph_core.lesson.exercises import EXERCISES, handout


def parity(qualified, found, others, mistaken):
    """ΔSP and ΔEO from the women's and the men's counts."""
    rows = [
        (group, truth, place < yes)
        for group in (0, 1)
        for truth, count, yes in (
            (1, qualified[group], found[group]),
            (0, others[group], mistaken[group]),
        )
        for place in range(count)
    ]
    groups, truths, answers = np.array(rows).T
    measures = demographic_parity_difference, equal_opportunity_difference
    return [round(100 * each(truths, answers, sensitive_features=groups)) for each in measures]


def test_the_answers_on_paper():
    hop = Operator.normalised(adjacency_from_edges([[1, 2]], 4), AuditSettings().alpha, False)
    women, men = (hop @ np.array([4, 0, 4, 0])).reshape(2, 2).mean(axis=1)
    assert f"now {women:g} and {men:g}" in EXERCISES[1].answer
    assert f"W₁ is {wasserstein_distance([1, 5, 9], [4, 5, 6]):g}." in EXERCISES[2].answer
    sp, eo = parity((50, 20), (45, 18), (50, 80), (15, 12))
    assert f"or {sp} points" in EXERCISES[5].answer
    assert f"ΔEO is {eo}." in EXERCISES[5].answer
    assert f"ΔSP is {parity((65, 35), (52, 28), (35, 65), (7, 13))[0]} " in EXERCISES[6].answer
    assert f"has {parity((65, 35), (65, 35), (35, 65), (0, 0))[0]} " in EXERCISES[6].answer


def test_the_answers_on_the_dials():
    dials = Dials(**EXERCISES[3].dials)
    kept = [steps.deletion(case, dials.hops).deleted.above_chance for case in dials.cases]
    assert kept == [True, False]

    dials = Dials(**EXERCISES[7].dials)
    a, b = (steps.reasons(case, dials.hops).why for case in dials.cases)
    assert not a.table["neighbours"].any()
    assert not b.table["neighbours"].any()
    assert b.gap < b.margin
    assert a.gap > steps.reasons(dials.cases[0], Dials().hops).why.gap


def test_the_handout_keeps_the_answers_off_the_first_page():
    questions, answers = handout().split("<h1>Answers</h1>")
    assert list(EXERCISES) == list(range(1, len(STEPS) + 1))
    for each in EXERCISES.values():
        assert escape(each.question) in questions
        assert escape(each.answer) in answers
        assert escape(each.answer) not in questions
