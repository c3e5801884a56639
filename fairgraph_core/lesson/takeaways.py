"""What each step of the lesson shows, in words that are chosen by its figures."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairgraph_core.lesson.steps import Bells, Cures, Decisions, Deletion, Spreading, Tension
from fairgraph_core.model.protocol import ORIGINAL
from fairgraph_core.wording.figures import points

ATTRIBUTES_ONLY, STRUCTURE_ONLY = "w/o-SD", "w/o-AD"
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
    elif a.own.above_chance and a.hops == 0:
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
    if any(each.deleted.above_chance and each.guessed.above_chance for each in (a, b)):
        headline = "Deleting the gender column does not delete the gap."
    elif any(each.deleted.above_chance for each in (a, b)):
        headline = "A gap is left, though gender cannot be guessed. Try another draw."
    elif any(each.guessed.above_chance for each in (a, b)):
        headline = "Gender can still be guessed, though no clear gap follows here."
    else:
        headline = "Here nothing gives gender away, and no clear gap is left."
    return Takeaway(headline, (_deletion_evidence(a), _deletion_evidence(b)))


def of_cures(a: Cures, b: Cures) -> Takeaway:
    cured_by = [_cured_by(each.table) for each in (a, b)]
    biased = [bool(each.table.loc[ORIGINAL, "biased"]) for each in (a, b)]
    if not any(biased):
        headline = "The audit finds no bias in either graph, so there is nothing to cure."
    elif cured_by == [[ATTRIBUTES_ONLY], [STRUCTURE_ONLY]] and _of_own_kinds(a.table, b.table):
        headline = "Each module cures its own kind of bias, and not the other."
    elif cured_by[0] == [ATTRIBUTES_ONLY] and not biased[1]:
        headline = "Biased attributes are cured by the attribute module."
    elif cured_by[1] == [STRUCTURE_ONLY] and not biased[0]:
        headline = "A biased network is cured by the structure module."
    elif left := [
        each.case.letter
        for each, was_biased, modules in zip((a, b), biased, cured_by, strict=True)
        if was_biased and not modules
    ]:
        where = f"graph {left[0]}" if len(left) == 1 else "either graph"
        headline = f"At these settings, no module alone cures {where}."
    else:
        headline = "At these settings, the modules do not keep to one kind of bias each."
    return Takeaway(headline, (_cure_evidence(a), _cure_evidence(b)))


def of_decisions(decisions: Decisions) -> Takeaway:
    level, pushed = decisions.by_push.loc[0.0], decisions.by_push.loc[decisions.push]
    parity, opportunity = (pushed[gap] - level[gap] for gap in ("delta_sp", "delta_eo"))
    if decisions.share in (0, 1):
        answer = "yes" if decisions.share else "no"
        headline = f"A model that says {answer} to everyone looks fair, and decides nothing."
    elif max(decisions.share, 1 - decisions.share) >= _NEARLY_ALL:
        headline = "One answer for nearly everyone makes a poor model, whatever its gaps."
    elif decisions.push == 0:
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
    return Takeaway(headline, (_share_evidence(decisions), _push_evidence(decisions)))


def of_tension(step: Tension) -> Takeaway:
    parity, opportunity = (
        points(step.gap("Equal opportunity", "yes")),
        points(step.gap("Parity", "found")),
    )
    if parity != "0.0":
        headline = "Where the true rates differ, a useful model cannot have both."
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


def _beside_chance(above_chance: bool) -> str:
    return "more than chance explains" if above_chance else "within chance"


def _spreading_evidence(each: Spreading) -> str:
    own, spread = each.own, each.spread
    start = (
        f"In {each.case.letter}, women's and men's traits start {own.gap:.2f} apart, which is "
        f"{_beside_chance(own.above_chance)}."
    )
    if each.hops == 0:
        return start
    still = "still " if own.above_chance == spread.above_chance else ""
    return (
        f"{start} After {each.hops} hop{'s' * (each.hops > 1)} they are {spread.gap:.2f} apart, "
        f"{still}{_beside_chance(spread.above_chance)}."
    )


def _deletion_evidence(each: Deletion) -> str:
    guess = "is no better than a coin"
    if each.guessed.above_chance:
        guess = f"is right {each.guessed.value:.0%} of the time"
    return (
        f"In {each.case.letter}, a guess at gender from what is left {guess}. ΔSP goes from "
        f"{points(each.given.value)} points with the column to {points(each.deleted.value)} "
        f"without it, which is {_beside_chance(each.deleted.above_chance)}."
    )


def _cured_by(table: pd.DataFrame) -> list[str]:
    """The modules after which alone the audit no longer finds the bias that it found before."""
    modules = ATTRIBUTES_ONLY, STRUCTURE_ONLY
    return [each for each in modules if table["biased"][ORIGINAL] and not table["biased"][each]]


def _of_own_kinds(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    """Whether the audit blames only A's attributes, and only B's network."""
    kinds = ["attribute_bias_flagged", "network_bias_flagged"]
    return [each.loc[ORIGINAL, kinds].tolist() for each in (a, b)] == [[True, False], [False, True]]


def _cure_evidence(each: Cures) -> str:
    table = each.table
    if not table["biased"][ORIGINAL]:
        return f"In {each.case.letter}, the audit finds no bias to cure."
    attribute, structure = (_effect(table, name) for name in (ATTRIBUTES_ONLY, STRUCTURE_ONLY))
    return (
        f"In {each.case.letter}, the attribute module {attribute}. "
        f"The structure module {structure}."
    )


def _effect(table: pd.DataFrame, module: str) -> str:
    before, after = table.loc[ORIGINAL], table.loc[module]
    if count := int(after["masked"] + after["repaired"]):
        done = f"{'masks' if after['masked'] else 'repairs'} {count} attribute{'s' * (count > 1)}"
    elif after["edges_changed"]:
        done = f"changes {max(after['edges_changed'], 0.01):.0%} of the edges"
    else:
        return "changes nothing"
    return (
        f"{done}: the audit {'still finds' if after['biased'] else 'then finds no'} bias, and ΔSP "
        f"goes from {points(before['delta_sp'])} to {points(after['delta_sp'])}, which is "
        f"{_beside_chance(after['delta_sp_flagged'])}"
    )


def _share_evidence(decisions: Decisions) -> str:
    chosen, everyone = decisions.by_share.loc[decisions.share], decisions.by_share.loc[1.0]
    extreme = (
        f"A yes for everyone has a ΔSP of {points(everyone['delta_sp'])}, but is right only "
        f"{everyone['accuracy']:.0%} of the time."
    )
    if decisions.share == 1:
        return extreme
    return (
        f"{extreme} A yes for the best {decisions.share:.0%} is right {chosen['accuracy']:.0%} of "
        f"the time, with a ΔSP of {points(chosen['delta_sp'])}."
    )


def _push_evidence(decisions: Decisions) -> str:
    level, pushed = decisions.by_push.loc[0.0], decisions.by_push.loc[decisions.push]

    def state(gap: str) -> str:
        before, after = points(level[gap]), points(pushed[gap])
        return f"is {after}" if before == after else f"goes from {before} to {after}"

    return (
        f"The groups' true rates differ by {points(decisions.true_gap)} points, so even a perfect "
        f"model has that ΔSP. {'With the push' if decisions.push else 'With no push'}, "
        f"ΔSP {state('delta_sp')} and ΔEO {state('delta_eo')}."
    )
