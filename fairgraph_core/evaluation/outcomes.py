"""What a comparison says about one result, backbone by backbone."""

from dataclasses import dataclass
from typing import Any

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.changes import COLLAPSED
from fairgraph_core.model.protocol import BACKBONES, ORIGINAL


@dataclass(frozen=True)
class Outcome:
    """One backbone before and after. The three changes are rows of `Comparison.changes`."""

    model: str
    parity: Any
    opportunity: Any
    auc: Any
    collapsed: bool

    @property
    def fairness(self) -> str:
        """What became of ΔSP. A model that decides nothing is never "better"."""
        return COLLAPSED if self.collapsed else self.parity.outcome


def outcomes(comparison: Comparison, variant: str) -> list[Outcome]:
    """Each backbone's outcome, under the comparison's leading way of serving."""
    comparison = comparison.leading
    changes = comparison.changes[comparison.changes["variant"] == variant]
    by_key = {(row.backbone, row.metric): row for row in changes.itertuples()}
    return [
        Outcome(
            model=BACKBONES.get(row.backbone, row.backbone),
            parity=by_key[row.backbone, "delta_sp"],
            opportunity=by_key[row.backbone, "delta_eo"],
            auc=by_key[row.backbone, "auc"],
            collapsed=row.collapsed,
        )
        for row in comparison.table[comparison.table["variant"] == variant].itertuples()
    ]


def narrowed_to(comparison: Comparison, variant: str) -> Comparison:
    """The comparison of the original with one variant."""
    others = [name for name in comparison.variants if name not in (ORIGINAL, variant)]
    return comparison.without(*others) if others else comparison
