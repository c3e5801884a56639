"""A seeded walk through the pages, across methods, targets, overrides and running jobs."""

import random
import re

import pytest

import fairgraph_core as fg
from fairgraph_core.ui.state import jobs
from fairgraph_core.wording.figures import points
from tests.ui.test_random_use import ManualLane

STEPS = 40
BUTTONS = re.compile(
    "Run (EDITS|Transport|Sample)|Search|Train a[gn]|Transport repair|Sample weights|other run|"
    "Switch to|Re-run|Debias again|Use the[ms]|Measure the effect|Set another|Cancel|Explain"
)


class Lane(ManualLane):
    def jobs_ahead(self, job):
        return 0


class Walker:
    def __init__(self, app, lane, downloads, seed):
        self.app, self.lane, self.downloads = app, lane, downloads
        self.random, self.page, self.checked = random.Random(seed), "debias", set()

    def visit(self):
        self.page = self.random.choice(["debias", "compare", "review"])

    def click(self):
        offered = [of for of in self.app.button if BUTTONS.match(of.label) and not of.disabled]
        if offered:
            button = self.random.choice(offered)
            self.page = "debias" if "Set another" in button.label else self.page
            button.click().run()
            assert not self.app.exception

    def finish(self):
        for job in list(self.lane.waiting)[: self.random.choice([1, 3])]:
            self.lane.finish(job, lambda: None)

    def pick(self):
        self.app.study.pick(self.random.choice(self.app.study.runs))

    def set_target(self):
        measure, limit = self.random.choice(
            [("sp", 0.3), ("sp", 0.01), ("eo", 0.1), ("ratio", 0.8)]
        )
        self.app.study.policy = fg.Policy(measure, limit, self.random.choice(["raw", "debiased"]))
        if cut_off := self.app.held.cut_off:
            cut_off.rule, cut_off.policy = "policy", self.app.study.policy

    def override(self):
        self.app.study.decide(self.app.held, "trait 1", self.random.choice(["keep", "mask"]))

    def step(self):
        acts = [self.visit, self.click, self.finish] * 3 + [
            self.pick,
            self.set_target,
            self.override,
        ]
        self.random.choice(acts)()
        self.downloads.clear()
        self.app.open(self.page, wait=False)
        assert not self.app.error
        self.check_figures()
        if self.downloads:
            assert self.downloads[self.random.choice(sorted(self.downloads))]()

    def check_figures(self):
        """The gap in the headline is that of the run named, worked out from its own scores."""
        held, text = self.app.held, self.app.text
        assert f"· Run {held.name}" in text
        models = held.run.checked or held.run.comparison
        if self.page == "compare" and held.run.search is None and held.comparison:
            rule = held.cut_off
            models = held.comparison.under(rule.policy if rule.rule == "policy" else None)
        if not (
            shown := re.search(r"The (?:gap|ratio) (?:fell to|rose to|stayed at) ([\d.]*\d)", text)
        ):
            return
        variant = models.variant_of(held.run.result)
        if judged := models.judgement(variant, "mlp"):
            scale = 1 if models.policy.is_ratio else 100
            assert float(shown[1]) == pytest.approx(scale * judged.figure, abs=0.051)
            assert ("The target is met." in self.app.finding) == (judged.verdict == "met")
        else:
            assert shown[1] == points(
                models.leading.table.set_index("variant")["delta_sp"][variant]
            )
        self.checked.add((held.kind, self.page))


@pytest.mark.parametrize("seed", [0, 1])
def test_no_exception_no_failed_download_and_no_figure_of_another_run(
    app, downloads, monkeypatch, seed
):
    lane, graph = Lane(), fg.social_graph(200, attribute_bias=1.0)
    for name in ("TRAINING", "LIGHT"):
        monkeypatch.setattr(jobs, name, lane)
    monkeypatch.setattr(jobs.Job, "wait", lambda job, _: not job.active)
    protocol = fg.TrainingProtocol(epochs=8, learning_rate=0.1, folds=3)
    result = fg.debias(graph, epochs=1)
    found = fg.search(graph, fg.Policy("sp", 0.3), "mlp", protocol=protocol)
    app.workspace.open_run(fg.Run.of_search(found))
    models = fg.compare(graph, result, backbones="mlp", protocol=protocol)
    app.workspace.open_run(fg.Run(graph, result, models))
    app.study.methods["transport"] = fg.Transport(repair_rounds=0, edge_budget=0)
    walker = Walker(app, lane, downloads, seed)
    for _ in range(STEPS):
        walker.step()
    assert len({kind for kind, _ in walker.checked}) > 1
