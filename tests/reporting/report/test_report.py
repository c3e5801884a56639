import re
from dataclasses import replace
from html.parser import HTMLParser
from itertools import chain

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.errors import FairGraphError
from fairgraph_core.reporting.report.distributions import most_telling
from fairgraph_core.run import Run


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.pieces = set(), [], []
        self.feed(re.sub("(?s)<style>.*</style>", "", html))
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.pieces.append(data)


@pytest.fixture(scope="module")
def page(reviewed_run):
    return Page(reviewed_run.report())


def test_users_text_stays_text(page, proxy):
    for text in (proxy, "<b>red</b>", "=1+1", "<i>Kim</i>", "</script><script>alert(1)</script>"):
        assert text in page.text
    assert not page.tags & {"script", "img", "a", "iframe"}
    assert page.addresses == ["data:,"]


def test_it_holds_every_part(page, reviewed_run):
    row = reviewed_run.comparison.table.iloc[-1]
    assert f"{100 * row.auc:.1f} ({100 * row.auc_low:.1f} to {100 * row.auc_high:.1f})" in page.text
    for text in (
        f"{reviewed_run.result.before.attribute_bias:.3f}",
        reviewed_run.fingerprint,
        "not authenticated",
        "put back",
        "For the groups of 'age<40'",
        "fairgraph debias run.fairgraph --method edits --seed 0 --masked 1 --epochs 10",
        f"numpy {np.__version__}",
        "What this method cannot do",
    ):
        assert text in page.text
    assert not re.search(r"\bnan\b", page.text, re.IGNORECASE)


@pytest.mark.parametrize("name", ["reviewed_run", "repaired_run"])
def test_it_singles_nobody_out(name, request):
    run = request.getfixturevalue(name)
    assert any(notice.examples for notice in run.graph.notices)
    html = run.report()
    for secret in ("person-0", "Tiny Three", "astronaut", "987654", "987,654"):
        assert secret not in html
    text = Page(html).text
    assert "Dropped fewer than 5 self-loops" in text
    assert "Found fewer than 5 missing values" in text
    assert "<b>red</b> 150 " in text, "an exact 152 would give the third group's size away"
    assert len(html) < 100_000


def test_no_bar_stands_for_fewer_than_five_people(graph):
    levels = np.where(graph.groups == "</script>", "common", "other common").astype(object)
    levels[[0, 1, 2, 3, 160, 161, 162, 163, 164]] = "scarce"
    levels[4:7] = "scarcer"
    graph = replace(graph, attributes=graph.attributes.assign(level=levels))
    run = Run(graph, fg.debias(graph, "transport", mask=["debt", "job", "joined", "level"]))
    distributions = {each.name: each for each in most_telling(run.result)}
    assert {"debt", "job", "joined"} < set(distributions)
    for each in distributions.values():
        for series in chain(*each.versions.values()):
            people = np.array(series.shares) * graph.group_sizes[series.group]
            assert people[people > 0].min() > 4.99

    level = distributions["level"]
    scarce = {each.group: each.shares[level.labels.index("scarce")] for each in level.versions[""]}
    assert scarce == {"<b>red</b>": 0, "</script>": 5 / 145}
    assert not re.search("astronaut|987,654", run.report())


def test_a_gap_among_a_few_qualified_people_is_withheld(run, graph, scored):
    qualified = (graph.groups == "</script>") | (graph.attributes.index < 3)
    labels = pd.Series(np.where(qualified, "yes", "no"), name="hired")
    relabelled = replace(graph, labels=labels)
    result = replace(
        run.result, original=relabelled, graph=replace(run.result.graph, labels=labels)
    )
    truth = relabelled.label_codes
    text = Page(
        scored(Run(relabelled, result), truth, truth * (graph.attributes.index > 0)).report()
    ).text
    assert "(ΔEO) is withheld" in text
    assert "33.3" not in text
    assert "Wrongly given" not in text


def test_an_attribute_that_only_a_few_people_have_gets_no_figure(graph):
    rare = np.where(graph.attributes.index < 3, graph.attributes.index**3, np.nan)
    graph = replace(graph, attributes=graph.attributes.assign(rare=rare))
    run = Run(graph, fg.debias(graph, "transport", mask=["rare"]))
    assert "must be masked. masked withheld" in Page(run.report()).text


def test_an_audit_of_a_tiny_group_is_not_reported(graph, tmp_path):
    result = fg.debias(graph, "transport", audit_settings=AuditSettings(min_group_size=2))
    with pytest.raises(FairGraphError, match="Smallest group"):
        Run(graph, result).report(tmp_path / "report.html")
    assert not list(tmp_path.iterdir())


