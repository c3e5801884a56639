import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from fairgraph_core.reporting.output.folder import check_writable, write_files

NAMES = ["a", "b", "last"]
KILLED = """
import os, sys
from pathlib import Path
from fairgraph_core.reporting.output.folder import write_files

folder, renames, rename = Path(sys.argv[1]), iter(range(99)), Path.replace
Path.replace = lambda *both: os._exit(9) if next(renames) == int(sys.argv[2]) else rename(*both)
names = ["a", "b", "last"]
write_files(folder, dict.fromkeys(names, b"new"), lambda: names * folder.exists())
"""


def everything(folder):
    found = folder.rglob("*")
    return {str(each.relative_to(folder)): each.is_file() and each.read_bytes() for each in found}


def killed(folder, renames):
    return subprocess.run([sys.executable, "-c", KILLED, folder, str(renames)]).returncode == 9


def test_a_new_folder_appears_whole_or_not_at_all(tmp_path):
    out = tmp_path / "out"
    assert killed(out, 0) and not out.exists()
    assert not killed(out, 1)
    assert everything(tmp_path) == {"out": False} | {f"out/{name}": b"new" for name in NAMES}


@pytest.mark.parametrize("renames", range(7))
def test_the_next_writer_undoes_one_that_was_killed(tmp_path, renames):
    earlier = dict.fromkeys(NAMES, b"old")
    write_files(tmp_path, earlier, list)
    assert killed(tmp_path, renames)
    if (tmp_path / "last").exists():
        assert {name: (tmp_path / name).read_bytes() for name in NAMES} == earlier
    check_writable(tmp_path, list)
    assert everything(tmp_path) == earlier


def test_racing_writers_leave_one_whole_output(tmp_path):
    out = tmp_path / "out"

    def check():
        present = [name for name in NAMES if (out / name).exists()]
        time.sleep(0.02)
        return present

    def write(number):
        write_files(out, dict.fromkeys(NAMES, b"%d" % number), check)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    assert sorted(everything(tmp_path)) == ["out", *(f"out/{name}" for name in NAMES)]
    assert len(set(everything(out).values())) == 1
