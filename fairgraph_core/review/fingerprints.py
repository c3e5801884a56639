"""What of a comparison goes into a run's fingerprint. Changing it voids every sign-off."""

from dataclasses import asdict
from typing import Any

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.policy import DEBIASED
from fairgraph_core.review.hashing import sha256


def hashable_scores(comparison: Comparison | None) -> list[Any]:
    """What a comparison's figures follow from, in a form that can be hashed."""
    if comparison is None:
        return []
    first, *others = (
        [[*model, sha256(each.astype("<f8").tobytes())] for model, each in scores.items()]
        for scores in (comparison.scores, *comparison.also_served.values())
    )
    serves = [] if comparison.serves == (DEBIASED,) else [comparison.serves]
    policy = [] if comparison.policy is None else [asdict(comparison.policy)]
    rule = comparison.threshold, comparison.share
    return [first, *rule, *others, *serves, *policy, *_bounds(comparison)]


def _bounds(comparison: Comparison) -> list[str]:
    """What else a verdict rests on. Format 2 had no communities, and left its jackknife out."""
    arrays = []
    if comparison.communities is not None:
        arrays += [comparison.communities, *comparison.inflations.values()]
    if comparison.population is not None:
        arrays.append(comparison.population.to_table().to_numpy(float))
    return [sha256(each.astype("<f8").tobytes()) for each in arrays]
