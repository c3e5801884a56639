"""Repairing attributes: move the groups together jointly, then snap to real values."""

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.threads import map_threads
from fairgraph_core.bias.equalise import equalise
from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph.encoding import Encoder, has_indicators, rare_levels
from fairgraph_core.mitigation.newcomers.joint_map import fit_joint_map
from fairgraph_core.mitigation.newcomers.values import (
    OldColumn,
    ValueMap,
    fit_marks,
    guides_by_attribute,
)


def repair(
    attributes: pd.DataFrame,
    groups: MeasuredGroups,
    strength: float,
    rounds: int,
    rng: np.random.Generator,
    progress: Progress | None,
) -> tuple[pd.DataFrame, ValueMap]:
    """The attributes with every group moved towards the pooled distribution, and that as a map."""
    together = [
        name
        for name, column in attributes.items()
        if not (has_indicators(column) and rare_levels(column).any())
    ]
    encoder, joint, guides = None, None, {}
    if rounds and len(together) > 1:
        encoder = Encoder.fit(attributes[together], for_training=False)
        channels = encoder.encode(attributes)
        joint, moved = fit_joint_map(channels.values, groups.members, rounds, rng, progress)
        guides = guides_by_attribute(encoder, channels.owners, moved)

    def snap(job: tuple[str, np.random.Generator]) -> pd.Series:
        name, own_rng = job
        return equalise(attributes[name], groups.members, own_rng, guides.get(name), strength)

    def mark(name: str) -> np.ndarray:
        column = OldColumn(attributes[name], repaired[name], groups.codes)
        return fit_marks(column, guides[name], len(groups.names))

    report(progress, 1.0, "Snapping to real values")
    jobs = zip(attributes, rng.spawn(attributes.shape[1]), strict=True)
    repaired = pd.concat(map_threads(snap, jobs), axis=1)
    marks = dict(zip(guides, map_threads(mark, guides), strict=True))
    return repaired, ValueMap(strength, encoder, joint, marks)