def test_a_void_sign_off_is_shown_as_void(reviewed_run):
    text = Page(reviewed_run.decide("job", "mask").report()).text
    assert "The sign-off is void" in text
    assert "not applied yet" in text


def with_a_group_of_twelve(graph, **columns):
    groups = graph.groups.astype(str).mask(graph.attributes.index < 12, "twelve")
    groups = groups.mask(graph.attributes.index >= 12, "others").astype("category")
    return replace(graph, groups=groups, attributes=graph.attributes.assign(**columns))


def test_shares_are_never_rescaled(graph):
    place = graph.attributes.index
    condition = pd.Categorical(np.where((place < 2) | (place >= 200), "ill", "none"))
    kinds = pd.Categorical(np.select([place % 100 < 2, place % 100 < 5], list("ab"), "c"))
    graph = with_a_group_of_twelve(graph, condition=condition, kind=kinds)
    run = Run(graph, fg.debias(graph, "transport", mask=["condition", "kind"]))
    shown = {each.name: each for each in most_telling(run.result)}
    assert not shown["condition"].versions
    (twelve,) = (each for each in shown["kind"].versions[""] if each.group == "twelve")
    assert sorted(filter(None, twelve.shares)) == [7 / 12]
    text = Page(run.report()).text
    assert "condition masked Withheld" in text
    assert "100%" not in text[text.index("How the groups differ") : text.index("How far values")]


def test_no_printed_figure_gives_a_withheld_outcome_away(graph, scored):
    place = graph.attributes.index
    labels = pd.Series(np.where((place < 1) | (place >= 173), "yes", "no"), name="hired")
    graph = replace(with_a_group_of_twelve(graph), labels=labels)
    run = Run(graph, fg.debias(graph, "transport", mask=["age"]))
    text = Page(scored(run, place % 2, place % 3 == 0).report()).text
    twelve, others = 100 / 12, 100 * 127 / 288
    for figure in (twelve, others, others - twelve):
        assert f"{figure:.1f}" not in text


@pytest.mark.parametrize("policy", [None, fg.Policy("ratio", serve="debiased")])
def test_no_printed_figure_gives_a_yes_for_one_in_twelve_away(graph, scored, policy):
    place = graph.attributes.index
    labels = pd.Series(np.where(place % 2, "yes", "no"), name="hired")
    graph = replace(with_a_group_of_twelve(graph), labels=labels)
    yes = (place < 1) | (place >= 173)
    run = scored(Run(graph, fg.debias(graph, "transport", mask=["age"])), yes, yes)
    text = Page(run.with_comparison(run.comparison.under(policy)).report()).text
    assert "rates are withheld" in text
    ratio, gap = f"{288 / 12 / 127:.2f} times", f"{100 * (127 / 288 - 1 / 12):.1f}"
    assert (ratio in text) != (gap in text), "the two together give both rates"
    for figure in (100 / 12, 100 * 11 / 12, 100 * 127 / 288, 100 * 128 / 300, 100 / 6):
        assert not re.search(rf"(?<![\d.]){figure:.1f}(?!\d)", text)


def test_a_policy_on_few_outcomes_is_withheld():
    graph = fg.social_graph(200, attribute_bias=2.0, label_lean=2.0, group_share=0.9)
    labels = graph.labels.copy()
    labels[np.flatnonzero(graph.groups == "men")[:3]] = "yes"
    graph = replace(graph, labels=labels)
    scores = fg.evaluate(graph, np.random.default_rng(0).random(200), policy=fg.Policy("eo"))
    text = Page(Run(graph, None, scores).report()).text
    assert "size of the gap is withheld" in text and "Wrongly given" not in text
    assert f" {100 * scores.table.loc[0, 'delta_eo']:.1f} " not in text


def test_the_bar_for_after_stands_on_its_own_chance_band(run):
    after = replace(run.result.after, structural_floor=0.0)
    page = Run(run.graph, replace(run.result, after=after)).report()
    audit = page[
        page.index("Structural bias</strong>") : page.index(
            "</figure>", page.index("The audit</h2>")
        )
    ]
    first, second = re.findall(r'class="floor" style="width: ([\d.]+)%', audit)
    assert float(first) > 0 == float(second)


def test_a_report_explains_a_run_that_lacks_it_and_gives_the_caveat_once(unexplained_run, run):
    page, why = unexplained_run.report(), run.explanations.before
    text = Page(page).text
    assert page == run.report()
    assert f"Whole gap {100 * why.gap:.1f} before" in text
    assert f"It made {100 * why.table['total'][run.result.masked[0]]:.1f} points of a gap" in text
    assert text.count("neither a cause in the world") == 1
