import errno
import os
import signal
import socket
from importlib.metadata import version
from pathlib import Path

import pytest

from fairgraph_core.run import Run


def imported(stderr):
    return {line.split("|")[-1].strip() for line in stderr.decode().splitlines()}


def test_version(fairgraph):
    assert fairgraph("--version").out == f"fairgraph {version('fairgraph-core')}\n"


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"numpy", "pandas"}), (["debias", "--help"], {"torch", "sklearn", "numba"})],
)
def test_help_is_light_and_works_in_ascii(spawn, arguments, unwanted):
    process = spawn(*arguments, python=["-X", "importtime"], PYTHONIOENCODING="ascii")
    out, err = process.communicate()
    assert process.returncode == 0
    assert "Remove bias from a graph" in out.decode("ascii")
    assert not imported(err) & unwanted


def test_audit_needs_neither_torch_nor_a_utf8_locale(spawn, people):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = spawn("audit", *people, python=["-X", "importtime"], **ascii_only)
    out, err = process.communicate()
    assert process.returncode == 0
    assert r"Groups by 'sexe \xe9'" in out.decode("ascii")
    assert "pandas" in imported(err)
    assert "torch" not in imported(err)


def test_report_needs_no_torch(fairgraph, spawn, people):
    fairgraph("debias", *people, "--method", "transport", "--out", "out")
    process = spawn("report", "out/run.fairgraph", "--out", "r.html", python=["-X", "importtime"])
    assert "torch" not in imported(process.communicate()[1])
    assert Path("r.html").read_text("utf-8") == Run.open("out/run.fairgraph").report()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nonsense", "No such command"),
        ("audit", "SOURCE"),
        ("audit lendin", "Did you mean 'lending'"),
        ("audit absent.csv", "absent.csv"),
        ("audit nodes.csv --edges edges.csv", "--sensitive"),
        ("audit lending --hops 0", "--hops must be a whole number from 1"),
        ("audit lending --alpha nan", "--alpha must be"),
        ("audit lending --beta 1,x", "'beta'"),
        ("audit lending --seed -1", "'seed'"),
        ("audit lending --fail-above nan", "--fail-above"),
        ("audit lending --[bold]\x1b[2J", r"--[bold]\x1b[2J"),
        ("debias lending", "--out"),
        ("debias lending --out o --strength 0.5", "setting of Transport repair, not of EDITS"),
        ("debias lending --out o --method transport --masked 1", "--method edits"),
        ("tune lending --method transport --hops 1", "The audit's is --audit-hops"),
        ("debias lending --out o --method magic", "no method 'magic'"),
        ("debias lending --out o --compare gcn,cnn", "no backbone 'cnn'"),
        ("debias lending --out o --baselines means", "Add --compare"),
        ("debias lending --out o --format xml", "no format 'xml'"),
        ("debias lending --out o --device tpu", "device 'tpu'"),
        ("debias lending --out o --keep age --mask age", "both kept and masked"),
        ("debias lending --out nodes.csv/o", "Could not write"),
        ("debias nodes.csv --edges edges.csv --out .", "would change the input"),
        ("debias lending --out .", "did not write"),
        ("audit x.fairgraph --label y", "Leave out --label"),
        ("report nodes.csv", "not a saved run"),
    ],
)
def test_bad_input_exits_2_with_a_message_and_writes_nothing(fairgraph, people, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    outcome = fairgraph(*arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("command", [["audit"], ["debias", "--method", "transport", "--out", "o"]])
def test_users_text_is_plain_on_a_terminal(fairgraph, people, command, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "200")
    out = fairgraph(*command, *people).out
    assert "[bold red]f[/]" in out
    assert "[/proxy]" in out
    assert r"m\x1b[2J :smile:" in out
    assert "\x1b[2J" not in out


@pytest.fixture
def in_the_foreground():
    """A shell starts background commands with Ctrl-C ignored."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.usefixtures("in_the_foreground")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_being_stopped_while_writing_leaves_nothing(fairgraph, people, monkeypatch, stop):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(stop))
    outcome = fairgraph("debias", *people, "--method", "transport", "--out", "out")
    assert (outcome.status, outcome.err) == (130, "Stopped. No file was left half-written.\n")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (MemoryError(), 2, "out of memory"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried"), 2, "out of memory"),
        (RuntimeError("CUDA out of memory. Tried to allocate 2 GiB"), 2, "out of memory"),
        (OSError(errno.EIO, "Input/output error"), 2, "Input/output"),
        (KeyError("x"), 3, "fault in FairGraph"),
    ],
)
def test_no_failure_reads_as_too_biased(fairgraph, monkeypatch, error, status, message):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("fairgraph_core.datasets.loading.load", fail)
    outcome = fairgraph("audit", "lending", "--fail-above", "0.1")
    assert outcome.status == status
    assert message in outcome.err


def test_app_passes_its_flags_on(fairgraph, monkeypatch):
    launched = {}
    monkeypatch.setattr("fairgraph_core.ui.launch.launch", launched.update)
    assert fairgraph("app", "--no-save", "--shared", "--no-browser").status == 0
    assert launched == {
        "port": None, "host": "127.0.0.1", "shared": True, "save": False, "open_browser": False
    }  # fmt: skip


def test_app_says_when_its_port_is_taken(fairgraph):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = fairgraph("app", "--port", taken.getsockname()[1])
    assert outcome.status == 2
    assert "another --port" in outcome.err


def test_report_overwrites_only_html(fairgraph, people):
    fairgraph("debias", *people, "--method", "transport", "--out", "out")
    for target in ("nodes.csv", "out/run.fairgraph", "out"):
        assert fairgraph("report", "out/run.fairgraph", "--out", target).status == 2
    assert [fairgraph("report", "out/run.fairgraph").status for _ in range(2)] == [0, 0]
    assert Path("report.html").read_text("utf-8").startswith("<!DOCTYPE html>")
