"""A run's table of findings, from which the app, the terminal and the report all read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from fairgraph_core._utils.words import counted, join_words
from fairgraph_core.evaluation.outcomes import narrowed_to
from fairgraph_core.graph import BINARY
from fairgraph_core.metrics import changes
from fairgraph_core.metrics.policy import APPLIED, DEBIASED, MET, RAW
from fairgraph_core.metrics.verdicts import PILOT, STOP, USE
from fairgraph_core.mitigation.result import Result, passed_by
from fairgraph_core.model.protocol import ORIGINAL
from fairgraph_core.reporting.checks import second_column_effect
from fairgraph_core.reporting.leads import bias_moves
from fairgraph_core.reporting.model_tables import needs_group
from fairgraph_core.review.consistency import variant_of
from fairgraph_core.review.record import Record
from fairgraph_core.wording import findings, searches
from fairgraph_core.wording.comparisons import coverage, headlines, warnings
from fairgraph_core.wording.effects import Effect
from fairgraph_core.wording.explanations import made_much
from fairgraph_core.wording.findings import ABOUT, LEAD, NEXT, TITLE, Finding, named, said

APPENDIX = ("What was found", "The other models", "What remains uncertain")
"""The topics that are not on the decision's one page."""

_HIGH_FLOOR = 0.25
_USES_OF_GROUP = {"needs_group": "decide by", "trained_by_group": "build a model with"}
_WORST_FIRST = (
    changes.COLLAPSED, changes.WORSE, changes.MIXED, changes.WITHIN_NOISE, changes.BETTER,
    changes.NOT_DEFINED,
)  # fmt: skip
_GAP_MOVES = {
    changes.BETTER: "narrowed",
    changes.WORSE: "grew",
    changes.WITHIN_NOISE: "changed by no more than the margin of error",
    changes.NOT_DEFINED: "is not defined",
}


@dataclass(frozen=True, eq=False)
class Summary:
    """`effects` are the models that the findings are about. Their figures are the first's."""

    findings: list[Finding]
    effects: list[Effect]

    @property
    def effect(self) -> Effect | None:
        return next(iter(self.effects), None)

    @property
    def headline(self) -> str:
        return said(self._leading)

    @property
    def title(self) -> str:
        return self._leading[0].text

    @property
    def lead(self) -> str:
        """The headline after its title, and without the next step."""
        return said(each for each in self._leading[1:] if each.topic != NEXT)

    @property
    def about(self) -> str:
        return said(each for each in self.findings if each.topic == ABOUT)

    @property
    def next_step(self) -> str:
        return said(each for each in self.findings if each.topic == NEXT)

    @property
    def parts(self) -> dict[str, list[str]]:
        """Each topic's sentences, but for those in the headline."""
        rest = [each for each in self.findings if each not in self._leading]
        rest = [each for each in rest if each.kind != "more_wrong"]  # The totals say as much.
        topics = (each for each in findings.TOPICS if each not in (TITLE, LEAD, ABOUT, NEXT))
        found = {topic: [each.text for each in rest if each.topic == topic] for topic in topics}
        return {topic: sentences for topic, sentences in found.items() if sentences}

    @cached_property
    def _leading(self) -> list[Finding]:
        return findings.headline(self.findings)


def summarise(run: Record) -> Summary:
    effects = _effects(run)
    found = [_title(run, effects), *_about(run, effects)]
    if run.result is not None:
        changed_data = run.result.repaired or run.result.edges_changed_share
        found += [Finding("on_a_copy")] * bool(changed_data)
        found += [*what_changed(run.result), *_of_the_data(run.result)]
    if run.result is not None and run.explanations is not None:
        changed = [*run.result.masked, *run.result.repaired]
        if names := made_much(run.explanations.before, changed):
            found.append(Finding("left_alone", names=named(*names)))
    if effects:
        found += [*_of_models(run, effects), *_conditions(run, effects[0])]
    for effect in (second_column_effect(run, each) for each in run.second_columns):
        found.append(Finding("second_column" if effect.worse else "note", text=effect.headline))
    if run.recommendation == STOP:  # Format 2 called a clear miss in training a miss.
        found = [each for each in found if each.kind not in ("more_people", "aim_lower")]
    if all(each.topic != NEXT or each.kind == "batches_vary" for each in found):
        found.insert(1, Finding(_next_step(run, effects)))
    if run.recommendation == STOP and run.result and (policy := effects[0].policy):
        found += [Finding("no_way_back")] * bool(policy.excess(effects[0].gaps[0]) > 0)
    uses = [_USES_OF_GROUP[each.kind] for each in found if each.kind in _USES_OF_GROUP]
    if uses and run.recommendation in (USE, PILOT):
        found.insert(1, Finding("ask_the_law", use=uses[0], column=named(run.graph.groups.name)))
    return Summary(found, effects)


