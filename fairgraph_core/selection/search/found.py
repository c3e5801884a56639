"""What a search returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.policy import DEBIASED, MISSED, UNCLEAR, Policy
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.fitted import Model
from fairgraph_core.wording import searches as words


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Search:
    """The model that was chosen for a policy, and its one check.

    Attributes:
        best: An ordinary result with the model's masks, repair and strength, for your own training.
        comparison: The check: the original and the model on the test nodes, and then other
            backbones trained on `best`.
        backbone: The one that the choice was made for.
        table: One row for each trial, as measured before the check: `name`, `settings`, the
            policy's `figure`, `auc`, the amount `changed`, and whether it `collapsed`, `meets` the
            limit, `has_margin` to spare and was `chosen`.
        grounds: Why `best` was chosen: "meets", "met already", "chance", "nearest" or
            "out of reach".
        options: One row for each `option` that is worth weighing, with the `limit` that it aims at,
            the policy's `figure`, the `gap`, how many `gained` and `lost` a yes, the groups that
            do so most (`gainers`, `losers`), `wrong_per_1000` decisions, the `auc`, the
            `other_measure` and its `other_figure`, and whether it `needs_group`. None for a run
            of format 2.
        cross_validated: Whether the trials were cross-validated, as only format 2's could be.
        test_share: The share that the search set aside, or None if a split was given.
        checks: How often these test nodes have been used. A review that searches again adds one.

    Examples:
        >>> import fairgraph_core as fg
        >>> graph = fg.social_graph(nodes=200, attribute_bias=1.0)
        >>> found = fg.search(graph, fg.Policy("sp", 0.9, "debiased"), "mlp")
        >>> found.verdict, found.best.headline
        ('met', 'Nothing was changed.')
    """

    best: Result
    comparison: Comparison
    backbone: str
    table: pd.DataFrame
    grounds: str
    options: pd.DataFrame | None = None
    cross_validated: bool = False
    test_share: float | None = None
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
    def model(self) -> Model | None:
        """The very model that was checked. A saved run lacks it if it was the user's own code."""
        return self.comparison.model(self.variant, self.backbone)

    @property
    def verdict(self) -> str:
        """ "met", "missed" or "unclear"."""
        checked = self.comparison.judgement(self.variant, self.backbone).verdict
        # A check of format 2 had the test nodes alone, and did not undo a clear miss on the rest.
        was_out_of_reach = self.comparison.population is None and self.grounds == words.OUT_OF_REACH
        return MISSED if checked == UNCLEAR and was_out_of_reach else checked

    def forecast(self, people: int = 3000) -> tuple[float, float]:
        """Where the policy's figure falls in nine of ten new batches of that many people."""
        if isinstance(people, bool) or not isinstance(people, int | np.integer) or people < 20:
            raise FairGraphError(f"'people' must be a whole number of 20 or more, not {people!r}.")
        if self.policy.serve == DEBIASED:
            raise FairGraphError(
                "This model was aimed at the people in this graph, and says nothing of new ones. "
                "Search again with serve='raw' or 'applied' for a forecast."
            )
        return self.comparison.evidence((self.variant, self.backbone)).forecast(people)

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
        return words.notes(self.comparison, self.checks)

    def has_test_nodes_of(self, other: Search) -> bool:
        return np.array_equal(np.asarray(self.comparison.nodes), np.asarray(other.comparison.nodes))

    def to_parts(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """All but `best`, `comparison` and `options`, as a description fit for JSON and a table."""
        names = ("backbone", "grounds", "cross_validated", "test_share", "checks")
        return {name: getattr(self, name) for name in names}, self.table

    @classmethod
    def from_parts(cls, about: Mapping[str, Any], table: pd.DataFrame, **others: Any) -> Search:
        return cls(table=table, **about, **others)
