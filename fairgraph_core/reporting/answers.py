"""The sentences that answer each of a reviewer's questions about a run."""

from collections.abc import Iterator
from itertools import groupby, islice

from fairgraph_core._utils.words import counted, join_words, quote_all
from fairgraph_core.evaluation.outcomes import Outcome
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.policy import DEBIASED
from fairgraph_core.mitigation.result import Result
from fairgraph_core.reporting.checks import second_column_effect
from fairgraph_core.reporting.words import went
from fairgraph_core.review.record import Record
from fairgraph_core.wording.figures import movement, points, share_in_words

NO_CERTIFICATE = (
    "None of this shows that the data, or a model trained on it, is fair. It covers one sensitive "
    "column."
)
_LINKS_CLEARED = "There is no sign that the links between people add bias."
_NAMED = 3
_HIGH_FLOOR = 0.25
_BIAS_LEFT = {
    "none": "No bias in the debiased data stands out from chance.",
    "attributes": "Bias can still be found in the attributes.",
    "structure": "Bias can still be found in the links.",
    "both": "Bias can still be found in both the attributes and the links.",
}


def what_was_found(result: Result) -> Iterator[str]:
    audit = result.before
    groups = f"Divided by '{result.original.groups.name}', the groups"
    flagged = audit.attributes[audit.attributes["attribute_flagged"]]["name"].tolist()
    if flagged:
        most = ", most of all " if len(flagged) > _NAMED else ": "
        yield (
            f"{groups} differ by more than chance in {len(flagged):,} of "
            f"{counted(len(audit.attributes), 'attribute')}{most}{quote_all(flagged[:_NAMED])}. "
            "A model can use that to tell them apart."
        )
    elif audit.attributes_biased:
        yield f"{groups} differ in the attributes taken together, though none stands out alone."
    else:
        yield f"{groups} show no difference in their attributes that stands out from chance."
    if audit.structure_biased:
        yield audit.reasons[-1]
    elif links := audit.linked_differently:
        yield f"{links.capitalize()}, though nothing shows that this adds to the bias."
    else:
        yield _LINKS_CLEARED
    yield from audit.qualifications


def what_changed(result: Result) -> Iterator[str]:
    if result.masked:
        yield f"Masked, so that a model never sees the column: {quote_all(result.masked)}."
    if result.repaired:
        yield (
            "Repaired, by shifting people's values so that the groups are more alike: "
            f"{quote_all(result.repaired)}."
        )
    if not result.masked and not result.repaired:
        yield "No attribute was masked or altered."
    edges = result.edge_changes_by_pair
    moves = {"made up": edges["added"].sum(), "removed": edges["removed"].sum()}
    if listed := [f"{verb} {counted(count, 'link')}" for verb, count in moves.items() if count]:
        total = counted(result.original.link_count, "link")
        yield f"In a network of {total}, the method {join_words(listed)}."
    else:
        yield "No link was changed."
    if result.sample_weights is not None:
        yield "In training, some people count for more than others, by their group and outcome."
    for names, verb in ((result.keep, "kept unchanged"), (result.mask, "masked")):
        if names:
            yield f"It follows the decision that {quote_all(names)} must be {verb}."


def effect_on_fairness(
    run: Record, comparison: Comparison | None, models: list[Outcome]
) -> Iterator[str]:
    if comparison is None:
        why = "the data has no label" if run.graph.labels is None else "none has been trained yet"
        yield f"The effect on a model's decisions is not known, because {why}."
    else:
        yield (
            "The gap (ΔSP) is how many more people in 100 get a model's yes in one group than in "
            f"another. A yes predicts that '{comparison.label_name}' is "
            f"'{comparison.positive_class}'."
        )
        for model in models:
            yield f"With the {model.model} model the gap {movement(model.parity)}."
        first = models[0].parity
        if carried := comparison.carry_over(first.variant, first.backbone):
            yield f"{models[0].model}: {carried}"
        yield from comparison.warnings
    before, after = run.debiased.before, run.debiased.after
    figures = ("attribute_bias", "structural_bias")
    if not models or any(getattr(after, each) > getattr(before, each) for each in figures):
        own, linked = (went(before, after, figure) for figure in figures)
        yield (
            f"The distance between the groups (0 is alike) {own} in the attributes, and {linked} "
            "along the links."
        )
    yield _BIAS_LEFT[after.verdict]
    for second in run.second_columns:
        yield second_column_effect(run, second).headline


def cost(result: Result, models: list[Outcome]) -> Iterator[str]:
    if models:
        yield (
            "A model's quality (AUC) is how often it ranks a true yes above a true no: 50 is "
            "guessing, and 100 is perfect."
        )
    else:
        yield "The cost to a model has not been measured."
    for model in models:
        yield f"With the {model.model} model it {movement(model.auc)}."
    if result.values_changed_share:
        share = share_in_words(result.values_changed_share)
        yield f"Of all attribute values, {share} were masked or altered."
    if isolated := int(result.edge_changes_by_group["newly_isolated"].sum()):
        people = "1 person" if isolated == 1 else f"{isolated:,} people"
        yield f"The changes left {people} without any link."


def uncertain(result: Result, comparison: Comparison | None) -> Iterator[str]:
    yield NO_CERTIFICATE
    if comparison is None or comparison.serves == (DEBIASED,):
        yield "Nothing was measured for people who come later."
    if comparison is not None and comparison.base_rate_gap is not None:
        yield (
            f"The recorded outcomes differ by {points(comparison.base_rate_gap)} points between "
            "the groups, and may be unfair themselves. Chance alone gives a gap of about "
            f"{points(comparison.chance_gap)}."
        )
    audit = result.before
    if audit.settings.scaling == "standard" and audit.attribute_floor >= _HIGH_FLOOR:
        yield (
            f"Chance alone can give a distance of {audit.attribute_floor:.2f} in this data, so a "
            "sizeable difference could go unnoticed."
        )
    for _, alike in groupby(
        (each for each in audit.findings if each.warning), lambda each: each.kind
    ):
        yield from (finding.text for finding in islice(alike, _NAMED))
        if more := sum(1 for _ in alike):
            yield f"The audit has {counted(more, 'more warning')} of this kind."
    if result.caution:
        yield result.caution
