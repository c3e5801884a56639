"""Training models again for a reviewer: on a new result, or with a masked attribute put back."""

from dataclasses import replace
from typing import Any

import pandas as pd

from fairgraph_core._utils.progress import Progress
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.comparison import compare, extend
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.graph import CLASSES
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.backbones import Backbones
from fairgraph_core.model.protocol import ORIGINAL, TrainingProtocol
from fairgraph_core.selection.search.choosing import search
from fairgraph_core.selection.search.found import Search


def restored_name(attribute: str) -> str:
    """The variant in which a masked attribute is put back."""
    return f"'{attribute}' restored"


def restore_each(
    result: Result, comparison: Comparison | None, device: str, progress: Progress | None
) -> Comparison:
    """A comparison whose original is the debiased graph, with one variant per masked attribute."""
    if not result.masked:
        raise FairGraphError("No attribute was masked, so there is none to restore.")
    result.original.check_task("Putting attributes back", CLASSES)
    original, debiased = result.original.attributes, result.graph.attributes
    variants = {}
    for name in result.masked:
        attributes = pd.concat([debiased, original[name]], axis=1)
        order = original.columns[original.columns.isin(attributes.columns)]
        variants[restored_name(name)] = replace(result.graph, attributes=attributes[order])
    return compare(
        result.graph,
        variants,
        backbones=next(iter(comparison.built_in if comparison else ()), "gcn"),
        split=None if comparison is None else comparison.split or "folds",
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
    if not (comparison.trainable or backbones):
        return None
    stale = [name for name in comparison.fingerprints if name != ORIGINAL]
    again = extend(
        comparison.without(*stale), result.original, result,
        backbones=backbones, device=device, progress=progress,
    )  # fmt: skip
    trained = {backbone for variant, backbone in again.scores if variant == result.name}
    return again.keeping(lambda _, backbone: backbone in trained)


def search_again(
    earlier: Search, backbone: Backbones | None, given: dict[str, Any], progress: Progress | None
) -> Search:
    """The same search, with what is `given` in place of its decisions, on the same test nodes."""
    check, name = earlier.comparison, earlier.backbone
    if backbone is None and name not in check.trainable:
        raise FairGraphError(
            f"The search was for '{name}', a model of your own, whose code a saved run does not "
            "hold. Give it again as 'backbones'."
        )
    found = search(
        earlier.best.original, earlier.policy, backbone or {name: check.own_models.get(name, name)},
        protocol=check.protocol, progress=progress, **given,
    )  # fmt: skip
    return replace(found, test_share=earlier.test_share, checks=earlier.checks + 1)


def _protocol(comparison: Comparison | None) -> TrainingProtocol:
    protocol = TrainingProtocol() if comparison is None else comparison.protocol
    return protocol.updated(original_sees_groups=False)
