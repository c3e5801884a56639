"""The outcome of a comparison: every model's scores, and the tables that follow from them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from numbers import Real
from typing import Any

import pandas as pd

from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.evaluation.protocol import ORIGINAL, TrainingProtocol
from fairgraph_core.metrics.scoreboard import Scoreboard
from fairgraph_core.wording import comparisons as wording

_SAVED_LISTS = ("group_names", "class_names", "custom_backbones", "remarks")
_SAVED_VALUES = ("label_name", "fingerprints", "seed", "threshold", "share")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Scoreboard):
    """Out-of-sample scores of each backbone on each variant of a graph, and what they show.

    Every figure is a fraction from 0 to 1, and `_low` and `_high` columns hold its 95% bootstrap
    interval. A figure that is not defined is missing, and `why_undefined` gives the reason.

    Attributes:
        scores: For each (variant, backbone), every labelled node's predicted probability.
        labels: Each labelled node's class: 1 for positive and 0 for negative.
        groups: Each labelled node's place in `group_names`, or −1.
        class_names: The negative and the positive class.
        fingerprints: For each variant that is a graph, and not a baseline, its fingerprint.
        custom_backbones: The backbones that came from the user's own functions.
        remarks: What training added or skipped.
        threshold: The score from which a node is predicted positive, unless `share` is set.
        share: The share of nodes that each model predicts positive, by a threshold of its own.
    """

    fingerprints: Mapping[str, str] = field(default_factory=dict)
    custom_backbones: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    protocol: TrainingProtocol = field(default_factory=TrainingProtocol)

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.variants)} on {', '.join(self.backbones)}>"

    @property
    def headlines(self) -> dict[tuple[str, str], str]:
        """For each (variant, backbone), its finding in plain words."""
        return wording.headlines(self)

    @property
    def warnings(self) -> list[str]:
        """Collapsed models, ΔEO rising as ΔSP falls, and figures that are not defined."""
        return wording.warnings(self)

    @property
    def notes(self) -> list[str]:
        """What a reader needs in order to judge the figures."""
        return [*wording.notes(self), *self.remarks]

    def at(self, threshold: float | None = None, *, share: float | None = None) -> Comparison:
        """The same models at another threshold, or each saying yes to the same share of nodes.

        Nodes with equal scores get the same answer, so ties can make the share larger.
        """
        if (threshold is None) == (share is None):
            raise FairGraphError("Give either a threshold or a share to predict positive.")
        name, value = ("threshold", threshold) if share is None else ("share", share)
        if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise FairGraphError(f"'{name}' must be a number from 0 to 1, not {value!r}.")
        if share is None:
            return replace(self, threshold=float(value), share=None)
        return replace(self, share=float(value))

    def without(self, *variants: str) -> Comparison:
        """The comparison with some variants left out."""
        for variant in variants:
            if variant == ORIGINAL:
                raise FairGraphError("Every variant is set against the original, so it must stay.")
            if variant not in self.variants:
                raise unknown_name("variant", variant, self.variants)
        return replace(
            self,
            scores={key: each for key, each in self.scores.items() if key[0] not in variants},
            fingerprints={
                name: each for name, each in self.fingerprints.items() if name not in variants
            },
        )

    def to_parts(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """Everything, as a description fit for JSON and a table fit for Parquet."""
        description = {
            "models": [list(key) for key in self.scores],
            "protocol": asdict(self.protocol),
            **{name: list(getattr(self, name)) for name in _SAVED_LISTS},
            **{name: getattr(self, name) for name in _SAVED_VALUES},
        }
        scores = {f"score_{place}": each for place, each in enumerate(self.scores.values())}
        return description, pd.DataFrame({"label": self.labels, "group": self.groups, **scores})

    @classmethod
    def from_parts(cls, description: Mapping[str, Any], table: pd.DataFrame) -> Comparison:
        """Rebuild what `to_parts` gave, with no training."""
        saved = {name: description[name] for name in _SAVED_VALUES}
        saved |= {name: tuple(description[name]) for name in _SAVED_LISTS}
        return cls(
            scores={
                (variant, backbone): table[f"score_{place}"].to_numpy()
                for place, (variant, backbone) in enumerate(description["models"])
            },
            labels=table["label"].to_numpy(),
            groups=table["group"].to_numpy(),
            protocol=TrainingProtocol().updated(**description["protocol"]),
            **saved,
        )
