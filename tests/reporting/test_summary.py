import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.reporting import model_tables
from fairgraph_core.reporting.charts.explanations import attribute_rows
from fairgraph_core.reporting.summary import summarise
from fairgraph_core.run import Run
from fairgraph_core.wording import findings
from fairgraph_core.wording.effects import Effect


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
        "turned": ~favoured,
        "always yes": np.ones(len(truth)),
    }


@pytest.fixture(scope="module")
def found():
    protocol = fg.TrainingProtocol(epochs=30, learning_rate=0.05)
    return fg.search(
        fg.social_graph(3000, attribute_bias=1.0), fg.Policy("sp", 0.1), protocol=protocol
    )


@pytest.fixture(scope="module")
def searched(found):
    return Run.of_search(found).explained()


def everything(summary):
    return findings.said(summary.findings)


@pytest.mark.parametrize(
    ("before", "after", "title", "more"),
    [
        ("by group", "perfect", "It helped: the gap between groups narrowed.", "The gap fell to"),
        ("perfect", "by group", "It did harm: the gap between groups grew.", "The gap rose to"),
        ("perfect", "nudged", "It made no clear difference", "rose to .* within the margin"),
        ("perfect", "always yes", "It did harm: GCN no longer tells", "decides nothing"),
        ("perfect", "levelled", "The result is mixed", r"qualify \(ΔEO\) grew from 0.0"),
        ("perfect", "turned", "It did harm", "Now '</script>' are the ones worse off"),
    ],
)
def test_the_headline_follows_the_figures(run, scored, answers, before, after, title, more):
    summary = summarise(scored(run, answers[before], answers[after]))
    assert summary.title.startswith(title) and re.search(more, summary.headline)
    assert len(summary.headline.split()) <= 70 and summary.next_step
    assert not re.search(r"\b(fair|unbiased|lawful)\b", summary.headline)
    assert ("got a yes" in summary.headline) == (after != "always yes")


def test_it_says_why_one_gap_rises_as_the_other_falls(run, graph, scored, answers):
    summary = summarise(scored(run, answers["perfect"], answers["levelled"]))
    rates = (graph.labels == "yes").groupby(graph.groups).mean().drop("Tiny Three")
    gap = f"{100 * (rates.max() - rates.min()):.1f}"
    assert f"'<b>red</b>' got a yes {gap} points less often than '</script>'" in summary.headline
    assert "but ΔEO rises" in everything(summary)
    assert f"true rates differ by {gap} points" in everything(summary)


def test_without_models_it_claims_nothing_about_them(repaired_run):
    summary = summarise(repaired_run)
    assert "has not been measured. 3 people of unknown or very small group" in summary.headline
    assert "made up" in summary.parts["What remains uncertain"][-1]
    assert summary.next_step.startswith("Compare models")


def test_it_says_when_nothing_changed_and_why(graph):
    fair = replace(fg.social_graph(nodes=200), labels=None)
    summary = summarise(Run(fair, fg.debias(fair, "transport")))
    assert summary.headline == "No bias stood out from chance, and nothing was changed."
    assert "no label" in summary.next_step
    untouched = fg.debias(graph, "transport", strength=0, edge_budget=0)
    assert "found bias, but" in summarise(Run(graph, untouched)).headline


def test_with_several_models_each_sentence_names_the_one_that_it_is_about(run, scored, answers):
    one = scored(run, answers["by group"], answers["perfect"]).comparison
    worse = {("Original", "gin"): answers["perfect"], ("EDITS", "gin"): answers["by group"]}
    scores = one.scores | {key: each.astype(float) for key, each in worse.items()}
    raw = scores | {("EDITS", "gcn"): scores["Original", "gcn"]}
    summary = summarise(run.with_comparison(replace(one, scores=scores, also_served={"raw": raw})))
    assert summary.title == (
        "The result is mixed: the gap between groups narrowed with GCN, and grew with GIN."
    )
    assert summary.lead.startswith("With GIN, before the change, '<b>red</b>' got a yes")
    assert "With GCN, the gain does not carry over to new people" in everything(summary)
    assert [each.outcome for each in summary.effects] == ["worse", "better"]


def test_the_headline_says_when_the_gain_does_not_carry_over(run, graph, scored, answers):
    within = scored(run, answers["by group"], answers["perfect"]).comparison
    raw = scored(run, answers["by group"], answers["by group"]).comparison.scores
    served = run.with_comparison(
        replace(within, also_served={"applied": within.scores, "raw": raw})
    )
    assert (
        "The gain does not carry over to new people, without using their group."
        in summarise(served).headline
    )
    assert served.fingerprint != run.with_comparison(within).fingerprint


def test_a_high_floor_is_not_blamed_on_the_groups_size(repaired_run):
    result = repaired_run.result
    noisy = replace(result, before=replace(result.before, attribute_floor=0.4))
    text = " ".join(summarise(Run(result.original, noisy)).parts["What remains uncertain"])
    assert "a distance of 0.40" in text and "so small" not in text


