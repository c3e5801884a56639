"""What the page, the report and the terminal say of a result's changes and its review."""

import math

from fairgraph_core.bias.audit import Audit
from fairgraph_core.mitigation.result import Result
from fairgraph_core.review.record import Record
from fairgraph_core.wording.figures import moved

FATES_EXPLAINED = (
    "Masked means that the column is left out. Repaired means that values in it were shifted."
)
WEIGHT_EXPLAINED = "The method gives a lower weight to an attribute that it finds more biased."
SHIFTS_EXPLAINED = (
    "Averages are over the values that changed, in the attribute's own units (days for dates). "
    "The shift counts up against down, and the size does not."
)


def distance_explained(audit: Audit) -> str:
    sizes = ", under 0.2 is small, and over 0.5 is large" * (audit.settings.scaling == "standard")
    return (
        "The distance between the groups says how much an attribute gives a person's group away: "
        f"0 is nothing{sizes}."
    )


def has_weights(result: Result) -> bool:
    """Whether the method learnt weights. Otherwise each is 1, or 0 if masked, and says nothing."""
    return not result.attributes["weight"].isin([0, 1]).all()


def distance(value: float, audit: Audit) -> str:
    """A W₁ with enough decimals for the audit's scaling. A masked attribute has none."""
    return "–" if math.isnan(value) else f"{value:.{5 if audit.settings.scaling == 'l2' else 3}f}"


def went(before: Audit, after: Audit, figure: str) -> str:
    """How one of an audit's figures moved, as the end of a sentence."""
    first, last = getattr(before, figure), getattr(after, figure)
    return moved(distance(first, before), distance(last, before), last - first)


def status_in_words(run: Record) -> str:
    if run.sign_off is None:
        return "Nobody has signed this run off."
    if run.status == "void":
        return f"The sign-off is void, because the run has changed since. It read: {run.sign_off}"
    return str(run.sign_off)
