"""What each step of the lesson shows, in words that are chosen by its figures."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import counted
from fairgraph_core.lesson.steps import (
    Bells,
    Cures,
    Deletion,
    Reasons,
    Spreading,
    Tension,
    Thresholds,
)
from fairgraph_core.model.protocol import ORIGINAL
from fairgraph_core.wording.figures import points

ATTRIBUTES_ONLY, STRUCTURE_ONLY, BOTH = "w/o-SD", "w/o-AD", "full"
CURED = (
    "A module cures if the audit finds no bias after it, both alone and with the other, and "
    "ΔSP is halved or within chance."
)

_OWN_MODULES = {"A": ATTRIBUTES_ONLY, "B": STRUCTURE_ONLY}
_FALSE_ALARM = "Even fair data can stand out by luck. Try another draw."
_MOSTLY = 2 / 3
_UNSEEN = 0.005  # Distances are shown to two decimals.
_CLEAR_MOVE = 0.03  # A gap between rates that moves by less is said to hardly move.
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Takeaway:
    """A step's message in one line, and the figures that it rests on, a sentence or two each."""

    headline: str
    evidence: tuple[str, ...]


def of_spreading(a: Spreading, b: Spreading) -> Takeaway:
    if b.case.strength and b.spread.above_chance and not b.own.above_chance:
        headline = "A biased network turns fair attributes into biased ones."
    elif a.case.strength and a.own.above_chance and a.hops == 0:
        headline = "Before any hop, bias can show only in the attributes."
    elif a.case.strength and a.own.above_chance and a.spread.above_chance:
        headline = "Biased attributes stay biased, even on a fair network."
    elif not any(each.spread.above_chance for each in (a, b)):
        headline = "At this hop, neither graph's gap stands out from chance."
    else:
        headline = "A gap stands out in this draw of people. Try another draw."
    return Takeaway(headline, (_spreading_evidence(a), _spreading_evidence(b)))


def of_bells(bells: Bells) -> Takeaway:
    area, gap = f"{bells.area:.2f}", f"{bells.mean_gap:.2f}"
    if bells.area < _UNSEEN:
        headline, why = "Equal groups leave no area between the curves.", "Nobody has to move."
    elif bells.mean_gap < _UNSEEN:
        headline = "Equal averages can hide a gap that the area still shows."
        why = "Comparing the averages would find nothing, but the spreads differ."
    elif area == gap:
        headline = "Bias is the area between two cumulative curves."
        why = "That is also the gap between the averages. " + (
            "With the averages this far apart, no spread on the dial changes that."
            if f"{bells.largest_area:.2f}" == gap
            else "Change the spread to pull the two apart."
        )
    else:
        headline = "The area between the curves sees more than the averages do."
        why = f"The averages differ by only {gap}. The rest is there because the spreads differ."
    meaning = f"W₁ is {area}: on average, each woman would move that far for the groups to match."
    return Takeaway(headline, (meaning, why))


def of_deletion(a: Deletion, b: Deletion) -> Takeaway:
    biased = [each for each in (a, b) if not each.case.is_fair_after(each.hops)]
    if any(each.deleted.above_chance and each.guessed.above_chance for each in biased):
        headline = "Deleting the gender column does not delete the gap."
    elif any(each.deleted.above_chance for each in biased):
        headline = "A gap is left, though gender cannot be guessed. Try another draw."
    elif any(each.guessed.above_chance for each in biased):
        headline = "Gender can still be guessed, though no clear gap follows here."
    elif any(each.deleted.above_chance or each.guessed.above_chance for each in (a, b)):
        headline = _FALSE_ALARM
    else:
        headline = "Here nothing gives gender away, and no clear gap is left."
    return Takeaway(headline, (_deletion_evidence(a), _deletion_evidence(b)))


def of_cures(a: Cures, b: Cures) -> Takeaway:
    biased = [each for each in (a, b) if each.table["biased"][ORIGINAL]]
    cured_by = {each.case.letter: _cured_by(each.table) for each in biased}
    uncured = [each for each in biased if not cured_by[each.case.letter]]
    left = [
        each.case.letter for each in biased if _keeps_gap(each.table, cured_by[each.case.letter])
    ]
    gap_left = f" In {' and '.join(left)}, some gap is left." * bool(left)
    if not biased:
        headline = "The audit finds no bias in either graph, so there is nothing to cure."
    elif all(each.case.strength == 0 for each in biased):
        headline = _FALSE_ALARM
    elif uncured:
        where = f"graph {uncured[0].case.letter}" if len(uncured) == 1 else "either graph"
        headline = f"At these settings, no module alone cures {where}."
        if len(uncured) == 1 and _narrows(uncured[0].table):
            headline = f"At these settings, a module narrows the gap in {where}, but is no cure."
    elif not all(_is_of_own_kind(each, cured_by[each.case.letter]) for each in biased):
        headline = "At these settings, the modules do not keep to one kind of bias each."
    elif len(biased) == 2:
        headline = f"Each module cures its own kind of bias, and not the other.{gap_left}"
    elif "A" in cured_by:
        headline = f"Biased attributes are cured by the attribute module.{gap_left}"
    else:
        headline = f"A biased network is cured by the structure module.{gap_left}"
    return Takeaway(headline, (_cure_evidence(a), _cure_evidence(b)))