def what_changed(result: Result) -> Iterator[Finding]:
    if result.masked:
        yield Finding("masked", names=named(*result.masked))
    if result.repaired:
        yield Finding("repaired", names=named(*result.repaired))
    edges = result.edge_changes_by_pair
    moves = {"made up": edges["added"].sum(), "removed": edges["removed"].sum()}
    if listed := [f"{counted(count, 'link')} {verb}" for verb, count in moves.items() if count]:
        yield Finding("links", changes=join_words(listed))
    elif not result.masked and not result.repaired:
        yield Finding("no_data_changed")
    if result.sample_weights is not None:
        yield Finding("weighted")
        graph = result.original
        cases = (graph.label_codes == 1) & (result.split.train if result.split else True)
        means = pd.Series(result.sample_weights[cases]).groupby(graph.groups.array[cases]).mean()
        if means.nunique() > 1:
            yield Finding("weighted_most", group=named(means.idxmax()))
    for names, verb in ((result.keep, "kept unchanged"), (result.mask, "masked")):
        if names:
            yield Finding("decided", names=named(*names), verb=verb)


def _effects(run: Record) -> list[Effect]:
    """A search's one check stands for the run, whatever other models it has been given."""
    if (check := run.checked or run.comparison) is None:
        return []
    variant = (run.result and variant_of(check, run.result)) or ORIGINAL
    pair = narrowed_to(check, variant)
    backbones = list(run.judgements) or [of for name, of in pair.scores if name == variant]
    effects = [Effect(pair, variant, each) for each in backbones]
    if run.verdict is not None:
        worse = -1 if check.policy and check.policy.is_ratio else 1
        return sorted(
            effects,
            key=lambda e: (e.judged.verdict != run.verdict, not e.flaw, -worse * e.gaps[-1]),
        )
    if variant == ORIGINAL:
        return sorted(effects, key=lambda each: -each.gaps[0])
    return sorted(effects, key=lambda each: (_WORST_FIRST.index(each.outcome), -each.gaps[-1]))


def _title(run: Record, effects: list[Effect]) -> Finding:
    if run.verdict and run.recommendation:
        return effects[0].title(run.verdict, run.recommendation)
    if not effects:
        result = run.debiased
        if result.values_changed_share or result.caution:
            return Finding("untested")
        return Finding("no_bias" if result.before.verdict == "none" else "unchanged")
    if run.result is None:
        row = effects[0].rows[0]
        if row["collapsed"] or run.graph.task != BINARY or effects[0].by_group[1].empty:
            return Finding("measured")
        apart = any(each.rows[0]["delta_sp_low"] > 0 for each in effects)
        return Finding("measured_gap" if apart else "measured_no_gap")
    moves: dict[str, list[str]] = {}
    for each in effects:
        moves.setdefault(each.changes[each.metrics[0]].outcome, []).append(each.name)
    if effects[0].outcome == changes.COLLAPSED:
        return Finding(changes.COLLAPSED, models=effects[0].name)
    if set(moves) == {changes.NOT_DEFINED}:
        return Finding(changes.NOT_DEFINED)
    outcomes = (each.changes[metric].outcome for each in effects for metric in each.metrics)
    clear = [each for each in (changes.BETTER, changes.WORSE) if each in moves]
    clauses = [
        _GAP_MOVES[each] + f" with {join_words(moves[each])}" * (len(moves) > 1)
        for each in clear or list(moves)[:1]
    ]
    cost = ", at a cost" * (clear == [changes.BETTER])
    return Finding(changes.overall(*outcomes), moves=", and ".join(clauses), at_a_cost=cost)


