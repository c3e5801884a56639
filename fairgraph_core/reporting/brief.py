"""The first page for a committee: a policy, its verdict, and what that verdict rests on.

It states figures. It never says that a model is fair or lawful.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from fairgraph_core._utils.words import join_words, quote_all
from fairgraph_core.evaluation.outcomes import narrowed_to, outcomes
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.metrics.policy import APPLIED, DEBIASED, RAW, Policy
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.protocol import BACKBONES, ORIGINAL
from fairgraph_core.review.record import Record, variant_of
from fairgraph_core.selection.search.found import Search
from fairgraph_core.wording.comparisons import caveats
from fairgraph_core.wording.figures import movement, points
from fairgraph_core.wording.policies import MEASURE_NAMES, figure, standing, target


@dataclass(frozen=True)
class Brief:
    """Models under a policy. `backbones` are those that the verdict is about; the first leads."""

    check: Comparison
    policy: Policy
    variant: str
    backbones: list[str]
    result: Result | None
    search: Search | None
    verdict: str

    @classmethod
    def of(cls, run: Record) -> "Brief | None":
        if run.verdict is None or (check := run.checked) is None or check.policy is None:
            return None
        variant = (run.result and variant_of(check, run.result)) or ORIGINAL
        served = narrowed_to(check.leading, variant)
        backbones = list(run.judgements)
        return cls(served, check.policy, variant, backbones, run.result, run.search, run.verdict)

    @property
    def headline(self) -> str:
        alike = [_name(each) for each, found in self._verdicts.items() if found == self.verdict]
        by = join_words(alike) if len(self.backbones) > 1 else ""
        return " ".join([target(self.policy, self.verdict, by), *caveats(self.check, self.variant)])

    def move(self, backbone: str) -> str:
        """The policy's figure for a model, before and after."""
        names = dict.fromkeys([ORIGINAL, self.variant])
        judged = (self.check.judgement(each, backbone).figure for each in names)
        return " → ".join(figure(self.policy, each) for each in judged)

    def findings(self) -> Iterator[str]:
        if self.search is not None:
            yield from (each for each in self.search.findings[1:] if each not in self.headline)
            return
        for backbone in self.backbones:
            judged = self.check.judgement(self.variant, backbone)
            yield f"{_name(backbone)}: {standing(self.policy, judged)}"

    def side_effects(self) -> Iterator[str]:
        """What became of the measure that the policy is not about, and of the other models."""
        other = "sp" if self.policy.needs_labels else "eo"
        for model in outcomes(self.check, self.variant):
            change = model.parity if other == "sp" else model.opportunity
            sentence = f"With {model.model}, {MEASURE_NAMES[other]} {movement(change)}."
            if (backbone := change.backbone) not in self.backbones:
                judged = self.check.judgement(self.variant, backbone)
                sentence += (
                    f" The change was not chosen for this model, whose verdict is {judged.verdict}"
                    f": {MEASURE_NAMES[self.policy.measure]} goes {self.move(backbone)}."
                )
            yield sentence
        yield from self.check.warnings

    def losers(self) -> Iterator[str]:
        """A gap that was closed by serving a group worse is no free win."""
        rates = self.check.rates.query("backbone == @self.backbones[0]")
        before, after = (
            rates[rates["variant"] == name].set_index("group")["favourable_rate"].map(points)
            for name in (ORIGINAL, self.variant)
        )
        for group in before.index[after.astype(float) < before.astype(float)]:
            yield (
                f"In '{group}', the share who get the favourable answer fell from {before[group]}% "
                f"to {after[group]}%."
            )

    def conditions(self) -> Iterator[str]:
        """What must be true when decisions are made, for the figures to hold."""
        result, serve = self.result, self.check.serve
        if result is not None:
            trained = "the debiased graph" if result.needs_group else "this graph"
            weighted = ", with the exported sample weights" * (result.sample_weights is not None)
            yield f"The model is trained on {trained}{weighted}."
            if result.masked:
                yield f"It is never shown {quote_all(result.masked)}."
            if serve == DEBIASED:
                yield "It scores only the people in this graph. Nothing was checked for new ones."
            elif serve == APPLIED and result.needs_group:
                yield "Each new person's group is known, and they pass through the saved repair."
            elif serve in (APPLIED, RAW):
                yield "New people are scored as they come. Their group is not needed."
        share, threshold = self.policy.share, self.policy.threshold
        yield (
            f"A yes goes to everyone with a score of {threshold:g} or more."
            if share is None
            else f"A yes goes to the {100 * share:g}% with the highest scores."
        )
        if serve != DEBIASED:
            yield "The people who are scored are like those who were tested."

    @property
    def _verdicts(self) -> dict[str, str]:
        return {each: self.check.judgement(self.variant, each).verdict for each in self.backbones}


def disadvantage(comparison: Comparison, backbone: str) -> str:
    """Which group got the favourable answer least often from the original model."""
    rates = comparison.rates.query("variant == @ORIGINAL and backbone == @backbone")
    policy, among = comparison.policy, ""
    shares = rates.set_index("group")["favourable_rate"]
    if policy is not None and policy.measure == "eo":
        found = rates.set_index("group")
        among = "Among those whose recorded outcome is the favourable one (ΔEO), "
        adverse = comparison.yes_is_adverse
        shares = 1 - found["false_positive_rate"] if adverse else found["true_positive_rate"]
    if shares.count() < 2:
        return "Fewer than two groups are large enough to compare."
    answer = "a no" if comparison.yes_is_adverse else "a yes"
    if shares.min() == shares.max():
        return f"{among}{_name(backbone)} gave {answer} to {points(shares.min())}% of every group."
    return (
        f"{among}{_name(backbone)} gave {answer} least often to '{shares.idxmin()}', "
        f"{points(shares.min())}% of the time, and most often to '{shares.idxmax()}', "
        f"{points(shares.max())}%."
    )


def _name(backbone: str) -> str:
    return BACKBONES.get(backbone, backbone)