def of_thresholds(step: Thresholds) -> Takeaway:
    level, pushed = step.by_push.loc[0.0], step.by_push.loc[step.push]
    parity, opportunity = (pushed[gap] - level[gap] for gap in ("delta_sp", "delta_eo"))
    if step.share in (0, 1):
        answer = "yes" if step.share else "no"
        headline = f"A model that says {answer} to everyone looks fair, and decides nothing."
    elif max(step.share, 1 - step.share) >= _NEARLY_ALL:
        headline = "One answer for nearly everyone makes a poor model, whatever its gaps."
    elif step.push == 0:
        headline = "With one threshold for everyone, ΔSP and ΔEO measure different things."
    elif parity > -_CLEAR_MOVE:
        headline = "Here the push hardly narrows ΔSP."
    elif np.isnan(opportunity):
        headline = "The push narrows ΔSP, and ΔEO is not defined here."
    elif opportunity >= _CLEAR_MOVE:
        headline = "Closing one gap opens the other."
    elif opportunity <= -_CLEAR_MOVE:
        headline = "Here the push narrows both gaps."
    else:
        headline = "Here the push narrows ΔSP, and leaves ΔEO about where it was."
    return Takeaway(headline, (_share_evidence(step), _push_evidence(step)))


def of_tension(step: Tension) -> Takeaway:
    parity = points(step.gap("Equal opportunity", "yes"))
    opportunity = points(step.gap("Parity", "found"))
    if parity != "0.0":
        headline = "Where the true rates differ, this model cannot have both."
    elif step.rates == 0:
        headline = "Where the true rates are equal, one rule gives both."
    elif step.skill == 0.5:
        headline = "A model that only guesses has both, and is of no use."
    else:
        headline = "Here the two rules differ too little to show."
    return Takeaway(
        headline,
        (
            f"One threshold finds the qualified equally often in both groups. Their true rates "
            f"differ by {points(step.rates)} points, and their chances of a yes (ΔSP) by {parity}.",
            "With a threshold for each, half of either group gets a yes. Among the qualified, "
            f"the chances of a yes (ΔEO) then differ by {opportunity} points.",
        ),
    )


def of_reasons(a: Reasons, b: Reasons) -> Takeaway:
    def finding(each: Reasons) -> str:
        why, letter = each.why, each.case.letter
        if why.gap <= why.margin:
            return f"{letter} has no clear gap."
        if each.case.is_fair_after(each.hops):
            return f"{letter}'s gap is luck."
        own, neighbours = why.table[["own", "neighbours"]].sum()
        if max(own, neighbours) < _MOSTLY * why.gap or min(own, neighbours) > _MOSTLY * why.gap:
            return f"{letter}'s gap has no one source."
        source = "people's own attributes" if own > neighbours else "neighbours"
        return f"{letter}'s gap comes mostly from {source}."

    headline = f"{finding(a)} {finding(b)}"
    if headline.count(" comes mostly ") == 2:
        headline = headline.replace(". B's gap comes mostly", ", and B's")
    return Takeaway(headline, (_reason_evidence(a), _reason_evidence(b)))


def _beside_chance(above_chance: bool, is_fair: bool) -> str:
    """The lesson makes its graphs, and so knows when a figure that stands out is a false alarm."""
    if not above_chance:
        return "within chance"
    return (
        "a fluke of this draw, as these data are fair" if is_fair else "more than chance explains"
    )


def _spreading_evidence(each: Spreading) -> str:
    own, spread = (
        _beside_chance(traits.above_chance, each.case.is_fair_after(hops))
        for traits, hops in ((each.own, 0), (each.spread, each.hops))
    )
    start = (
        f"In {each.case.letter}, women's and men's traits start {each.own.gap:.2f} apart, which is "
        f"{own}."
    )
    if each.hops == 0:
        return start
    return (
        f"{start} After {counted(each.hops, 'hop')} they are {each.spread.gap:.2f} "
        f"apart, {'still ' * (own == spread)}{spread}."
    )


def _deletion_evidence(each: Deletion) -> str:
    is_fair, guess = each.case.is_fair_after(each.hops), "is no better than a coin"
    if each.guessed.above_chance:
        guess = f"is right {each.guessed.value:.0%} of the time{', by luck' * is_fair}"
    said = (
        f"In {each.case.letter}, a guess at gender from what is left {guess}. ΔSP goes from "
        f"{points(each.given.value)} points with the column to {points(each.deleted.value)} "
        f"without it, which is {_beside_chance(each.deleted.above_chance, is_fair)}."
    )
    rises = each.deleted.value - each.given.value >= _CLEAR_MOVE and each.deleted.above_chance
    if is_fair or not rises or each.offset_for is None:
        return said
    source = "network" if each.case.letter == "B" else "traits"
    return (
        f"{said} It rises because the model used the column to give {each.offset_for} back some "
        f"of what the {source} took."
    )


