import numpy as np
import pytest

import fairgraph_core as fg
from fairgraph_core.metrics.policy import Tally


def verdicts(policy, rates, sizes, draws=3000):
    rng = np.random.default_rng(0)
    sizes = np.array([sizes])
    return np.array(
        [policy.judge(Tally(rng.binomial(sizes, rates), sizes)).verdict for _ in range(draws)]
    )


@pytest.mark.parametrize(
    ("policy", "rates", "sizes"),
    [
        (fg.Policy("sp", 0.1), [0.5, 0.4], [900, 200]),
        (fg.Policy("sp", 0.1), [0.15, 0.05, 0.1], [400, 400, 400]),
        (fg.Policy("ratio", 0.8), [0.5, 0.4], [900, 300]),
    ],
)
def test_at_the_limit_either_verdict_is_given_at_most_one_time_in_twenty(policy, rates, sizes):
    found = verdicts(policy, rates, sizes)
    for verdict in ("met", "missed"):
        assert 0 < (found == verdict).mean() <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / len(found))


def test_an_unclear_verdict_says_how_many_people_would_settle_it():
    policy, tally = fg.Policy("sp", 0.05), Tally(np.array([[200, 192]]), np.array([[400, 400]]))
    judged = policy.judge(tally)
    assert judged.verdict == "unclear"
    for factor, verdict in ((0.9, "unclear"), (1.1, "met")):
        more = Tally(*(each * judged.times_more * factor for each in tally))
        assert policy.judge(more).verdict == verdict


def test_a_constant_model_meets_no_policy():
    graph = fg.social_graph(4000)
    found = fg.evaluate(graph, np.ones(4000), policy=fg.Policy("sp", 0.1))
    assert found.judgements.loc[0, "verdict"] == "missed"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"limit": 3}, "write 0.03 for 3%"),
        ({"measure": "ratio", "limit": 0.03}, "is a minimum"),
        ({"measure": "parity"}, "one of 'sp'"),
        ({"share": 0.3, "threshold": 0.4}, "not both"),
    ],
)
def test_a_policy_that_cannot_be_meant_is_refused(settings, message):
    with pytest.raises(fg.FairGraphError, match=message):
        fg.Policy(**settings)
