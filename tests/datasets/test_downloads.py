import hashlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

import fairgraph_core as fg
from fairgraph_core.datasets import downloads
from fairgraph_core.datasets.downloads import RemoteFile, fetch
from fairgraph_core.datasets.registry import DATASETS
from fairgraph_core.errors import FairGraphError

CONTENT = b"id,sex\n" * 40_000
FILE = RemoteFile("people", "people.csv", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A server on this machine in place of the real host, and an empty cache."""
    served = tmp_path / "people.csv"
    served.write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("FAIRGRAPH_DATA", raising=False)
        yield SimpleNamespace(served=served, server=server)
        server.shutdown()


def test_a_download_shows_progress_and_happens_once(site):
    steps = []
    assert fetch(FILE, steps.append).content == CONTENT
    assert any(0 < step.fraction < 1 for step in steps)
    site.served.unlink()
    assert fetch(FILE).content == CONTENT


@pytest.mark.parametrize("cuts", [2, 3])
def test_a_connection_that_is_cut_off_is_tried_again(site, monkeypatch, cuts):
    left = iter(range(cuts))

    def send(handler, source, target):
        target.write(source.read(1000 if next(left, None) is not None else None))

    monkeypatch.setattr(SimpleHTTPRequestHandler, "copyfile", send)
    if cuts == 2:
        assert fetch(FILE).content == FILE.place.read_bytes() == CONTENT
    else:
        with pytest.raises(FairGraphError, match="cut off, in each of 3 tries"):
            fetch(FILE)
        assert not FILE.place.exists()


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again(site, monkeypatch, status):
    refusals, serve = iter([status]), SimpleHTTPRequestHandler.do_GET

    def answer(handler):
        return handler.send_error(code) if (code := next(refusals, None)) else serve(handler)

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", answer)
    assert fetch(FILE).content == CONTENT


def test_a_dataset_is_downloaded_and_loaded_end_to_end(data_folder, site, tmp_path):
    for file in DATASETS["german"].files:
        (tmp_path / file.path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file.path).write_bytes((data_folder / "german" / file.name).read_bytes())
    assert fg.load("german").edge_count == 21_742
    assert len(list((tmp_path / "cache" / "german").iterdir())) == 2


def test_a_git_blob_id_is_checked(site):
    site.served.write_bytes(b"hello\n")
    as_git_prints_it = "ce013625030ba8dba906f756967f9e9ca394464a"
    assert fetch(RemoteFile("people", "people.csv", as_git_prints_it)).content == b"hello\n"


def test_a_wrong_file_is_refused_and_not_cached(site):
    site.served.write_bytes(CONTENT[:-1])
    with pytest.raises(FairGraphError, match="checksum"):
        fetch(FILE)
    assert not FILE.place.exists()


def test_a_damaged_cache_is_downloaded_again(site):
    fetch(FILE)
    FILE.place.write_bytes(b"damaged")
    assert fetch(FILE).content == FILE.place.read_bytes() == CONTENT


def test_an_unwritable_cache_does_not_fail(site, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert fetch(FILE).content == CONTENT


def test_cancelling_leaves_nothing(site):
    def cancel(step):
        if step.fraction:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch(FILE, cancel)
    assert not FILE.place.parent.exists()


def test_a_failure_says_which_file_to_put_where(site):
    site.served.unlink()
    with pytest.raises(FairGraphError, match="answered 404"):
        fetch(FILE)
    site.server.shutdown()
    site.server.server_close()
    with pytest.raises(FairGraphError, match="offline") as refusal:
        fetch(FILE)
    assert FILE.url in str(refusal.value)
    assert str(FILE.place) in str(refusal.value)


def test_nothing_is_downloaded_when_the_user_has_a_data_folder(site, tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRGRAPH_DATA", str(tmp_path / "own"))
    with pytest.raises(FairGraphError, match="FAIRGRAPH_DATA is set"):
        fetch(FILE)