def _cured_by(table: pd.DataFrame) -> list[str]:
    """The modules that alone do what `CURED` says."""
    if table["biased"][BOTH]:
        return []
    is_small = ~table["delta_sp_flagged"] | (table["delta_sp"] <= table["delta_sp"][ORIGINAL] / 2)
    return [each for each in _OWN_MODULES.values() if is_small[each] and not table["biased"][each]]


def _keeps_gap(table: pd.DataFrame, modules: list[str]) -> bool:
    return bool((table["delta_sp_flagged"] & ~table["fair"])[[*modules, BOTH]].any())


def _narrows(table: pd.DataFrame) -> bool:
    least = table["delta_sp"][list(_OWN_MODULES.values())].min()
    return (
        table["delta_sp_flagged"][ORIGINAL] and table["delta_sp"][ORIGINAL] - least >= _CLEAR_MOVE
    )


def _is_of_own_kind(each: Cures, modules: list[str]) -> bool:
    """Whether the audit blames only A's attributes or only B's network, and that module cures."""
    blamed = each.table.loc[ORIGINAL, ["attribute_bias_flagged", "network_bias_flagged"]].tolist()
    letter = each.case.letter
    return blamed == [letter == "A", letter == "B"] and modules == [_OWN_MODULES[letter]]


def _cure_evidence(each: Cures) -> str:
    table, letter = each.table, each.case.letter
    if not table["biased"][ORIGINAL]:
        if not table["delta_sp_flagged"][ORIGINAL]:
            return f"In {letter}, the audit finds no bias to cure."
        return (
            f"In {letter}, the audit finds no bias to cure. ΔSP is "
            f"{points(table['delta_sp'][ORIGINAL])} all the same, which is "
            f"{_beside_chance(True, table['fair'][ORIGINAL])}."
        )
    attribute, structure = (_effect(table, name) for name in _OWN_MODULES.values())
    said = f"In {letter}, the attribute module {attribute}. The structure module {structure}."
    if each.case.strength == 0:
        return f"{said} The graph is fair, so the audit's finding was a fluke of this draw."
    if table["biased"][BOTH] != table["biased"][list(_OWN_MODULES.values())].all():
        both = "finds bias again, so it was a close call" if table["biased"][BOTH] else "finds none"
        return f"{said} With both modules, the audit {both}."
    return said


def _effect(table: pd.DataFrame, module: str) -> str:
    before, after = table.loc[ORIGINAL], table.loc[module]
    if count := int(after["masked"] + after["repaired"]):
        done = f"{'masks' if after['masked'] else 'repairs'} {counted(count, 'attribute')}"
    elif after["edges_changed"]:
        done = f"changes {max(after['edges_changed'], 0.01):.0%} of the edges"
    else:
        return "changes nothing"
    return (
        f"{done}: the audit {'still finds' if after['biased'] else 'then finds no'} bias, "
        f"and ΔSP goes from {points(before['delta_sp'])} to {points(after['delta_sp'])}, which "
        f"is {_beside_chance(after['delta_sp_flagged'], after['fair'])}"
    )


def _reason_evidence(each: Reasons) -> str:
    why = each.why
    own, neighbours = (points(why.table[part].sum()) for part in ("own", "neighbours"))
    return (
        f"In {each.case.letter}, ΔSP is {points(why.gap)} points. People's own attributes make "
        f"{own}, their neighbours' {neighbours}, and the links alone {points(why.links)}."
    ).replace(" -", " −")


def _share_evidence(step: Thresholds) -> str:
    chosen, everyone = step.by_share.loc[step.share], step.by_share.loc[1.0]
    extreme = (
        f"A yes for everyone has a ΔSP of {points(everyone['delta_sp'])}, but is right only "
        f"{everyone['accuracy']:.0%} of the time."
    )
    if step.share == 1:
        return extreme
    return (
        f"{extreme} A yes for the best {step.share:.0%} is right {chosen['accuracy']:.0%} of "
        f"the time, with a ΔSP of {points(chosen['delta_sp'])}."
    )


def _push_evidence(step: Thresholds) -> str:
    level, pushed = step.by_push.loc[0.0], step.by_push.loc[step.push]

    def state(gap: str) -> str:
        before, after = points(level[gap]), points(pushed[gap])
        return f"is {after}" if before == after else f"goes from {before} to {after}"

    return (
        f"The groups' true rates differ by {points(step.true_gap)} points, so even a perfect "
        f"model has that ΔSP. {'With the push' if step.push else 'With no push'}, "
        f"ΔSP {state('delta_sp')} and ΔEO {state('delta_eo')}."
    )
