"""Holding a model's decisions for new people against its policy, batch by batch."""

from __future__ import annotations

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import UNKNOWN, AttributedGraph, Notice, adjacency_from_edges
from fairgraph_core.io import Newcomers, as_text, names
from fairgraph_core.io.columns import dates
from fairgraph_core.metrics.decisions import Decisions, is_collapsed
from fairgraph_core.metrics.evidence import Evidence
from fairgraph_core.metrics.measures import auc
from fairgraph_core.metrics.people import People
from fairgraph_core.metrics.policy import Policy
from fairgraph_core.metrics.verdicts import COLLAPSED
from fairgraph_core.mitigation.newcomers.drift import LINKS, drifted_columns, links_drifted
from fairgraph_core.wording import monitoring as words

ALL = "all"
MOST_BATCHES = 120
_MONTHS = {
    name.casefold(): number
    for spellings in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(spellings)
    if name
}


@dataclass(frozen=True, eq=False, repr=False)
class Monitoring:
    """How a model's decisions for new people stand against its policy.

    Attributes:
        table: One row for each `batch` in order, and then "all". It has the number of `people`,
            the policy's `figure` with its bounds `low` and `high`, the `verdict` and any `cause`,
            the groups served `worst` and `best`, and the columns or "links" that have `drifted`.
            `delta_sp` needs no labels, and `accuracy` and `auc` are for the `labelled` people.
        decisions: As `predict` gives them, with each person's `batch`.
        notices: What was filled in or left out in reading.
    """

    policy: Policy
    table: pd.DataFrame
    decisions: pd.DataFrame
    notices: tuple[Notice, ...]

    def __repr__(self) -> str:
        return f"<Monitoring: {self.headline}>"

    @property
    def verdict(self) -> str:
        """That for all the batches together."""
        return self.table["verdict"].iloc[-1]

    @property
    def headline(self) -> str:
        return words.headline(self.policy, self.table)


def monitor(
    graph: AttributedGraph,
    columns: list[str],
    decide: Callable[[Newcomers], pd.DataFrame],
    new: Newcomers,
    own: int,
    by: str | None,
    policy: Policy,
) -> Monitoring:
    """The last `own` of the `new` people are monitored. Any before them came earlier."""
    labels, turns, link_turns = _batches(graph, new, own, by)
    adverse, parts, drifts = policy.yes_is_adverse(tuple(graph.class_names)), [], []
    all_links = adjacency_from_edges(new.edges, graph.node_count + len(new.ids))
    for turn in range(len(labels)):
        so_far = _among(new, graph.node_count, turns <= turn, link_turns <= turn)
        decided = decide(so_far)
        parts.append(decided[decided.index.isin(new.ids[turns == turn])].assign(batch=labels[turn]))
        rows, then = (each.ids.get_indexer(parts[-1].index) for each in (new, so_far))
        links = adjacency_from_edges(so_far.edges, graph.node_count + len(so_far.ids))
        # Links to people who are still to come are missing, which is no drift.
        moved = links_drifted(graph, links, so_far.groups, then) and links_drifted(
            graph, all_links, new.groups, rows
        )
        found = drifted_columns(graph, new.attributes[columns].iloc[rows], new.groups.iloc[rows])
        drifts.append(found + [LINKS] * moved)
    everyone = pd.concat(parts)
    everyone = everyone.loc[new.ids[new.ids.isin(everyone.index)]]
    anywhere = list(dict.fromkeys(name for each in drifts for name in each))
    batches = [*zip(labels, parts, drifts, strict=True)] * (by is not None)
    table = pd.DataFrame(
        {
            "batch": label,
            **_measured(graph, new, part, policy, adverse),
            "drifted": ", ".join(moved),
        }
        for label, part, moved in [*batches, (ALL, everyone, anywhere)]
    )
    first = ["batch", "people", "figure", "low", "high", "verdict", "drifted"]
    return Monitoring(policy, table[[*first, *table.columns.drop(first)]], everyone, new.notices)


