"""The report's tables, as text, with whatever rests on too few people taken out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.settings import Settings
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.reporting import change_tables, model_tables
from fairgraph_core.reporting.report import privacy
from fairgraph_core.review.record import Record
from fairgraph_core.wording.effects import Effect

MOST_ROWS = 40


@dataclass(frozen=True)
class Tables:
    run: Record

    most_rows = MOST_ROWS

    @property
    def rounds_sizes(self) -> bool:
        """Whether exact sizes would give away, by subtraction, a count that is withheld."""
        graph = self.run.graph
        unknown = graph.node_count - sum(graph.group_sizes.values())
        return any(map(privacy.is_few, [unknown, *graph.group_sizes.values()]))

    @property
    def rounds_links(self) -> bool:
        counts = self.run.debiased.edge_changes_by_pair[["before", "added", "removed"]]
        return self.rounds_sizes or any(map(privacy.is_few, counts.to_numpy().ravel()))

    def groups(self) -> pd.DataFrame:
        sizes = self.run.graph.group_sizes
        if self.run.result is None:
            shown = {name: size for name, size in sizes.items() if not privacy.is_few(size)}
            counts = [privacy.count(size, rounded=self.rounds_sizes) for size in shown.values()]
            return pd.DataFrame({"Group": list(shown), "People": counts})
        measured = self.run.result.before.groups.set_index("group")
        rows, rounded = [], self.rounds_sizes
        for name, size in sizes.items():
            if not privacy.is_few(size):
                people = privacy.count(size, rounded=rounded)
                rows.append([name, people, *_links(measured, name)])
        columns = [
            "Group",
            "People",
            "Links per person",
            "Inside the group",
            "If links were random",
        ]
        return pd.DataFrame(rows, columns=columns)

    def attributes(self) -> list[Any]:
        """Every attribute's fate with its audit, the masked ones first."""
        result = self.run.debiased
        floors = result.before.attributes[["name", "attribute_floor", "attribute_flagged"]]
        table = result.attributes.merge(floors, on="name")
        after = result.after.attributes.set_index("name")["attribute_floor"]
        table["floor_after"] = table["name"].map(after)
        table["thin"] = table["name"].map(self.run.graph.attributes.count()).map(privacy.is_few)
        ordered = table.sort_values("fate", key=lambda fate: fate != "masked", kind="stable")
        return list(ordered.itertuples())

    def value_changes(self) -> pd.DataFrame:
        changes = self.run.debiased.value_changes
        left = (changes["nodes"] - changes["changed"]).map(privacy.is_few).astype(bool)
        shown = (changes["changed"] >= privacy.FEWEST) & ~left
        return change_tables.values_by_group(changes[shown])

    def links_by_pair(self) -> pd.DataFrame:
        pairs, small = self.run.debiased.edge_changes_by_pair, self._small_groups()
        pairs = pairs[~pairs["first"].isin(small) & ~pairs["second"].isin(small)]
        return change_tables.links_by_pair(pairs, partial(privacy.count, rounded=self.rounds_links))

    def links_by_group(self) -> pd.DataFrame:
        groups = self.run.debiased.edge_changes_by_group
        groups = groups[groups["nodes"] >= privacy.FEWEST]
        table = change_tables.links_by_group(groups, privacy.count)
        touched = groups["touched"]
        few = touched.map(privacy.is_few) | (groups["nodes"] - touched).map(privacy.is_few)
        table.loc[few, table.columns[1:]] = privacy.WITHHELD
        return table

    def settings(self) -> Iterator[tuple[str, list[tuple[str, str, bool]]]]:
        """For each part of the work, its settings' labels, values and whether they were changed."""
        if (result := self.run.result) is None:
            return
        yield result.name, [("Seed", str(result.seed), False), *_rows(result.method, result.chosen)]
        audit = result.before.settings
        weights = ", ".join(f"{weight:.3g}" for weight in audit.hop_weights)
        yield "Audit", [*_rows(audit, {}), ("Weights of the hops", weights, bool(audit.beta))]
        if comparison := self.run.checked or self.run.comparison:
            yield "Models", [("Seed", str(comparison.seed), False), *_rows(comparison.protocol, {})]

    def _small_groups(self) -> pd.Series:
        groups = self.run.debiased.edge_changes_by_group
        return groups["group"][groups["nodes"] < privacy.FEWEST]


@dataclass(frozen=True, eq=False)
class Models:
    run: Record
    comparison: Comparison
    effects: Sequence[Effect]
    screen: privacy.Screen

    def figures(self) -> pd.DataFrame:
        """A gap and a ratio together would give the groups' rates."""
        table, screen = model_tables.leading_figures(self.comparison), self.screen
        gap, other = table.columns[-3:-1]
        return table.drop(columns=[gap] * (screen.rates or screen.gap) + [other] * screen.outcomes)

    def groups(self) -> Iterator[tuple[str, pd.DataFrame]]:
        hidden = [*model_tables.ERRORS, model_tables.FOUND, "Mean error"] * self.screen.errors
        for name, table in model_tables.by_group_for(self.effects, self.screen.counts):
            if not self.screen.rates:
                yield name, table.drop(columns=hidden, errors="ignore")

    def alternatives(self) -> pd.DataFrame | None:
        found = self.run.search
        if found is None or len(found.table) < 2 or self.screen.gap or self.screen.rates:
            return None
        return model_tables.alternatives(found)


def _links(measured: pd.DataFrame, name: str) -> list[str]:
    if name not in measured.index:
        return ["too small to measure", "–", "–"]
    row = measured.loc[name]
    shares = (f"{row[share]:.0%}" for share in ("inside_share", "inside_share_by_chance"))
    return [f"{row['mean_degree']:.1f}", *shares]


def _rows(settings: Settings, chosen: dict[str, float]) -> Iterator[tuple[str, str, bool]]:
    for setting in settings.describe():
        value = getattr(settings, setting.name)
        text = ("on" if value else "off") if isinstance(value, bool) else str(value)
        if setting.name in chosen:
            text += f" ({', '.join(f'{each:.3g}' for each in np.ravel(chosen[setting.name]))})"
        symbol = f" ({setting.symbol})" if setting.symbol else ""
        yield setting.label + symbol, text, value != setting.default
