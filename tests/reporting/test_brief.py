import re
from dataclasses import replace

import numpy as np
import pytest

import fairgraph_core as fg
from fairgraph_core.reporting import model_tables
from fairgraph_core.reporting.summary import summarise
from fairgraph_core.run import Run


@pytest.fixture(scope="module")
def found():
    protocol = fg.TrainingProtocol(epochs=30, learning_rate=0.05)
    return fg.search(
        fg.social_graph(3000, attribute_bias=1.0), fg.Policy("sp", 0.1), protocol=protocol
    )


def test_the_first_page_answers_a_committees_questions(found):
    run, check = Run.of_search(found), found.comparison
    summary = summarise(run)
    before, after = (check.scores[name, "gcn"] >= 0.5 for name in ("Original", found.variant))
    women, men = check.groups == 0, check.groups == 1
    said = {title: " ".join(sentences) for title, sentences in summary.parts.items()}
    assert (
        f"least often to 'men', {100 * before[men].mean():.1f}%"
        in said["Who was at a disadvantage"]
    )
    assert (
        f"'women', the share who get the favourable answer "
        f"fell from {100 * before[women].mean():.1f}%" in said["What it cost"]
    )
    assert all(name in said["The other measure and models"] for name in ("ΔEO", "GraphSAGE", "GIN"))
    assert "with the exported sample weights" in said["What must be true at decision time"]

    ((_, table),) = model_tables.by_group_for(run, summary.brief)
    row = table.set_index("Group").loc["men"]
    assert row["Gain a yes"] == str((after & ~before)[men].sum())
    missed = [100 * (~each[men & (check.labels == 1)]).mean() for each in (before, after)]
    assert row["Wrongly given a no, %"] == "{:.1f} → {:.1f}".format(*missed)

    page = run.report()
    assert (
        page.index("The verdict") < page.index("Group by group") < page.index("What else was tried")
    )
    assert page.count('<i class="chosen"') == 1
    assert not re.search(r"\b(is|are) (lawful|legal|compliant)", page)
    assert "made up" not in " ".join(said.values())


def test_other_models_on_the_run_do_not_take_the_place_of_the_one_check(found):
    run = Run.of_search(found)
    moved = run.with_comparison(found.comparison.at(0.9))
    assert summarise(moved).parts["The verdict"] == summarise(run).parts["The verdict"]
    assert Run.open(moved.to_bytes()).search.headline == found.headline


def test_the_headline_says_when_the_gain_does_not_carry_over(run, graph, scored):
    truth, by_group = graph.label_codes, graph.groups == "</script>"
    within = scored(run, by_group, truth).comparison
    raw = scored(run, by_group, by_group).comparison.scores
    served = run.with_comparison(
        replace(within, also_served={"applied": within.scores, "raw": raw})
    )
    assert (
        "The gain does not carry over to new people, without using their group."
        in summarise(served).headline
    )
    assert "Who keeps the gain" in served.report()
    assert served.fingerprint != run.with_comparison(within).fingerprint


def test_a_policy_on_few_outcomes_is_withheld_from_the_report():
    graph = fg.social_graph(200, attribute_bias=2.0, label_lean=2.0, group_share=0.9)
    labels = graph.labels.copy()
    labels[np.flatnonzero(graph.groups == "men")[:3]] = "yes"
    graph = replace(graph, labels=labels)
    scores = fg.evaluate(graph, np.random.default_rng(0).random(200), policy=fg.Policy("eo"))
    page = Run(graph, None, scores).report()
    assert "own figure is withheld" in page and "Wrongly given" not in page
    assert (
        f">{100 * scores.table.loc[0, 'delta_eo']:.1f}<" not in page
        and "ΔEO is " + f"{100 * scores.table.loc[0, 'delta_eo']:.1f}" not in page
    )
