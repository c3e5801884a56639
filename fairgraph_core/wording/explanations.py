"""Why a model has a gap, in words. `why` is an `Explanation`, and `both` a run's `Explanations`."""

import math
from collections.abc import Collection, Sequence
from typing import Any

from fairgraph_core._utils.words import join_words
from fairgraph_core.graph import BINARY, SCORE
from fairgraph_core.wording.figures import amount, points, share_in_words
from fairgraph_core.wording.names import BACKBONES

CAVEAT = (
    "The reasons for the gap explain the model. They are neither a cause in the world nor a "
    "promise of what hiding an attribute would gain, since others can stand in for it."
)
NO_SUBGROUP = "No smaller set of people was confirmed to bear a wider gap."

_MUCH, _LEAST_TOLD = 0.15, 0.05  # Of the gap.
_MOST_NAME_WORDS = 4


def figure(why: Any, value: float) -> str:
    """A part of the gap as a bare number: in points, or in the units of a score."""
    if why.task != SCORE:
        return points(value)
    largest = max(why.gap, why.table["total"].abs().max()) or 1.0
    return amount(round(value, 2 - math.floor(math.log10(largest))))


def size(why: Any, value: float) -> str:
    """A part of the gap with its unit, and without its sign."""
    return figure(why, abs(value)) + " points" * (why.task != SCORE)


def headline(why: Any) -> str:
    """The gap, where it comes from, and the attribute that makes most of it. At most 70 words."""
    if _is_nothing(why, why.gap):
        return f"{_among(why)} treats the groups alike, so there is no gap to explain."
    said = [_gap(why)]
    if why.gap <= why.margin:
        return f"{said[0]} A gap so small could be chance, and its parts say little."
    sources = _sources(why)
    first, *others = sorted(sources, key=lambda name: -sources[name])
    main = _standing_alone(first)
    clauses = [f"{main.capitalize()} make {size(why, sources[first])}"] + [
        f"{name} {'add' if sources[name] > 0 else 'take away'} {figure(why, abs(sources[name]))}"
        for name in others
        if abs(sources[name]) >= _LEAST_TOLD * why.gap
    ]
    said.append(f"{join_words(clauses)}.")
    top = why.named["total"].idxmax()
    made = why.table["total"][top]
    if why.named["low"][top] > 0:
        said.append(f"Of the attributes, {_name(top)} makes most: {size(why, made)}.")
        said += ["Other parts work against it."] * bool(made > why.gap)
    return " ".join(said)


def lead(both: Any) -> str:
    """Where the gap came from, without figures, for a page that gives the gap itself."""
    why, when = both.before, "" if both.after is None else " before the change"
    if why.gap <= why.margin or _is_nothing(why, why.gap):
        return f"The model has no clear gap{when}, so its parts say little."
    sources, top = _sources(why), why.named["total"].idxmax()
    main = _standing_alone(max(sources, key=sources.__getitem__))
    said = f"The largest part of the gap{when} comes from {main}."
    return said + f" Of the attributes, {_name(top)} makes most." * bool(why.named["low"][top] > 0)


def parts(both: Any, gaps: Sequence[float]) -> str:
    """What the bars of single attributes measure, on a page that gives the `gaps` itself."""
    before, after = both.before, both.after
    unit, sources = "How many points" if before.task != SCORE else "How much", _sources(before)
    said = f"{unit} each kind of data added to the gap, as people's own or their neighbours'."
    said += " A minus narrows it."
    own = [each.gap for each in (before, after) if each is not None]
    if any(figure(before, a) != figure(before, b) for a, b in zip(own, gaps, strict=False)):
        why = "a second model, made for this picture" if both.trained else "a separate count"
        said += f" The bars are from {why}, so their sum differs from the gap above."
    if before.gap <= before.margin or _is_nothing(before, before.gap):
        return f"{said} The gap itself could be chance, so its parts say little."
    said += f" The largest part came from {_standing_alone(max(sources, key=sources.__getitem__))}."
    if after is None or is_same_gap(before, after) or is_reversed(before, after):
        return said
    return f"{said} The bars for after are about the widest gap that was left."


def axis(before: Any, after: Any = None) -> str:
    """What a waterfall's bars measure."""

    def meaning(why: Any) -> str:
        lower, higher = map(_name, why.groups)
        if why.task == SCORE:
            return f"a lower prediction for {lower} than for {higher}"
        answer = f"a {why.answer}" if why.task == BINARY else _name(why.answer)
        truth = "" if why.truth is None else f", where the true outcome is {_name(why.truth)}"
        return f"{answer} less often for {lower} than for {higher}{truth}"

    said = f"The gap{', in points' * (before.task != SCORE)}: {meaning(before)}."
    if after is None or is_same_gap(before, after):
        return said
    if is_reversed(before, after):
        return f"{said} Below 0, it is the other way round."
    return f"{said} After the change: {meaning(after)}."


def is_same_gap(before: Any, after: Any) -> bool:
    return (before.groups, before.answer, before.truth) == (after.groups, after.answer, after.truth)


