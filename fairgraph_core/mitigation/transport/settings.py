"""The settings of transport repair."""

from dataclasses import dataclass

from fairgraph_core._utils.settings import setting
from fairgraph_core.mitigation.contract import GraphMethod


@dataclass(frozen=True, kw_only=True)
class TransportSettings(GraphMethod):
    strength: float = setting(
        1.0, "Repair strength", "How far the groups' values move towards each other.",
        low=0, high=1, step=0.05, advanced=False,
    )  # fmt: skip
    guide: str = setting(
        "none", "Aim the rewiring",
        "Uses the training labels to rewire for parity (sp) or for equal opportunity (eo), "
        "whatever the audit says of the edges.",
        choices=("none", "sp", "eo"),
    )  # fmt: skip
    skip_unbiased: bool = setting(
        True, "Skip what is not biased",
        "Leave the attributes, or the edges, alone if the audit finds no bias in them.",
    )  # fmt: skip
    repair_rounds: int = setting(
        10, "Joint repair rounds",
        "Rounds that even out how attributes go together. At 0 each is repaired alone.",
        low=0, high=200,
    )  # fmt: skip
    directions: int = setting(
        16, "Random directions", "Random views in which rewiring compares the groups.",
        low=4, high=256,
    )  # fmt: skip

    @property
    def graph_reads_labels(self) -> bool:
        return self.guide != "none"
