"""What a search returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.policy import MISSED, UNCLEAR, Policy
from fairgraph_core.mitigation.result import Result
from fairgraph_core.wording import searches as words


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Search:
    """The change that was chosen for a policy, and its one check on the test nodes.

    Attributes:
        best: An ordinary result, also when the best is to change nothing.
        comparison: The check: the original and `best` on the test nodes, for each backbone.
        backbone: The one that the choice was made for.
        table: One row for each trial, as measured outside the test nodes: `name`, `settings`, the
            policy's `figure`, `auc`, the amount `changed`, and whether it `collapsed`, `meets` the
            limit, `has_margin` to spare and was `chosen`.
        grounds: Why `best` was chosen: "meets", "met already", "chance", "nearest" or
            "out of reach".
        cross_validated: Whether labels were so few that the trials were cross-validated.
        test_share: The share that the search set aside, or None if a split was given.
        checks: How often these test nodes have been used. A review that searches again adds one.
    """

    best: Result
    comparison: Comparison
    backbone: str
    table: pd.DataFrame
    grounds: str
    cross_validated: bool
    test_share: float | None
    checks: int = 1

    def __repr__(self) -> str:
        return f"<Search, {self.verdict}: {self.best.headline}>"

    @property
    def policy(self) -> Policy:
        assert self.comparison.policy is not None
        return self.comparison.policy

    @property
    def variant(self) -> str:
        """The name of `best` in `comparison`."""
        return self.comparison.variants[-1]

    @property
    def verdict(self) -> str:
        """ "met", "missed" or "unclear".

        It is the check's, except that an unclear check does not undo a clear miss on the many
        more nodes that the choice was made on.
        """
        checked = self.comparison.judgement(self.variant, self.backbone).verdict
        return MISSED if (checked, self.grounds) == (UNCLEAR, words.OUT_OF_REACH) else checked

    @property
    def headline(self) -> str:
        """The verdict, what was chosen, and its price."""
        return " ".join(self.findings)

    @property
    def findings(self) -> list[str]:
        """The sentences of `headline`, of which the first can stand alone."""
        return words.findings(
            self.comparison, self.variant, self.backbone, self.verdict, self.grounds, self.table,
            self.best.headline,
        )  # fmt: skip

    @property
    def gist(self) -> str:
        """What was chosen, what it did to the policy's figure, and its price."""
        return words.gist(self.comparison, self.variant, self.backbone)

    @property
    def notes(self) -> list[str]:
        """How the choice was made."""
        return words.notes(self.comparison, self.table, self.cross_validated, self.checks)

    def has_test_nodes_of(self, other: Search) -> bool:
        return np.array_equal(np.asarray(self.comparison.nodes), np.asarray(other.comparison.nodes))

    def to_parts(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """All but `best` and `comparison`, as a description fit for JSON and a table."""
        names = ("backbone", "grounds", "cross_validated", "test_share", "checks")
        return {name: getattr(self, name) for name in names}, self.table

    @classmethod
    def from_parts(
        cls, about: Mapping[str, Any], table: pd.DataFrame, best: Result, comparison: Comparison
    ) -> Search:
        return cls(best=best, comparison=comparison, table=table, **about)
