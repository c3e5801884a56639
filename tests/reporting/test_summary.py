import re
from dataclasses import replace

import numpy as np
import pytest

import fairgraph_core as fg
from fairgraph_core.reporting.summary import summarise
from fairgraph_core.run import Run


@pytest.fixture(scope="module")
def answers(graph):
    """Scores whose effect is known. Far more people in the second group truly qualify."""
    truth = graph.label_codes
    favoured = (graph.groups == "</script>").to_numpy()
    nudged = truth.copy()
    nudged[np.flatnonzero(~favoured & (truth == 1))[0]] = 0
    levelled = truth.copy()
    surplus = truth[favoured].sum() - truth[~favoured].sum()
    levelled[np.flatnonzero(favoured & (truth == 1))[:surplus]] = 0
    return {
        "perfect": truth,
        "nudged": nudged,
        "by group": favoured,
        "levelled": levelled,
        "always yes": np.ones(len(truth)),
    }


@pytest.mark.parametrize(
    ("before", "after", "headline"),
    [
        ("by group", "perfect", "narrowed for the model tested, but a gap remains."),
        ("perfect", "by group", "made things worse"),
        ("perfect", "nudged", "within noise"),
        ("perfect", "always yes", "nearly everyone the same answer"),
        ("perfect", "levelled", "but another kind of gap (ΔEO) grew and model quality (AUC) fell."),
    ],
)
def test_the_headline_follows_the_figures(run, scored, answers, before, after, headline):
    summary = summarise(scored(run, answers[before], answers[after]))
    assert headline in summary.headline
    assert "None of this shows" in summary.parts["What remains uncertain"][0]
    assert not re.search(r"\b(fair|unbiased)\b", summary.headline)


def test_it_says_why_one_gap_rises_as_the_other_falls(run, graph, scored, answers):
    summary = summarise(scored(run, answers["perfect"], answers["levelled"]))
    rates = (graph.labels == "yes").groupby(graph.groups).mean().drop("Tiny Three")
    gap = f"{100 * (rates.max() - rates.min()):.1f}"
    text = " ".join(summary.parts["What it did to fairness"])
    assert f"the gap fell from {gap}" in text
    assert "but ΔEO rises" in text
    assert f"true rates differ by {gap} points" in text


def test_a_collapsed_models_gap_is_no_key_figure(run, scored, answers):
    summary = summarise(scored(run, answers["perfect"], answers["always yes"]))
    assert "Gap between groups" not in [figure.label for figure in summary.figures]


def test_without_models_it_claims_nothing_about_them(repaired_run):
    summary = summarise(repaired_run)
    assert summary.headline.endswith(
        "has not been measured. 3 people of unknown or very small group were not repaired."
    )
    assert "not known" in summary.parts["What it did to fairness"][0]
    assert "made up" in summary.parts["What remains uncertain"][-1]


def test_it_says_when_nothing_changed_and_why(graph):
    fair = replace(fg.social_graph(nodes=200), labels=None)
    summary = summarise(Run(fair, fg.debias(fair, "transport")))
    assert summary.headline == "No bias stood out from chance, and nothing was changed."
    assert "no label" in summary.parts["What it did to fairness"][0]
    untouched = fg.debias(graph, "transport", strength=0, edge_budget=0)
    assert "found bias, but" in summarise(Run(graph, untouched)).headline


def test_a_tile_never_contradicts_the_headline(run, graph, scored, answers):
    rng = np.random.default_rng(0)
    poor, fair, good = (answers["perfect"] + rng.normal(0, each, 300) for each in (9, 0.5, 0.01))
    one = scored(run, poor, good).comparison
    scores = {**one.scores, ("Original", "gin"): good, ("EDITS", "gin"): fair}
    two = replace(one, scores=scores)
    tile = summarise(run.with_comparison(two)).figures[-1]
    before, after = map(float, tile.value.split(" → "))
    assert after < before
    assert (tile.label, tile.detail) == ("Model quality", "AUC, GIN, which did worst of 2")


def test_a_gain_that_costs_another_gap_is_called_mixed(run, scored, answers):
    assert "mixed" in summarise(scored(run, answers["perfect"], answers["levelled"])).headline
    assert "mixed" not in summarise(scored(run, answers["by group"], answers["perfect"])).headline


def test_a_high_floor_is_not_blamed_on_the_groups_size(repaired_run):
    result = repaired_run.result
    noisy = replace(result, before=replace(result.before, attribute_floor=0.4))
    text = " ".join(summarise(Run(result.original, noisy)).parts["What remains uncertain"])
    assert "a distance of 0.40" in text and "so small" not in text
