"""Training models again for a reviewer: on a new result, or with a masked attribute put back."""

from dataclasses import replace

import pandas as pd

from fairgraph_core._utils.progress import Progress
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.comparison import compare, extend
from fairgraph_core.evaluation.outcomes import outcomes
from fairgraph_core.evaluation.protocol import ORIGINAL, TrainingProtocol
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.variants import Backbones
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
    return compare(
        result.graph,
        variants,
        backbones=next(iter(_trainable(comparison)), "gcn"),
        protocol=_protocol(comparison),
        seed=result.seed if comparison is None else comparison.seed,
        device=device,
        progress=progress,
    )


def at_cut_off_of(comparison: Comparison, restored: Comparison) -> Comparison:
    """The restored models, saying yes by the same rule as those of the comparison."""
    if (restored.threshold, restored.share) == (comparison.threshold, comparison.share):
        return restored
    return replace(restored, threshold=comparison.threshold, share=comparison.share)


def trained_alike(restored: Comparison, comparison: Comparison | None) -> bool:
    if comparison is None:
        return True
    return (restored.protocol, restored.seed) == (_protocol(comparison), comparison.seed)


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
    comparison: Comparison,
    result: Result,
    backbones: Backbones | None,
    device: str,
    progress: Progress | None,
) -> Comparison | None:
    """The comparison for a new result. The original's and the baselines' scores are reused.

    A model that cannot be trained again is left out, and never replaced by another.
    """
    wanted = _trainable(comparison) if backbones is None else backbones
    if not wanted:
        return None
    stale = [name for name in comparison.fingerprints if name != ORIGINAL]
    again = extend(
        comparison.without(*stale), result.original, result,
        backbones=wanted, device=device, progress=progress,
    )  # fmt: skip
    trained = {backbone for variant, backbone in again.scores if variant == result.name}
    return replace(again, scores={k: each for k, each in again.scores.items() if k[1] in trained})


def _trainable(comparison: Comparison | None) -> list[str]:
    """A user's own model is not saved with its scores, so it cannot be trained again."""
    if comparison is None:
        return []
    return [name for name in comparison.backbones if name not in comparison.custom_backbones]


def _protocol(comparison: Comparison | None) -> TrainingProtocol:
    protocol = TrainingProtocol() if comparison is None else comparison.protocol
    return protocol.updated(original_sees_groups=False)
