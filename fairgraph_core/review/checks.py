"""Questions that a reviewer can put to a result: restoring an attribute, and a second column."""

from dataclasses import dataclass, replace

import pandas as pd

from fairgraph_core.bias.audit import Audit, audit
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.comparison import compare, extend
from fairgraph_core.evaluation.protocol import ORIGINAL, TrainingProtocol
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.graph import UNKNOWN, AttributedGraph
from fairgraph_core.mitigation.result import Result
from fairgraph_core.progress import Progress, portion


@dataclass(frozen=True, eq=False, kw_only=True)
class SecondColumn:
    """Both graphs audited again, with the nodes grouped by another sensitive column."""

    column: str
    groups: pd.Series
    before: Audit
    after: Audit

    def regrouped(self, comparison: Comparison, graph: AttributedGraph) -> Comparison:
        """The same models' scores, measured between these groups. Nothing is trained."""
        codes = self.groups.cat.codes.to_numpy(dtype="int32")[graph.label_codes != UNKNOWN]
        return replace(comparison, groups=codes, group_names=tuple(self.groups.cat.categories))


def second_column(result: Result, column: str, progress: Progress | None) -> SecondColumn:
    raise NotImplementedError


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