def _about(run: Record, effects: list[Effect]) -> Iterator[Finding]:
    graph = run.graph
    label = "" if graph.labels is None else named(graph.labels.name)
    if effects:
        yield Finding("about_answers" if graph.task == BINARY else "about_predictions", label=label)
    if effects and run.result is not None:
        yield Finding("about_links")
        is_built = any(each.kind == "similarity" for each in graph.notices)
        yield Finding("about_similar" if is_built else "about_recorded")
    if effects and label and graph.task == BINARY:
        yield Finding("about_yes", label=label, positive=named(graph.class_names[1]))
    if effects and effects[0].board.yes_is_adverse:
        yield Finding("about_adverse")
    yield Finding("about_groups", column=named(graph.groups.name))
    if effects and graph.class_names and not (effects[0].policy and effects[0].policy.is_ratio):
        yield Finding("about_points")


def _of_the_data(result: Result) -> Iterator[Finding]:
    audit = result.before
    yield Finding("audit", text=audit.headline)
    flagged = audit.attributes["name"][audit.attributes["attribute_flagged"]].tolist()
    if flagged:
        attributes = counted(len(audit.attributes), "attribute")
        yield Finding(
            "proxies", count=len(flagged), attributes=attributes, names=named(*flagged[:3])
        )
    yield Finding("audit", text=bias_moves(result))
    yield from (Finding("passed_by", text=each) for each in passed_by(result, audit))
    if isolated := int(result.edge_changes_by_group["newly_isolated"].sum()):
        yield Finding("isolated", people="1 person" if isolated == 1 else f"{isolated:,} people")
    if audit.settings.scaling == "standard" and audit.attribute_floor >= _HIGH_FLOOR:
        yield Finding("high_floor", floor=audit.attribute_floor)
    if result.caution:
        yield Finding("note", text=result.caution)


def _of_models(run: Record, effects: list[Effect]) -> Iterator[Finding]:
    first, several = effects[0], len(effects) > 1
    pair, found = first.comparison, run.search
    yield from first.gap(f"With {first.name}, " * several)
    yield from (*first.standing(), *first.forecast(), *first.costs())
    told = {each.kind for each in first.costs()}
    for other in effects[1:]:
        for each in other.costs(f"With {other.name}, "):
            if each.kind in {"other_gap_grew", "ranks_worse"} - told:
                told.add(each.kind)
                yield each
    if several:
        yield Finding("least_favourable", count=len(effects), name=first.name)
    if short := [each for each in effects if each.board.serve == DEBIASED and each.shortfall()]:
        text = short[0].shortfall()
        alike = [each.name for each in short if each.shortfall() == text]
        model = f"With {join_words(alike)}, " * (len(alike) < len(effects))
        yield Finding("shortfall", model=model, text=text[0].lower() + text[1:])
    if text := coverage(pair, first.variant):
        yield Finding("coverage", text=text)
    if found is not None:
        yield from searches.fell_short(found.grounds, found.table)
        yield Finding("tested_on", nodes=len(pair.labels))
        others = (Effect(pair, first.variant, of) for of in pair.backbones if of != found.backbone)
        unmet = [each.name for each in others if each.judged.verdict != MET]
        if unmet and run.verdict == MET:
            yield Finding("other_model", models=join_words(unmet))
        if found.checks > 1:
            yield Finding("checked_again", checks=found.checks)
    shown = {(first.variant, of) for of in pair.backbones} - {(first.variant, first.backbone)}
    yield from (Finding("model", text=of) for key, of in headlines(pair).items() if key in shown)
    yield from (Finding("note", text=each) for each in warnings(pair))


def _conditions(run: Record, effect: Effect) -> Iterator[Finding]:
    """What must be true when decisions are made, for the figures to hold."""
    board, result, column = effect.board, run.result, named(run.graph.groups.name)
    if result is not None:
        yield Finding("same_model")
        needs = needs_group(run, board.serve)
        if needs or board.serve in (APPLIED, RAW):
            yield Finding("needs_group" if needs else "needs_no_group", column=column)
        if result.caution and not needs:
            yield Finding("trained_by_group", column=column)
    yield Finding("only_these" if board.serve == DEBIASED else "alike")
    if board.is_binary and board.share is None:
        yield Finding("threshold", threshold=board.threshold)
    elif board.share is not None:
        yield Finding("share", share=100 * board.share)


def _next_step(run: Record, effects: list[Effect]) -> str:
    if not effects:
        return "add_label" if run.graph.labels is None else "compare"
    if run.recommendation == USE:
        return "sign_here" if effects[0].board.serve == DEBIASED else "sign"
    if run.recommendation == STOP and run.graph.labels is not None:
        return "loosen" if run.search else "search"
    if run.recommendation is not None:
        return "loosen"
    return "set_target" if run.graph.task == BINARY else "judge_yourself"
