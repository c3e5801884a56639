"""What a change did to one model, and how that model stands against a policy, as findings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.graph import BINARY, CLASSES, SCORE
from fairgraph_core.metrics import verdicts
from fairgraph_core.metrics.changes import BETTER, WITHIN_NOISE, WORSE, overall
from fairgraph_core.metrics.evidence import Evidence
from fairgraph_core.metrics.policy import APPLIED, DEBIASED, MET, MISSED, RAW, Policy
from fairgraph_core.metrics.scoreboard import Scoreboard
from fairgraph_core.metrics.tables import ORIGINAL
from fairgraph_core.wording.figures import figure, limit_in_words, points, printer
from fairgraph_core.wording.findings import Finding, named
from fairgraph_core.wording.names import BACKBONES, LEADING, SERVINGS

FORECAST_BATCH = 3000
_NOTABLE_RISE = 0.03
_SETS = (
    "those whose recorded outcome is the good one",
    "those whose recorded outcome is the bad one",
)
_OTHER_GAPS = {
    "delta_sp": "among everyone (ΔSP)",
    "delta_eo": "among those who truly qualify (ΔEO)",
    "error_gap": "in the groups' mean error",
}
_CAUSES = {
    verdicts.COLLAPSED: ("collapsed_model", "better_model"),
    verdicts.CHANCE: ("chance", "better_model"),
    verdicts.REVERSED: ("reversed", "other_scores"),
    verdicts.UNDEFINED: ("undefined", "better_model"),
    verdicts.UNMEASURED: ("unmeasured", "score_more"),
    verdicts.TIE: ("tie", "finer_scores"),
    verdicts.HELD_OUT: ("held_out", "try_new"),
}
"""For each cause of a verdict, the finding that names it and the one that says what to do."""


@dataclass(frozen=True, eq=False)
class Effect:
    """One model before and after a change, as its comparison is served first.

    A `variant` that is the original stands for a model that was only measured.
    """

    comparison: Scoreboard
    variant: str
    backbone: str

    @property
    def name(self) -> str:
        return BACKBONES.get(self.backbone, self.backbone)

    @property
    def board(self) -> Scoreboard:
        return self.comparison.leading

    @property
    def stages(self) -> list[str]:
        return list(dict.fromkeys([ORIGINAL, self.variant]))

    @cached_property
    def judged(self) -> Any:
        return self.comparison.judgement(self.variant, self.backbone)

    @property
    def policy(self) -> Policy | None:
        """The comparison's, if the model was served as that asks."""
        return None if self.judged is None else self.comparison.policy

    @cached_property
    def rows(self) -> list[Any]:
        """Its rows of `Comparison.table`, before and after."""
        table = self.board.table.set_index(["variant", "backbone"])
        return [table.loc[stage, self.backbone] for stage in self.stages]

    @cached_property
    def changes(self) -> dict[str, Any]:
        rows, key = self.board.changes.itertuples(), (self.variant, self.backbone)
        return {row.metric: row for row in rows if (row.variant, row.backbone) == key}

    @property
    def metrics(self) -> list[str]:
        """The gap that leads, the other gap, and the measure of quality."""
        gap, other, quality = LEADING[self.board.task]
        return [other, gap, quality] if self._needs_labels else [gap, other, quality]

    @property
    def outcome(self) -> str:
        """What became of all `metrics` together: "mixed" if one is better and one worse."""
        outcomes = (self.changes[each].outcome for each in self.metrics)
        return overall(*outcomes, collapsed=self.rows[-1]["collapsed"])

    @property
    def gaps(self) -> list[float]:
        """The policy's figure on the verdict's people, or else the leading gap, at each stage."""
        if self.policy is None:
            return [row[self.metrics[0]] for row in self.rows]
        return [each.figure for each in self._evidence]

    @property
    def shown(self) -> Callable[[float], str]:
        """How `gaps` are printed."""
        return (
            partial(figure, self.policy)
            if self.policy
            else printer(self.board.task, self.metrics[0])
        )

    @property
    def wrong(self) -> list[float]:
        """Of every 1,000 tested people's decisions, at each stage."""
        return [np.round(1000 * (1 - row.get("accuracy", np.nan))) for row in self.rows]

    @property
    def answer(self) -> str:
        return "a no" if self.board.yes_is_adverse else "a yes"

    @cached_property
    def by_group(self) -> tuple[str, pd.DataFrame, pd.DataFrame]:
        """Which set or class is furthest apart; and by group and stage, its rates and people."""
        tables = {
            among: rows.pivot(index="group", columns="variant").dropna()
            for among, rows in self._rates().groupby("among", sort=False)
        }
        if not (tables := {among: each for among, each in tables.items() if len(each) > 1}):
            return "", pd.DataFrame(), pd.DataFrame()
        among = max(tables, key=lambda key: np.ptp(tables[key]["rate", ORIGINAL]))
        return str(among), tables[among]["rate"][self.stages], tables[among]["nodes"][self.stages]

    def title(self, verdict: str, recommendation: str) -> Finding:
        if recommendation == verdicts.USE and self.judged.counted:
            return Finding("use_here")
        unchecked = recommendation == verdicts.STOP and verdict != MISSED
        return Finding("stop_unchecked" if unchecked else recommendation)

    def gap(self, model: str = "") -> Iterator[Finding]:
        """Who was worse off and by how much, and what became of that. `model` opens it."""
        (among, rates, _), policy, gaps = self.by_group, self.policy, self.gaps
        if self.rows[-1]["collapsed"] or np.isnan(gaps).any() or rates.empty:
            return
        first, last, task = rates.iloc[:, 0], rates.iloc[:, -1], self.board.task
        is_ratio, before, after = self._measure == "ratio", *map(self.shown, (gaps[0], gaps[-1]))
        kind = "worse_off" + "_ratio" * is_ratio if np.ptp(first) else "nobody_worse_off"
        if self.variant != ORIGINAL:
            model += "before the change, "
        yield Finding(
            {CLASSES: "classes_apart", SCORE: "scores_apart"}.get(task, kind), model=model,
            among=among and f"among {among}, ", answer=self.answer, before=before,
            worst=named(first.idxmin()), best=named(first.idxmax()),
            label=named(self.board.label_name),
        )  # fmt: skip
        limit, outside = "", "short of" if is_ratio else "beyond"
        if policy is not None:
            side = outside if policy.excess(gaps[-1]) > 0 else "within"
            limit = f"{side} the limit of {limit_in_words(policy)}"
        if self.variant == ORIGINAL:
            yield from [Finding("stands", limit=limit)] * bool(policy)
            return
        moves = _moves(before, after, gaps[-1] - gaps[0])
        unsure = (
            not policy and before != after and self.changes[self.metrics[0]].outcome == WITHIN_NOISE
        )
        yield Finding(
            "moved_unsure" if unsure else "moved", measure=self._measure, moves=moves, after=after,
            limit=limit and f", {limit}",
        )  # fmt: skip
        if task == BINARY and np.ptp(first) and last[first.idxmin()] > last[first.idxmax()]:
            yield Finding("turned", worst=named(last.idxmin()))

    def standing(self) -> Iterator[Finding]:
        """What the verdict rests on, and what keeps it from being met."""
        policy, judged = self.policy, self.judged
        if policy is None:
            cut_off = " and the cut-off" * self.board.is_binary
            yield from (Finding(each, cut_off=cut_off) for each in _CAUSES.get(self.flaw, ()))
            if self.comparison.policy is not None:
                yield Finding("not_served", whom=SERVINGS[self.comparison.policy.serve])
            return
        people, held_out = "labelled " * policy.needs_labels + "people", self.shown(judged.held_out)
        facts = {"people": people, "tied": judged.tied, "held_out": held_out}
        facts["cut_off"] = " and the cut-off"
        causes = self.flaw, judged.cause, verdicts.UNMEASURED * bool(judged.unmeasured)
        for kind in dict.fromkeys(kind for each in causes for kind in _CAUSES.get(each, ())):
            yield Finding(kind, groups=quote_all(judged.unmeasured, 3), **facts)
        if judged.tied and judged.cause != verdicts.TIE:
            yield Finding("tie_holds", **facts)
        if np.isnan(judged.figure) or judged.collapsed:
            return
        if judged.counted:
            yield Finding("counted", nodes=judged.nodes, **facts)
            yield from [Finding("exact")] * (not judged.cause)
            return
        if not judged.cause:
            is_upper = (judged.verdict == MET) != policy.is_ratio
            yield Finding(
                "sure", measure=self._measure, side="at most" if is_upper else "at least",
                bound=self.shown(judged.high if is_upper else judged.low),
            )  # fmt: skip
        if judged.cause == verdicts.NOISE:
            yield Finding("range", low=self.shown(max(judged.low, 0)), high=self.shown(judged.high))
            needed = max(float(f"{judged.nodes_needed:.2g}"), judged.nodes + 1)
            too_near = judged.nodes_needed > 1000 * judged.nodes
            yield Finding("aim_lower" if too_near else "more_people", needed=needed, **facts)
        new = ", each treated as a newcomer" * (judged.serve in (APPLIED, RAW))
        yield Finding(
            "rests_on", measure=self._measure, nodes=judged.nodes, standing_in=new, **facts
        )

    def forecast(self) -> Iterator[Finding]:
        policy, judged = self.policy, self.judged
        if policy and judged.serve in (APPLIED, RAW) and not judged.collapsed:
            ends = self._evidence[-1].forecast(FORECAST_BATCH)
            if not np.isnan(ends).any():
                low, high = map(self.shown, ends)
                yield Finding(
                    "forecast", low=low, high=high, unit=" points" * (not policy.is_ratio)
                )
                if judged.verdict == MET and max(map(policy.excess, ends)) > 0:
                    yield Finding("batches_vary")

    def costs(self, model: str = "") -> Iterator[Finding]:
        """`model` opens those that would be untrue of the comparison's other models."""
        if self.variant == ORIGINAL:
            return
        board, (_, other, quality) = self.board, self.metrics

        def ends(metric: str) -> dict[str, str]:
            shown, change = printer(board.task, metric), self.changes[metric]
            return {"before": shown(change.before), "after": shown(change.after), "model": model}

        if board.task == SCORE:
            mae = ends("mae")
            moves = _moves(mae["before"], mae["after"], self.changes["mae"].change)
            yield Finding("error", moves=moves, **mae)
        elif not np.isnan(more := self.wrong[1] - self.wrong[0]):
            word = "more" if more > 0 else "fewer"
            yield Finding(
                "more_wrong" if more else "as_wrong", change=f"{abs(more):.0f}", more=word,
                after=self.wrong[1],
            )  # fmt: skip
            if more:
                yield Finding("wrong_in_all", before=self.wrong[0], after=self.wrong[1])
        if self.changes[other].outcome == WORSE:
            yield Finding("other_gap_grew", other=_OTHER_GAPS[other], **ends(other))
        elif board.task != SCORE and self.changes[other].change >= _NOTABLE_RISE:
            yield Finding("other_gap_unsure", other=_OTHER_GAPS[other], **ends(other))
        if self.changes[quality].outcome == WORSE and not self.policy:
            yield Finding("ranks_worse", name=LEADING[board.task][quality], **ends(quality))
        if board.task == BINARY and not (rates := self.by_group[1]).empty:
            group = (rates.iloc[:, 1] - rates.iloc[:, 0]).idxmin()
            before, after = map(points, rates.loc[group])
            if float(after) < float(before):
                answer = self.answer + f" among {self.by_group[0]}" * self._needs_labels
                yield Finding(
                    "served_worse", group=named(group), answer=answer, before=before, after=after
                )

    def shortfall(self) -> str:
        """Which new people get under half of the gain that shows within the graph, if any."""
        changes = self.by_serve
        here = changes.get(DEBIASED)
        if here is None or here.outcome != BETTER:
            return ""
        short = [each for each in changes.values() if each.change > here.change / 2]
        openings = {False: "The gain does not carry", True: "Under half of the gain carries"}
        return " ".join(
            f"{opening} over to {' or to '.join(whom)}."
            for clear, opening in openings.items()
            if (whom := [SERVINGS[of.serve] for of in short if (of.outcome == BETTER) == clear])
        )

    @property
    def by_serve(self) -> dict[str, Any]:
        """The leading gap's row of `Comparison.changes` under each way of serving."""
        wanted = self.variant, self.backbone, self.metrics[0]
        return {
            change.serve: change
            for change in self.comparison.changes.dropna(subset="change").itertuples()
            if (change.variant, change.backbone, change.metric) == wanted
        }

    @property
    def flaw(self) -> str:
        row = self.rows[-1]
        if "auc" in row:
            return verdicts.flaw_of(*row[["collapsed", "auc", "auc_low", "auc_high"]])
        return (
            verdicts.COLLAPSED if row["collapsed"] else verdicts.CHANCE * bool(row["r2_low"] <= 0)
        )

    def _rates(self) -> pd.DataFrame:
        """Among the verdict's people, if there is a verdict."""
        board, names = self.board, self.board.group_names
        if self.policy is None:
            rows = board.rates.query("backbone == @self.backbone and variant in @self.stages")
            rate = {BINARY: "favourable_rate", CLASSES: "positive_rate", SCORE: "mean_prediction"}
            found = rows[["variant", "group", "nodes"]]
            return found.assign(among=rows.get("class", ""), rate=rows[rate[board.task]])
        sets = _SETS if self._needs_labels else [""]
        return pd.concat(
            pd.DataFrame({"variant": stage, "group": names, "nodes": n, "among": of, "rate": rates})
            for stage, evidence in zip(self.stages, self._evidence, strict=True)
            for of, rates, n in zip(sets, evidence.tally.rates, evidence.tally.people, strict=False)
        )

    @cached_property
    def _evidence(self) -> list[Evidence]:
        """At each stage for the same people, so that before and after can be compared."""
        judged = self.variant, self.backbone
        return [self.board.evidence((each, self.backbone), like=judged) for each in self.stages]

    @property
    def _needs_labels(self) -> bool:
        return self.policy is not None and self.policy.needs_labels

    @property
    def _measure(self) -> str:
        return "ratio" if self.policy and self.policy.is_ratio else "gap"


def _moves(before: str, after: str, change: float) -> str:
    return "stayed at" if before == after else "fell to" if change < 0 else "rose to"
