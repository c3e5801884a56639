"""How often "met" is wrong when people are independent: `python -m benchmarks.verdicts`.

The true figure is just outside the limit. Each cell is the worst of several limits and rates, with
the small group on either side, beside a group of 3,000.
"""

from itertools import product

import numpy as np
import pandas as pd

import fairgraph_core as fg
from fairgraph_core.metrics.decisions import Decisions
from fairgraph_core.metrics.people import People
from fairgraph_core.metrics.verdicts import judge

SIZES = (10, 30, 300, 3000)
_LARGE, _JUST_OUTSIDE = 3000, 0.002


def share_met(policy: fg.Policy, rates: np.ndarray, size: int, runs: int) -> float:
    """With labels, each set of people that the measure looks at has groups of these sizes."""
    rng, sets = np.random.default_rng(0), 1 + (policy.measure == "odds")
    groups = np.tile(np.repeat([0, 1], [size, _LARGE]), sets)
    labels = np.repeat([1, 0][:sets], size + _LARGE)
    people, chances = People(labels, groups, ("a", "b")), np.where(labels, rates[groups], 0.02)
    drawn = (Decisions(rng.random(len(groups)) < chances) for _ in range(runs))
    return float(np.mean([judge(policy, people, each, False).verdict == "met" for each in drawn]))


def cases(measure: str) -> list[tuple[fg.Policy, np.ndarray]]:
    limits, found = (0.8, 0.6) if measure == "ratio" else (0.03, 0.1, 0.3), []
    for limit, high in product(limits, (0.5, 0.95)):
        low = (high * limit if measure == "ratio" else high - limit) - _JUST_OUTSIDE
        found += [(fg.Policy(measure, limit), np.array(of)) for of in ([high, low], [low, high])]
    return found


def run(measures=("sp", "eo", "odds", "ratio"), sizes=SIZES, runs: int = 1000) -> pd.DataFrame:
    return pd.DataFrame(
        {
            size: {of: max(share_met(*case, size, runs) for case in cases(of)) for of in measures}
            for size in sizes
        }
    )


if __name__ == "__main__":
    print((100 * run()).round(1))