def is_reversed(before: Any, after: Any) -> bool:
    turned = after.groups[::-1], after.answer, after.truth
    return (before.groups, before.answer, before.truth) == turned


def attribute(why: Any, name: str) -> str:
    """How much of the gap an attribute made, as a sentence that starts with "It"."""
    if name in why.pooled:
        together = why.table["total"].iloc[-1]
        verb = "made" if together >= 0 else "narrowed it by"
        return (
            f"It is among {len(why.pooled):,} attributes that each seemed to do little to the gap. "
            f"Together they {verb} {size(why, together)}."
        )
    row = why.table.loc[name]
    if row["low"] <= 0 <= row["high"] or _is_nothing(why, row["total"]):
        return "It made no clear part of the gap."
    way = ", mostly through people's neighbours" * bool(row["neighbours"] / row["total"] > 0.5)
    if row["total"] < 0:
        return f"It narrowed the gap by {size(why, row['total'])}{way}."
    if row["total"] > why.gap:
        rest = f"Other parts cut the gap to {figure(why, why.gap)}."
        return f"It made {size(why, row['total'])}{way}. {rest}"
    return f"It made {size(why, row['total'])} of a gap of {figure(why, why.gap)}{way}."


def made_much(why: Any, changed: Collection[str] = ()) -> list[str]:
    """The attributes that clearly made much of the gap, other than those `changed`."""
    table = why.named
    is_much = (table["total"] >= _MUCH * why.gap) & (table["low"] > 0) & (why.gap > why.margin)
    return [name for name in table.index[is_much] if name not in changed]


def left_alone(why: Any, changed: Collection[str]) -> list[str]:
    """A sentence for each attribute that made much of the gap, and was not masked or repaired."""
    return [f"'{name}' was left alone. {attribute(why, name)}" for name in made_much(why, changed)]


def subgroups(why: Any) -> list[str]:
    """Who bears the gap. No figure or rule here is about fewer than five people."""
    said = []
    for row in why.subgroups.itertuples():
        lower, higher = f"'{row.lower_group}'", f"'{row.higher_group}'"
        way = ", the other way round" * (row.lower_group != why.groups[0])
        people = f"{5 * round(row.people / 5):,}"
        text = f"Among about {people} people with {row.rule}, the gap is {size(why, row.gap)}{way}."
        if not math.isnan(row.lower_rate):
            shown = amount if why.task == SCORE else share_in_words
            what = "The mean is" if why.task == SCORE else f"The model {_says(why)}"
            of = "for" if why.task == SCORE else "of"
            text += (
                f" {what} {shown(row.lower_rate)} {of} {lower}, and "
                f"{shown(row.higher_rate)} {of} {higher}."
            )
        said.append(text)
    return said


def source(both: Any) -> str:
    """Which models were explained, and over whom."""
    sides = [each for each in (both.before, both.after) if each is not None]
    name = BACKBONES.get(both.before.backbone, both.before.backbone)
    if not both.trained:
        models = f"This is the run's own model ({name})."
    elif len(both.trained) == len(sides):
        models = f"The run holds no single model, so a {name} was trained for this picture."
    else:
        models = f"After the change, this is the run's own model. A {name} was trained for before."
    return f"{models} {counted_over(both.before)}"


def counted_over(why: Any) -> str:
    return (
        f"Its gap is counted over {why.people:,} people, trained on or not, so it can differ from "
        "one on people set aside."
    )


def _sources(why: Any) -> dict[str, float]:
    return {
        "people's own attributes": why.table["own"].sum(),
        "their neighbours' attributes": why.table["neighbours"].sum(),
        "the links alone": why.links,
    }


def _standing_alone(source: str) -> str:
    return source.replace("their neighbours' attributes", "the attributes of people's neighbours")


def _gap(why: Any) -> str:
    lower, higher = map(_name, why.groups)
    if why.task == SCORE:
        return (
            f"This model's prediction of {_name(why.answer)} is {size(why, why.gap)} lower on "
            f"average for {lower} than for {higher}."
        )
    to = _says(why).rpartition(" ")[2]
    ratio = f", a ratio of {why.rates[0] / why.rates[1]:.2f}" if why.measure == "ratio" else ""
    return (
        f"{_among(why)} {_says(why)} {lower} {size(why, why.gap)} less often than {to} "
        f"{higher}{ratio}."
    )


def _among(why: Any) -> str:
    if why.truth is None:
        return "This model"
    return f"Where the true outcome is {_name(why.truth)}, this model"


def _says(why: Any) -> str:
    return f"says {why.answer} to" if why.task == BINARY else f"predicts {_name(why.answer)} for"


def _name(text: str) -> str:
    words = text.split()
    kept = " ".join(words[:_MOST_NAME_WORDS]) + "…" if len(words) > _MOST_NAME_WORDS else text
    return f"'{kept}'"


def _is_nothing(why: Any, value: float) -> bool:
    return figure(why, value) == figure(why, 0.0)
