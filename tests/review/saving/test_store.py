import os
import subprocess
import sys

import pytest

from fairgraph_core.errors import FairGraphError
from fairgraph_core.review.saving.container import Container
from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.run import Run


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRGRAPH_HOME", str(tmp_path))
    return RunStore()


def test_runs_are_listed_newest_first_from_their_manifests(store, run, repaired_run, monkeypatch):
    assert store.list_runs() == []
    older, newer = store.keep(run.sign("Kim")), store.keep(repaired_run)
    os.utime(store.folder / f"{older}.fairgraph", (0, 1e9))
    monkeypatch.delattr(Container, "table")
    listed = [(each.key, each.status, each.compared, each.headline) for each in store.list_runs()]
    assert listed == [
        (newer, "unsigned", False, repaired_run.result.headline),
        (older, "approved", True, run.result.headline),
    ]


def test_a_run_that_has_moved_on_replaces_its_earlier_self(store, run):
    steps = [run.with_comparison(None), run, run.decide("age", "keep").sign("Kim")]
    (key,) = {store.keep(each) for each in steps}
    assert Run.open(store.path(key)).status == "approved"


def test_the_same_work_done_again_never_overwrites_a_review(store, run):
    signed = store.keep(run.sign("Kim"))
    others = {store.keep(run.with_comparison(None)), store.keep(run.sign("Lee", approve=False))}
    assert signed not in others
    assert Run.open(store.path(signed)).sign_off.name == "Kim"


def test_a_damaged_file_is_listed_left_alone_and_can_be_deleted(store, run):
    key = store.keep(run)
    (store.folder / f"{key}.fairgraph").write_bytes(b"PK cut short")
    assert "damaged" in store.list_runs()[0].problem
    fresh = store.keep(run)
    store.delete(key)
    assert [each.key for each in store.list_runs()] == [fresh]


def test_a_key_cannot_leave_the_folder(store, run, tmp_path):
    outside = run.save(tmp_path / "mine.fairgraph")
    with pytest.raises(FairGraphError, match="no kept run"):
        store.delete("../mine")
    assert outside.exists()


def test_an_unusable_folder_is_a_clear_error(store, run):
    store.folder.write_text("a file in the way")
    with pytest.raises(FairGraphError, match="Could not write"):
        store.keep(run)


def test_a_deleted_run_stays_deleted(store, run):
    key = store.keep(run)
    assert store.update(key, run.decide("age", "accept")) == key
    store.delete(key)
    assert store.keep(run) != key
    assert store.update(key, run.sign("Kim")) is None
    assert [each.status for each in store.list_runs()] == ["unsigned"]


def test_a_revision_replaces_a_draft_but_not_one_that_was_signed_elsewhere(
    store, run, repaired_run
):
    draft = store.keep(repaired_run)
    revised = store.update(draft, run.with_comparison(None), revised=True)
    assert [each.key for each in store.list_runs()] == [revised]
    assert store.keep(run.sign("Kim")) == revised
    store.update(revised, repaired_run, revised=True)
    assert sorted(each.status for each in store.list_runs()) == ["approved", "unsigned"]


def test_what_a_killed_writer_left_is_removed(store, run):
    key = store.keep(run)
    (store.folder / ".fairgraph-0123.part").write_bytes(b"people's data")
    store.delete(key)
    assert not list(store.folder.iterdir())


RACER = """
import os, sys, time
from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.run import Run

run = Run.open(sys.argv[1]).sign(sys.argv[2])
os.fsync = lambda _: time.sleep(0.3)
print(flush=True)
input()
RunStore().keep(run)
"""


def test_two_processes_at_once_lose_no_sign_off(store, repaired_run, tmp_path):
    path = repaired_run.save(tmp_path / "run.fairgraph")
    store.keep(repaired_run)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    racers = [subprocess.Popen([sys.executable, "-c", RACER, path, each], **pipes) for each in "AB"]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.write(b"\n")
    assert [racer.wait() for racer in racers] == [0, 0]
    kept = (Run.open(store.path(each.key)) for each in store.list_runs())
    assert sorted(each.sign_off.name for each in kept) == ["A", "B"]
