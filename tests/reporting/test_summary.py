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
        ("perfect", "levelled", "but another kind of gap grew and some accuracy was lost."),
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
    assert summary.headline.endswith("has not been measured.")
    assert "not known" in summary.parts["What it did to fairness"][0]
    assert "made up" in summary.parts["What remains uncertain"][-1]


def test_it_says_when_nothing_changed_and_why(graph):
    fair = replace(fg.social_graph(nodes=200), labels=None)
    summary = summarise(Run(fair, fg.debias(fair, "transport")))
    assert summary.headline == "No bias stood out from chance, so nothing was changed."
    assert "no label" in summary.parts["What it did to fairness"][0]
    untouched = fg.debias(graph, "transport", strength=0, edge_budget=0)
    assert "found bias, but" in summarise(Run(graph, untouched)).headline
