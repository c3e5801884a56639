"""Random sequences of a visitor's acts, with jobs that end in any order and at any moment."""

import random
from contextlib import suppress

import pytest

import fairgraph_core as fg
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.review.history import Decision, SignOff
from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.run import Run
from fairgraph_core.ui.state import jobs, tasks
from fairgraph_core.ui.state.held import Keeper
from fairgraph_core.ui.state.workspace import Workspace

GRAPHS = [fg.social_graph(60, attribute_bias=1.0, seed=seed) for seed in (0, 1)]
NAMES = ["trait 1", "skill 1"]
METHODS = [fg.Edits(epochs=1, masked=1), fg.Transport(repair_rounds=0, edge_budget=0)]
STEPS = 70


class ManualLane:
    """A lane in which the test decides when each job starts its work, and when it ends."""

    def __init__(self):
        self.waiting = {}

    def submit(self, job, work):
        self.waiting[job] = work

    def finish(self, job, meanwhile):
        """Run a job, with `meanwhile` between its work and the moment at which that is applied."""
        work, commit = self.waiting.pop(job), job.commit
        job.commit = lambda: (meanwhile(), commit())
        job.run(work)
        assert job.state in ("done", "cancelled"), job.error


class Visitor:
    """Acts at random, and keeps its own account of what it has entered, signed and deleted."""

    def __init__(self, seed, lane):
        self.random, self.lane = random.Random(seed), lane
        self.entered, self.deleted, self.signatures = set(), set(), 0
        self.restart()

    def restart(self):
        self.lane.waiting.clear()
        self.workspace = Workspace(keeper=Keeper(saves=True))
        self.decided, self.signed, self.gone, self.started = {}, {}, [], []
        self.load_graph()

    @property
    def study(self):
        return self.workspace.study

    def load_graph(self):
        study = self.workspace.add_graph(self.random.choice(GRAPHS))
        if study not in self.decided:
            self.decided[study] = {}
            study.methods |= {method.key: method for method in METHODS}
        study.backbones, study.protocol = ["mlp"], TrainingProtocol(epochs=1, folds=3)

    def switch_method(self):
        self.study.turn_to(self.random.choice(METHODS).key)

    def switch_run(self, _):
        self.study.pick(self.random.choice(self.study.runs))

    def debias(self):
        method = next(each for each in METHODS if each.key == self.study.kind)
        self.started.append(tasks.debias(self.study, method))

    def move_z(self):
        self.study.method = METHODS[0].updated(masked=self.random.choice([1, 2]))
        tasks.revise_if_instant(self.study)

    def compare(self, held):
        self.study.backbones = ["mlp"]
        self.study.training_seed = self.random.choice([0, 1])
        self.started.append(tasks.compare(self.study, held))

    def rerun(self, held):
        if held.run.pending:
            self.started.append(tasks.rerun(self.study, held))
            self.signed.pop(held, None)  # The result that was rejected is asked to change.

    def decide(self, held):
        choice = self.random.choice(["accept", "keep", "mask"])
        decision = Decision(self.random.choice(NAMES), choice, f"Note {len(self.entered)}")
        self.entered.add(decision)
        self.study.decide(held, decision.attribute, decision.choice, decision.note)
        self.decided[self.study][decision.attribute] = decision
        self.signed.pop(held, None)

    def sign(self, held):
        approve = self.random.random() < 0.7
        with suppress(fg.FairGraphError):
            self.study.sign(held, held.run.fingerprint, f"Name {self.signatures}", approve=approve)
            assert not approve or not held.run.pending
            assert not approve or held.run.decisions == self.decided[self.study]
            self.signed[held] = (held.run.status, held.run.fingerprint, held.run.history)
            self.signatures += 1

    def finish(self):
        if self.lane.waiting:
            job = self.random.choice(list(self.lane.waiting))
            self.lane.finish(job, lambda: self.act(self.MEANWHILE))

    def cancel(self):
        if self.started:
            job = self.started[self.random.randrange(len(self.started))]
            job.cancel()
            # A second click on a busy slot gives the same job again.
            self.started = [each for each in self.started if each is not job]

    def delete(self):
        if kept := self.kept():
            key = self.random.choice(kept)
            runs = [held for study in self.workspace.studies for held in study.runs]
            self.workspace.delete_kept(key)
            self.deleted.add(key)
            for held in (each for each in runs if each.key == key):
                self.gone.append(held)
                self.signed.pop(held, None)
                self.started = [job for job in self.started if job.state != "cancelled"]
            for study in self.workspace.studies:
                if not study.runs and any(held.run.graph is study.graph for held in self.gone):
                    self.decided[study] = {each.attribute: each for each in study.decisions}

    def reload(self):
        if kept := self.kept():
            key = self.random.choice(kept)
            run = Run.open(RunStore().path(key))
            held = self.workspace.open_run(run, key)
            assert (held.run.history, held.run.status) == (run.history, run.status)
            self.decided.setdefault(self.study, dict(run.decisions))

    def kept(self):
        """In an order that does not depend on the keys, which may be random."""
        return [each.key for each in RunStore().list_runs()]

    MEANWHILE = ("decide", "sign", "switch_method", "switch_run", "cancel", "delete", "move_z")
    ACTS = (
        *MEANWHILE, "load_graph", "reload", "reload", "compare", "rerun", "rerun", "decide", "sign",
        *["debias"] * 2, *["finish"] * 6,
    )  # fmt: skip
    ON_A_RUN = ("switch_run", "compare", "rerun", "decide", "sign")

    def act(self, acts):
        name = self.random.choice(acts)
        if name not in self.ON_A_RUN:
            getattr(self, name)()
        elif self.study.shown is not None:
            getattr(self, name)(self.study.shown)

    def check(self):
        held_runs = [held for study in self.workspace.studies for held in study.runs]
        for study in self.workspace.studies:
            assert set(study.decisions) <= self.entered
            assert {each.attribute: each for each in study.decisions} == self.decided[study]
            for held in study.runs:
                history = held.run.history
                assert {each for each in history if isinstance(each, Decision)} <= self.entered
                assert held.is_signed or held.run.decisions == self.decided[study]
        for held, as_signed in self.signed.items():
            assert (held.run.status, held.run.fingerprint, held.run.history) == as_signed
            assert held in held_runs or RunStore().describe(held.key).status == as_signed[0]
        assert not self.deleted & set(self.kept())
        assert not set(self.gone) & set(held_runs)
        assert all(job.state != "cancelled" for job in self.started)

    def check_the_disk(self):
        for held in self.signed:
            saved = Run.open(RunStore().path(held.key))
            signatures = [each for each in saved.history if isinstance(each, SignOff)]
            assert held.run.sign_off in signatures


@pytest.fixture
def lane(monkeypatch):
    manual = ManualLane()
    monkeypatch.setattr(jobs, "TRAINING", manual)
    monkeypatch.setattr(jobs, "LIGHT", manual)
    return manual


@pytest.mark.parametrize("seed", range(12))
def test_only_a_persons_own_act_changes_decisions_sign_offs_and_what_is_kept(lane, seed):
    visitor = Visitor(seed, lane)
    visitor.debias()
    visitor.finish()
    for step in range(STEPS):
        visitor.act(Visitor.ACTS)
        visitor.check()
        if step == STEPS // 2 and seed % 2:
            visitor.check_the_disk()
            visitor.restart()
    visitor.check_the_disk()
    assert visitor.entered or visitor.signatures
