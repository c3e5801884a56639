"""Training models again for a reviewer: on a new result, or with a masked attribute put back."""

from dataclasses import replace

import pandas as pd

from fairgraph_core._utils.progress import Progress
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.comparison import compare, extend
from fairgraph_core.evaluation.outcomes import outcomes
from fairgraph_core.evaluation.protocol import ORIGINAL, TrainingProtocol
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.mitigation.result import Result
from fairgraph_core.wording.figures import movement


def restored_name(attribute: str) -> str:
    """The variant in which a masked attribute is put back."""
    return f"'{attribute}' restored"


def restore_each(
    result: Result, comparison: Comparison | None, device: str, progress: Progress | None
) -> Comparison:
    """A comparison whose original is the debiased graph, with one variant per masked attribute."""
    if not result.masked:
        raise FairGraphError("No attribute was masked, so there is none to restore.")
    original, debiased = result.original.attributes, result.graph.attributes
    variants = {}
    for name in result.masked:
        attributes = pd.concat([debiased, original[name]], axis=1)
        order = original.columns[original.columns.isin(attributes.columns)]
        variants[restored_name(name)] = replace(result.graph, attributes=attributes[order])
    protocol = TrainingProtocol() if comparison is None else comparison.protocol
    restored = compare(
        result.graph,
        variants,
        backbones=_built_in_backbones(comparison)[0],
        protocol=protocol.updated(original_sees_groups=False),
        seed=result.seed if comparison is None else comparison.seed,
        device=device,
        progress=progress,
    )
    if comparison is None:
        return restored
    return replace(restored, threshold=comparison.threshold, share=comparison.share)


def restoring_effects(result: Result, restored: Comparison) -> dict[str, str]:
    """For each masked attribute, what putting it back does, in words."""
    effects = {}
    for name in result.masked:
        (model,) = outcomes(restored, restored_name(name))
        effects[name] = (
            f"With '{name}' put back, the gap (ΔSP) of the {model.model} model "
            f"{movement(model.parity, ' points')}. Its accuracy (AUC) {movement(model.auc)}."
        ) + " The model gives nearly everyone the same answer." * model.collapsed
    return effects


def compare_again(
    comparison: Comparison, result: Result, device: str, progress: Progress | None
) -> Comparison:
    """The comparison for a new result. The original's and the baselines' scores are reused."""
    stale = [name for name in comparison.fingerprints if name != ORIGINAL]
    return extend(
        comparison.without(*stale),
        result.original,
        result,
        backbones=_built_in_backbones(comparison),
        device=device,
        progress=progress,
    )


def _built_in_backbones(comparison: Comparison | None) -> list[str]:
    """A user's own model is not saved with its scores, so it cannot be trained again."""
    if comparison is None:
        return ["gcn"]
    custom = comparison.custom_backbones
    return [name for name in comparison.backbones if name not in custom] or ["gcn"]
