"""What a comparison says about one result, backbone by backbone."""

from dataclasses import dataclass
from typing import Any

from fairgraph_core.evaluation.protocol import BACKBONES, ORIGINAL
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.evaluation.tables import BETTER, NOT_DEFINED, WITHIN_NOISE
from fairgraph_core.evaluation.wording import points

COLLAPSED = "collapsed"


@dataclass(frozen=True)
class Outcome:
    """One backbone before and after. The three changes are rows of `Comparison.changes`."""

    model: str
    parity: Any
    opportunity: Any
    auc: Any
    collapsed: bool
    gap_remains: bool

    @property
    def fairness(self) -> str:
        """What became of ΔSP. A model that decides nothing is never "better"."""
        return COLLAPSED if self.collapsed else self.parity.outcome


def outcomes(comparison: Comparison, variant: str) -> list[Outcome]:
    changes = comparison.changes[comparison.changes["variant"] == variant]
    by_key = {(row.backbone, row.metric): row for row in changes.itertuples()}
    return [
        Outcome(
            model=BACKBONES.get(row.backbone, row.backbone),
            parity=by_key[row.backbone, "delta_sp"],
            opportunity=by_key[row.backbone, "delta_eo"],
            auc=by_key[row.backbone, "auc"],
            collapsed=row.collapsed,
            gap_remains=row.delta_sp_low > 0,
        )
        for row in comparison.table[comparison.table["variant"] == variant].itertuples()
    ]


def narrowed_to(comparison: Comparison, variant: str) -> Comparison:
    """The comparison of the original with one variant."""
    others = [name for name in comparison.variants if name not in (ORIGINAL, variant)]
    return comparison.without(*others) if others else comparison


def movement(change: Any, unit: str = "") -> str:
    """A row of `Comparison.changes` as the end of a sentence, with how sure it is."""
    if change.outcome == NOT_DEFINED:
        return "is not defined"
    before, after = points(change.before), points(change.after) + unit
    if before + unit == after:
        return f"stayed at {after}"
    if change.outcome == WITHIN_NOISE:
        return f"went from {before} to {after}, which is within noise"
    verb = "fell" if change.change < 0 else "rose"
    return (
        f"{verb} from {before} to {after}{'' if change.outcome == BETTER else ', which is worse'}"
    )
