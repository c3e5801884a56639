"""A comparison in plain words: each model's headline, and the warnings and notes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fairgraph_core._utils.words import join_words, quote_all
from fairgraph_core.graph import MIN_GROUP_SIZE, SCORE, UNKNOWN
from fairgraph_core.metrics.changes import COLLAPSED, WORSE
from fairgraph_core.metrics.policy import DEBIASED, GIVEN, MET, MISSED, UNCLEAR
from fairgraph_core.metrics.scoreboard import Scoreboard
from fairgraph_core.metrics.tables import ORIGINAL
from fairgraph_core.wording.effects import Effect
from fairgraph_core.wording.figures import moves, points, printer, share_in_words
from fairgraph_core.wording.findings import Finding, said
from fairgraph_core.wording.names import BASELINES, LEADING, SERVINGS, model_name

_TARGET = {MET: "met", MISSED: "missed", UNCLEAR: "not yet shown to be met"}


def headlines(comparison: Scoreboard) -> dict[tuple[str, str], str]:
    serve, found = comparison.leading.serve, {}
    whom = f"for {SERVINGS[serve]}, " * (comparison.serves not in ((DEBIASED,), (GIVEN,)))
    for key in comparison.scores:
        effect = Effect(comparison, *key)
        collapsed = [row["collapsed"] for row in effect.rows]
        word = COLLAPSED if collapsed[-1] else effect.outcome if effect.changes else ""
        if effect.policy is not None:
            word = f"the target is {_TARGET[effect.judged.verdict]}"
        standing = (each for each in effect.standing() if each.kind != "rests_on")
        sentences = [
            f"{_name(effect)}: {whom}{word}."
            if word
            else f"{_name(effect)}{whom and f', {whom[:-2]}'}:",
            said(effect.gap()) if effect.policy else _figures(effect),
            said(standing) if comparison.policy else "",
            _text("original_collapsed") * bool(collapsed[0] and not collapsed[-1]),
            effect.shortfall(),
            coverage(comparison, effect.variant),
        ]
        found[key] = " ".join(filter(None, sentences))
    return found


def carry_over(comparison: Scoreboard, variant: str, backbone: str) -> str:
    """A model's gap under each way of serving, led by whoever does not get the gain."""
    effect = Effect(comparison, variant, backbone)
    if len(changes := effect.by_serve) < 2:
        return ""
    task, gap = comparison.task, effect.metrics[0]
    shown = printer(task, gap)
    figures = [
        f"from {shown(each.before)} to {shown(each.after)} for {SERVINGS[serve]}"
        for serve, each in changes.items()
    ]
    return f"{effect.shortfall()} {LEADING[task][gap]} goes {join_words(figures)}.".lstrip()


def coverage(comparison: Scoreboard, variant: str) -> str:
    """How many people the gaps leave out, if that is one in a hundred or more."""
    if not 0 < comparison.coverage <= 0.99:
        return ""
    repaired = variant not in (ORIGINAL, *BASELINES.values()) and UNKNOWN in comparison.groups
    covered = _text("covered", share=share_in_words(comparison.coverage))
    return covered + " People of unknown group were not repaired." * repaired


def warnings(comparison: Scoreboard) -> list[str]:
    flawed: dict[tuple[str, str], list[str]] = {}
    trade_offs = []
    for served in map(comparison.as_served, comparison.serves):
        whom = f", for {SERVINGS[served.serve]}" * bool(comparison.also_served)
        for effect in (Effect(served, *key) for key in served.scores):
            if effect.flaw:
                flawed.setdefault((effect.flaw, whom), []).append(_name(effect))
            elif served.is_binary and effect.changes:
                trade_offs.append(_trade_off(effect, _name(effect) + whom))
    flaws = [
        _text(f"warn_{flaw}", models=join_words(names) + whom)
        for (flaw, whom), names in flawed.items()
    ]
    found = [*flaws, *trade_offs, *comparison.table["why_undefined"]]
    return list(filter(None, dict.fromkeys(found)))


def notes(board: Scoreboard) -> Iterator[str]:
    if board.is_binary:
        meaning = _text(
            "about_yes", label=f"'{board.label_name}'", positive=f"'{board.positive_class}'"
        )
        rule = _text("threshold", threshold=board.threshold)
        rule = rule if board.share is None else _text("share", share=100 * board.share)
        yield f"{meaning} {rule}" if board.label_name else rule
        yield from [_text("about_adverse")] * board.yes_is_adverse
        gaps = {"true_rates": board.base_rate_gap, "coin": board.chance_gap}
        yield from (_text(kind, gap=points(gap)) for kind, gap in gaps.items() if gap is not None)
    else:
        yield _text(board.task, label=board.label_name)
    if board.small_groups:
        yield _text("too_small", least=MIN_GROUP_SIZE, groups=quote_all(board.small_groups))
    if board.task != SCORE:
        yield from [_text("unknown_group")] * (UNKNOWN in board.groups)
        if 0 < (unlabelled := (board.labels < 0).sum()) < len(board.labels):
            yield _text("unlabelled", count=unlabelled)
    if none := [name for name, rate in board.base_rates.items() if rate == board.yes_is_adverse]:
        yield _text("nobody_qualifies", groups=quote_all(none))
    yield _text(GIVEN if board.serve == GIVEN else "tested", count=len(board.labels))
    if set(board.variants) - {ORIGINAL, BASELINES["sensitive"]}:
        yield from (_text(serve, whom=SERVINGS[serve]) for serve in board.serves)
    if board.policy is not None:
        judged = board.leading.judgements
        kind = "independent" if judged["inflation"].isna().all() else "linked"
        yield _text(
            "a_count" if judged["counted"].all() else kind, inflation=judged["inflation"].max()
        )


def _text(kind: str, **facts: Any) -> str:
    return Finding(kind, **facts).text


def _name(effect: Effect) -> str:
    is_given = effect.board.serve == GIVEN
    return effect.backbone if is_given else model_name(effect.variant, effect.backbone)


def _figures(effect: Effect) -> str:
    row, task = effect.rows[-1], effect.board.task
    if row["collapsed"]:
        return _text("model_collapsed")
    found = {
        of: moves(effect.changes[of], shown) if effect.changes else f"is {shown(row[of])}"
        for of in LEADING[task]
        for shown in [printer(task, of)]
    }
    if not effect.board.is_binary:
        return f"{join_words([f'{LEADING[task][of]} {text}' for of, text in found.items()])}."
    quality = f" AUC is {points(row['auc'])}." * (not np.isnan(row["auc"]))
    if np.isnan(row["delta_sp"]):
        return _text("no_gap") + quality
    if effect.changes:
        return _text("gaps_moved", **found)
    size = "more than chance explains" if row["delta_sp_low"] > 0 else "within the margin of error"
    return _text("original_gap", gap=points(row["delta_sp"]), size=size) + quality


def _trade_off(effect: Effect, model: str) -> str:
    parity, opportunity = effect.changes["delta_sp"], effect.changes["delta_eo"]
    if opportunity.outcome != WORSE or parity.change >= 0:
        return ""
    gap = effect.board.base_rate_gap or 0.0
    why = _text("below_true_rates" if parity.after < gap else "uneven_mistakes", gap=points(gap))
    return _text(
        "trade_off", models=model, parity=moves(parity), opportunity=moves(opportunity), why=why
    )