def _measured(
    graph: AttributedGraph, new: Newcomers, decided: pd.DataFrame, policy: Policy, adverse: bool
) -> dict[str, Any]:
    rows, yes = new.ids.get_indexer(decided.index), decided["decision"].to_numpy()
    assert new.labels is not None
    labels, groups = (each.cat.codes.to_numpy(np.int64)[rows] for each in (new.labels, new.groups))
    people = People(labels, groups, tuple(graph.group_names))
    evidence = Evidence(policy, adverse, people, Decisions(yes), counted=not policy.needs_labels)
    known = graph.label_codes[graph.label_codes != UNKNOWN]
    collapsed = len(yes) > 0 and is_collapsed(yes.mean(), policy.share or known.mean())
    judged = evidence.judged(COLLAPSED * collapsed)._asdict()
    shown = ("figure", "low", "high", "verdict", "cause", "worst", "best")
    return {
        "people": len(rows),
        **{name: judged[name] for name in shown},
        "unmeasured": ", ".join(judged["unmeasured"]),
        "delta_sp": replace(evidence, policy=Policy(), counted=True).figure,
        "labelled": int((labels != UNKNOWN).sum()),
        "accuracy": people.accuracy(yes),
        "auc": auc(decided["score"].to_numpy(), labels),
    }


def _batches(
    graph: AttributedGraph, new: Newcomers, own: int, by: str | None
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The batches' names in order, and each person's and each link's place among them."""
    earlier, link_turns = np.full(len(new.ids) - own, -1), np.full(len(new.edges), -1)
    if by is None:
        return [ALL], np.append(earlier, np.zeros(own, dtype=int)), link_turns
    table = pd.concat(
        [new.others, new.attributes.drop(columns=new.others, errors="ignore")], axis=1
    )
    cells = table[names.find_column(by, table)].iloc[len(earlier) :]
    written = as_text(cells)
    if written.hasnans:
        raise FairGraphError(
            f"'{by}' is blank for {counted(written.isna().sum(), 'row')}. Give everyone a batch."
        )
    if written.nunique() > MOST_BATCHES:
        raise FairGraphError(
            f"'{by}' has {written.nunique():,} values, and at most {MOST_BATCHES} batches are "
            "monitored. Name a column with fewer, such as the month."
        )
    labels = _in_order(written.drop_duplicates(), cells)
    if column := names.match_column(by, new.cells):
        link_turns = pd.Index(labels).get_indexer(as_text(new.cells[column]))
    return labels, np.append(earlier, pd.Index(labels).get_indexer(written)), link_turns


def _in_order(labels: pd.Series, cells: pd.Series) -> list[str]:
    """By number, date, month's name or the numbers in a name, and otherwise as they first come."""
    numbered = labels.str.replace(r"\d+", "0", regex=True)
    months = labels.str.casefold().map(_MONTHS)
    order = dates.find_order(labels) if labels.str.fullmatch(r"\d+\D\d+\D\d+.*").all() else None
    keys: Any = range(len(labels))
    if cells.dtype.kind in "iufM":
        keys = cells[labels.index]
    elif order:
        keys = dates.read_dates(labels, order, str(cells.name))
    elif months.notna().all():
        # A year may begin in any month, so the order starts after the longest pause.
        present = np.sort(months.unique())
        keys = (months - present[np.diff(present, prepend=present[-1] - 12).argmax()]) % 12
    elif numbered.nunique() == 1:
        found = (re.findall(r"\d+", each) for each in labels)
        keys = [[int(n) for n in sorted(each, key=lambda n: len(n) != 4)] for each in found]
    return [label for _, label in sorted(zip(keys, labels, strict=True))]


def _among(new: Newcomers, old: int, people: np.ndarray, links: np.ndarray) -> Newcomers:
    """Some of the new people, with those of some links that they and the old have among them."""
    present = np.append(np.ones(old, dtype=bool), people)
    links = links & present[new.edges].all(axis=1)

    def rows(table: Any) -> Any:
        return None if table is None else table[people].reset_index(drop=True)

    tables = ("attributes", "groups", "labels", "targets", "kinds", "others")
    return replace(
        new,
        ids=new.ids[people],
        edges=(present.cumsum() - 1)[new.edges[links]],
        cells=new.cells[links],
        **{name: rows(getattr(new, name)) for name in tables},
    )
