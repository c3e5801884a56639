"""The comparison as the report shows it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.changes import COLLAPSED
from fairgraph_core.metrics.measures import METRICS
from fairgraph_core.model.protocol import BACKBONES, ORIGINAL, model_name
from fairgraph_core.reporting import model_tables
from fairgraph_core.reporting.report.privacy import WITHHELD, hides_outcomes
from fairgraph_core.wording.figures import points
from fairgraph_core.wording.policies import SERVINGS

MOST_GROUPS = 6
_FURTHER = ("f1", "balanced_accuracy", "share_positive")


@dataclass(frozen=True)
class Mark:
    """A figure with its interval. `place` holds low, value and high, from 0 to 100 on its axis."""

    value: str
    interval: str = ""
    change: str = ""
    place: tuple[float, ...] = ()
    outcome: str = ""


@dataclass(frozen=True)
class Models:
    """`every_way` has all ways of serving, and `comparison` the leading one."""

    every_way: Comparison
    variant: str | None

    plotted = ("delta_sp", "delta_eo", "auc")

    @property
    def comparison(self) -> Comparison:
        return self.every_way.leading

    @property
    def whom(self) -> str:
        return SERVINGS[self.comparison.serve]

    def servings(self) -> pd.DataFrame:
        table = model_tables.by_serving(self.every_way, self.variant or ORIGINAL)
        return table[table["Figure"] != "ΔEO"] if self.hides_outcomes else table

    def leading_figures(self) -> pd.DataFrame:
        table = model_tables.leading_figures(self.every_way)
        return table.drop(columns=table.columns[-2]) if self.hides_outcomes else table

    @property
    def hides_outcomes(self) -> bool:
        return hides_outcomes(self.comparison)

    def by_backbone(self) -> Iterator[tuple[str, dict[str, list[Mark]]]]:
        """For each backbone and variant, a mark for each plotted metric."""
        for backbone, rows in self.comparison.table.groupby("backbone", sort=False):
            marks = {
                row["variant"]: [self._mark(row, metric) for metric in self.plotted]
                for _, row in rows.iterrows()
            }
            yield BACKBONES.get(backbone, backbone), marks

    def further_figures(self) -> pd.DataFrame:
        table = self.comparison.table
        columns = {METRICS[metric]: table[metric].map(points) for metric in _FURTHER}
        names = list(map(model_name, table["variant"], table["backbone"]))
        return pd.DataFrame({"Model": names} | columns)

    def rates(self) -> pd.DataFrame:
        """The share of the largest groups that gets a yes, before and after."""
        rates = self.comparison.rates
        largest = rates.drop_duplicates("group").nlargest(MOST_GROUPS, "nodes").sort_index()
        truly = [WITHHELD if self.hides_outcomes else points(each) for each in largest["base_rate"]]
        rows = [["Recorded outcome", *truly]]
        shown = rates[rates["variant"].isin([ORIGINAL, self.variant])]
        shown = shown[shown["group"].isin(largest["group"])]
        for backbone, of_backbone in shown.groupby("backbone", sort=False):
            for variant, groups in of_backbone.groupby("variant", sort=False):
                rows.append([model_name(variant, backbone), *map(points, groups["positive_rate"])])
        return pd.DataFrame(rows, columns=["Share with a yes", *largest["group"]])

    @cached_property
    def _changes(self) -> dict[tuple[str, str, str], Any]:
        rows = self.comparison.changes.itertuples()
        return {(row.variant, row.backbone, row.metric): row for row in rows}

    def _mark(self, row: pd.Series, metric: str) -> Mark:
        if metric == "delta_eo" and self.hides_outcomes:
            return Mark(WITHHELD)
        figures = row[[f"{metric}_low", metric, f"{metric}_high"]].to_numpy(dtype=float)
        if np.isnan(figures).any():
            return Mark(points(row[metric]))
        start, end = self._axis(metric)
        place = tuple((100 * (figures - start) / (end - start)).clip(0, 100).round(1))
        low, value, high = map(points, figures)
        change = self._changes.get((row["variant"], row["backbone"], metric))
        outcome = COLLAPSED if row["collapsed"] else change.outcome if change else ""
        moved = (
            f"{100 * change.change_low:+.1f} to {100 * change.change_high:+.1f}" if change else ""
        )
        interval, moved = (text.replace("-", "−") for text in (f"{low} to {high}", moved))
        return Mark(value, interval, moved, place, outcome)

    def _axis(self, metric: str) -> tuple[float, float]:
        """Gaps start at 0, and AUC at guessing."""
        if metric == "auc":
            return 0.5, 1.0
        gaps = self.comparison.table[["delta_sp_high", "delta_eo_high"]]
        widest = gaps.iloc[:, 0].max() if self.hides_outcomes else gaps.max(axis=None)
        return 0.0, max(float(widest), 0.01)
