import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import limits
from fairgraph_core.run import Run


@pytest.fixture(scope="module")
def content(reviewed_run):
    return reviewed_run.to_bytes()


def rewritten(content, change):
    """A valid zip whose members `change` has edited."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return stream.getvalue()


def in_manifest(**values):
    def change(members):
        members["manifest.json"] = json.dumps(json.loads(members["manifest.json"]) | values)

    return change


def test_zipping_again_alters_nothing(content):
    assert Run.open(rewritten(content, in_manifest())).status == "approved"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (in_manifest(format_version=4), "version 4 by a newer FairGraph"),
        (in_manifest(history=[]), "altered: its manifest"),
        (lambda m: m.update({"result/added.parquet": m["graph/edges.parquet"]}), "'result/added"),
        (lambda m: m.pop("comparison.parquet"), "added or taken out"),
        (lambda m: m.update({"../extra": b""}), "added or taken out"),
        (lambda m: m.update({"manifest.json": b"[" * 100_000}), "damaged"),
        (lambda m: m.pop("manifest.json"), "not a saved run"),
    ],
)
def test_an_altered_or_newer_file_is_refused(content, change, message):
    with pytest.raises(FairGraphError, match=message):
        Run.open(rewritten(content, change))


def test_every_truncation_is_refused(content):
    for length in np.linspace(2, len(content) - 1, 40).astype(int):
        with pytest.raises(FairGraphError, match="damaged"):
            Run.open(content[:length])


def test_a_flipped_byte_is_refused_or_harmless(content):
    refused = 0
    for place in np.random.default_rng(0).integers(0, len(content), 25):
        flipped = bytearray(content)
        flipped[place] ^= 0x41
        try:
            assert Run.open(bytes(flipped)).to_bytes() == content
        except FairGraphError:
            refused += 1
    assert refused > 15


def test_other_files_are_named_for_what_they_are(tmp_path):
    with pytest.raises(FairGraphError, match="not a saved run"):
        Run.open(b"id,age\n1,2\n")
    for path in (tmp_path / "absent.fairgraph", tmp_path):
        with pytest.raises(FairGraphError, match="Could not read"):
            Run.open(path)


def test_a_file_that_unpacks_past_the_limit_is_refused(content, monkeypatch):
    swollen = rewritten(content, lambda m: m.update({"graph/edges.parquet": bytes(3_000_000)}))
    monkeypatch.setattr(limits, "MOST_BYTES", 2_000_000)
    with pytest.raises(FairGraphError, match="limit"):
        Run.open(swollen)


DYING_SAVE = """
import os, sys
from fairgraph_core.run import Run

run = Run.open(sys.argv[1])
assert "torch" not in sys.modules
os.fsync = lambda _: os._exit(9)
run.decide("job", "accept").save(sys.argv[1])
"""


def test_opening_needs_no_torch_and_a_kill_while_saving_loses_nothing(content, tmp_path):
    path = tmp_path / "run.fairgraph"
    path.write_bytes(content)
    assert subprocess.run([sys.executable, "-c", DYING_SAVE, path], check=False).returncode == 9
    assert path.read_bytes() == content
