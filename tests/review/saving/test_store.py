import os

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
