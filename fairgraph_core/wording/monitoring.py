"""How new people's decisions stand against a policy, in words."""

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.metrics.policy import MET, MISSED, Policy
from fairgraph_core.metrics.verdicts import COLLAPSED, UNMEASURED
from fairgraph_core.wording.figures import figure, limit_in_words, points

_AMONG = {
    "eo": "among those whose true outcome is the favourable one, ",
    "odds": "among those with the same true outcome, ",
}


def decided(decisions: pd.DataFrame) -> str:
    count, answers = len(decisions), decisions["decision"]
    yes = f", and {answers.sum():,} get a yes" if answers.dtype == bool else ""
    return f"{count:,} new {'person was' if count == 1 else 'people were'} scored{yes}."


def group_need(needs_group: bool, column: object) -> str:
    if needs_group:
        return f"The model needs each person's group, from the column '{column}'."
    return f"The model does not read '{column}'. Give it only to check the gap."


def headline(policy: Policy, table: pd.DataFrame) -> str:
    """From `Monitoring.table`, whose last row is for all the batches together."""
    batches, whole = table.iloc[:-1], table.iloc[-1]
    whom = f"all {whole['people']:,} new people" if whole["people"] > 1 else "this one person"
    if whole["cause"] == COLLAPSED:
        lead = f"The limit is missed: nearly {whom} get the same answer."
    elif policy.needs_labels and not whole["labelled"]:
        lead = (
            f"The limit cannot be checked until the true outcomes come. Among {whom}, the groups' "
            f"chances of a yes differ by {points(whole['delta_sp'])} points."
        )
    elif np.isnan(whole["figure"]):
        lead = f"The limit cannot be checked on {whom}: it takes two groups to compare."
    else:
        opening = {MET: "is met", MISSED: "is missed"}.get(whole["verdict"], "is not yet shown")
        gap = _gap(policy, whole["figure"], whole["worst"], whole["best"])
        lead = f"The limit of {limit_in_words(policy)} {opening} for {whom}: {gap}."
    could_be_noise = (
        whole["verdict"] == MISSED
        and not whole["cause"]
        and (min(map(policy.excess, whole[["low", "high"]])) <= 0)
    )
    missed = (batches["verdict"] == MISSED).sum() if len(batches) > 1 else 0
    unmeasured = whole["cause"] == UNMEASURED and not np.isnan(whole["figure"])
    sentences = [
        lead,
        "With so few people, that could be chance." * bool(could_be_noise),
        f"Too few people came from {whole['unmeasured']} to measure." * unmeasured,
        f"{missed} of {len(batches)} batches missed it." * bool(missed),
    ]
    if whole["drifted"]:
        when = quote_all(batches["batch"][batches["drifted"] != ""], 3)
        sentences.append(
            f"{f'In {when}, the' if len(batches) > 1 else 'The'} people differ from those it was "
            f"trained on, in {whole['drifted']}. Find out why, or train again."
        )
    return " ".join(filter(None, sentences))


def _gap(policy: Policy, value: float, worst: str, best: str) -> str:
    among = _AMONG.get(policy.measure, "")
    if worst == best:
        return f"{among}every group gets the favourable answer equally often"
    size = figure(policy, value)
    how = f"{size} times as often as" if policy.is_ratio else f"{size} points less often than"
    return f"{among}'{worst}' get the favourable answer {how} '{best}'"
