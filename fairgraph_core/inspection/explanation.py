"""What `explain` returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from fairgraph_core.wording import explanations as words

_TABLES = ("table", "subgroups")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation:
    """A model's gap in parts that add up: `table["total"].sum() + links == gap`.

    Figures are fractions, or in the label's units where that is a score.

    Attributes:
        table: By attribute, the largest first: its part as a person's `own`, its part through
            their `neighbours`, the `total`, and that total's 95% interval from `low` to `high`.
            A positive part widens the gap.
        subgroups: Where the gap is confirmed to be wider than among everyone, the widest first:
            `rule`, `people`, `gap` with `low` and `high`, and both groups with their rates. The
            rates are missing where they would count fewer than ten people's answers.
        groups: The worst-served group and the best-served one.
        rates: How often each of the two gets the `answer`, or its mean prediction.
        margin: Half the width of the gap's 95% interval, for independent people.
        links_margin: The same for `links`, with the random draws counted in.
        people: How many people of the two groups are counted.
        measure: The policy's, or "sp". A ratio's shortfall has the same shares as its gap.
        task: The graph's.
        answer: "yes" or "no", the class that differs most, or the name of the score.
        truth: The true class of those who are counted, for "eo" and "odds".
        pooled: On a wide graph, the attributes that share the table's last row.
        backbone: The model's name, or "" for a function.

    Examples:
        >>> import fairgraph_core as fg
        >>> graph = fg.social_graph(nodes=200, attribute_bias=1.0)
        >>> why = fg.explain(graph, lambda data: data.x[:, 0].sigmoid(), orders=4)
        >>> why.groups, why.table.index[0]
        (('men', 'women'), 'trait 1')
    """

    table: pd.DataFrame
    subgroups: pd.DataFrame
    groups: tuple[str, str]
    rates: tuple[float, float]
    margin: float
    links_margin: float
    people: int
    measure: str
    task: str
    answer: str
    truth: str | None
    pooled: tuple[str, ...]
    backbone: str

    def __repr__(self) -> str:
        return f"<Explanation: {self.headline}>"

    @property
    def gap(self) -> float:
        """Between the worst- and the best-served group, and so never negative."""
        return self.rates[1] - self.rates[0]

    @property
    def links(self) -> float:
        """What the links do alone: the gap that is left with every attribute permuted."""
        return self.gap - float(self.table["total"].sum())

    @property
    def named(self) -> pd.DataFrame:
        """The table without the row of the pooled attributes."""
        return self.table.iloc[:-1] if self.pooled else self.table

    @property
    def headline(self) -> str:
        """The gap and its main sources, in plain words."""
        return words.headline(self)

    def to_parts(self) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        """A description fit for JSON, and the tables."""
        about = {each.name: getattr(self, each.name) for each in fields(self)}
        tables = {name: about.pop(name) for name in _TABLES}
        return about, tables | {"table": self.table.reset_index()}

    @classmethod
    def from_parts(
        cls, about: Mapping[str, Any], table: pd.DataFrame, subgroups: pd.DataFrame
    ) -> Explanation:
        given: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in about.items()
        }
        return cls(table=table.set_index("attribute"), subgroups=subgroups, **given)