def test_a_searchs_decision_is_counted_on_the_verdicts_people(found, searched):
    run, check = searched, found.comparison
    summary, everyone = summarise(run), check.population
    before, after = (everyone.scores[name, "gcn"] >= 0.5 for name in ("Original", found.variant))
    women, men = everyone.people.groups == 0, everyone.people.groups == 1
    gap = 100 * (before[women].mean() - before[men].mean())
    low, high = (100 * end for end in found.forecast(3000))
    for headline in (summary.headline, found.headline):
        assert headline.startswith("Use it. The target is met. Before the change, 'men' got a yes")
        assert f"got a yes {gap:.1f} points" in headline
        assert f"3,000 new people would show {low:.1f} to {high:.1f} points" in headline
    assert f"'women' lose out: {100 * after[women].mean():.1f}% of them" in everything(summary)
    options = model_tables.options(run, summary.effect).set_index("Option")
    gain = options.loc["The chosen model", "People who gain a yes"]
    assert gain == f"{(after & ~before).sum()}, most in 'men'"
    more = int(options["Wrong per 1,000"].iloc[1]) - int(options["Wrong per 1,000"].iloc[0])
    assert f"gets {more} more of every 1,000" in summary.headline

    ((title, table),) = model_tables.by_group_for(summary.effects)
    tested = [check.scores[name, "gcn"] >= 0.5 for name in ("Original", found.variant)]
    missed = [100 * (~each[(check.groups == 1) & (check.labels == 1)]).mean() for each in tested]
    assert "750 people set aside" in title
    assert table.loc[1, "Wrongly given a no, %"] == "{:.1f} → {:.1f}".format(*missed)
    page = run.report()
    assert page.index("never chosen") < page.index("Appendix") < page.index("What else was tried")
    assert not re.search(r"\b(is|are) (lawful|legal|compliant)", page)


def test_the_page_says_who_was_weighted_how_sure_it_is_and_to_ask_about_the_law(found, searched):
    summary, judged = summarise(searched), found.comparison.judgement(found.variant, "gcn")
    graph, weights = found.best.original, found.best.sample_weights
    cases = found.best.split.train & (graph.label_codes == 1)
    assert weights[cases & (graph.groups == "men")].min() > weights[cases].mean()
    assert "'men' counted most" in " ".join(summary.parts["What was changed"])
    assert f"at most {100 * judged.high:.1f}" in summary.parts["How sure this is"][0]
    assert summary.next_step.startswith("First ask whether the law lets you build a model with")


def test_before_and_after_are_of_the_same_people_when_one_model_has_memorised(found):
    check, everyone = found.comparison, found.comparison.population
    key, trained = (found.variant, "gcn"), everyone.trained
    by_heart = np.where(trained, everyone.people.labels, everyone.scores[key])
    check = replace(check, population=replace(everyone, scores=everyone.scores | {key: by_heart}))
    effect = Effect(check, *key)
    assert effect.by_group[2].sum().tolist() == [(~trained).sum()] * 2
    yes = pd.Series(everyone.scores["Original", "gcn"] >= 0.5)[~trained]
    rates = yes.groupby(everyone.people.groups[~trained]).mean()
    assert effect.gaps[0] == pytest.approx(np.ptp(rates))


def test_the_reasons_on_the_page_add_up_to_the_gap(searched):
    both = searched.explanations
    bars = attribute_rows(both.before, both.after, 3)
    assert bars[0].label == f"'{both.before.table['total'].idxmax()}'"
    for stage, why in (("before", both.before), ("after", both.after)):
        assert abs(sum(bar.end for bar in bars if bar.stage == stage)) == pytest.approx(why.gap)
    assert "separate count" not in searched.report()


def test_another_policy_on_a_searchs_models_reaches_no_part_of_its_report(found, searched):
    run = searched
    moved = run.with_comparison(found.comparison.under(fg.Policy("eo", 0.01, threshold=0.9)))
    assert moved.report().replace(moved.fingerprint, run.fingerprint) == run.report()
    assert Run.open(moved.to_bytes()).search.headline == found.headline


@pytest.mark.parametrize(
    ("policy", "title", "more"),
    [
        (fg.Policy("sp", 0.02), "Do not use it.", "beyond the limit of 2 points"),
        (
            fg.Policy("sp", 0.21),
            "Try it before",
            "likely between .* Try it on about [0-9,]+ people",
        ),
        (fg.Policy("ratio", 0.3), "Use it.", "times as often as .* within the limit of 0.3"),
        (fg.Policy("odds", 0.5, favourable="no"), "Use it.", "Among those .* got a no"),
    ],
)
def test_given_scores_get_a_recommendation_and_a_next_step(policy, title, more):
    graph = fg.social_graph(1000)
    truth, rng = graph.label_codes, np.random.default_rng(0)
    scores = np.clip(0.2 + 0.3 * truth + 0.14 * graph.group_codes + rng.normal(0, 0.2, 1000), 0, 1)
    evaluated = fg.evaluate(graph, scores, policy=policy)
    if policy.limit == 0.21:
        evaluated = evaluated.under(
            fg.Policy("sp", round(evaluated.table["delta_sp"][0] + 0.02, 2))
        )
    run = Run(graph, None, evaluated)
    summary = summarise(run)
    assert summary.title.startswith(title) and re.search(more, summary.headline)
    assert summary.next_step
    options = model_tables.options(run, summary.effect)
    if run.verdict != "met":
        cuts = evaluated.by_group()
        assert options["Option"].tolist() == ["Do nothing", "Cut-offs by group"]
        assert float(options["Gap, points"][1]) == pytest.approx(100 * cuts.figure, abs=0.05)
        assert "often forbids" in run.report()


def test_long_names_keep_a_headline_within_seventy_words(run, scored, answers):
    long = [" ".join(letter * 60) for letter in "abc"]
    comparison = scored(run, answers["perfect"], answers["turned"]).comparison
    comparison = replace(comparison, group_names=tuple(long))
    for policy in (None, fg.Policy("odds", 0.03, "debiased")):
        assert len(summarise(run.with_comparison(comparison.under(policy))).headline.split()) <= 70
